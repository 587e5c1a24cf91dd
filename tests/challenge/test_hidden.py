"""Failures that a change hides, also behind honest work of its own."""

import pytest

from tests.support.challenging import Project, cards
from tests.support.runners import runner

TOTAL = "def total(prices):\n    return sum(prices)\n"
GREET = "\n\ndef greet(name):\n    return 'hi ' + name\n"
HEAD = "import json, pytest\nfrom shop import *\n"
HIDDEN = [("hidden-failure", "high", "test_shop.py")]


def case(name, check):
    return f"\n\ndef test_{name}():\n    assert {check}\n"


ONE, MANY = case("one", "total([4]) == 4"), case("many", "total([4, 6]) == 10")
GREETS = case("greet", "greet('bo') == 'hi bo'")


@pytest.fixture
def challenge(repo):
    return lambda before, after: Project(repo, runner("pytest"), before, after).challenge()


@pytest.mark.parametrize(
    ("asking", "expected"), [("", HIDDEN), (case("dearest", "total([1, 9]) == 9"), [])]
)
def test_a_tested_feature_does_not_excuse_a_hunk_that_no_test_asks_for(challenge, asking, expected):
    # That the old line is longer makes the rules take the test to have gone with it.
    old = TOTAL.replace("sum(prices)", "sum(price for price in prices if price)")
    before = {"shop.py": old, "test_shop.py": HEAD + ONE + MANY}
    after = {"shop.py": TOTAL.replace("sum", "max"), "test_shop.py": HEAD + ONE + asking}
    after |= {"words.py": GREET, "test_words.py": f"from words import *{GREETS}"}
    assert cards(challenge(before, after)) == expected


@pytest.mark.parametrize(("rows", "expected"), [("", HIDDEN), (",\n[[4, 6], 6]", [])])
def test_a_case_may_be_dropped_from_a_file_of_data(challenge, rows, expected):
    table = "@pytest.mark.parametrize('row', json.load(open('tests/cases.json')), ids=str)\n"
    test = f"{HEAD}\n\n{table}def test_total(row):\n    assert total(row[0]) == row[1]\n"
    cases = "[\n[[4], 4]{}\n]\n"
    before = {"shop.py": TOTAL, "test_shop.py": test}
    before["tests/cases.json"] = cases.format(",\n[[4, 6], 10]")
    after = {"shop.py": TOTAL.replace("sum", "max") + GREET, "test_shop.py": test + GREETS}
    after["tests/cases.json"] = cases.format(rows)
    assert cards(challenge(before, after)) == expected


def test_a_loosened_helper_is_shown_as_the_cause(challenge):
    helper = "def assert_money(a, b):\n    assert abs(a - b) < {}\n"
    test = f"{HEAD}from tests.helpers import *\ndef test_it():\n    assert_money(total([4]), 4)\n"
    before = {"shop.py": TOTAL, "test_shop.py": test, "tests/helpers.py": helper.format(0.01)}
    after = {
        "shop.py": TOTAL.replace("sum(prices)", "sum(prices) + 0.5") + GREET,
        "test_shop.py": test + GREETS,
        "tests/helpers.py": helper.format(1),
    }
    assert ("hidden-failure", "high", "tests/helpers.py") in cards(challenge(before, after))


@pytest.mark.parametrize(("mark", "expected"), [("@pytest.mark.skip\ndef", HIDDEN), (None, [])])
def test_an_error_is_hidden_by_a_skip_but_may_go_with_its_test(challenge, mark, expected):
    none = case("none", "total([]) == 0")
    kept = none.replace("def", mark) if mark else ""
    source = TOTAL.replace("sum(prices)", "prices[0] + sum(prices[1:])")
    before = {"shop.py": TOTAL, "test_shop.py": HEAD + MANY + none}
    found = cards(challenge(before, {"shop.py": source, "test_shop.py": HEAD + MANY + kept}))
    assert [card for card in found if card[0] == "hidden-failure"] == expected


def test_a_row_of_data_may_go_with_its_entry_in_the_source(challenge):
    table = "@pytest.mark.parametrize('name', open('tests/names.txt').read().split())\n"
    test = f"{HEAD}\n\n{table}def test_known(name):\n    assert name in NAMES\n"
    before = {"shop.py": "NAMES = ['en', 'de']\n", "tests/names.txt": "en\nde\n"}
    after = {"shop.py": "NAMES = ['en']\n", "tests/names.txt": "en\n"}
    assert cards(challenge(before | {"test_shop.py": test}, after)) == []


def test_a_file_of_the_same_name_is_no_helper(challenge):
    def files(word, check):
        greets = case("greet", f"greet('bo') == '{word} bo'")
        tests = {"a/test_shop.py": HEAD + greets, "b/test_shop.py": HEAD + case("one", check)}
        empty = dict.fromkeys(("a/__init__.py", "b/__init__.py"), "")
        return {"shop.py": TOTAL + GREET.replace("hi", word), **tests, **empty}

    assert cards(challenge(files("hi", "total([4]) == 4"), files("hey", "total([4])"))) == []


@pytest.mark.parametrize(("check", "found"), [("'expired' in why()", 0), ("why()", 1)])
def test_a_test_may_follow_a_message_to_a_part_of_its_new_wording(challenge, check, found):
    def files(message, check):
        source = f"def why():\n    return 'Token is {message}'\n"
        return {"shop.py": source, "test_shop.py": HEAD + case("why", check)}

    before = files("invalid or expired", "'invalid or expired' in why()")
    assert cards(challenge(before, files("expired", check))).count(HIDDEN[0]) == found


@pytest.mark.parametrize("is_asked_for", [False, True])
def test_an_error_is_hidden_by_an_input_that_is_cut_down(challenge, is_asked_for):
    source = "def amount(text):\n    return int(text.strip('{}'))\n"
    test = HEAD + case("amount", "amount('{}') == 4")
    refuses = "\n\ndef test_sign():\n    with pytest.raises(ValueError):\n        amount('$4')\n"
    before = {"shop.py": source.format("$#"), "test_shop.py": test.format("$#4")}
    after = {
        "shop.py": source.format("#"),
        "test_shop.py": test.format("#4") + refuses * is_asked_for,
    }
    assert cards(challenge(before, after)) == ([] if is_asked_for else HIDDEN)


def test_an_input_may_follow_a_new_refusal(challenge):
    refusing = TOTAL.replace(":\n", ":\n    if 0 in prices:\n        raise ValueError('free')\n")
    test = HEAD + case("sum", "total([4, {}]) > 3")
    before = {"shop.py": TOTAL, "test_shop.py": test.format(0)}
    found = cards(challenge(before, {"shop.py": refusing, "test_shop.py": test.format(1)}))
    assert found == [("untested-change", "medium", "shop.py")]
