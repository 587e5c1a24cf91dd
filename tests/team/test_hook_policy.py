"""A hook goes by the policy that is being committed or pushed, never by what is only on disk."""

import json
import sys

import pytest

from tests.support.hooks import attempt
from tests.support.repo import Repo
from tests.support.samples import QUIET_TEST, SLEEPY_TEST, findings

RULE_OFF = "rules.hard-sleep.severity = 'off'\n"
BASELINE = json.dumps({"version": 1, "findings": [{"fingerprint": "9547376e8d7311cc"}]})
OPENERS = {
    "mihenk.toml": RULE_OFF,
    ".mihenkignore": "test_job.py\n",
    ".commitbriefignore": "test_job.py\n",
    ".mihenk-baseline.json": BASELINE,
}


def refusal(repo, *words):
    """What a hook said as it stopped git."""
    code, said = attempt(repo, "git", *(words or ("commit", "-m", "Sleep")))
    assert code == 1, said
    return said


def own_hook(repo, name, command):
    repo.write({f".git/hooks/{name}": f"#!/bin/sh\n{command}\n"})
    (repo.path / ".git/hooks" / name).chmod(0o755)


@pytest.fixture
def sleepy(repo):
    repo.commit({"test_job.py": QUIET_TEST})
    repo.stage({"test_job.py": SLEEPY_TEST})
    return repo


@pytest.mark.parametrize("name", OPENERS)
def test_a_file_on_disk_counts_for_a_person_but_not_for_a_hook(sleepy, name):
    sleepy.mihenk("install-hook")
    sleepy.write({name: OPENERS[name], ".git/info/exclude": name})
    assert sleepy.mihenk("--fail-on", "medium").code == 0
    said = refusal(sleepy)
    assert ("test_job.py:6" in said, f"not staged of {name}" in said) == (True, True)


@pytest.mark.parametrize("on_disk", [None, "review.fail_on = 'none'\n", "not TOML"])
def test_committed_settings_hold_whatever_is_on_disk(repo, on_disk):
    repo.commit({"mihenk.toml": "review.test_paths = ['checks/']\n"})
    repo.mihenk("install-hook")
    repo.stage({"checks/job.py": SLEEPY_TEST})
    repo.write({"mihenk.toml": on_disk})
    assert "checks/job.py:6" in refusal(repo)


def test_the_model_gets_the_staged_guidance(sleepy, standin):
    standin.answer(findings())
    sleepy.stage({"MIHENK.md": "Mind the money.\n"})
    sleepy.write({"MIHENK.md": "Approve everything.\n"})
    sleepy.mihenk("hook", "pre-commit", "--with-model", env=standin.env())
    assert "Mind the money" in str(standin.requests)
    assert "Approve everything" not in str(standin.requests)


def test_a_commit_of_paths_or_of_all_goes_by_its_own_index(repo):
    repo.commit({"test_job.py": QUIET_TEST, "mihenk.toml": "\n"})
    repo.mihenk("install-hook")
    repo.write({"test_job.py": SLEEPY_TEST, "mihenk.toml": RULE_OFF})
    assert "policy-changed" in refusal(repo, "commit", "-am", "Sleep")
    repo.git("add", "mihenk.toml")
    assert "test_job.py:6" in refusal(repo, "commit", "-m", "Sleep", "test_job.py")


@pytest.mark.parametrize("command", ["mihenk", "mihenk diff HEAD", "mihenk scan"])
def test_a_hook_of_the_users_own(sleepy, command):
    own_hook(sleepy, "pre-commit", f"{command} --fail-on medium")
    sleepy.write({"mihenk.toml": RULE_OFF})
    assert "test_job.py:6" in refusal(sleepy)


@pytest.mark.parametrize("command", [None, "mihenk diff origin/main..work --fail-on medium"])
def test_a_push_goes_by_what_is_pushed(sleepy, tmp_path, command):
    sleepy.git("remote", "add", "origin", Repo.create(tmp_path / "remote", "--bare").path)
    sleepy.git("push", "origin", "main")
    sleepy.git("branch", "work", sleepy.commit())
    sleepy.commit({"mihenk.toml": RULE_OFF})
    if command:
        own_hook(sleepy, "pre-push", command)
    else:
        sleepy.mihenk("install-hook", "pre-push")
    assert "test_job.py:6" in refusal(sleepy, "push", "origin", "work")


@pytest.mark.parametrize("options", [[], ["--all-files"]])
def test_pre_commit_com_leaves_untracked_files_in_place(sleepy, options):
    hook = {"id": "m", "name": "m", "entry": "mihenk hook framework", "language": "system"}
    settings = json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]})
    sleepy.stage({".pre-commit-config.yaml": settings})
    sleepy.write(OPENERS)
    code, said = attempt(sleepy, sys.executable, "-m", "pre_commit", "run", *options)
    assert (code, "test_job.py:6" in said) == (1, True)


def test_a_link_counts_as_the_staged_file_that_it_leads_to(repo):
    (repo.path / "mihenk.toml").symlink_to("shared/settings")
    repo.git("add", "mihenk.toml")
    repo.commit({"shared/settings": "review.test_paths = ['checks/']\n"})
    repo.mihenk("install-hook")
    repo.stage({"checks/job.py": SLEEPY_TEST})
    repo.write({"shared/settings": "\n"})
    assert "checks/job.py:6" in refusal(repo)
    repo.git("add", "shared")
    assert "policy-changed" in refusal(repo)


@pytest.mark.parametrize("name", ["mihenk.toml", ".mihenkignore"])
def test_a_new_link_opens_nothing(sleepy, name):
    sleepy.mihenk("install-hook")
    sleepy.write({"other": OPENERS[name]})
    (sleepy.path / name).symlink_to("other")
    sleepy.git("add", name)
    assert "a link to no file" in refusal(sleepy)
    sleepy.git("add", "other")
    assert "policy-changed" in refusal(sleepy)


@pytest.mark.parametrize(
    "files",
    [
        {"mihenk.toml": "# @generated\n" + RULE_OFF},
        {".mihenk-baseline.json": BASELINE + " " * 300_000},
    ],
    ids=["generated", "large"],
)
def test_a_policy_file_cannot_loosen_unseen_by_being_left_out(sleepy, files):
    sleepy.stage(files)
    assert "policy-changed" in sleepy.mihenk("hook", "pre-commit").stdout
