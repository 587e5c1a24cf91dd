"""The checks that a change adds anywhere. One that a test loses may be among them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.comparing.assertions.checks import Check, checks_of, root_of, statements_of

if TYPE_CHECKING:
    from collections.abc import Iterable

    from mihenk.rules.comparing.units import Version

# An expected value this long is particular enough to be recognised in another test.
_DISTINCT = 9


class Arrivals:
    def __init__(self) -> None:
        self._keys: set[object] = set()

    def add(self, checks: Iterable[Check]) -> None:
        self._keys.update(key for check in checks for key in _keys_of(check))

    def add_new_tests(self, version: Version) -> None:
        for unit in version.units:
            if not unit.twin and not unit.parent:
                self.add(checks_of(statements_of(unit)))

    def include(self, check: Check) -> bool:
        return not self._keys.isdisjoint(_keys_of(check))


def _keys_of(check: Check) -> list[object]:
    """What a check keeps when it moves to a test whose variables have other names."""
    kind, subjects, expected = check.claim[:3]
    keys: list[object] = [(kind, subjects, expected)]
    if len("".join(expected)) >= _DISTINCT:
        keys.append(expected)
    members = [subject.removeprefix(root_of(subject)) for subject in subjects]
    keys += [(kind, member.rpartition(".")[2], expected) for member in members if member]
    return keys
