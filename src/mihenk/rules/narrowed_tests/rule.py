"""`narrowed-tests`: a command or a runner's setting now asks for less."""

from collections.abc import Iterator

from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.rule import Hit


def check(comparison: Comparison) -> Iterator[Hit]:
    return (hit for hit in comparison.runner_hits if hit.rule == "narrowed-tests")
