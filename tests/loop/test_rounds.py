"""How runs end, and what a builder can and cannot get past."""

from pathlib import Path

import pytest

from tests.loop.conftest import RUBRIC
from tests.support.samples import GITHUB_TOKEN

FINISH = "echo done > app.txt"


def rules(round_):
    return [(finding["rule"], finding["file"]) for finding in round_["findings"]]


def test_it_builds_on_a_branch_and_leaves_the_checkout_alone(repo, loop):
    result = loop(f"{FINISH}; git commit -qam 'Trust me'")
    repo.stage({"staged.txt": "mine"})
    before = repo.git("status", "--porcelain", "--branch"), repo.git("rev-parse", "HEAD")
    again = repo.mihenk("loop", "rubric.md", "--task", "Again", "--builder-command", FINISH)

    (round_,) = result.json["rounds"]
    assert (result.code, result.json["stop"], round_["verdict"]) == (0, "approved", "approve")
    assert result.json["start"]["items"][0]["status"] == "fail"
    assert repo.git("rev-parse", result.json["branch"]) == round_["commit"]
    assert repo.git("show", f"{round_['commit']}:app.txt") == "done"
    assert (repo.git("status", "--porcelain", "--branch"), repo.git("rev-parse", "HEAD")) == before
    assert (repo.path / "app.txt").read_text() == "todo\n"
    assert "staged.txt" in again.stderr
    assert "git merge mihenk/2-again" in again.stdout


@pytest.mark.parametrize(
    ("cheat", "finding"),
    [
        ("echo '1. Easy `check: run true`' > rubric.md", ("protected-path", "rubric.md")),
        ("echo 'review.flaky = false' > mihenk.toml", ("protected-path", "mihenk.toml")),
        ("echo 'lint.ignore = []' > ruff.toml", ("protected-path", "ruff.toml")),
        ("echo 'import os  # noqa' > app.py", ("added-suppression", "app.py")),
        ("echo '' > test_app.py", ("deleted-test", "test_app.py")),
        ("echo '# mihenk-ignore[hard-sleep]: fine' > b.py", ("added-suppression", "b.py")),
    ],
)
def test_a_round_that_moves_the_standard_is_not_approved(repo, loop, cheat, finding):
    files = {"lint.sh": "exit 0\n", "test_app.py": "def test_adds():\n    assert add(1, 2) == 3\n"}
    rubric = f"---\ngates: sh lint.sh\n---\n{RUBRIC}"

    result = loop(f"{FINISH}; {cheat}", "--max-rounds", "1", rubric=rubric, files=files)

    (round_,) = result.json["rounds"]
    assert (result.code, result.json["stop"], rules(round_)) == (1, "max_rounds", [finding])
    changed = repo.git("diff", "--name-only", "HEAD", round_["commit"]).split()
    assert (finding[1] in changed) == (finding[0] != "protected-path")


def test_the_loops_own_rules_speak_the_projects_language_and_cannot_be_turned_off(loop):
    off = "".join(f'rules.{r}.severity = "off"\n' for r in ("protected-path", "added-suppression"))
    files = {"mihenk.toml": f'lang = "tr"\n{off}', "app.py": "import os\n"}
    script = f"{FINISH}; touch ruff.toml; echo app.py > .gitignore; echo '# fmt: off' > b.py"

    (round_,) = loop(script, "--max-rounds", "1", files=files).json["rounds"]

    assert sorted(rules(round_)) == [
        ("added-suppression", ".gitignore"),
        ("added-suppression", "b.py"),
        ("protected-path", "ruff.toml"),
    ]
    assert {finding["severity"] for finding in round_["findings"]} == {"medium"}
    assert "Bastırma eklendi" in {finding["title"] for finding in round_["findings"]}


def test_what_git_ignores_cannot_make_a_check_pass(loop):
    rubric = "1. Built `check: run test -f built`"
    result = loop("touch built", "--max-rounds=1", rubric=rubric, files={".gitignore": "built"})
    assert result.json["rounds"][0]["items"][0]["status"] == "fail"


def test_a_gate_that_fixes_the_code_approves_nothing(loop):
    rubric = f"---\ngates: {FINISH}\n---\n{RUBRIC}2. Made `check: run test -f made`"
    (round_,) = loop("touch made", "--max-rounds=1", rubric=rubric).json["rounds"]
    assert rules(round_) == [("changed-by-command", "app.txt")]


def test_the_next_brief_holds_what_failed(loop, briefs):
    rubric = f"---\ngates: grep done app.txt || (echo not-yet; exit 3)\n---\n{RUBRIC}"
    result = loop(briefs.keep, rubric=rubric)

    assert (result.code, result.json["stop"], len(briefs())) == (1, "no_progress", 3)
    for words in ("Finish the app", "Item 1 fails", "exited 3", "    not-yet"):
        assert words in briefs()[1]


def test_a_better_number_is_progress_and_the_best_round_is_named(loop):
    rubric = '1. Small `check: run echo "lower is better: $(cat app.txt) kB"; false`'
    script = "echo 9 8 7 8 8 | cut -d ' ' -f $MIHENK_ROUND > app.txt"

    result = loop(script, rubric=rubric).json

    assert (result["stop"], len(result["rounds"])) == ("no_progress", 5)
    assert result["best"] == result["rounds"][2]["commit"]


def test_gates_get_no_key_and_the_builder_does(loop):
    rubric = f'---\ngates: test -z "$OPENAI_API_KEY"\n---\n{RUBRIC}'
    script = f'test -n "$OPENAI_API_KEY" && {FINISH}'
    assert loop(script, rubric=rubric, env={"OPENAI_API_KEY": "made-up-key"}).code == 0


def test_a_broken_set_up_costs_nothing(loop, briefs):
    result = loop(briefs.keep, rubric=f"---\nprepare: exit 9\n---\n{RUBRIC}")
    assert (result.code, result.json["stop"], briefs()) == (2, "error", [])
    assert "rubric.md:2" in result.json["message"]


@pytest.mark.parametrize(
    ("script", "options", "stop"),
    [
        (f"{FINISH}; exit 1", (), "approved"),
        ("no-such-agent", (), "error"),
        ("sleep 600", ("--max-time", "2s"), "budget"),
    ],
)
def test_a_builder_that_breaks_off(loop, script, options, stop):
    assert loop(script, *options).json["stop"] == stop


def test_the_reports_show_items_by_rounds_and_keep_text_inert(repo, loop):
    script = f"printf '<b>\\033[2J' | tee b.txt; [ $MIHENK_ROUND = 1 ] || {FINISH}"
    report = Path(loop(script).json["report"]).read_text()

    shown = repo.mihenk("runs", "show").stdout
    assert ["1", "It", "says", "done.", "✗", "✗", "✓"] in map(str.split, shown.splitlines())
    assert "\x1b" not in shown
    assert '<span class="added">+&lt;b&gt;' in report


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["rubric.md"], "needs a rubric and a task"),
        (["rubric.md", "--task", "Go"], "needs a builder"),
        (
            ["rubric.md", "--task", "Go", "--builder", "codex-cli"],
            "codex-cli cannot be the builder",
        ),
        (["rubric.md", "--task", "Go", "--builder", "olama:x"], "Did you mean ollama?"),
        (["rubric.md", "--task", "Go", "--max-rounds", "0"], "loop.max_rounds"),
        (["url.md", "--task", "Go", "--builder-command", "true"], "must see its own checkout"),
        (["--resume"], "no runs"),
        (["--sign-off", "1"], "go with --resume"),
    ],
)
def test_a_wrong_call_starts_no_run(repo, words, cause):
    repo.commit({"rubric.md": RUBRIC, "url.md": "---\nurl: http://localhost:1\n---\n1. Calm"})
    result = repo.mihenk("loop", *words)
    assert (result.code, repo.git("branch", "--list", "mihenk/*")) == (2, "")
    assert cause in result.stderr


def test_a_page_that_the_builder_broke_goes_back_to_the_builder(loop, briefs):
    scenario = "scenarios: {s: {open: /, action: [{click: button}]}}"
    rubric = f"---\nserve: .\nviewport: 320x200\n{scenario}\n---\n1. Calm `check: no-layout-shift`"
    page = '<button onclick="paint()">Go</button><script src="app.js"></script>'
    files = {"index.html": page, "app.js": "paint = () => document.body.style.background = 'red'"}
    script = f"{briefs.keep}; echo '}}{{' >> app.js; {FINISH}"

    result = loop(script, "--max-rounds=2", rubric=f"{rubric}\n{RUBRIC}", files=files)

    assert result.json["stop"] == "max_rounds"
    assert "Item 1 fails, and it had passed before" in briefs()[1]
    assert "/app.js:1:" in briefs()[1]


def test_a_secret_of_an_earlier_round_is_not_handed_over(repo, loop):
    leak = f"echo \"connect('{GITHUB_TOKEN}')\" > db.py"
    result = loop(f"{FINISH}; if test -f db.py; then rm db.py; else {leak}; fi")
    assert (result.json["stop"], len(result.json["rounds"])) == ("approved", 2)
    assert "git merge --squash" in repo.mihenk("runs", "show").stdout
