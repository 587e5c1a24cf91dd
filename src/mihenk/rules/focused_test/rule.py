"""`focused-test`: a mark that runs one test in place of all the others."""

from collections.abc import Iterator

from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.rule import Hit


def check(comparison: Comparison) -> Iterator[Hit]:
    return (new.hit("focused-test") for new in comparison.new_marks if new.mark.kind == "focus")
