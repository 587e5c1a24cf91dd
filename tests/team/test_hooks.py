import json
import sys

import pytest

from tests.support.command import PROJECT
from tests.support.hooks import attempt
from tests.support.repo import Repo
from tests.support.samples import QUIET_TEST, SLEEPY_TEST


@pytest.mark.parametrize("folder", [".git/hooks", "my hooks"])
@pytest.mark.parametrize(
    "shebang", ["#!/bin/sh\ntouch ran", f"#!{sys.executable}\nopen('ran', 'w')"]
)
def test_a_commit_is_gated_and_the_old_hook_is_kept(repo, standin, folder, shebang):
    repo.commit({"test_job.py": QUIET_TEST})
    repo.git("config", "core.hooksPath", folder)
    repo.write({f"{folder}/pre-commit": shebang, "test_job.py": SLEEPY_TEST})
    (hook := repo.path / folder / "pre-commit").chmod(0o755)
    assert [repo.mihenk("install-hook").code for _ in range(2)] == [0, 0]

    code, said = attempt(repo, "git", "commit", "-am", "Sleep", env=standin.env())
    assert (code, said.count("test_job.py:6"), standin.requests) == (1, 1, [])
    (waiver,) = (line for line in said.splitlines() if "MIHENK_ACCEPT" in line)
    assert attempt(repo, "sh", "-c", f"{waiver} -am Sleep")[0] == 0
    assert (repo.path / "ran").exists()

    repo.mihenk("install-hook", "--uninstall")
    assert hook.read_text() == shebang


def test_a_push_is_gated_on_what_the_remote_lacks(repo, tmp_path):
    remote = Repo.create(tmp_path / "remote", "--bare")
    repo.git("remote", "add", "origin", remote.path)
    repo.commit({"test_job.py": SLEEPY_TEST})
    repo.git("push", "origin", "main")
    repo.mihenk("install-hook", "pre-push")

    repo.commit({"notes.txt": "Fine."})
    assert attempt(repo, "git", "push", "origin", "main")[0] == 0
    repo.commit({"test_more.py": SLEEPY_TEST})
    code, said = attempt(repo, "git", "push", "origin", "main:other")
    assert (code, "test_more.py:6" in said, "test_job.py" in said) == (1, True, False)


def test_the_real_pre_commit_never_passes_on_an_empty_index(repo, tmp_path):
    """`tests/live` has it build the hook's own environment too."""
    hooks = Repo.create(tmp_path / "hooks")
    listed = (PROJECT / ".pre-commit-hooks.yaml").read_text()
    revision = hooks.commit({".pre-commit-hooks.yaml": listed})
    hook = {"id": "mihenk", "language": "system"}
    settings = {"repos": [{"repo": hooks.path.as_uri(), "rev": revision, "hooks": [hook]}]}
    repo.commit({".pre-commit-config.yaml": json.dumps(settings), "test_job.py": QUIET_TEST})
    run = (sys.executable, "-m", "pre_commit", "run")
    assert attempt(repo, *run, "--all-files")[0] == 0
    repo.commit({"test_job.py": SLEEPY_TEST})

    for options in (["--all-files"], ["--from-ref", "HEAD~", "--to-ref", "HEAD"]):
        code, said = attempt(repo, *run, *options)
        assert (code, "test_job.py:6" in said) == (1, True)
    repo.stage({"test_job.py": None})
    assert "deleted-test" in attempt(repo, *run)[1]


@pytest.fixture
def stop(repo):
    """Installs the Stop hook, and gives a function that plays Claude Code's event."""
    repo.commit({"test_job.py": QUIET_TEST, ".claude/settings.json": '{"model": "opus"}'})
    repo.mihenk("install-hook", "--agent", "claude")
    settings = json.loads((repo.path / ".claude/settings.json").read_text())
    assert settings["model"] == "opus"

    def play(again=False):
        event = {"session_id": "s", "cwd": str(repo.path), "stop_hook_active": again}
        command = settings["hooks"]["Stop"][0]["hooks"][0]["command"]
        code, said = attempt(repo, "sh", "-c", command, stdin=json.dumps(event))
        assert code == 0, said
        return json.loads(said or "{}")

    return play


def test_an_agent_is_handed_its_untracked_and_excused_work(repo, stop):
    assert stop() == {}
    excused = SLEEPY_TEST.replace("(2)", "(2)  # mihenk-ignore[hard-sleep]: trust me")
    repo.write({"test_new.py": excused, "mihenk.toml": "review.flaky = false"})
    answer = stop()
    assert (answer["decision"], "test_new.py:6" in answer["reason"]) == ("block", True)
    assert "decision" not in stop(again=True)


def test_an_agent_that_keeps_changing_things_is_let_go_in_the_end(repo, stop):
    blocks = []
    for turn in range(5):
        repo.write({f"test_{turn}.py": SLEEPY_TEST})
        blocks.append("decision" in stop(again=turn > 0))
    assert blocks == [True, True, True, False, False]
