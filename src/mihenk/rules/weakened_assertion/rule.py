"""`weakened-assertion`: a test that remains accepts more than it did."""

from collections.abc import Iterator

from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.rule import Hit


def check(comparison: Comparison) -> Iterator[Hit]:
    return (hit for hit in comparison.assertion_hits if hit.rule == "weakened-assertion")
