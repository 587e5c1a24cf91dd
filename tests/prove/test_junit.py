"""`{junit}` in `--command`: the report says what became of the test."""

import shlex

import pytest

from mihenk.errors import MihenkError
from mihenk.runners import junit
from tests.support.proving import only_result

PASSED = '<testcase classname="shop.CartTest" name="total"/>'
OTHER_FAILED = '<testcase classname="shop.CartTest" name="tax"><failure/></testcase>'


def total(inside):
    return f'<testcase classname="shop.CartTest" name="total">{inside}</testcase>'


def writes(cases, code):
    report = shlex.quote(f"<testsuite>{cases}</testsuite>")
    return f": {{test}}; echo {report} > {{junit}}; exit {code}"


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        (writes(PASSED + OTHER_FAILED, 1), "stable"),
        (writes(total('<error message="boom"/>'), 0), "broken"),
        (writes(total('<flakyFailure message="boom"/>'), 0), "broken"),
        (writes(PASSED, 1), "broken"),
        (
            writes(PASSED, 0).replace("> {junit}", "> a.xml; mkdir {junit}; mv *.xml {junit}"),
            "stable",
        ),
    ],
)
def test_the_report_gives_the_tests_own_result(mihenk, command, outcome):
    done = mihenk("prove", "CartTest#total", "--command", command, "--replay", "--json")
    assert only_result(done)["outcome"] == outcome


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (writes(total('<skipped message="not today"/>'), 0), "not today"),
        (writes("", 0), "reported no test"),
        (writes(total('<error message="collection failure"/>'), 2), "collection failure"),
        (writes("<testcase", 1), "not valid XML"),
        (": {test} {junit}; echo cannot find symbol; exit 1", "cannot find symbol"),
        (
            writes(OTHER_FAILED, 1).replace("; exit", "; touch -t 202001010000 {junit}; exit"),
            "no test",
        ),
        (writes(OTHER_FAILED, 1).replace("{test}", ""), "does not name it"),
    ],
)
def test_a_skip_or_a_build_error_is_no_failure(mihenk, command, said):
    done = mihenk("prove", "CartTest#total", "--command", command, "--replay")
    assert (done.code, said in " ".join(done.stderr.split())) == (2, True)


def test_a_name_from_a_report_has_a_class_and_a_name(mihenk, home):
    command = "echo {class}.{name} '{name}' > ~/seen"
    assert mihenk("prove", "a.B#it $works", "--command", command, "--replay").code == 0
    assert (home / "seen").read_text() == "a.B.it $works it $works\n"


def test_a_build_error_is_found_among_the_steps_and_the_advice(mihenk):
    said = "seq 999; echo 'Cart.java:5: error: no symbol'; seq 999"
    done = mihenk("prove", "CartTest#total", "--command", f": {{junit}}; {said}", "--replay")
    assert (done.code, "Cart.java:5: error: no symbol" in " ".join(done.stderr.split())) == (
        2,
        True,
    )


@pytest.mark.parametrize(
    ("reported", "given"),
    [
        ("total()", "total"),
        ("total(int, String)[2]", "total"),
        ("total[2]", "total[2]"),
        ("has a total (net)", "has a total (net)"),
    ],
)
def test_a_test_from_history_is_named_as_a_filter_takes_it(mihenk, tmp_path, home, reported, given):
    case = f'<testcase classname="a.B" name="{reported}"><flakyFailure/></testcase>'
    (tmp_path / "past.xml").write_text(f"<testsuite>{case}</testsuite>")
    command = "echo {test} > ~/seen"
    assert mihenk("prove", "--history", "past.xml", "--command", command, "--runs=1").code == 0
    assert (home / "seen").read_text() == f"a.B#{given}\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_is_read_as_runners_really_save_it(tmp_path, encoding):
    case = total("<failure>\x1b[31mçok&#27;[0m</failure>")
    text = f'\r\n<?xml version="1.0"?>\r\n<testsuite xmlns="x">{case}</testsuite>'
    (tmp_path / "a.xml").write_bytes(text.encode(encoding))
    (case,) = junit.read(tmp_path / "a.xml").cases
    assert (case.id, case.status, "çok" in case.output) == ("shop.CartTest#total", "failed", True)


def test_a_report_that_grows_without_end_is_refused(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    (tmp_path / "a.xml").write_text(f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]><a>&e10;</a>')
    with pytest.raises(MihenkError, match="not valid XML"):
        junit.read(tmp_path / "a.xml")


@pytest.mark.parametrize(
    ("counted", "cases", "statuses"),
    [
        (1, PASSED * 2, ["failed", "passed"]),
        (1, PASSED * 2 + total("<failure/>"), ["failed"] * 3),
        (2, PASSED * 2, ["passed"] * 2),
    ],
    ids=["passed on a rerun", "failed every rerun", "two tests with one name"],
)
def test_a_case_that_is_repeated_and_not_counted_is_a_failed_attempt(
    tmp_path, counted, cases, statuses
):
    (tmp_path / "a.xml").write_text(f'<testsuite tests="{counted}">{cases}</testsuite>')
    assert [case.status for case in junit.read(tmp_path / "a.xml").cases] == statuses
