"""Suppressions, waivers and the baseline."""

import json

import pytest

from tests.support.samples import QUIET_TEST, SLEEP, SLEEPY_TEST

IGNORE = "# mihenk-ignore[hard-sleep]: the delay is what is tested"
BASELINE = ".mihenk-baseline.json"
TWO_SLEEPS = SLEEPY_TEST + "    time.sleep(2)\n    assert job.gone\n"


def with_sleep(replacement):
    return SLEEPY_TEST.replace("time.sleep(2)", replacement)


def test_where_a_suppression_may_stand(repo):
    repo.stage(
        {
            "test_beside.py": with_sleep(f"time.sleep(2)  {IGNORE}"),
            "test_above.py": with_sleep(f"{IGNORE}\n    time.sleep(2)"),
            "test_last_line.py": with_sleep(f"time.sleep(\n        2\n    )  {IGNORE}"),
            "test_list.py": with_sleep("time.sleep(2)  # MIHENK-IGNORE[model, Hard-Sleep]: meant"),
            "a.test.js": "test('a', async () => {\n  /* mihenk-ignore[hard-sleep]: meant */\n"
            "  await page.waitForTimeout(500);\n  expect(a).toBe(1);\n});\n",
        }
    )
    result = repo.mihenk("--json")
    assert result.places == []
    assert (result.json["meta"]["suppressed"], result.json["meta"]["added_suppressions"]) == (5, 5)
    assert "This change adds 5 suppressions" in repo.mihenk().stdout


def test_what_does_not_suppress(repo):
    files = {
        "test_another_rule.py": with_sleep("time.sleep(2)  # mihenk-ignore[over-mock]: meant"),
        "test_beside_the_line_above.py": SLEEPY_TEST.replace("start()", f"start()  {IGNORE}"),
        "test_in_a_string.py": with_sleep(f"time.sleep(2); note = '{IGNORE}'"),
        "test_misspelt.py": with_sleep("time.sleep(2)  # mihenk-ignore[hard-slep]: meant"),
        "test_no_reason.py": with_sleep("time.sleep(2)  # mihenk-ignore[hard-sleep]:"),
    }
    repo.stage(files)
    result = repo.mihenk("--json")
    assert result.places == [("hard-sleep", path, 6) for path in files]
    assert (
        "test_no_reason.py:6: this suppression has no effect: it gives no reason" in result.stderr
    )
    assert "Did you mean hard-sleep?" in result.stderr


def test_a_suppression_that_only_moved_is_not_counted_as_added(repo):
    excused = with_sleep(f"time.sleep(2)  {IGNORE}")
    repo.commit({"test_job.py": excused})
    repo.stage({"test_job.py": excused.replace("    ", "\t")})
    assert repo.mihenk("--json").json["meta"]["added_suppressions"] == 0


def test_a_closed_gate_prints_the_command_that_waives_a_deleted_test(repo):
    repo.commit({"test_job.py": QUIET_TEST})
    repo.stage({"test_job.py": None})
    closed = repo.mihenk("--fail-on", "medium")
    assert closed.code == 1
    _mihenk, *words = closed.stdout.splitlines()[-1].split()
    waived = repo.mihenk(*words)
    assert waived.code == 0
    assert "1 accepted" in waived.stdout
    assert repo.mihenk("--fail-on", "medium", env={"MIHENK_ACCEPT": words[-1]}).code == 0
    assert repo.mihenk("--fail-on", "medium", "--accept", "0" * 16).code == 1
    assert "deleted-test is not a fingerprint" in repo.mihenk("--accept", "deleted-test").stderr


def test_a_baseline_hides_the_old_and_shows_the_new(repo):
    repo.commit({"test_job.py": SLEEPY_TEST})
    assert repo.mihenk("scan", "--update-baseline", "--fail-on", "low").code == 0
    repo.write({"test_job.py": "\n\n" + TWO_SLEEPS.replace("    ", "  ")})
    result = repo.mihenk("scan", "--json")
    assert result.places == [("hard-sleep", "test_job.py", 10)]
    assert result.json["meta"]["baselined"] == 1
    assert len(repo.mihenk("scan", "--json", "--no-baseline").places) == 2


def test_a_copy_above_a_baselined_line_does_not_take_its_place(repo):
    repo.commit({"test_job.py": SLEEPY_TEST})
    repo.mihenk("scan", "--update-baseline")
    repo.stage({"test_job.py": SLEEPY_TEST.replace("    job =", "    time.sleep(2)\n    job =")})
    assert repo.mihenk("--json").places == [("hard-sleep", "test_job.py", 5)]


def test_updating_part_of_a_baseline_keeps_the_rest_and_drops_what_was_fixed(repo):
    repo.commit({"a/test_job.py": SLEEPY_TEST, "b/test_job.py": SLEEPY_TEST})
    repo.mihenk("scan", "--update-baseline")
    repo.write({"a/test_job.py": QUIET_TEST})
    repo.mihenk("scan", "a", "--update-baseline")
    entries = json.loads((repo.path / BASELINE).read_text())["findings"]
    assert [entry["file"] for entry in entries] == ["b/test_job.py"]


def test_a_baseline_of_version_1_still_matches(repo):
    """Users have these stored: neither the format nor the fingerprint may change."""
    stored = '{"version": 1, "findings": [\n  {"fingerprint": "9547376e8d7311cc", '
    stored += '"rule": "hard-sleep", "file": "test_job.py", "title": "Fixed sleep"}\n]}\n'
    repo.stage({"test_job.py": SLEEPY_TEST})
    repo.write({BASELINE: "\ufeff" + stored.replace("\n", "\r\n")})
    assert repo.mihenk("--json", "--no-baseline").places == [SLEEP]
    assert repo.mihenk("--json").places == []


@pytest.mark.parametrize(
    ("text", "cause"), [("<<<<<<< HEAD", "not a baseline"), ('{"version": 2}', "version 2")]
)
def test_a_baseline_that_cannot_be_read_is_refused_and_kept(repo, text, cause):
    repo.write({BASELINE: text})
    result = repo.mihenk("scan", "--update-baseline")
    assert result.code == 2
    assert cause in result.stderr
    assert (repo.path / BASELINE).read_text() == text


@pytest.mark.parametrize(
    "loosening",
    [
        {"mihenk.toml": "[review]\nfail_on = 'none'\n"},
        {"mihenk.toml": "review.fail_on = 'medium'\nrules.policy-changed.severity = 'off'\n"},
        {"mihenk.toml": "review.fail_on = 'medium'\nrules.policy-changed.paths = {'*' = 'off'}\n"},
        {"mihenk.toml": "# mihenk-ignore[policy-changed]: meant\nreview.fail_on = 'high'\n"},
        {"mihenk.toml": None},
        {".mihenkignore": "*\n"},
    ],
)
def test_a_change_cannot_excuse_its_own_loosening(repo, loosening):
    repo.commit({"mihenk.toml": "[review]\nfail_on = 'medium'\n"})
    repo.stage(loosening)
    result = repo.mihenk("--json")
    assert (result.code, {rule for rule, _, _ in result.places}) == (1, {"policy-changed"})


def test_under_a_named_policy_or_for_an_agent_a_moved_comment_excuses_no_new_skip(repo):
    mark = "@pytest.mark.skip  # mihenk-ignore[skipped-test]: it needs a printer\n"
    tests = "import pytest\n\n{}def test_a():\n    assert a()\n\n{}def test_b():\n    assert b()\n"
    repo.commit({"test_job.py": tests.format(mark, "")})
    repo.stage({"test_job.py": tests.format("", mark)})
    assert repo.mihenk("--json").places == []
    assert [
        repo.mihenk("hook", "pre-commit", env=env).code for env in ({}, {"CLAUDECODE": "1"})
    ] == [0, 1]
    assert repo.mihenk("--json", "--policy-from", "HEAD").places == [
        ("skipped-test", "test_job.py", 6)
    ]
