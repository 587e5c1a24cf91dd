"""Taking a run up again: after a block, a pause or a kill, and from a stored record."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.loop.conftest import RUBRIC
from tests.support.command import MIHENK, wait_until
from tests.support.model_standin import Hang

FINISH = "echo done > app.txt"
TASTE = f"{RUBRIC}2. It is tasteful.\n"
PASS = {"items": [{"id": "1", "status": "pass", "reason": "Seen.", "evidence": ["app.txt"]}]}


def resume(repo, *options, **how):
    return repo.mihenk("loop", "--resume", *options, "--json", **how)


def start_in_background(repo, script, env=None):
    command = [MIHENK, "loop", "rubric.md", "--task", "Finish", "--builder-command", script]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, cwd=repo.path, env=os.environ | (env or {}), **quiet)


def test_a_person_signs_off_what_is_blocked_and_nothing_else(repo, loop):
    assert loop(FINISH, rubric=TASTE).code == 3
    assert "not blocked" in resume(repo, "--sign-off", "1").stderr

    result = resume(repo, "--sign-off", "2")

    item = result.json["rounds"][-1]["items"][1]
    assert (result.code, item["status"], item["source"]) == (0, "pass", "human")
    assert result.json["sign_offs"][0]["person"] == "Test <test@example.invalid>"


def test_a_fixed_rubric_must_be_accepted_and_needs_no_build(repo, loop, briefs):
    first = loop(f"{briefs.keep}; {FINISH}", rubric=TASTE).json
    repo.write({"rubric.md": TASTE.replace("\n", "\r\n")})
    assert resume(repo).code == 3
    repo.write({"rubric.md": RUBRIC})
    assert "--accept-rubric" in resume(repo).stderr

    result = resume(repo, "--accept-rubric")

    assert (result.code, len(briefs())) == (0, 1)
    assert result.json["rounds"][-1]["commit"] == first["rounds"][0]["commit"]


def test_secrets_in_commands_stay_out_of_the_record_and_are_there_on_resuming(repo, loop):
    rubric = "1. It is done. `check: run DB_PASSWORD=marlin7 sh -c 'grep $DB_PASSWORD app.txt'`"
    builder = "export API_KEY=7nilram; test -f half || { touch half; exit 75; }; "
    paused = loop(builder + "printenv API_KEY | rev > app.txt", rubric=rubric)
    folder = Path(paused.json["report"]).parent
    shared = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
    assert (paused.code, b"marlin7" in shared, b"7nilram" in shared) == (4, False, False)

    (private,) = (repo.path / ".git/mihenk/private").iterdir()
    assert private.stat().st_mode & 0o777 == 0o600
    away = private.rename(private.with_suffix(".away"))
    assert "is missing" in resume(repo).stderr
    assert repo.mihenk("runs", "show").code == 0
    away.rename(private)
    assert resume(repo).json["stop"] == "approved"


def test_wait_sleeps_through_a_pause_and_keeps_the_work(loop):
    result = loop(f"test -f half || {{ touch half; exit 75; }}; {FINISH}", "--wait")
    assert (result.code, len(result.json["rounds"])) == (0, 1)
    assert "Waiting until" in result.stderr


@pytest.mark.parametrize("step", ["start", "build", "gates", "capture", "check"])
def test_a_kill_at_any_step_loses_no_finished_work(repo, briefs, standin, tmp_path, step):
    reached = tmp_path / "reached"

    def stall(here, when="true"):
        hang = f"if {when} && test ! -e {reached}; then touch {reached}; sleep 600; fi"
        return hang if here == step else "true"

    in_round_2 = "grep -q done app.txt"
    gates = json.dumps([stall("start"), stall("gates", in_round_2)])
    check = f"{stall('capture', in_round_2)}; {in_round_2}"
    repo.commit({"rubric.md": f"---\ngates: {gates}\n---\n1. Done `check: run {check}`"})
    repo.commit({"app.txt": "todo\n"})
    script = f"{briefs.keep}; [ $MIHENK_ROUND = 1 ] && exit; {stall('build')}; {FINISH}"
    standin.answer(PASS, *([lambda _: reached.touch() or Hang()] * (step == "check")), PASS)

    with start_in_background(repo, script, standin.env()) as running:
        wait_until(reached.exists)
        assert "already running" in resume(repo, env=standin.env()).stderr
        running.kill()
    assert "interrupted" in repo.mihenk("runs").stdout
    result = resume(repo, env=standin.env())

    assert (result.code, len(result.json["rounds"])) == (0, 2)
    assert len(briefs()) == 2 + (step == "build")
    assert len(standin.requests) == 2 + (step == "check")


def test_a_kill_between_the_build_and_its_commit(repo, loop, briefs):
    first = loop(f"{briefs.keep}; {FINISH}; exit 75").json
    record = Path(first["report"]).with_name("run.json")
    stored = json.loads(record.read_text())
    stored["history"][-1] |= {"step": "commit", "build": {"summary": "Done."}}
    record.write_text(json.dumps(stored | {"ending": None}))

    assert (resume(repo).code, len(briefs())) == (0, 1)


def test_two_runs_work_side_by_side(repo, tmp_path):
    repo.commit({"rubric.md": RUBRIC, "app.txt": "todo\n"})
    meet = "touch {0}/{1}; until test -e {0}/{2}; do sleep 0.1; done; " + FINISH
    runs = [start_in_background(repo, meet.format(tmp_path, *names)) for names in ("ab", "ba")]
    assert [run.wait() for run in runs] == [0, 0]


def test_clean_removes_worktrees_and_a_run_goes_on_without_one(repo, loop, home):
    script = f"[ $MIHENK_ROUND = 1 ] || {FINISH}"
    run = loop(script, "--max-rounds", "1").json["run"]

    assert repo.mihenk("runs", "clean", "--json").json["removed"] == [run]
    assert not list((home / ".local/state/mihenk/worktrees").iterdir())
    assert resume(repo, "--max-rounds", "2").code == 0
    assert [each["state"] for each in repo.mihenk("runs", "--json").json["runs"]] == ["approved"]


def test_a_record_of_version_1_opens_whole(repo):
    folder = repo.path / ".git/mihenk/runs/1-make-switching-region-feel"
    folder.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("run-version-1.json"), folder / "run.json")

    shown = repo.mihenk("runs", "show", "--json").json

    assert (shown["stop"], len(shown["rounds"])) == ("approved", 6)
    assert shown["start"]["items"][0]["checks"][0]["figure"]["unit"] == "ms"
    assert "Approved" in Path(repo.mihenk("runs", "open").stdout.strip()).read_text()


def test_a_sign_off_is_for_one_of_two_items_that_read_alike(repo, loop):
    loop(FINISH, rubric=f"{TASTE}3. It is tasteful.\n")
    items = resume(repo, "--sign-off", "2").json["rounds"][-1]["items"]
    assert [item["status"] for item in items] == ["pass", "pass", "blocked"]
