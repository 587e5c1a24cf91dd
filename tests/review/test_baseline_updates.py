"""Updating a baseline drops what was fixed, and nothing else."""

import json

import pytest

from tests.support.samples import QUIET_TEST, SLEEP, SLEEPY_TEST

BASELINE = ".mihenk-baseline.json"


def entries(repo):
    listed = json.loads((repo.path / BASELINE).read_text())["findings"]
    return [(entry["rule"], entry["file"]) for entry in listed]


@pytest.fixture
def adopted(repo):
    repo.write({"test_job.py": SLEEPY_TEST})
    repo.mihenk("scan", "--update-baseline")
    return repo


@pytest.mark.parametrize(
    ("words", "env", "files"),
    [
        (["--no-flaky"], {}, {}),
        (["-f", "*.go"], {}, {}),
        ([], {"MIHENK_RULES_HARD_SLEEP_SEVERITY": "off"}, {}),
        ([], {}, {"mihenk.toml": "[rules.hard-sleep.paths]\n'test_*' = 'off'\n"}),
        ([], {}, {".mihenkignore": "test_job.py\n"}),
        ([], {}, {".gitignore": "test_job.py\n"}),
        ([], {}, {"test_job.py": "# @generated\n" + SLEEPY_TEST}),
        ([], {}, {"test_job.py": SLEEPY_TEST.encode("utf-16")}),
    ],
    ids=["flag", "filter", "variable", "path", "ignored", "git-ignored", "generated", "unread"],
)
def test_what_a_scan_did_not_look_for_stays(adopted, words, env, files):
    adopted.write(files)
    adopted.mihenk("scan", "--update-baseline", *words, env=env)
    assert entries(adopted) == [SLEEP[:2]]


def test_a_waived_finding_stays(adopted):
    [found] = adopted.mihenk("scan", "--no-baseline", "--json").json["findings"]
    adopted.mihenk("scan", "--update-baseline", "--accept", found["fingerprint"])
    assert entries(adopted) == [SLEEP[:2]]


def test_a_file_that_is_a_test_only_by_a_setting_keeps_its_entries_without_it(repo):
    repo.write({"checks/job.py": SLEEPY_TEST})
    repo.mihenk("scan", "--update-baseline", env={"MIHENK_REVIEW_TEST_PATHS": "checks/"})
    repo.mihenk("scan", "--update-baseline")
    assert entries(repo) == [("hard-sleep", "checks/job.py")]


def test_what_only_a_review_finds_stays(repo):
    rules = ["a-later-rule", "hard-sleep", "model", "skipped-test"]
    listed = [{"fingerprint": rule, "rule": rule, "file": "test_job.py"} for rule in rules]
    repo.write(
        {"test_job.py": QUIET_TEST, BASELINE: json.dumps({"version": 1, "findings": listed})}
    )
    repo.mihenk("scan", "--update-baseline")
    assert [rule for rule, _ in entries(repo)] == ["a-later-rule", "model", "skipped-test"]


def test_a_deleted_file_drops_out_but_not_one_outside_a_sparse_checkout(repo):
    repo.commit({"a/test_job.py": SLEEPY_TEST, "b/test_job.py": SLEEPY_TEST})
    repo.mihenk("scan", "--update-baseline")
    repo.git("sparse-checkout", "set", "a")
    repo.write({"a/test_job.py": None})
    repo.mihenk("scan", "--update-baseline")
    assert entries(repo) == [("hard-sleep", "b/test_job.py")]


def test_only_a_first_baseline_of_old_findings_loosens_nothing(repo):
    def rules_at_commit():
        repo.mihenk("scan", "--update-baseline")
        repo.git("add", "--all")
        return [rule for rule, _, _ in repo.mihenk("--json").places]

    repo.commit({"test_job.py": SLEEPY_TEST})
    repo.write({"test_new.py": SLEEPY_TEST})
    assert rules_at_commit() == ["policy-changed"]
    repo.write({"test_new.py": None})
    assert rules_at_commit() == []
    repo.commit({"test_more.py": SLEEPY_TEST})
    assert rules_at_commit() == ["policy-changed"]
