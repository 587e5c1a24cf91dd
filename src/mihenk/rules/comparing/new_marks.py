"""The skips, focus marks and retries that cover a test after a change, and did not before."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, get_args

from mihenk.rules.rule import Hit
from mihenk.syntax.facts.marks import Kind, Mark

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.comparing.units import Unit, Version


class NewMark(NamedTuple):
    path: str
    mark: Mark
    covers_old_test: bool
    replaces_a_skip: bool

    def hit(self, rule: str, description: str = "default") -> Hit:
        return Hit(rule, self.path, self.mark.first, self.mark.last, self.mark.owner, description)


def new_marks(version: Version) -> Iterator[NewMark]:
    marked = [(unit, kind) for unit in version.cases for kind in get_args(Kind) if unit.marks(kind)]
    if not marked:
        return iter(())
    old_lines = {line.strip() for line in (version.file.old_text or "").split("\n")}
    found: dict[tuple[int, str], NewMark] = {}
    # Old tests come last, so that a mark over both kinds is known to cover an old one.
    for unit, kind in sorted(marked, key=lambda pair: bool(pair[0].twin)):
        for mark in _gained(unit, kind):
            # Reindenting the mark of a suite, and adding a test to it, changes nothing.
            # A new test that is retried as its neighbours are makes nothing weaker than it was.
            is_own = mark.is_on_a_case and mark.kind != "retry"
            if unit.twin or is_own or version.lines[mark.first - 1].strip() not in old_lines:
                new = NewMark(version.file.path, mark, _is_old(unit, mark), _had_one(unit))
                found[mark.first, mark.kind] = new
    return (found[key] for key in sorted(found))


def _is_old(unit: Unit, mark: Mark) -> bool:
    """Whether what it covers was there before. An old test may gain a case that is marked."""
    if unit.twin is None or mark.amount != 1:
        return unit.twin is not None
    before, after = ({row.cells for row in each.body.rows} for each in (unit.twin, unit))
    own = {row.cells for row in unit.body.rows if row.first <= mark.first <= row.last}
    return not (own and before <= after and before.isdisjoint(own))


def _skips(unit: Unit) -> int:
    return unit.text.count("skip(")


def _had_one(unit: Unit) -> bool:
    """Whether it had as many skips before, the last of them in or after a handler."""
    if unit.twin is None or not 0 < _skips(unit) <= _skips(unit.twin):
        return False
    above = unit.twin.text.rpartition("skip(")[0]
    return any(word in above for word in ("except ", "catch ", "rescue "))


def _gained(unit: Unit, kind: Kind) -> list[Mark]:
    marks = unit.marks(kind)
    if kind == "skip" and not unit.tokens and not (unit.twin and unit.twin.tokens):
        return []  # an empty test is a plan
    before = unit.twin.marks(kind) if unit.twin else []
    was_whole, is_whole = (any(mark.is_whole for mark in each) for each in (before, marks))
    is_no_more = sum(mark.amount for mark in marks) <= sum(mark.amount for mark in before)
    if is_no_more and (was_whole or not is_whole):
        return []
    if (
        unit.twin
        and all(mark.how == "xfail" for mark in marks)
        and _skips(unit.twin) > _skips(unit)
    ):
        return []  # what did not run at all now runs, and may fail
    written = [mark for mark in marks if unit.version.file.adds_within(mark.first, mark.last)]
    # An old test may have moved under an old mark; a new test there changes nothing.
    marks = [mark for mark in marks if mark.how != "return"]
    return written or (marks if unit.twin else [])
