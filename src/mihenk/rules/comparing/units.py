"""One side of a test file, as the tests and helpers in it.

A change may touch thousands of test files, whose trees would not fit in memory together. So these
classes hold plain data, and `source`, `node`, `body` and `test` parse the file again if need be.
"""

from __future__ import annotations

from bisect import bisect_left
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from mihenk.languages import UnreadableError, parse
from mihenk.languages.marks import marks_by_test
from mihenk.languages.tables import rows_of
from mihenk.languages.tree import end, lines, start
from mihenk.rules.comparing.collection import is_collected
from mihenk.rules.comparing.declarations import declarations_of
from mihenk.rules.comparing.words import tokens
from mihenk.text import lines_of

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ast_grep_py import SgNode

    from mihenk.changes import FileChange
    from mihenk.languages.marks import Kind, Mark
    from mihenk.languages.model import Test
    from mihenk.languages.source import Source


class Unit:
    """A test case, a hook or a helper."""

    def __init__(self, version: Version, index: int, marks: Sequence[Mark]) -> None:
        self.version, self._index, self._marks = version, index, marks
        source = version.source
        self.name, node, body, test, parent = declarations_of(source)[index]
        self.qualified_name = test.qualified_name if test else self.name
        self.suite_name = test.parent.name if test and test.parent else ""
        self.is_helper = test is None
        self.is_case = test is not None and test.role == "case"
        self.is_collected = test is None or is_collected(source, test)
        self.row_count = len(rows_of(source, test)) if test else 0
        self.has_body = body is not None
        self.lines = lines(node)
        self._span = slice(start(node), end(node))
        self._body_span = slice(start(body), end(body)) if body else self._span
        self.parent = None if parent is None else version.units[parent]
        self.children: list[Unit] = []
        # The same test on the other side of the change.
        self.twin: Unit | None = None

    @property
    def node(self) -> SgNode:
        return declarations_of(self.version.source)[self._index].node

    @property
    def body(self) -> SgNode | None:
        return declarations_of(self.version.source)[self._index].body

    @property
    def test(self) -> Test | None:
        return declarations_of(self.version.source)[self._index].test

    @property
    def text(self) -> str:
        return self.version.text[self._span]

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        return tokens(self.version.path, self.version.text[self._body_span])

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self.tokens)

    @cached_property
    def parameters(self) -> list[str]:
        source, test = self.version.source, self.test
        scope = test.scope if test else source.scope_at(self.body or self.node)
        return source.language.parameters(scope.node) if scope else []

    @property
    def added_text(self) -> str:
        """Of a unit on the new side, the lines that the change adds."""
        added, (first, last) = self.version.file.added, self.lines
        numbers = added[bisect_left(added, first) : bisect_left(added, last + 1)]
        return "\n".join(self.version.lines[number - 1] for number in numbers)

    @cached_property
    def is_commented_out(self) -> bool:
        """Of a unit on the old side, whether each of its lines now stands behind a comment sign."""
        own = (line.strip().lstrip("#/").strip() for line in self.text.split("\n"))
        # The statement that a call stands in may end in a semicolon.
        commented = self.version.commented
        return all(line in commented or f"{line};" in commented for line in own if line)

    def marks(self, kind: Kind) -> list[Mark]:
        """Its own, and those of the suites and the file around it."""
        return [mark for mark in self._marks if mark.kind == kind]


class Version:
    def __init__(self, file: FileChange, path: str, text: str, *, is_old: bool) -> None:
        self.file, self.path, self.text, self.is_old = file, path, text, is_old
        self.language_name = self.source.language.name
        # Outer before inner.
        self.units: list[Unit] = []
        marks_on = marks_by_test(self.source)
        for index, declaration in enumerate(declarations_of(self.source)):
            unit = Unit(self, index, marks_on(declaration.test))
            self.units.append(unit)
            if unit.parent:
                unit.parent.children.append(unit)
        self.cases = [unit for unit in self.units if unit.is_case]

    @property
    def source(self) -> Source:
        source = parse(self.path, self.text)
        assert source is not None
        return source

    @property
    def lines(self) -> list[str]:
        return lines_of(self.text)

    def line_now(self, line: int) -> int:
        return self.file.nearest_line(line) if self.is_old else line

    @property
    def tokens(self) -> tuple[str, ...]:
        return tokens(self.path, self.text)

    @cached_property
    def commented(self) -> set[str]:
        """The text of the line comments that the change adds."""
        lines = lines_of(self.file.new_text or "")
        added = (lines[number - 1].strip() for number in self.file.added)
        return {line.lstrip("#/").strip() for line in added if line.startswith(("#", "//"))}

    @cached_property
    def asserting_helpers(self) -> set[str]:
        helpers = (unit for unit in self.units if unit.is_helper)
        return {unit.name for unit in helpers if self.source.assertions_in(unit.node)}


def version_of(file: FileChange, *, is_old: bool) -> Version | None:
    """None where there is no file, or none that can be read."""
    path, text = (file.old_path, file.old_text) if is_old else (file.path, file.new_text)
    with suppress(UnreadableError):
        if text is not None and parse(path, text, alone=True):
            return Version(file, path, text, is_old=is_old)
    return None
