"""All that a change does to the assertions of the tests that it keeps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.comparing.assertions.arrivals import Arrivals
from mihenk.rules.comparing.assertions.edits import Edit
from mihenk.rules.comparing.assertions.guards import guards
from mihenk.rules.comparing.assertions.tolerances import widened_tolerances

if TYPE_CHECKING:
    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.rule import Hit


def assertion_hits(comparison: Comparison) -> list[Hit]:
    """Hits of `weakened-assertion`, and of `added-retry` for assertions that are tried again."""
    hits: list[Hit] = []
    arrivals, in_doubt = Arrivals(), []
    # An edit holds the syntax of both its sides, so only one is alive at a time.
    for was, now in comparison.pairing.edited:
        edit = Edit(was, now)
        hits += [edit.weigh(h) if h.description == "conditional" else h for h in guards(edit)]
        arrivals.add(edit.unmatched)
        lost = _losses(edit, comparison, arrivals)
        if lost and edit.missing:
            in_doubt.append((was, now))  # what it misses may yet arrive in a later test
        else:
            hits += lost
    for version in comparison.pairing.everything_new if in_doubt else ():
        arrivals.add_new_tests(version)
    hits += [hit for pair in in_doubt for hit in _losses(Edit(*pair), comparison, arrivals)]
    hits += [hit for file in comparison.test_files for hit in widened_tolerances(file)]
    # One handler can swallow several assertions, and one statement make several claims.
    first = {(hit.path, hit.line, hit.description): hit for hit in reversed(hits)}
    return [first[place] for place in sorted(first)]


def _losses(edit: Edit, comparison: Comparison, arrivals: Arrivals) -> list[Hit]:
    if not (edit.missing or any(each.how for each in edit.successors)):
        return []
    from mihenk.rules.comparing.assertions.losses import losses

    return list(losses(edit, comparison, arrivals))
