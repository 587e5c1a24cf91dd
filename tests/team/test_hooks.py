import json
import os
import sys

import pytest

from tests.support.command import PROJECT
from tests.support.hooks import at_a_terminal, attempt
from tests.support.repo import Repo
from tests.support.samples import GITHUB_TOKEN, QUIET_TEST, SLEEPY_TEST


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


DISPATCHER = f"""\
#!{sys.executable}
import pathlib, sys
own = pathlib.Path(sys.argv[0])
with open(own.parent / "../../ran", "a") as log:
    print(own.name, *sorted(each.stem for each in own.parent.glob("*.check")), file=log)
(own.parent / "cache").touch()
"""


def contents(folder):
    return {p.name: os.readlink(p) if p.is_symlink() else p.read_text() for p in folder.iterdir()}


@pytest.mark.parametrize(("hooks", "real"), [(".git/hooks", "all"), ("ci/my hooks", "pre-commit")])
def test_a_hook_that_goes_by_its_name_and_folder_keeps_both(repo, hooks, real):
    repo.git("config", "core.hooksPath", hooks)
    repo.write({f"{hooks}/{real}": DISPATCHER, f"{hooks}/gone.check": ""})
    (folder := repo.path / hooks).joinpath(real).chmod(0o755)
    for name in {"pre-commit", "pre-merge-commit", "post-commit"} - {real}:
        (folder / name).symlink_to(real)
    repo.commit()
    before = contents(folder)
    said = repo.mihenk("init", "--no-baseline", "--no-ci").stderr
    assert ("hooks.before-mihenk" in said) == (hooks != ".git/hooks")

    assert attempt(repo, "git", "commit", "--allow-empty", "-m", "Nothing")[0] == 0
    (folder / "gone.check").rename(folder / "new.check")
    (repo.path / "ran").unlink()
    code, said = attempt(repo, "git", "commit", "--allow-empty", "-m", "Nothing")
    assert (code, (repo.path / "ran").read_text()) == (0, "pre-commit new\npost-commit new\n")
    assert ".check" not in repo.git("ls-files", "-o", "--exclude-standard", "*.before-mihenk/*")
    repo.stage({"test_job.py": SLEEPY_TEST})
    assert attempt(repo, folder / "post-commit")[0] == 0
    assert attempt(repo, folder / "pre-commit")[0] == 1

    repo.mihenk("install-hook", "--uninstall")
    before["new.check"] = before.pop("gone.check")
    assert (contents(folder), list(folder.parent.glob("*.before-mihenk"))) == (before, [])


@pytest.mark.parametrize("installs_again", [False, True])
def test_a_hook_that_an_earlier_release_renamed_comes_back(repo, installs_again):
    block = "# >>> mihenk\nmihenk hook pre-commit </dev/null || exit\n# <<< mihenk\n"
    call = '[ ! -x "$0.before-mihenk" ] || exec "$0.before-mihenk" "$@"\n'
    script = f"#!/bin/sh\n{block}# Created by mihenk.\n{call}"
    for name, text in {"pre-commit": script, "pre-commit.before-mihenk": DISPATCHER}.items():
        repo.write({f".git/hooks/{name}": text})
        (repo.path / ".git/hooks" / name).chmod(0o755)
    if installs_again:
        repo.mihenk("install-hook")
        attempt(repo, "git", "commit", "--allow-empty", "-m", "Nothing")
        assert (repo.path / "ran").read_text() == "pre-commit\n"
    repo.mihenk("install-hook", "--uninstall")
    assert (repo.path / ".git/hooks/pre-commit").read_text() == DISPATCHER
    assert list(repo.path.glob(".git/**/*.before-mihenk")) == []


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


def test_a_push_is_gated_on_a_secret_that_a_later_commit_removes(repo):
    start = repo.commit()
    excused = f"a = '{GITHUB_TOKEN[:-1]}Q'  # mihenk-ignore[secret]: revoked\n"
    repo.commit({"a.py": excused, "yarn.lock": f"auth {GITHUB_TOKEN}\n"})
    end = repo.commit({"a.py": None, "yarn.lock": "auth\n"})

    code, said = attempt(repo, "mihenk", "hook", "pre-push", stdin=f"main {end} main {start}\n")
    assert (code, "yarn.lock:1" in said, "a.py" in said) == (1, True, False)
    pushing = {"FROM_REF": start, "TO_REF": end, "REMOTE_NAME": "origin"}
    env = {f"PRE_COMMIT_{name}": value for name, value in pushing.items()}
    assert "yarn.lock:1" in attempt(repo, "mihenk", "hook", "framework", "yarn.lock", env=env)[1]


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
