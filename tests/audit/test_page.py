"""Whole audits of the example, in a real browser."""

import re
import shutil
from pathlib import Path

from PIL import Image

from tests.support.command import PROJECT
from tests.support.model_standin import Call, ModelStandIn

SMALL = "---\nserve: .\nviewport: 400x300\n"
BUTTON = "<link rel=icon href=data:,><button onclick='this.after(\"Done\")'>Go</button>"


def test_base_shows_what_a_change_to_the_poster_grid_fixed(repo):
    shutil.copytree(PROJECT / "examples/posters", repo.path, dirs_exist_ok=True)
    good = (repo.path / "switch.js").read_text()
    repo.write({"switch.js": (repo.path / "switch-faulty.js").read_text()})
    repo.git("add", ".")
    repo.commit()
    repo.write({"switch.js": good})

    result = repo.mihenk("audit", "--base", "HEAD", "--json")

    items, folder = result.json["items"], Path(result.json["report"]).parent
    assert (result.code, result.json["base"]["verdict"]) == (0, "changes_requested")
    assert [item["id"] for item in items if item["change"] == "fixed"] == list("1234")
    assert all((folder / name).is_file() for item in items for name in item["evidence"])


def test_items_that_a_base_without_the_button_fails_are_fixed(repo):
    repo.commit({"index.html": "<p>Soon"})
    rubric = "scenarios: {go: {action: {click: button}}}\n---\n- Quiet `check: no-console-errors`"
    repo.write({"index.html": BUTTON, "rubric.md": SMALL + rubric})

    result = repo.mihenk("audit", "--base", "HEAD", "--json")

    assert (result.code, result.json["items"][0]["change"]) == (0, "fixed")
    assert "button" in result.json["base"]["items"][0]["reason"]


def test_the_worst_scenario_wins_and_the_checker_cannot_lift_a_block(repo):
    rubric = """scenarios:
  calm: {action: {click: button}}
  noisy: {open: /noisy.html}
---
1. Quiet `check: no-console-errors`
2. Quiet here `check: no-console-errors` `scenario: calm`
3. Back at the top `check: scroll-reset` `scenario: calm`
4. Tasteful"""
    noisy = f"{BUTTON}<script>console.error('Out of posters')</script>"
    repo.write({"index.html": BUTTON, "noisy.html": noisy, "rubric.md": SMALL + rubric})
    passed = {"status": "pass", "reason": "Fine.", "evidence": ["calm/after.png"]}

    with ModelStandIn() as standin:
        standin.answer(
            Call("Read", file_path="noisy/facts.json"),
            {"items": [{"id": number, **passed} for number in "1234"]},
        )
        items = repo.mihenk("audit", "--json", env=standin.env("anthropic")).json["items"]

    assert [item["status"] for item in items] == ["fail", "pass", "blocked", "pass"]
    assert items[0]["reason"].startswith("noisy: ")
    assert standin.requests[0].images[0].startswith(b"\x89PNG")
    assert "Out of posters" in standin.requests[1].tool_results[0]


def test_the_checker_is_given_the_words_and_the_foot_of_the_page(repo):
    token = "ghp_" + "aB3" * 12
    page = f"""<body style="margin:0"><p hidden>Unseen</p><input type=password value=opensesame>
        <div id=host></div><iframe srcdoc="<h1>Framed</h1>"></iframe><p style="height:600px">{token}
        <footer style="height:50px;background:#f0f">Foot</footer>
        <script>host.attachShadow({{mode: "open"}}).innerHTML = "<button>Shadowed"</script>"""
    rubric = 'source: none\n---\n1. Whole\n2. Served `check: run test -n "$MIHENK_URL"`'
    repo.write({"index.html": page, "rubric.md": SMALL + rubric})
    passed = {"status": "pass", "reason": "Fine.", "evidence": ["page/page-text.txt"]}

    with ModelStandIn() as standin:
        standin.answer({"items": [{"id": number, **passed} for number in "12"]})
        result = repo.mihenk("audit", "--json", env=standin.env("anthropic"))

    (request,) = standin.requests
    assert (result.code, len(request.images)) == (0, 1)
    for words in ("    Shadowed", 'button "Shadowed"', 'heading "Framed"', "    Foot"):
        assert words in request.prompt
    assert not any(words in request.prompt for words in (token, "opensesame", "Unseen"))
    last = re.findall(r"page/page-\d+\.png", request.prompt)[-1]
    with Image.open(Path(result.json["report"]).parent / last) as foot:
        assert foot.getpixel((300, 290)) == (255, 0, 255)
