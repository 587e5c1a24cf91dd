"""Whole audits of the example, in a real browser."""

import shutil
from pathlib import Path

from tests.support.command import PROJECT
from tests.support.model_standin import Call, ModelStandIn

SMALL = "---\nserve: .\nviewport: 400x300\n"
BUTTON = "<link rel=icon href=data:,><button onclick='this.after(\"Done\")'>Go</button>"


def test_base_shows_what_mending_the_poster_grid_fixed(repo):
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


def test_a_base_that_lacks_the_button_is_said_to_be_unknown(repo):
    repo.commit({"index.html": "<p>Soon"})
    rubric = "scenarios: {go: {action: {click: button}}}\n---\n- Quiet `check: no-console-errors`"
    repo.write({"index.html": BUTTON, "rubric.md": SMALL + rubric})

    result = repo.mihenk("audit", "--base", "HEAD", "--json")

    assert (result.code, result.json["items"][0]["change"]) == (0, "unknown")
    assert "button" in result.json["base"]["error"]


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
