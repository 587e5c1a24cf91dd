"""One side of a test file, as the tests and helpers in it."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from mihenk.languages import UnreadableError, parse
from mihenk.languages.tree import contains, end, lines, start
from mihenk.rules.weakened.words import tokens
from mihenk.text import split_lines

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from mihenk.changes import FileChange
    from mihenk.languages.marks import Kind, Mark
    from mihenk.languages.model import Test
    from mihenk.languages.source import Source


class Unit:
    """A test case, a hook or a helper."""

    def __init__(
        self, version: Version, name: str, node: SgNode, body: SgNode | None, test: Test | None
    ) -> None:
        self.version = version
        self.name = name
        self.node = node
        self.body = body
        self.test = test
        self.qualified_name = test.qualified_name if test else name
        self.is_case = test is not None and test.role == "case"
        self.parent: Unit | None = None
        self.children: list[Unit] = []
        # The same test on the other side of the change.
        self.twin: Unit | None = None

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        return tokens(self.version.source.path, (self.body or self.node).text())

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self.tokens)

    @property
    def lines(self) -> tuple[int, int]:
        return lines(self.node)

    @cached_property
    def parameters(self) -> list[str]:
        scope = (
            self.test.scope if self.test else self.version.source.scope_at(self.body or self.node)
        )
        return self.version.source.language.parameters(scope.node) if scope else []

    @property
    def added_text(self) -> str:
        """Of a unit on the new side, the lines that the change adds."""
        added, (first, last) = self.version.file.added, self.lines
        numbers = added[bisect_left(added, first) : bisect_left(added, last + 1)]
        return "\n".join(self.version.lines[number - 1] for number in numbers)

    def marks(self, kind: Kind) -> list[Mark]:
        """Its own, and those of the suites and the file around it."""
        owners = self.version.marks
        around: list[SgNode | None] = [None]
        test = self.test if owners else None
        while test:
            around.append(test.node)
            test = test.parent
        return [mark for node in around for mark in owners.get(node, ()) if mark.kind == kind]


class Version:
    def __init__(self, file: FileChange, source: Source, *, is_old: bool) -> None:
        self.file = file
        self.source = source
        self.is_old = is_old

    def line_now(self, line: int) -> int:
        return self.file.nearest_line(line) if self.is_old else line

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.source.text)

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        return tokens(self.source.path, self.source.text)

    @cached_property
    def uses(self) -> Counter[str]:
        return Counter(self.tokens)

    @cached_property
    def units(self) -> list[Unit]:
        """Outer before inner. A function inside a test is part of that test."""
        source = self.source
        tests = [test for test in source.tests if test.role != "suite" and not _is_plan(test)]
        declared = {test.scope for test in source.tests}
        found = [Unit(self, test.name, test.node, test.body, test) for test in tests]
        found += [
            Unit(self, scope.name, source.language.declaration(scope.node), scope.body, None)
            for scope in source.functions
            if scope.name and scope not in declared
        ]
        units: list[Unit] = []
        for unit in sorted(found, key=lambda each: (start(each.node), -end(each.node))):
            parent = units[-1] if units else None
            while parent and not contains(parent.node, unit.node):
                parent = parent.parent
            if unit.test or not parent:
                unit.parent = parent
                units.append(unit)
                if parent:
                    parent.children.append(unit)
        return units

    @property
    def cases(self) -> list[Unit]:
        return [unit for unit in self.units if unit.is_case]

    @cached_property
    def asserting_helpers(self) -> set[str]:
        helpers = (unit for unit in self.units if not unit.test)
        return {unit.name for unit in helpers if self.source.assertions_in(unit.node)}

    @cached_property
    def marks(self) -> dict[SgNode | None, list[Mark]]:
        """By the test or suite that they cover, and under None for the whole file."""
        from mihenk.languages.marks import marks_of

        owners: dict[SgNode | None, list[Mark]] = {}
        for mark in marks_of(self.source):
            # What a hook says holds for the tests beside it.
            owner = mark.owner.parent if mark.owner and mark.owner.role == "hook" else mark.owner
            owners.setdefault(owner.node if owner else None, []).append(mark)
        return owners


def _is_plan(test: Test) -> bool:
    """A title with no code, such as `it.todo("refunds")`."""
    return test.call is not None and len(test.call.inputs) == 1 and test.body is None


def version_of(file: FileChange, *, is_old: bool) -> Version | None:
    """None where there is no file, or none that can be read."""
    path, text = (file.old_path, file.old_text) if is_old else (file.path, file.new_text)
    with suppress(UnreadableError):
        if text is not None and (source := parse(path, text)):
            return Version(file, source, is_old=is_old)
    return None
