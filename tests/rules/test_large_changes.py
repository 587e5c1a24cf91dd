"""A large change does not keep its files parsed, and must lose nothing by it."""

import gc

import pytest
from ast_grep_py import SgNode

from mihenk import languages
from mihenk.changes import Change
from mihenk.config.settings import Settings
from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.rule import Project
from tests.rules.casebook import file_change, hits_of, read_cases
from tests.support.trees import TextTree


@pytest.fixture
def forgetful(monkeypatch):
    def begin():
        monkeypatch.setattr(languages, "_parsed", {})
        monkeypatch.setattr(languages, "_MOST_PARSED_TEXT", 0)
        monkeypatch.setattr("mihenk.languages.source._MOST_CALLS_KEPT", 0)

    return begin


def test_every_case_is_the_same_when_nothing_stays_parsed(forgetful):
    changes = [case.files for case in read_cases()]
    expected = list(map(hits_of, changes))
    forgetful()
    assert list(map(hits_of, changes)) == expected


def holds_syntax(root):
    """Whether a node, which keeps its whole tree alive, can be reached through the data."""
    seen, pending = set(), [root]
    while pending:
        each = pending.pop()
        if isinstance(each, SgNode):
            return True
        if id(each) not in seen and not callable(each):
            seen.add(id(each))
            pending += gc.get_referents(each)
    return False


def test_what_is_kept_from_file_to_file_holds_no_syntax():
    lines = [
        "+ @pytest.mark.skip",
        "  def test_total():",
        "-     assert total() == 3",
        "+     assert total() > 0",
    ]
    file, _ = file_change("test_cart.py", lines)
    tree = TextTree({})
    comparison = Comparison(Change((file,), tree, tree), Project(Settings(), tree))

    assert (len(comparison.new_marks), len(comparison.assertion_hits)) == (1, 1)
    assert not holds_syntax(comparison)
    assert holds_syntax(comparison.pairing.new[0].source)


@pytest.mark.parametrize(("alone", "stays"), [(False, True), (True, False)])
def test_a_large_file_stays_parsed_only_for_one_that_may_need_it(forgetful, alone, stays):
    forgetful()
    first = languages.parse("test_cart.py", "total = 1")
    languages.parse("test_cart.py", "total = 2", alone=alone)
    assert (languages.parse("test_cart.py", "total = 1") is first) == stays
