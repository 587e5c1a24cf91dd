"""`weakened-assertion`: a test that remains accepts more than it did."""

from collections.abc import Iterator

from mihenk.rules.rule import Hit
from mihenk.rules.weakened.comparison import Comparison


def check(comparison: Comparison) -> Iterator[Hit]:
    return (hit for hit in comparison.assertion_hits if hit.rule == "weakened-assertion")
