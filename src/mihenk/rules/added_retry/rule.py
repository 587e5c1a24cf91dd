"""A test gets more tries to pass."""

from collections.abc import Iterator

from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.rule import Hit

ID = "added-retry"


def check(comparison: Comparison) -> Iterator[Hit]:
    for new in comparison.new_marks:
        if new.mark.kind == "retry" and (new.mark.how != "loop" or new.covers_old_test):
            hit = new.hit(ID, "retried" if new.mark.how == "loop" else "default")
            # On a new test, it takes nothing away from what was checked.
            yield hit if new.covers_old_test else hit._replace(at_most="low")
    for edit in comparison.edits:
        guards = (new.assertion.guard for old, new in edit.kept if not old.assertion.guard)
        for line in sorted({guard.line for guard in guards if guard and guard.kind == "retried"}):
            yield Hit(ID, edit.now.version.path, line, line, edit.now.qualified_name, "retried")
    yield from (hit for hit in comparison.runner_hits if hit.rule == ID)
