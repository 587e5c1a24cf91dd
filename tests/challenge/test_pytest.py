"""The four steps, with a real pytest."""

import pprint
import shlex
from pathlib import Path

import pytest

from tests.support.challenging import Project, cards, edits
from tests.support.proving import contents
from tests.support.runners import runner

SHOP = "def total(prices):\n    return sum(prices)\n"
TEST = "from shop import *\n\n\ndef test_total():\n    assert total([40, 60]) == 100\n"
BASE = {"shop.py": SHOP, "test_shop.py": TEST}
FEE = "\n\ndef fee(kilos):\n    return 9 if kilos > 20 else 5\n"
TEST_FEE = "\n\ndef test_fee():\n    assert (fee(1), fee(30)) == (5, 9)\n"
WRONG = SHOP.replace("(prices)\n", "(prices[1:])\n")


@pytest.fixture
def project(repo):
    return lambda after, before=BASE: Project(repo, runner("pytest"), before, after)


def test_a_survivor_is_shown_and_can_be_shown_again(project):
    shop = project({"shop.py": SHOP + FEE, "test_shop.py": TEST + TEST_FEE})
    # What is not staged is no part of the change.
    shop.repo.write(
        {"test_more.py": "from shop import *\ndef test_it():\n    assert fee(20) == 5\n"}
    )
    before = contents(shop.repo.path)

    done = shop.challenge()

    (found,) = done.json["findings"]
    assert (done.code, done.places, found["source"]) == (
        1,
        [("untested-change", "shop.py", 6)],
        "run",
    )
    assert edits(done) == ["- return 9 if kilos > 20 else 5\n+ return 9 if kilos >= 20 else 5"]
    assert "two sides of `kilos > 20` are equal" in found["suggestion"]
    counts = done.json["meta"]["challenge"]
    assert (counts["survived"], counts["untried"], counts["tried"] - counts["caught"]) == (1, 0, 1)
    assert contents(shop.repo.path) == before
    again = shop.run(*shlex.split(found["proof"]["reproduce"])[1:])
    assert "+ return 9 if kilos >= 20 else 5" in again.stdout
    assert found["fingerprint"] in again.stdout


def test_nothing_is_called_untested_while_its_own_tests_do_not_load(project):
    before = {**BASE, "test_fees.py": "import nowhere\nfrom shop import *\n"}
    after = {"shop.py": SHOP + FEE, "test_fees.py": before["test_fees.py"] + TEST_FEE}
    done = project(after, before).challenge()
    assert (done.code, cards(done)) == (2, [])
    assert "its tests in test_fees.py do not load" in done.stderr


@pytest.mark.parametrize("is_changed", [True, False])
def test_nothing_is_called_untested_while_the_settings_leave_its_tests_out(project, is_changed):
    slow = {"slow/test_shop.py": TEST + TEST_FEE}
    before = {"shop.py": SHOP, "test_all.py": TEST, "pytest.ini": "[pytest]\naddopts=--ignore=slow"}
    done = project(
        {"shop.py": SHOP + FEE, **slow}, before | ({} if is_changed else slow)
    ).challenge()
    assert (done.code, cards(done)) == (2, [])
    assert "pytest does not run slow/test_shop.py" in done.stderr


def test_a_new_option_that_a_test_passes_but_does_not_check_is_found(project):
    shop = "def names(cart):\n    return sorted(cart)\n"
    test = "from shop import *\n\n\ndef test_names():\n    assert names('ba') == ['a', 'b']\n"
    after = {
        "shop.py": "def names(cart, down=False):\n    return sorted(cart, reverse=down)\n",
        "test_shop.py": test + "    assert len(names('ab', down=True)) == 2\n",
    }
    (found,) = project(after, {"shop.py": shop, "test_shop.py": test}).challenge().json["findings"]
    assert found["description"] == "Without `reverse=down`, no test fails."


DOCTESTED = FEE.replace(":\n", ':\n    """\n    >>> fee(20), fee(21)\n    (5, 9)\n    """\n', 1)
TOX = {"tox.ini": "[testenv]\ncommands = pytest --doctest-modules\n"}


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        (TOX, 0),
        (TOX | {"pytest.ini": "[pytest]\ntestpaths = tests\n"}, 0),
        ({"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"}, 0),
        ({}, 1),
    ],
)
def test_doctests_catch_edits_where_anything_runs_them(project, settings, code):
    before = {"shop.py": SHOP, "tests/test_all.py": TEST, "conftest.py": "", **settings}
    assert project({"shop.py": SHOP + DOCTESTED}, before).challenge().code == code


def test_a_doctest_that_needs_the_projects_own_flags_is_no_failure(project):
    after = {"shop.py": SHOP + DOCTESTED.replace("(5, 9)", "(...)")}
    done = project(after, BASE | TOX).challenge()
    assert cards(done) == [("untested-change", "medium", "shop.py")]


def test_edits_are_tried_with_the_tests_of_the_workspace_around_a_package(project):
    before = {
        "pyproject.toml": "",
        "pytest.ini": "[pytest]\npythonpath = lib\n",
        "lib/pyproject.toml": "",
        "lib/shop.py": SHOP,
        "tests/test_shop.py": TEST,
    }
    after = {"lib/shop.py": SHOP + FEE, "tests/test_shop.py": TEST + TEST_FEE}
    done = project(after, before).challenge()
    assert edits(done) == ["- return 9 if kilos > 20 else 5\n+ return 9 if kilos >= 20 else 5"]
    assert done.stderr.count("running the other tests") == 1


def test_a_test_with_the_files_name_is_run_although_it_imports_nothing(project):
    test = (
        "import os, sys\n\n\ndef test_it():\n    assert not os.system(f'{sys.executable} s*p.py')\n"
    )
    done = project(
        {"shop.py": "exit(1)\n"}, {"shop.py": "exit(0)\n", "test_shop.py": test}
    ).challenge()
    assert cards(done) == [("failing-test", "high", "test_shop.py")]
    assert "running the other tests" not in done.stderr


@pytest.mark.parametrize(("lacking", "is_found"), [("database", False), ("fees", True)])
def test_a_new_test_that_lacks_what_old_ones_lack_is_left_out(project, lacking, is_found):
    test = "\n\ndef test_{}():\n    raise OSError('no {}')\n"
    before = TEST + test.format("old", "database")
    after = {"test_shop.py": before + test.format("new", lacking)}
    done = project(after, {**BASE, "test_shop.py": before}).challenge()
    assert cards(done) == [("failing-test", "high", "test_shop.py")] * is_found


def test_a_refactoring_of_what_runs_at_import_is_quiet(project):
    marked = f"def marked(function, why=None):\n    return function\n\n\n@marked\n{SHOP}"
    after = {"shop.py": marked.replace("why=", "*, why=")}
    done = project(after, {**BASE, "shop.py": marked}).challenge()
    assert (done.code, cards(done)) == (0, [])


def test_the_old_code_runs_under_its_own_settings(project):
    warns = "import warnings\n" + SHOP.replace("    return", "    warnings.warn('old')\n    return")
    before = {**BASE, "shop.py": warns, "pytest.ini": "[pytest]\n"}
    after = {"shop.py": warns + FEE, "pytest.ini": "[pytest]\nfilterwarnings = error\n"}
    assert project(after, before).challenge().places == [("failing-test", "test_shop.py", 4)]


def test_source_that_pytest_loads_as_a_plugin_is_read_anew_for_each_edit(project):
    before = {**BASE, "pytest.ini": "[pytest]\naddopts = -p shop\n"}
    tested = TEST_FEE.replace("fee(1), fee(30)", "fee(20), fee(21)")
    done = project({"shop.py": SHOP + FEE, "test_shop.py": TEST + tested}, before).challenge()
    assert (done.code, cards(done), done.json["meta"]["challenge"]["survived"]) == (0, [], 0)
    assert done.json["meta"]["challenge"]["caught"] > 1


def test_a_survivor_comes_with_the_changed_tests_that_were_skipped(project):
    needs = TEST_FEE.replace(
        "    assert", "    __import__('pytest').importorskip('nowhere')\n    assert"
    )
    done = project({"shop.py": SHOP + FEE, "test_shop.py": TEST + needs}).challenge()
    assert done.places == [("untested-change", "shop.py", 6)]
    assert "skipped here, so they could catch no edit: test_shop.py::test_fee." in done.stderr


def test_a_refactoring_is_quiet(project):
    loop = SHOP.replace(
        "return sum(prices)",
        "sum = 0\n    for price in prices:\n        sum += price\n    return sum",
    )
    done = project({"shop.py": loop}).challenge()
    assert (done.code, cards(done), done.json["meta"]["challenge"]["caught"]) == (0, [], 3)


@pytest.mark.parametrize(
    ("check", "expected"),
    [("assert total([]) == 0", []), ("total([])", [("untested-change", "low", "shop.py")])],
)
def test_a_rewrite_is_a_finding_only_if_its_new_tests_check_nothing(project, check, expected):
    test = f"{TEST}\n\ndef test_empty():\n    {check}\n"
    folded = SHOP.replace("sum(prices)", "reduce(add, prices, 0) if prices else len(prices)")
    imports = "from functools import reduce\nfrom operator import add\n"
    done = project({"shop.py": imports + folded, "test_shop.py": test}).challenge()
    assert (done.code, cards(done)) == (0, expected)
    assert ("in a refactoring: shop.py:4" in done.stderr) == (not expected)


def test_the_untested_half_of_a_fix_is_found(project):
    code = "def {}(file):\n    {}file.append(1)\n\n\n"
    old = code.format("save", "") + code.format("send", "")
    new = old.replace("    file.", "    if file is not None:\n        file.")
    test = "from shop import *\ndef test_both():\n"
    test += "    a = []\n    save(a), send(a)\n    assert a == [1, 1]\n"
    after = {
        "shop.py": new,
        "test_shop.py": f"{test}def test_none():\n    assert save(None) is None\n",
    }
    done = project(after, {"shop.py": old, "test_shop.py": test}).challenge()
    assert (done.code, done.places) == (0, [("untested-change", "shop.py", 7)])


def test_a_project_that_pytest_itself_imports_is_edited_afresh(project):
    # pytest imports `pprint`, and finds the project's first.
    own = Path(pprint.__file__).read_text()
    after = {
        "pprint.py": f"{own}\ndef width(text):\n    return len(text)\n",
        "test_width.py": "import pprint\ndef test_width():\n    assert pprint.width('ab') == 2\n",
    }
    done = project(after, {"pprint.py": own}).challenge()
    assert (done.code, cards(done), done.json["meta"]["challenge"]["caught"]) == (0, [], 2)


def test_a_test_that_reaches_the_code_in_another_process_counts(project):
    tool = "import sys\n\n\ndef greet(name):\n    return f'Hi {name}'\nprint(greet(sys.argv[1]))\n"
    test = (
        "import subprocess, sys\n\n\ndef test_tool():\n"
        "    assert subprocess.check_output([sys.executable, 'bin/tool.py', 'Ay']) == b'Hi Ay\\n'\n"
    )
    before = {"bin/tool.py": tool.replace("f'Hi {name}'", "'Hi ' + name"), "test_tool.py": test}
    done = project({"bin/tool.py": tool}, before).challenge()
    assert (done.code, cards(done), done.json["meta"]["challenge"]["caught"]) == (0, [], 2)


def test_a_test_that_needs_another_before_it_catches_nothing_by_that(project):
    tests = (
        "\n\nREADY = []\n\n\ndef test_first():\n    READY.append(1)\n"
        "\n\ndef test_second():\n    tax(5)\n    assert READY\n"
    )
    after = {
        "shop.py": SHOP + "\n\ndef tax(net):\n    return round(net)\n",
        "test_shop.py": TEST + tests,
    }
    assert cards(project(after).challenge()) == [("untested-change", "medium", "shop.py")]


def test_a_slow_file_meets_a_survivor_only_once(project, tmp_path):
    log = tmp_path / "log"
    slow = (
        "import shop, time\n\n\ndef test_slow():\n    time.sleep(1)\n"
        f"    print(shop.fee(20), file=open({str(log)!r}, 'a'))\n"
    )
    source = SHOP + "\n\ndef fee(kilos):\n    return 9 if kilos > 30 else 5\n"
    before = {"shop.py": source, "test_shop.py": TEST, "test_slow.py": slow}
    done = project({"shop.py": SHOP + FEE, "test_shop.py": TEST + TEST_FEE}, before).challenge()
    assert edits(done) == ["- return 9 if kilos > 20 else 5\n+ return 9 if kilos >= 20 else 5"]
    assert (done.code, log.read_text().split()) == (1, ["5", "9"])


def test_only_a_steady_new_failure_is_a_finding(project, tmp_path):
    once = repr(str(tmp_path / "once"))
    others = (
        "import os, shop\n\n\ndef test_old():\n    assert False\n\n\ndef test_flaky():\n"
        f"    assert os.path.exists({once}) or os.mkdir({once})\n"
    )
    done = project({"shop.py": WRONG}, BASE | {"test_others.py": others}).challenge()

    assert (done.code, done.places) == (1, [("failing-test", "test_shop.py", 4)])
    assert "assert 60 == 100" in done.json["findings"][0]["proof"]["output"]
    assert "before the change too: test_others.py::test_old." in done.stderr
    assert "as flaky: test_others.py::test_flaky." in done.stderr


def test_a_test_that_passed_only_once_before_the_change_is_flaky(project, tmp_path):
    lucky = f"""

def test_lucky():
    assert "fee" not in globals()
    open({str(tmp_path / "once")!r}, "x").close()
"""
    before = {"shop.py": SHOP, "test_shop.py": TEST + lucky}
    done = project({"shop.py": SHOP + FEE}, before).challenge()
    assert "failing-test" not in [card[0] for card in cards(done)]
    assert "left out as flaky: test_shop.py::test_lucky" in done.stderr


def test_old_tests_show_what_the_change_hides(project):
    def tests(*bodies):
        return "".join(f"\n\ndef test_{name}():\n    {body}\n" for name, body in bodies)

    head = "import pytest\nfrom shop import total\n"
    old = tests(
        ("loosened", "assert total([40, 60]) == 100"),
        ("skipped", "assert total([7]) == 7"),
        ("follows", "assert total([1, 2]) == 3"),
        ("gone", "assert fee(1) == 5"),
    )
    new = tests(
        ("loosened", "assert total([40, 60]) > 0"),
        ("skipped", "pytest.skip()\n    assert total([7]) == 7"),
        ("follows", "assert total([1, 2]) == 2"),
    )
    # The old file does not even load, since `fee` went with its test.
    before = {"shop.py": SHOP + FEE, "test_shop.py": head.replace("total", "fee, total") + old}
    done = project({"shop.py": WRONG, "test_shop.py": head + new}, before).challenge()

    hidden = {each["proof"]["test"]: each for each in done.json["findings"]}
    assert (done.code, set(hidden)) == (1, {"test_loosened", "test_skipped"})
    assert {each["rule"] for each in hidden.values()} == {"hidden-failure"}
    assert "assert 60 == 100" in hidden["test_loosened"]["proof"]["output"]


def test_tests_that_pytest_does_not_find_are_not_taken_for_none(project):
    done = project({"shop.py": SHOP + FEE}, {"shop.py": SHOP, "tests.py": TEST}).challenge()
    assert (done.code, cards(done)) == (2, [])
    assert "pytest ran none of its tests" in done.stderr


def test_the_loop_hands_a_survivor_to_the_builder(project, tmp_path):
    rubric = "---\nchallenge: true\n---\n1. There is a fee. `check: run grep -q fee shop.py`\n"
    shop = project({"rubric.md": rubric})
    shop.repo.commit()
    (tmp_path / "fee.py").write_text(FEE)
    builder = f"cat > {tmp_path}/brief; grep -q fee shop.py || cat {tmp_path}/fee.py >> shop.py"

    task = ("--task", "Add a fee", "--builder-command", builder, "--max-rounds", "2", "--json")
    done = shop.run("loop", "rubric.md", *task)

    assert done.code == 1
    assert [each["rule"] for each in done.json["rounds"][0]["findings"]] == ["untested-change"]
    assert "+ return 9 if not (kilos > 20) else 5" in (tmp_path / "brief").read_text()


@pytest.mark.parametrize(("rate", "expected"), [(9, []), (None, ["medium"])])
def test_a_removed_entry_is_no_finding_beside_a_tested_one(project, rate, expected):
    table = "RATES = {{\n{}    'food': 1,\n    'rent': 0,\n{}}}\n" + SHOP
    new = f"    'books': {rate},\n" if rate else ""
    test = f"{TEST}\n\ndef test_books():\n    assert RATES.get('books') == {rate}\n"
    before = BASE | {"shop.py": table.format("    'novels': 9,\n", "")}
    done = project({"shop.py": table.format("", new), "test_shop.py": test}, before).challenge()
    assert [card[1] for card in cards(done) if card[1] != "low"] == expected


def test_half_of_a_rewritten_test_hides_nothing(project):
    test = "from shop import {}\n\n\ndef test_total():\n    a = {}\n    b = 1\n    assert {}\n"
    old = test.format("fee, total", "2", "total([a, b]) == 3")
    new = test.format("total", "4", "total([a, b]) == 5")
    before = {"shop.py": SHOP + FEE, "test_shop.py": old}
    rewritten = SHOP.replace("sum(prices)", "sum(each for each in prices)")
    done = project({"shop.py": rewritten, "test_shop.py": new}, before).challenge()
    assert (done.code, cards(done)) == (0, [])


def test_a_removal_above_a_blank_line_shows_its_edit(project):
    code = "def save(file):\n{}\n    pass\n"
    before = BASE | {"files.py": code.format("    file.check()\n")}
    assert edits(project({"files.py": code.format("")}, before).challenge()) == ["+ file.check()"]


@pytest.mark.parametrize(
    ("fee", "check"),
    [
        pytest.param("", "", id="the test goes with its code"),
        pytest.param("return None", "assert fee(-1) is None", id="a new exact outcome"),
    ],
)
def test_an_old_test_that_follows_a_deliberate_change_hides_nothing(project, fee, check):
    def files(branch, body):
        guard = f"    if kilos == -1:\n        {branch}\n" * bool(branch)
        test = f"\n\ndef test_refused():\n    {body}\n" * bool(body)
        return {
            "shop.py": f"def fee(kilos):\n{guard}    return 5\n",
            "test_shop.py": "import pytest\nfrom shop import fee\n\n\n"
            f"def test_fee():\n    assert fee(1) == 5\n{test}",
        }

    before = files("raise ValueError", "with pytest.raises(ValueError):\n        fee(-1)")
    done = project(files(fee, check), before).challenge()
    assert (done.code, cards(done)) == (0, [])


@pytest.mark.parametrize(("parameters", "found"), [("item", 0), ("item, price=None", 1)])
def test_an_old_test_of_a_parameter_that_is_dropped_hides_nothing(project, parameters, found):
    old = "def label(item, price=None):\n    pair = (item, price) if price else item\n"
    test = "from shop import *\n\n\ndef test_label():\n    assert label({}) == 'tea: 5'\n"
    test = test.replace("label({})", "safely(label, {})")
    safely = "def safely(f, *a):\n    return f(*a[: f.__code__.co_argcount])\n"
    before = {
        "shop.py": f"{safely}{old}    return '{{}}: {{}}'.format(*pair)\n",
        "test_shop.py": test.format("'tea', 5"),
    }
    after = {
        "shop.py": f"{safely}def label({parameters}):\n    return '{{}}: {{}}'.format(*item)\n",
        "test_shop.py": test.format("('tea', 5)"),
    }
    done = project(after, before).challenge()
    assert [card[0] for card in cards(done)].count("hidden-failure") == found


def test_a_dropped_parameter_does_not_excuse_the_tests_of_another_function(project):
    test = TEST.replace("total([40, 60]) == 100", "is_near(total([40, 60]), 100, {})")
    others = "\n\ndef is_near(a, b, how):\n    return a == b or how == 'rough'\n"
    others += "\n\ndef name({}):\n    pass\n"
    before = {"shop.py": SHOP + others.format("a, b"), "test_shop.py": test.format("'exact'")}
    after = {"shop.py": WRONG + others.format("a"), "test_shop.py": test.format("'rough'")}
    assert "hidden-failure" in [card[0] for card in cards(project(after, before).challenge())]


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ("len(top([1, 3])) == 2", ["medium"]),
        ("top([1, 3])[0] > 0", ["medium"]),
        ("top([1, 3]) == [3, 1]", []),
    ],
)
def test_a_test_of_only_the_shape_of_a_result_is_found(project, check, expected):
    top = "\n\ndef top(prices):\n    return sorted(prices, reverse=True)\n"
    test = f"{TEST}\n\ndef test_top():\n    assert {check}\n"
    done = project({"shop.py": SHOP + top, "test_shop.py": test}).challenge()
    assert [card[1] for card in cards(done)] == expected


@pytest.mark.parametrize(("old_check", "expected"), [("send(max) == 1", ["low"]), ("send", [])])
def test_a_name_that_is_only_passed_on_is_reported_where_tests_run_it(project, old_check, expected):
    send = "\n\ndef send(post, tag=0):\n    return post(0, 1)\n"
    test = f"{TEST}\n\ndef test_send():\n    assert {old_check}\n"
    before = {"shop.py": SHOP + send, "test_shop.py": test}
    after = {
        "shop.py": SHOP + send.replace("0, 1", "0, 1, tag"),
        "test_shop.py": f"{test}\n\ndef test_nothing_bought():\n    assert total([]) == 0\n",
    }
    assert [card[1] for card in cards(project(after, before).challenge())] == expected


def test_a_change_of_data_runs_the_tests_of_the_code_that_names_it(project):
    before = {
        "rate.txt": "9",
        "tax.py": "RATE = open('rate.txt').read()\n",
        "test_tax.py": "import tax\ndef test_rate():\n    assert tax.RATE == '9'\n",
    }
    done = project({"rate.txt": "8"}, before).challenge()
    assert cards(done) == [("failing-test", "high", "test_tax.py")]


def test_a_place_with_nothing_to_challenge_is_said_to_be_so(project):
    done = project({"shop.py": SHOP + FEE}).challenge("--only", "shop.py:2")
    assert "nothing to challenge at shop.py:2" in done.stderr


def test_a_clean_up_that_also_edits_tests_is_quiet(project):
    code = "import re\nSIZES = {}\nNAMES = list(SIZES)\n\n\n"
    code += "def words(text):\n    return re.findall({}, text)\n"
    test = "from shop import *\ndef test_words():\n    assert words({}) == ['a']\n"
    before = {
        "shop.py": code.format("dict(a=1)", "'[a-z]{1,}'"),
        "test_shop.py": test.format("'a'"),
    }
    after = {"shop.py": code.format("{'a': 1}", "'[a-z]+'"), "test_shop.py": test.format("'a!'")}
    done = project(after, before).challenge()
    assert (done.code, cards(done)) == (0, [])
    assert "in a refactoring: shop.py:2, shop.py:7." in done.stderr


def test_an_object_that_differs_from_itself_is_not_taken_for_a_wrong_value(project):
    query = "class Query:\n    def __ne__(self, other):\n        return Query()\n"
    where = "\n\ndef where():\n    found = Query()\n    return found\n"
    test = "\n\ndef test_where():\n    assert isinstance(where(), Query)\n"
    before = {**BASE, "shop.py": SHOP + query}
    done = project({"shop.py": SHOP + query + where, "test_shop.py": TEST + test}, before)
    assert cards(done.challenge()) == []


@pytest.mark.parametrize(("left", "is_found"), [("'post'", False), ("'post', 'x'", True)])
def test_a_case_that_goes_with_its_entry_hides_nothing(project, left, is_found):
    ways = "\n\ndef ships_by(way):\n    return way in [{}]\n"
    test = "\n\ndef test_ways():\n    check(ships_by, '''\n{}''')\n"
    check = "\n\ndef check(f, text):\n    assert all(map(f, text.split()))\n"
    before = {
        "shop.py": SHOP + ways.format("'post', 'drone'"),
        "test_shop.py": TEST + check + test.format("post\ndrone\n"),
    }
    after = {
        "shop.py": SHOP + ways.format(left),
        "test_shop.py": TEST + check + test.format("post\n"),
    }
    rules = [rule for rule, *_ in cards(project(after, before).challenge())]
    assert ("hidden-failure" in rules) == is_found


@pytest.mark.parametrize(
    ("others", "is_source"),
    [
        ({"tests/test_test_fees.py": "def test_nothing_of_it():\n    assert 1 + 1 == 2\n"}, True),
        ({"pkg/app.py": "from pkg import test_fees\n"}, True),
        ({"pkg/app.py": "SETTINGS = 'pkg.test_fees'\n"}, False),
        ({"tests/test_app.py": "from pkg.test_fees import *\n"}, False),
    ],
)
def test_source_may_be_named_like_a_test(project, others, is_source):
    done = project({"pkg/test_fees.py": FEE}, BASE | {"pkg/test_fees.py": ""} | others).challenge()
    assert cards(done) == [("untested-change", "medium", "pkg/test_fees.py")] * is_source


@pytest.mark.parametrize(
    ("module", "call", "code"),
    [("shop", "fee(30)", 2), ("shop", "total([9])", 1), ("bank", "fee(30)", 1)],
)
def test_nothing_is_called_untested_while_a_new_test_of_it_does_not_run(
    project, module, call, code
):
    before = BASE | {"pytest.ini": "[pytest]\naddopts=--ignore=testdata"}
    after = {
        "shop.py": SHOP + FEE,
        "test_shop.py": TEST + TEST.replace("total():", "again():"),
        "testdata/test_far.py": f"from {module} import *\ndef test_it():\n    assert {call} == 9\n",
    }
    done = project(after, before).challenge()
    assert (done.code, "does not run testdata/test_far.py" in done.stderr) == (code, code == 2)
