"""What must work on every system. On Windows, only this and the rules' cases are run."""

import json
import os
import subprocess
import sys

import pytest

from mihenk import process
from mihenk.errors import MihenkError
from mihenk.git import repository
from tests.support.github_standin import GitHubStandIn
from tests.support.model_standin import Call
from tests.support.samples import QUIET_TEST, SLEEP, SLEEPY_TEST, findings


@pytest.fixture
def repo(repo):
    repo.commit({"test_job.py": QUIET_TEST.replace("\n", "\r\n")})
    repo.git("switch", "--create", "feature")
    repo.stage({"test_job.py": SLEEPY_TEST.replace("\n", "\r\n")})
    return repo


def test_a_review_with_look_ups(repo, standin):
    standin.answer(Call("Grep", pattern="sleep"), findings())
    assert repo.mihenk("diff", "HEAD", "--json", env=standin.env()).places == [SLEEP]
    assert standin.requests[1].tool_results[0].startswith("test_job.py:6:")


def test_a_scan_in_several_processes(repo):
    repo.write({f"more/ş/test_{n}.py": SLEEPY_TEST for n in range(45)})
    places = repo.mihenk("scan", os.path.join("more", "ş"), "--json").places
    assert (len(places), places[0][1]) == (45, "more/ş/test_0.py")


def test_the_hooks_of_git_and_of_an_agent(repo):
    repo.mihenk("init")
    done = subprocess.run(["git", "commit", "-m", "Sleep"], cwd=repo.path, capture_output=True)
    assert (done.returncode, b"test_job.py:6" in done.stderr) == (1, True)
    answer = repo.mihenk("hook", "codex", stdin=json.dumps({"cwd": str(repo.path)})).json
    assert answer["decision"] == "block"


def test_a_pull_request(repo, mihenk):
    repo.commit()
    with GitHubStandIn(repo) as github:
        assert mihenk("remote", "pr", github.pull_url, "--json", env=github.env).places == [SLEEP]
    assert len(github.comments) == 1


def test_a_program_is_read_and_ended_at_its_deadline():
    code = "print('begun', flush=True); import threading; threading.Event().wait()"
    done = process.run([sys.executable, "-c", code], timeout=3)
    assert (done.code, done.stdout.strip()) == (None, "begun")


def test_what_git_for_windows_and_an_old_git_say_of_a_repository(monkeypatch):
    answers = [
        b"C:/my app\nC:/my app/.git\nC:/my app/.git\nweb/\n",
        b"--path-format=absolute\n/a\n",
    ]
    monkeypatch.setattr(repository, "run_git", lambda *_words, **_options: answers.pop(0))
    found = repository.discover()
    assert (found.root.as_posix(), found.common_dir.name, found.prefix) == (
        "C:/my app",
        ".git",
        "web/",
    )
    with pytest.raises(MihenkError, match="too old"):
        repository.discover()


@pytest.mark.skipif(os.name != "nt", reason="these run everywhere else")
@pytest.mark.parametrize("words", [["prove"], ["loop"], ["audit"], ["challenge"], ["--prove"]])
def test_what_does_not_run_on_windows_says_so_in_one_line(repo, words):
    result = repo.mihenk(*words)
    assert (result.code, result.stderr.count("\n"), "WSL" in result.stderr) == (2, 1, True)
