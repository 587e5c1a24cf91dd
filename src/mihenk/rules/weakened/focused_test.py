"""`focused-test`: a mark that runs one test in place of all the others."""

from collections.abc import Iterator

from mihenk.rules.rule import Hit
from mihenk.rules.weakened.comparison import Comparison


def check(comparison: Comparison) -> Iterator[Hit]:
    return (new.hit("focused-test") for new in comparison.new_marks if new.mark.kind == "focus")
