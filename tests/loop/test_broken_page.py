"""A feature from nothing, and what the builder is told when its build breaks the page."""

import shlex
import sys

RUBRIC = """---
start: sh serve.sh
protect: ["!serve.sh"]
scenarios:
  greet:
    action: {click: button}
---
1. The button greets. `check: text "Hello" h1`
"""
SERVE = f"exec {shlex.quote(sys.executable)} -m http.server $PORT --bind 127.0.0.1"
PAGE = "<!doctype html><link rel=icon href=data:,><h1>Shop</h1>"
BUTTON = PAGE + "<button onclick=greet()>Greet</button><script src=app.js></script>"
ROUNDS = {
    "1/serve.sh": "echo 'app.ts(3,1): a bracket is missing'; seq 20; exit 1",
    "2/serve.sh": SERVE,
    "2/index.html": BUTTON,
    "2/app.js": "fetch('/api/user');\nfunction greet() { user.name; }",
    "3/app.js": "function greet() { document.querySelector('h1').textContent = 'Hello'; }",
}


def test_each_brief_holds_what_a_developer_would_look_at(loop, briefs, tmp_path):
    for name, text in ROUNDS.items():
        (tmp_path / "rounds" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "rounds" / name).write_text(text)
    builder = f"{briefs.keep}; cp {tmp_path}/rounds/$MIHENK_ROUND/* ."

    run = loop(builder, rubric=RUBRIC, files={"serve.sh": SERVE, "index.html": PAGE})

    assert run.json["stop"] == "approved"
    absent, unbuilt, broken = briefs()
    assert "`button` matches no" in absent
    assert "a bracket is missing" in unbuilt
    assert "Uncaught ReferenceError: user is not defined" in broken
    assert "app.js:2:" in broken
    assert "/api/user: 404" in broken
    assert "greet/after.png" in broken


def test_an_item_that_is_blocked_once_the_feature_exists_goes_to_a_person(loop):
    scenario = "scenarios: {s: {action: [click: button]}}"
    rubric = f"---\nserve: .\nviewport: 320x200\n{scenario}\n---\n1. Top `check: scroll-reset`"
    builder = "echo '<button onclick=hidden=1>Go</button>' >> index.html"

    run = loop(builder, rubric=rubric, files={"index.html": PAGE})

    assert (run.code, len(run.json["rounds"])) == (3, 1), run.stderr
