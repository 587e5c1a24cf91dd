import json
import sys

import pytest

from tests.support.command import PROJECT
from tests.support.hooks import at_a_terminal, attempt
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
    for_agent = at_a_terminal(repo, "git commit -am Sleep", env={"GEMINI_CLI": "1"})
    assert [("ACCEPT" in each, "Fix the cause" in each) for each in (said, for_agent)] == [
        (False, True)
    ] * 2
    said = at_a_terminal(repo, "git commit -am Sleep")
    (waiver,) = (line for line in said.splitlines() if "MIHENK_ACCEPT" in line)
    assert attempt(repo, "sh", "-c", f"{waiver} -am Sleep")[0] == 0
    assert (repo.path / "ran").exists()

    repo.mihenk("install-hook", "--uninstall")
    assert hook.read_text() == shebang


def test_a_hook_that_was_set_aside_outlives_the_install_of_pre_commit(repo):
    own = f"#!{sys.executable}\nopen('ran', 'w')"
    repo.commit({".pre-commit-config.yaml": "repos: []\n"})
    repo.write({".git/hooks/pre-commit": own})
    (hook := repo.path / ".git/hooks/pre-commit").chmod(0o755)
    repo.mihenk("install-hook")
    attempt(repo, sys.executable, "-m", "pre_commit", "install")

    assert attempt(repo, "git", "commit", "--allow-empty", "-m", "Nothing")[0] == 0
    assert (repo.path / "ran").exists()
    repo.mihenk("install-hook", "--uninstall")
    assert hook.with_suffix(".legacy").read_text() == own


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


def test_a_merge_is_gated_on_what_no_remote_has(repo):
    repo.commit({"test_job.py": QUIET_TEST})
    repo.git("switch", "--create", "side")
    published = repo.commit({"test_theirs.py": SLEEPY_TEST})
    repo.git("update-ref", "refs/remotes/origin/side", published)
    repo.commit({"test_job.py": SLEEPY_TEST})
    repo.git("switch", "main")
    repo.mihenk("install-hook")

    code, said = attempt(repo, "git", "merge", "--no-ff", "--no-edit", "side")
    assert (code, "test_job.py:6" in said, "test_theirs" in said) == (1, True, False)
    repo.git("merge", "--abort")
    assert attempt(repo, "git", "merge", "--no-ff", "--no-edit", published)[0] == 0
