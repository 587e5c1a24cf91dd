"""The poster grid, from a hard cut to approval, in a real browser."""

from pathlib import Path

from examples.loop import demo
from tests.support.command import run_mihenk


def test_the_story(tmp_path):
    repo, calls = tmp_path / "posters", tmp_path / "calls"
    demo.set_up(repo)

    runs = []
    for _, words, code in demo.story(repo, calls):
        runs.append(run_mihenk(*words, "--json", cwd=repo, fresh=True))
        assert runs[-1].code == code, runs[-1].stderr

    blocked, paused, approved = (run.json for run in runs)
    rounds = approved["rounds"]
    assert [run["stop"] for run in (blocked, paused, approved)] == ["blocked", "paused", "approved"]
    assert [[item["status"] for item in each["items"]] for each in rounds] == [
        ["fail", "pass", "blocked", "pass"],
        ["pass", "fail", "blocked", "pass"],
        ["pass", "pass", "blocked", "pass"],
        ["pass", "pass", "blocked", "pass"],
        ["pass", "pass", "fail", "pass"],
        ["pass", "pass", "pass", "pass"],
    ]
    assert "hard cut" in rounds[0]["items"][0]["reason"]
    assert rounds[1]["regressions"] == ["2"]
    assert (rounds[2]["verdict"], rounds[2]["gates"][0]["status"]) == ("changes_requested", "fail")
    assert "scroll: 1200" in blocked["message"]
    assert rounds[3]["commit"] == rounds[4]["commit"]
    second_brief, fourth_brief = ((calls / f"{n}.md").read_text() for n in (1, 3))
    assert "hard cut" in second_brief
    assert "/switch/during-" in second_brief
    assert "debugger;" in fourth_brief
    assert "data:image/jpeg" in Path(approved["report"]).read_text()
