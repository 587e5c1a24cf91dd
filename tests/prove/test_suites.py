"""`--all` and `--history`."""

import pytest

from mihenk.prove import history
from mihenk.runners import junit
from tests.support.proving import Project, outcomes
from tests.support.runners import runner


def report(*cases, timestamp=""):
    lines = (f'<testcase classname="{s}" name="{n}">{inside}</testcase>' for s, n, inside in cases)
    return f'<testsuite timestamp="{timestamp}">{"".join(lines)}</testsuite>'


def test_a_hunt_proves_what_failed_and_says_what_it_could_not_load(tmp_path):
    files = {
        "tests/test_a.py": "import os\ndef test_victim(): assert 'DIRT' not in os.environ\n"
        "def test_steady(): pass\ndef test_broken(): assert 0\n",
        "tests/test_b.py": "import os, pytest\ndef test_dirty(): os.environ['DIRT'] = '1'\n"
        "@pytest.mark.skip\ndef test_skipped(): pass\n",
        "tests/test_c.py": "import nowhere\ndef test_lost(): pass\n",
    }
    done = Project(tmp_path, runner("pytest"), files).prove("--all", "--runs", "2")
    assert outcomes(done) == {
        "test_victim": "flaky",
        "test_broken": "broken",
        "test_steady": "stable",
        "test_dirty": "stable",
    }
    assert done.json["results"][0]["polluters"] == ["tests/test_b.py::test_dirty"]
    assert [each["test"] for each in done.json["unchecked"]] == ["tests/test_c.py"]
    assert (done.code, done.json["whole_runs"]) == (1, 2)


def test_a_hunt_reads_a_commands_report(mihenk, tmp_path):
    cases = report(("Cart", "tax", ""), ("Cart", "day", "$fault")).replace('"', "'")
    (tmp_path / "suite.sh").write_text(
        f'[ "$TZ" = Pacific/Kiritimati ] && fault="<failure/>"\necho "{cases}" > "$1"\n'
    )
    done = mihenk("prove", "--all", "--runs=4", "--command", "sh suite.sh {junit}")
    said = " ".join(done.stdout.split())
    assert "FLAKY Cart#day It fails in the time zone Pacific/Kiritimati" in said
    assert ("1 flaky, 1 stable. After 4 whole runs." in said, "Cart#tax" in said) == (True, False)


def test_a_test_that_failed_in_each_whole_run_and_passes_later_is_not_broken(mihenk, tmp_path):
    cases = report(("Cart", "day", "$fault")).replace('"', "'")
    (tmp_path / "suite.sh").write_text(
        f'[ -e ~/ran ] || fault="<failure/>"\ntouch ~/ran\necho "{cases}" > "$1"\n'
    )
    done = mihenk("prove", "--all", "--runs=1", "--json", "--command", "sh suite.sh {junit}")
    assert outcomes(done) == {"Cart#day": "flaky"}


def test_a_hunt_that_ran_out_of_time_has_not_passed(mihenk):
    command = f"sleep 1; echo '{report(('Cart', 'tax', ''))}' > {{junit}}"
    done = mihenk("prove", "--all", "--max-time=4s", "--command", command)
    assert done.code == 2


def test_history_is_ranked_and_what_is_gone_is_said(tmp_path):
    results = {"test_fixed": "FF..", "test_odd": "F.F.", "test_gone": ".F..", "test_fine": "..S."}
    marks = {"F": "<failure/>", "S": "<skipped/>", ".": ""}
    files = {"tests/test_a.py": "class TestA:\n"}
    files["tests/test_a.py"] += "".join(
        f"    def {n}(s): pass\n" for n in results if "gone" not in n
    )
    for day, name in enumerate("cadb"):
        cases = [("tests.test_a.TestA", test, marks[each[day]]) for test, each in results.items()]
        files[f"ci/{name}.xml"] = report(*cases, timestamp=f"2030-01-0{day + 1}")
    files["ci/coverage.xml"] = "<coverage/>"

    done = Project(tmp_path, runner("pytest"), files).prove("--history", "ci", "--runs", "1")

    assert list(outcomes(done)) == ["TestA::test_odd", "TestA::test_fixed"]
    assert [
        (each["flips"], each["failed"], len(each["tests"])) for each in done.json["history"]
    ] == [
        (3, 2, 1),
        (2, 1, 0),
        (1, 2, 1),
    ]


def test_a_pass_on_retry_ranks_above_any_flips(tmp_path):
    for number, mark in enumerate(["", "<failure/>", ""]):
        retried = ("A", "retried", "<flakyFailure/>" * (number == 2))
        (tmp_path / f"{number}.xml").write_text(report(("A", "flips", mark), retried))
    assert [each.case.name for each in history.unsteady([tmp_path])] == ["retried", "flips"]


FILES = ["api/tests/test_a.py", "web/src/a.test.ts", "cart/a_test.go", "cart/tax/a_test.go"]


@pytest.mark.parametrize(
    ("suite", "file", "place"),
    [
        ("tests.test_a.TestA", "", (FILES[0], "TestA::it")),
        ("src/a.test.ts", "", (FILES[1], "it")),
        ("it", "C:\\ci\\web\\src\\a.test.ts", (FILES[1], "it")),
        ("example.com/shop/cart/tax", "", (FILES[3], "it")),
    ],
)
def test_each_runners_report_leads_to_the_file(suite, file, place):
    files, title = next(history.places(junit.Case(suite, "it", file, None, "passed", ""), FILES))
    assert (*files, title) == place


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--history", "missing.xml"], "cannot read missing.xml"),
        (["--history", "."], "holds no JUnit report"),
        (["--all"], "there is no test here"),
        (["--all", "--replay"], "Leave one of them out"),
        (["--all", "--command", "true {test}"], "runs the whole suite"),
        (["--all", "--command", "echo cannot build; : {junit}"], "cannot build"),
    ],
)
def test_a_wrong_call_names_its_cause(mihenk, words, said):
    done = mihenk("prove", *words)
    assert (done.code, said in " ".join(done.stderr.split())) == (2, True)
