"""The lines of a file's comments, statements, functions and tests."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax import UnreadableError
from mihenk.syntax.node import Scope
from mihenk.syntax.parsing import find, lines
from mihenk.syntax.source import source_of
from mihenk.syntax.suites import declaring_call, role_of, tests_in

if TYPE_CHECKING:
    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source


class Comment(NamedTuple):
    line: int
    line_end: int
    text: str
    alone: bool  # no code shares its lines


class Outlined(NamedTuple):
    role: str
    name: str
    lines: tuple[int, int]
    code: str
    is_in_a_case: bool


class Layout:
    def __init__(self, source: Source) -> None:
        self._source = source

    def comments(self) -> list[Comment]:
        found, code = [], self._source.text
        for node in find(self._source.tree, self._source.grammar.comments):
            text, first = node.text().rstrip("\n"), node.range().start.index
            last = first + len(text)
            before = code[code.rfind("\n", 0, first) + 1 : first]
            after = code[last : max(code.find("\n", last), last)]
            # In JSX a comment stands between braces.
            alone = (before.strip(), after.strip()) in (("", ""), ("{", "}"))
            found.append(Comment(*lines(node), text, alone))
        return found

    def statement_lines(self, line: int) -> tuple[int, int]:
        """Those of the innermost statement at this line; the line itself where there is none."""
        node = self._last_on(line)
        while node.parent and node.kind == "block":
            node = node.parent
        return node.statement.lines if node.parent else (line, line)

    def function_lines(self, line: int) -> tuple[int, int] | None:
        """Those of the innermost named function or test, or else of the outermost callback."""
        node = self._last_on(line)
        for scope in (node, *node.ancestors()):
            if isinstance(scope, Scope) and scope.kind == "function":
                if not scope.name and role_of(scope):
                    return (declaring_call(scope) or scope).lines
                if scope.name or not scope.scope or scope.scope.kind == "class":
                    return scope.lines
        return None

    def tests(self) -> list[Outlined]:
        """Every case, suite and hook, outer before inner."""
        return [
            Outlined(
                each.role,
                each.qualified_name,
                each.node.lines,
                each.node.text,
                each.parent is not None and each.parent.role == "case",
            )
            for each in tests_in(self._source)
            if each.role
        ]

    def names_at(self, line: int) -> list[str]:
        """Those of the functions around a line, outermost first, and of what it is assigned to."""
        node = self._last_on(line)
        around = [node, *node.ancestors()][::-1]
        functions = [each.name for each in around if each.kind == "function"]
        return list(
            filter(
                None,
                [*functions, *(each.parts[0].name for each in around if each.kind == "assign")],
            )
        )

    def _last_on(self, line: int) -> Node:
        source = self._source
        start = source.offset_of(line)
        code = source.text[start : source.offset_of(line + 1)]
        ends = start + len(code) - len(code.lstrip()), start + len(code.rstrip(" \t\n;")) - 1
        nodes = [source.at(offset) for offset in ends]
        return max(nodes, key=lambda node: len(list(node.ancestors())))


def layout_of(path: str, text: str) -> Layout | None:
    """None where the file cannot be read as code."""
    with suppress(UnreadableError):
        if (source := source_of(path, text)) and source.tree:
            return Layout(source)
    return None


def has_cases(path: str, text: str) -> bool:
    layout = layout_of(path, text)
    return layout is not None and any(each.role == "case" for each in layout.tests())
