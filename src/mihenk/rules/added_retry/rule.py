"""`added-retry`: a test gets more tries to pass."""

from collections.abc import Iterator

from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.rule import Hit

RULE = "added-retry"


def check(comparison: Comparison) -> Iterator[Hit]:
    yield from (new.hit(RULE) for new in comparison.new_marks if new.mark.kind == "retry")
    yield from (hit for hit in comparison.assertion_hits if hit.rule == RULE)
    yield from (hit for hit in comparison.runner_hits if hit.rule == RULE)
