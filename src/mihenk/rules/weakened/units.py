"""One side of a test file, as the tests and helpers in it."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from mihenk.languages import UnreadableError, language_name, parse
from mihenk.languages.tree import contains, end, lines, start

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from mihenk.changes import FileChange
    from mihenk.languages.model import Test
    from mihenk.languages.source import Source

_TOKEN = r'''"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|\d[\w.]*|\w+'''
_HASH_COMMENT = r"#(?![\[{]).*|(?m:^=begin[\s\S]*?(?:^=end|\Z))"
_SLASH_COMMENT = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"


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


class Version:
    def __init__(self, file: FileChange, source: Source) -> None:
        self.file = file
        self.source = source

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

    @cached_property
    def asserting_helpers(self) -> set[str]:
        helpers = (unit for unit in self.units if not unit.test)
        return {unit.name for unit in helpers if self.source.assertions_in(unit.node)}


def _is_plan(test: Test) -> bool:
    """A title with no code, such as `it.todo("refunds")`."""
    return test.call is not None and len(test.call.inputs) == 1 and test.body is None


def version_of(file: FileChange, path: str, text: str | None) -> Version | None:
    """None where there is no file, or none that can be read."""
    with suppress(UnreadableError):
        if text is not None and (source := parse(path, text)):
            return Version(file, source)
    return None


def tokens(path: str, code: str) -> tuple[str, ...]:
    """Names, numbers and the contents of strings; no comments, punctuation or spacing."""
    comment = _SLASH_COMMENT if language_name(path) not in ("python", "ruby") else _HASH_COMMENT
    found = re.findall(f"({_TOKEN})|{comment}", code)
    return tuple(token.strip("\"'`") or '""' for token in found if token)


def bare(name: str) -> str:
    """The same for `test_adds_up`, `TestAddsUp` and `"adds up"`, or `--dry-run` and `dryRun`."""
    return re.sub(r"^(test|it|should)+|[\W_]+", "", re.sub(r"[\W_]+", "", name.lower())) or name
