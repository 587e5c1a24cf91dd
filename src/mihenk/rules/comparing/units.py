"""One side of a test file, as the tests and helpers in it.

A change may touch thousands of test files, whose trees would not fit in memory together. So these
hold only facts, and those of every unit that the change touches are read while the tree is there.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from mihenk.rules.comparing.words import tokens
from mihenk.syntax import UnreadableError, language_name
from mihenk.syntax.facts.declarations import declarations_of
from mihenk.text import lines_of

if TYPE_CHECKING:
    from mihenk.changes import FileChange
    from mihenk.rules.rule import Project
    from mihenk.syntax.facts.case_filters import Filter
    from mihenk.syntax.facts.declarations import Body, Declaration, Declarations
    from mihenk.syntax.facts.marks import Kind, Mark

# No more tests than this are compared because a value that they use has changed.
_MOST_USERS = 50


class Unit:
    """A test case, a hook or a helper."""

    def __init__(self, version: Version, index: int, facts: Declaration) -> None:
        self.version, self.index, self.facts = version, index, facts
        self.name, self.qualified_name, self.lines = facts.name, facts.qualified_name, facts.lines
        self.is_case, self.is_helper = facts.role == "case", not facts.role
        self.parent: Unit | None = None
        self.children: list[Unit] = []
        # The same test on the other side of the change.
        self.twin: Unit | None = None

    @property
    def text(self) -> str:
        return self.version.text[self.facts.span]

    @cached_property
    def body(self) -> Body:
        return self.version.declarations.body(self.index)

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        return tokens(self.version.path, self.version.text[self.facts.body_span or self.facts.span])

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self.tokens)

    @property
    def is_all_new(self) -> bool:
        """Of a unit on the new side, whether the change adds every line of it."""
        added, (first, last) = self.version.file.added, self.lines
        return bisect_left(added, last + 1) - bisect_left(added, first) > last - first

    @cached_property
    def is_commented_out(self) -> bool:
        """Of a unit on the old side, whether each of its lines now stands behind a comment sign."""
        own = (line.strip().lstrip("#/").strip() for line in self.text.split("\n"))
        # The statement that a call stands in may end in a semicolon.
        commented = self.version.commented
        return all(line in commented or f"{line};" in commented for line in own if line)

    @cached_property
    def can_fail(self) -> bool:
        """Whether it has an assertion with no flaw. The rest of its body is not read for that."""
        is_read = "body" in vars(self)
        listed = (
            self.body.assertions if is_read else self.version.declarations.assertions(self.index)
        )
        return any(not (each.flaw or each.is_beside_the_point) for each in listed)

    @cached_property
    def uses_only_itself(self) -> bool:
        if "body" in vars(self):
            return self.body.uses_only_itself
        return self.version.declarations.uses_only_itself(self.index)

    @cached_property
    def filters(self) -> list[Filter]:
        return self.version.declarations.filters(self.index)

    @property
    def why_hollow(self) -> str:
        """What keeps it from failing, if anything does."""
        if self.can_fail:
            return "own" if self.uses_only_itself else ""
        flaws = [each.flaw for each in self.body.assertions]
        if "" in flaws:
            return "swallowed" if "swallowed" in flaws else "exists"
        if not flaws and self.body.ignored_mismatch:
            return "logged"
        if not flaws:
            return "no-check" if self.body.may_throw else "empty"
        return next((each for each in flaws if each in ("conditional", "twice")), flaws[0])

    def marks(self, kind: Kind) -> list[Mark]:
        """Its own, and those of the suites and the file around it."""
        return [mark for mark in self.facts.marks if mark.kind == kind]


class Version:
    def __init__(self, file: FileChange, project: Project, first: int, *, is_old: bool) -> None:
        """Its tests start at the line `first`."""
        self.file, self.is_old, self._tree = file, is_old, project.tree
        self.path = file.old_path if is_old else file.path
        self.text = (file.old_text if is_old else file.new_text) or ""
        self._changed = [hunk.old if is_old else hunk.new for hunk in file.hunks]
        every = [Unit(self, *each) for each in enumerate(self.declarations.listed(self.is_changed))]
        for unit in every:
            if unit.facts.parent is not None:
                unit.parent = every[unit.facts.parent]
                unit.parent.children.append(unit)
        # Outer before inner.
        self.units = [unit for unit in every if unit.lines[1] >= first]

    @property
    def declarations(self) -> Declarations:
        return declarations_of(self.path, self.text, self._tree)

    @property
    def cases(self) -> list[Unit]:
        return [unit for unit in self.units if unit.is_case]

    @property
    def lines(self) -> list[str]:
        return lines_of(self.text)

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
    def users_of_changed_values(self) -> list[Unit]:
        names = {
            name.lstrip(".$@") for name in self.declarations.set_outside_tests(self.is_changed)
        }
        users = (unit for unit in self.units if not names.isdisjoint(tokens(self.path, unit.text)))
        return list(islice(users, _MOST_USERS)) if names else []

    def is_changed(self, first: int, last: int) -> bool:
        """Whether any of these lines is changed, or the other side has more among them."""
        index = bisect_left(self._changed, first + 1, key=lambda lines: lines.stop)
        return index < len(self._changed) and self._changed[index].start <= last

    def line_now(self, line: int) -> int:
        return self.file.nearest_line(line) if self.is_old else line

    def read_changed_bodies(self) -> None:
        changed = [unit for unit in self.units if self.is_changed(*unit.lines)]
        # A test that has only moved, or that the diff has misaligned, is never compared.
        other = (self.file.new_text if self.is_old else self.file.old_text) or ""
        starts = {m[0]: m.start() for m in re.finditer(r"\S.*", other)} if changed[1:] else {}
        edited = (
            unit
            for unit in changed
            if not other.startswith(unit.text, starts.get(unit.text.partition("\n")[0], len(other)))
        )
        for unit in (*edited, *self.users_of_changed_values):
            _ = unit.is_case and not self.is_old and unit.uses_only_itself, unit.body

    def keep_only_new_units(self) -> None:
        self.units = [unit for unit in self.units if unit.is_all_new]
        for unit in self.cases:
            _ = unit.why_hollow
            self.declarations.forget(unit.index)


def version_of(file: FileChange, project: Project, *, is_old: bool) -> Version | None:
    """None where that side has no tests, or none that can be read."""
    path, text = (file.old_path, file.old_text) if is_old else (file.path, file.new_text)
    first = project.start_of_tests(path, text) if text is not None and language_name(path) else None
    with suppress(UnreadableError, RecursionError):
        return Version(file, project, first, is_old=is_old) if first else None
    return None
