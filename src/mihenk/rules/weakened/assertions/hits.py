"""All that a change does to the assertions of the tests that it keeps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.weakened.assertions.edits import Edit
from mihenk.rules.weakened.assertions.guards import guards
from mihenk.rules.weakened.assertions.tolerances import widened_tolerances

if TYPE_CHECKING:
    from mihenk.rules.rule import Hit
    from mihenk.rules.weakened.comparison import Comparison


def assertion_hits(comparison: Comparison) -> list[Hit]:
    """Hits of `weakened-assertion`, and of `added-retry` for assertions that are tried again."""
    edits = [Edit(was, now) for was, now in comparison.pairing.edited]
    hits = [
        edit.weigh(hit) if hit.description == "conditional" else hit
        for edit in edits
        for hit in guards(edit)
    ]
    if any(edit.missing or any(each.how for each in edit.successors) for edit in edits):
        from mihenk.rules.weakened.assertions.losses import losses

        hits += losses(comparison, edits)
    hits += [hit for file in comparison.test_files for hit in widened_tolerances(file)]
    # One handler can swallow several assertions, and one statement make several claims.
    first = {(hit.path, hit.line, hit.description): hit for hit in reversed(hits)}
    return [first[place] for place in sorted(first)]
