"""Indentation that Python refuses, and its grammar lets through."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.syntax.parsing import lines

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

# These stand at the indentation of the statement that they are part of.
_ALIGNED = frozenset(
    (
        *("elif_clause", "else_clause", "except_clause", "except_group_clause", "finally_clause"),
        *("decorator", "function_definition", "class_definition"),
    )
)
_BETWEEN_STATEMENTS = ("comment", "line_continuation")
_COMPOUND = _ALIGNED | {
    *("if_statement", "for_statement", "while_statement", "try_statement", "with_statement"),
    *("match_statement", "case_clause", "decorated_definition"),
}


def badly_indented(root: SgNode, text: str) -> Iterator[int]:
    """The lines that Python refuses, and its grammar takes with some block or other.

    The running interpreter cannot be asked: it stops at the first syntax that is newer than it.
    """
    rows, pending = text.split("\n"), [(root, (-1, -1))]
    while pending:
        block, outer = pending.pop()
        children = ((each.kind(), each) for each in block.named_children())
        statements = [each for each in children if each[0] not in _BETWEEN_STATEMENTS]
        level = (0, 0) if block is root else None
        if not (statements or block is root):
            yield lines(block)[0]
        for kind, statement in statements:
            indent = _indent_of(statement, rows)
            level = level or indent
            if indent and (indent != level or indent[0] <= outer[0] or indent[1] <= outer[1]):
                yield lines(statement)[0]
            if kind not in _COMPOUND:
                continue
            blocks, clauses = _parts_of(statement)
            pending += [(each, indent or outer) for each in blocks]
            astray = [c for c in clauses if indent and _indent_of(c, rows) not in (None, indent)]
            yield from (lines(clause)[0] for clause in astray)
            if kind == "try_statement" and not clauses:  # its `except` has gone to an outer one
                yield lines(statement)[0]


def _parts_of(statement: SgNode) -> tuple[list[SgNode], list[SgNode]]:
    blocks, clauses, parts = [], [], statement.named_children()
    for part in parts:
        if (kind := part.kind()) == "block":
            blocks.append(part)
        elif kind in _ALIGNED:
            clauses.append(part)
            parts += part.named_children()
    return blocks, clauses


def _indent_of(node: SgNode, rows: list[str]) -> tuple[int, int] | None:
    """With a tab as eight and as one, which must agree. None if it does not start a line."""
    start = node.range().start
    before = rows[start.line][: start.column]
    if before.strip() or (start.line and rows[start.line - 1].endswith("\\")):
        return None
    before = before.rpartition("\f")[2]
    return len(before.expandtabs()), len(before)
