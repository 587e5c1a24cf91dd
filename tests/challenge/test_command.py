"""`--command`, on shell scripts. They are quick, so what all runners share is tested here too."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.challenging import cards, edits
from tests.support.command import MIHENK, is_gone, wait_until
from tests.support.proving import contents

LIB = "greet() {\n  echo hi\n}\n\npart() {\n  echo bye\n}\n"
TEST = '. ./lib.sh\n[ "$(greet)" = hi ]\n'
HELLO = {"lib.sh": LIB.replace("hi", "hello"), "test_greet.sh": TEST.replace("hi", "hello")}
BOTH = HELLO | {"lib.sh": HELLO["lib.sh"].replace("bye", "so long")}


@pytest.fixture
def challenge(repo):
    repo.commit({"lib.sh": LIB, "test_greet.sh": TEST})

    def run(after, *args, command="sh test_greet.sh"):
        if after:
            repo.stage(after)
        return repo.mihenk("challenge", "--json", "--command", command, *args)

    return run


@pytest.mark.parametrize("command", ["sh test_greet.sh", "sh {test}"])
def test_the_untested_half_of_a_change_is_found(challenge, command):
    done = challenge(BOTH, command=command)
    assert (done.code, done.places) == (1, [("untested-change", "lib.sh", 6)])
    assert edits(done) == ["- echo so long\n+ echo bye"]
    assert done.json["meta"]["challenge"] == {"tried": 2, "caught": 1, "survived": 1, "untried": 0}


@pytest.mark.parametrize(
    ("test", "rule"), [(TEST, "failing-test"), (TEST.replace("= hi", '!= ""'), "hidden-failure")]
)
def test_a_failure_is_found_however_the_test_is_loosened(challenge, test, rule):
    done = challenge(HELLO | {"test_greet.sh": test}, command="sh {test}")
    assert (done.code, cards(done)[0]) == (1, (rule, "high", "test_greet.sh"))


def test_a_junit_report_tells_one_test_from_another(challenge):
    case = '<testcase classname="test_greet" name="%s">%s</testcase>'
    command = (
        f"sh test_greet.sh || f='<failure/>'; printf '<testsuite>{case}{case}</testsuite>' "
        """greets "$f" broken '<failure/>' > {junit}; exit 1"""
    )
    done = challenge(BOTH, command=command)
    assert (done.code, done.places) == (1, [("untested-change", "lib.sh", 6)])
    assert "before the change too: test_greet#broken." in done.stderr


def test_a_report_for_each_file_counts_whatever_the_exit_code(challenge):
    report = '<testsuite><testcase name="greets">%s</testcase></testsuite>'
    command = f"""sh {{test}} || f='<failure/>'; printf '{report}' "$f" > {{junit}}"""
    done = challenge(BOTH, command=command)
    assert (done.code, done.places) == (1, [("untested-change", "lib.sh", 6)])


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (": {test} {junit}", "could not be checked"),
        (": {junit}", "could not be checked"),
        (": {class} {junit}", "nothing to put for {class}"),
    ],
)
def test_a_command_that_reports_no_test_gives_no_card(challenge, command, said):
    done = challenge(BOTH, command=command)
    assert (done.code, "untested-change" in done.stdout) == (2, False)
    assert said in done.stderr


def test_a_finding_can_be_accepted_baselined_or_suppressed(repo, challenge):
    fingerprint = challenge(BOTH).json["findings"][0]["fingerprint"]
    accepted = challenge(None, "--accept", fingerprint)
    challenge(None, "--update-baseline")
    baselined = challenge(None)
    comment = "echo so long  # mihenk-ignore[untested-change]: only wording"
    suppressed = challenge({"lib.sh": BOTH["lib.sh"].replace("echo so long", comment)})
    runs = {"accepted": accepted, "baselined": baselined, "suppressed": suppressed}
    assert {
        cause: (done.code, done.json["meta"][cause]) for cause, done in runs.items()
    } == dict.fromkeys(runs, (0, 1))


def test_shards_share_out_the_hunks(challenge):
    after = HELLO | {"other.sh": "echo new\n"}
    shards = [challenge(after, "--shard", f"{index}/2") for index in (1, 2)]
    assert [done.json["meta"]["challenge"]["tried"] for done in shards] == [1, 1]
    assert [done.places for done in shards] == [[], [("untested-change", "other.sh", 1)]]


def test_a_commit_is_challenged_whatever_is_on_disk(repo, challenge):
    commit = repo.commit(BOTH)
    repo.commit({"lib.sh": None, "test_greet.sh": "exit 1\n"})
    assert challenge(None, f"{commit}^!").places == [("untested-change", "lib.sh", 6)]


def test_an_edit_that_hangs_is_caught(challenge):
    waits = '. ./lib.sh\nuntil [ "$(greet)" = hello ]; do sleep 1; done\n'
    done = challenge({"lib.sh": HELLO["lib.sh"], "wait_test.sh": waits}, command="sh wait_test.sh")
    assert (done.code, done.json["meta"]["challenge"]["caught"]) == (0, 1)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (("--command", "sleep 60", "--max-time", "1s"), "the time ran out"),
        (("--command", "no-such-runner"), "failed before the change too"),
        ((), "Name the command that runs its tests"),
    ],
)
def test_what_was_not_tried_does_not_pass(repo, options, reason):
    repo.commit({"lib.sh": LIB})
    repo.stage({"lib.sh": HELLO["lib.sh"]})
    done = repo.mihenk("challenge", "--json", *options)
    meta = done.json["meta"]
    assert (done.code, meta["complete"], meta["challenge"]["untried"]) == (2, False, 1)
    assert reason in done.stderr


def test_a_review_takes_its_findings_in(repo):
    repo.commit({"pyproject.toml": ""})
    sleepy = "import time\n\n\ndef test_job():\n    time.sleep(0.1)\n    assert time.time() > 0\n"
    repo.stage({"test_job.py": sleepy, "tax.py": "def tax(net):\n    return round(net)\n"})
    done = repo.mihenk("--challenge", "--json", env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert done.code == 0  # a review has no gate unless it is given one
    assert {"rule", "run"} == {each["source"] for each in done.json["findings"]}
    assert ("untested-change", "tax.py", 2) in done.places


def test_nothing_stays_behind_after_a_kill(repo, challenge, tmp_path):
    repo.stage(BOTH)
    before, note = contents(repo.path), tmp_path / "note"
    command = f'rm lib.sh; echo "$$ $PWD" > {note}.new; mv {note}.new {note}; sleep 600'
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [MIHENK, "challenge", "--command", command], cwd=repo.path, env=env
    ) as run:
        wait_until(note.exists)
        run.kill()
    pid, copy = note.read_text().split()

    assert wait_until(lambda: is_gone(int(pid)) and not Path(copy).exists())
    assert contents(repo.path) == before


def test_reworded_errors_give_one_low_finding(repo):
    code = "".join(f"def {name}():\n    raise ValueError('no')\n" for name in "fgh")
    repo.commit({"shop.py": code})
    repo.stage({"shop.py": code.replace("'no'", "'never'"), "test_shop.py": "import shop\n"})
    done = repo.mihenk("challenge", "--json", "--command", "true")
    assert (done.code, cards(done)) == (0, [("untested-change", "low", "shop.py")])
