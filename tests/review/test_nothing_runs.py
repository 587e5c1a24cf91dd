"""A review or a scan runs nothing that the reviewed folder holds or names."""

import multiprocessing
import os
import subprocess
import sys

import pytest

from tests.support.command import MIHENK
from tests.support.samples import QUIET_TEST, SLEEP, SLEEPY_TEST

# As the installed command does, but with workers even on one core, and started as is asked.
LAUNCHER = """\
import multiprocessing, os, sys
from mihenk.__main__ import main
if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv.pop(1))
    os.sched_getaffinity = lambda _pid: {0, 1}
    sys.exit(main())
"""


@pytest.fixture
def trace(tmp_path):
    """The file that any planted program creates."""
    return tmp_path / "ran"


@pytest.fixture
def program(tmp_path, trace):
    file = tmp_path / "program"
    file.write_text(f"#!/bin/sh\n: > {trace}\nexit 1\n")
    file.chmod(0o755)
    return file


def modules(trace, *names):
    return {f"{name}.py": f"open({str(trace)!r}, 'w')\n" for name in names}


def output_of(repo, *command, **env):
    done = subprocess.run(command, cwd=repo.path, env=os.environ | env, capture_output=True)
    return (done.stdout + done.stderr).decode()


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
@pytest.mark.parametrize("flags", [[], ["-E"]], ids=["plain", "as pipx starts it"])
def test_workers_import_nothing_from_the_repository(repo, tmp_path, trace, method, flags):
    repo.write({f"test_{number}.py": SLEEPY_TEST for number in range(40)})
    repo.write(modules(trace, "multiprocessing", "pickle", "ast_grep_py"))
    (launcher := tmp_path / "launcher.py").write_text(LAUNCHER)
    said = output_of(repo, sys.executable, *flags, launcher, method, "scan")
    assert ("40 findings" in said, trace.exists()) == (True, False)


@pytest.mark.parametrize("import_path", ["", ":", "lib", "{repo}/lib"])
def test_nor_does_python_dash_m(repo, trace, import_path):
    repo.stage({"test_job.py": SLEEPY_TEST, **modules(trace, "argparse", "lib/tomllib")})
    given = import_path.format(repo=repo.path)
    said = output_of(repo, sys.executable, "-m", "mihenk", PYTHONPATH=given)
    assert ("1 finding" in said, trace.exists()) == (True, False)


def test_nor_does_the_installed_command(repo, trace):
    repo.stage({"test_job.py": SLEEPY_TEST, **modules(trace, "argparse")})
    said = repo.mihenk(env={"PYTHONPATH": "."}).stdout
    assert ("1 finding" in said, trace.exists()) == (True, False)


def test_nor_does_an_installed_hook(repo, trace):
    repo.mihenk("install-hook")
    repo.stage({"test_job.py": SLEEPY_TEST, **modules(trace, "sitecustomize", "re")})
    said = output_of(repo, "git", "commit", "-m", "Sleep", PYTHONPATH=".")
    assert ("1 finding" in said, trace.exists()) == (True, False)


@pytest.mark.parametrize("entry", ["", "."])
def test_a_git_in_the_repository_is_not_found_through_path(repo, program, trace, entry):
    repo.commit({"test_job.py": QUIET_TEST})
    repo.stage({"test_job.py": SLEEPY_TEST})
    (repo.path / "git").symlink_to(program)
    for words in ([], ["scan"]):
        said = output_of(repo, MIHENK, *words, PATH=f"{entry}:{os.environ['PATH']}")
        assert ("1 finding" in said, trace.exists()) == (True, False)


@pytest.mark.parametrize("kind", ["clean", "process"])
def test_no_monitor_filter_or_hook_of_git_runs(repo, program, trace, kind):
    files = {"test_job.py": QUIET_TEST, "same.txt": "Same.\n", ".gitattributes": "* filter=a=b\n"}
    repo.commit(files)
    repo.write({"test_job.py": SLEEPY_TEST})
    os.utime(repo.path / "same.txt", (1, 1))
    repo.git("config", "core.fsmonitor", program)
    repo.git("config", f"filter.a=b.{kind}", program)
    repo.git("config", "filter.a=b.required", "true")
    (repo.path / ".git/hooks").mkdir(exist_ok=True)
    (repo.path / ".git/hooks/post-index-change").symlink_to(program)
    for words in (["--unstaged"], ["diff", "HEAD", "."], ["scan"]):
        assert repo.mihenk(*words, "--json").places == [SLEEP]
    assert (repo.mihenk().code, trace.exists()) == (0, False)


def test_a_file_that_git_stores_encrypted_is_not_sent_as_it_is_on_disk(repo, standin):
    repo.git("config", "filter.crypt.clean", "base64")
    repo.commit({".gitattributes": "*.cfg filter=crypt\n", "prod.cfg": "plain words\n"})
    os.utime(repo.path / "prod.cfg", (1, 1))
    result = repo.mihenk("--unstaged", "--json", env=standin.env())
    assert result.json["meta"]["skipped"] == [{"file": "prod.cfg", "reason": "has a git filter"}]
    assert standin.requests == []


def test_a_partial_clone_fetches_but_never_with_its_own_program(repo, tmp_path, program, trace):
    repo.commit({"test_job.py": QUIET_TEST})
    repo.commit({"test_job.py": SLEEPY_TEST})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--filter=blob:none", repo.path.as_uri(), tmp_path / "clone")
    setting = ("-C", tmp_path / "clone", "config")
    repo.git(*setting, "remote.origin.uploadpack", program)
    result = repo.mihenk("diff", "HEAD^!", cwd="../clone")
    assert (result.code, "partial clone" in result.stderr, trace.exists()) == (2, True, False)
    repo.git(*setting, "--unset", "remote.origin.uploadpack")
    assert repo.mihenk("diff", "HEAD^!", "--json", cwd="../clone").places == [SLEEP]
