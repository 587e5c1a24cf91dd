"""The skips, focus marks and retries that cover a test after a change, and did not before."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from mihenk.languages.marks import Kind, Mark, marks_of
from mihenk.rules.rule import Hit
from mihenk.rules.weakened.comparison import may_hold_marks

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.languages.model import Test
    from mihenk.rules.weakened.pairing import Pairing
    from mihenk.rules.weakened.units import Unit, Version


class NewMark(NamedTuple):
    path: str
    mark: Mark
    covers_old_test: bool

    def hit(self, rule: str, description: str = "default") -> Hit:
        owner = self.mark.owner
        scope = owner.qualified_name if owner else ""
        return Hit(rule, self.path, self.mark.first, self.mark.last, scope, description)


def new_marks(pairing: Pairing) -> Iterator[NewMark]:
    by_owner = cache(_marks_by_owner)

    def covering(unit: Unit, kind: Kind) -> list[Mark]:
        owners = by_owner(unit.version)
        around = [None, *(test.node for test in _outward(unit.test))] if owners else []
        return [mark for node in around for mark in owners.get(node, ()) if mark.kind == kind]

    for version in pairing.new:
        file = version.file
        kinds = {mark.kind for marks in by_owner(version).values() for mark in marks}
        found: dict[tuple[str, int], NewMark] = {}
        for unit in (unit for unit in version.units if unit.is_case):
            for kind in kinds:
                marks = covering(unit, kind)
                before = covering(unit.twin, kind) if unit.twin and marks else []
                if sum(mark.amount for mark in marks) <= sum(mark.amount for mark in before):
                    continue
                written = [mark for mark in marks if file.adds_within(mark.first, mark.last)]
                # A new test in a suite that was skipped already changes nothing.
                for mark in written or (marks if unit.twin else []):
                    if unit.twin or (kind, mark.first) not in found and _is_fresh(mark, version):
                        found[kind, mark.first] = NewMark(file.path, mark, bool(unit.twin))
        yield from (found[key] for key in sorted(found))


def _is_fresh(mark: Mark, version: Version) -> bool:
    """Not a mark that was reworded or indented, above a suite that has gained a test."""
    if mark.owner and mark.owner.role == "case":
        return True
    line = version.source.text.split("\n", mark.first)[mark.first - 1].strip()
    return line not in (version.file.old_text or "")


def _marks_by_owner(version: Version) -> dict[SgNode | None, list[Mark]]:
    text = version.source.text
    if not (may_hold_marks(text) or any(w in text for w in ("return", "next", "alse", "if 0"))):
        return {}
    owners = defaultdict(list)
    for mark in marks_of(version.source):
        # What a hook says holds for the tests beside it.
        owner = mark.owner.parent if mark.owner and mark.owner.role == "hook" else mark.owner
        owners[owner.node if owner else None].append(mark)
    return owners


def _outward(test: Test | None) -> Iterator[Test]:
    while test:
        yield test
        test = test.parent
