"""`skipped-test`: a test no longer runs, or no longer has to pass."""

from collections.abc import Iterator

from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.rule import Hit


def check(comparison: Comparison) -> Iterator[Hit]:
    for new in comparison.new_marks:
        how = new.mark.how
        # A new test that is expected to fail records a known bug; one that stays out of CI never
        # guarded anything there.
        if new.mark.kind == "skip" and (new.covers_old_test or how not in ("xfail", "ci")):
            yield new.hit("skipped-test", "default" if how in ("skip", "hidden") else how)
