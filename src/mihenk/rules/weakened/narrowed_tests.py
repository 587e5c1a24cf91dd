"""`narrowed-tests`: a command or a runner's setting now asks for less."""

from collections.abc import Iterator

from mihenk.rules.rule import Hit
from mihenk.rules.weakened.comparison import Comparison


def check(comparison: Comparison) -> Iterator[Hit]:
    return (hit for hit in comparison.runner_hits if hit.rule == "narrowed-tests")
