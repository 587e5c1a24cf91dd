"""A large change does not keep its files parsed, and must lose nothing by it."""

import gc
from unittest.mock import patch

from ast_grep_py import SgNode

from mihenk.changes import Change
from mihenk.config.settings import Settings
from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.rule import Project
from mihenk.rules.run import check_change
from mihenk.syntax import source
from tests.rules.casebook import file_change, read_cases
from tests.support.trees import TextTree


def test_every_case_is_the_same_when_nothing_stays_parsed(monkeypatch):
    cases = list(read_cases())[::3]
    expected = [case.hits for case in cases]
    monkeypatch.setattr(source, "_make_room", lambda _needed: source._recent.clear())
    assert [case.hits for case in cases] == expected


def test_more_edited_tests_do_not_mean_more_parsing(monkeypatch):
    def parses(tests):
        lines = []
        for n in range(tests):
            lines += [f"  def test_total_{n}():", "      for size in SIZES:"]
            lines += ["+         if size > 3:", "+             continue"]
            lines += [f"          assert total(size) == {n}"]
        file, _ = file_change("test_cart.py", lines)
        tree = TextTree({})
        with patch.object(source, "best_parse", wraps=source.best_parse) as parse:
            hits = check_change(Change((file,), tree, tree), Project(Settings(), tree))
        assert sum(hit.description == "rounds" for hit in hits) == tests
        return parse.call_count

    monkeypatch.setattr(source, "_make_room", lambda _needed: source._recent.clear())
    assert parses(2) == parses(6)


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

    assert (len(comparison.new_marks), len(comparison.edits[0].successors)) == (1, 1)
    assert not holds_syntax(comparison)
    assert holds_syntax(comparison.pairing.new[0].declarations)
