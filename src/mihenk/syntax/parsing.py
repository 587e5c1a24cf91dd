"""Parsing within limits, and finding the lines that a syntax tree does not describe."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.syntax import UnreadableError
from mihenk.syntax.gaps import Gap

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ast_grep_py import SgNode

    from mihenk.syntax.grammar import Grammar

MAX_DEPTH = 500
MAX_BRACKETS_IN_A_LINE = 2_000
# A node with less text than this cannot be deep enough to matter, so it is not measured.
_SHALLOW_TEXT = 1_500
# A parser that meets syntax newer than its grammar is back on track within this much.
_NARROW_LINES = 2
_NARROW_TEXT = 300
# In Python, these stand at the indentation of the statement that they are part of.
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


def best_parse(path: str, text: str, grammar: type[Grammar]) -> tuple[SgNode, tuple[Gap, ...]]:
    """By the first of its parsers that reads it whole, or else by the one that reads the most."""
    parses = []
    for parser in grammar.parsers(path):
        parses.append(_parse(text, parser, grammar))
        if parser == "python" and parses[-1][1] and (deeper := _indented_in_brackets(text)) != text:
            parses.append(_parse(deeper, parser, grammar))
        if not parses[-1][1]:
            break
    return min(parses, key=lambda each: sum(gap.last - gap.first + 1 for gap in each[1]))


def parse_tree(text: str, parser: str) -> SgNode:
    return _within_limits(text, parser)[0]


def _parse(text: str, parser: str, grammar: type[Grammar]) -> tuple[SgNode, tuple[Gap, ...]]:
    root, left_out = _within_limits(text, parser)
    return root, (*_gaps(root, text, grammar), *left_out)


def _within_limits(text: str, parser: str) -> tuple[SgNode, list[Gap]]:
    """Limits are needed: a node's position costs its line's length, and its parent its depth."""
    from ast_grep_py import SgRoot

    long_lines = (line for line in text.split("\n") if len(line) > MAX_BRACKETS_IN_A_LINE)
    if any(line.count("(") > MAX_BRACKETS_IN_A_LINE for line in long_lines):
        raise UnreadableError("minified")
    root = SgRoot(text, parser).root()
    deep = _too_deep(root)
    if not deep:
        return root, []
    if all(map(_is_chain_of_data, deep)):
        shorter = SgRoot(_without(text, deep), parser).root()
        if not _too_deep(shorter):
            return shorter, [Gap(*lines(node), False) for node in deep]
    raise UnreadableError(f"nested more than {MAX_DEPTH} deep")


def _too_deep(root: SgNode) -> list[SgNode]:
    level = [root]
    for _ in range(MAX_DEPTH):
        children = (child for node in level for child in node.named_children())
        level = [child for child in children if len(child.text()) > _SHALLOW_TEXT]
        if not level:
            break
    return level


def _is_chain_of_data(node: SgNode) -> bool:
    """Such as `a + b + ...` or `a = b = ...`: flat as written, and with no call or block in it."""
    parent = node.parent()
    if parent is None or parent.kind() != node.kind() or not node.field("left"):
        return False
    return node.find(regex="^[({]$") is None


def _without(text: str, nodes: list[SgNode]) -> str:
    """With a name in the place of each node. All else keeps its line and offset."""
    pieces, position = [], 0
    for node in nodes:
        start, end = node.range().start.index, node.range().end.index
        pieces += [text[position:start], re.sub(r"(?!\\\n).", " ", text[start : end - 1]), "_"]
        position = end
    return "".join([*pieces, text[position:]])


def find(node: SgNode, kinds: Iterable[str]) -> list[SgNode]:
    """The nodes of these kinds at or under `node`, in the order of the text."""
    return node.find_all(any=[{"kind": kind} for kind in kinds])


def lines(node: SgNode) -> tuple[int, int]:
    """The first and last line, from 1. A closing line feed does not reach into the next line."""
    span = node.range()
    first = span.start.line + 1
    return first, max(first, span.end.line + (span.end.column > 0))


def _gaps(root: SgNode, text: str, grammar: type[Grammar]) -> tuple[Gap, ...]:
    gaps, is_python = [], grammar.language == "python"
    # The parser puts an empty node where it takes a token to be missing.
    for node in root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$"}]):
        size, (first, last) = len(node.text()), lines(node)
        if size or not (node == root or (is_python and node.kind() == "block")):
            gaps.append(Gap(first, last, last - first >= _NARROW_LINES or size > _NARROW_TEXT))
    if is_python and not gaps:
        gaps = [Gap(line, line, True) for line in sorted(_badly_indented(root, text))]
    if "\r" in text:
        # Most compilers end a line at a carriage return, and run what follows it, in a comment too.
        crowded = {n for n, line in enumerate(text.split("\n"), 1) if "\r" in line.rstrip()}
        gaps = [gap._replace(is_wide=True) if gap.first in crowded else gap for gap in gaps]
        hiding = (n for n in find(root, grammar.comments) if re.search(r"\r[ \t]*\S", n.text()))
        gaps += [Gap(*lines(node), True) for node in hiding if not node.text().startswith("/*")]
    return tuple(gaps)


def _badly_indented(root: SgNode, text: str) -> Iterator[int]:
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


def _indented_in_brackets(text: str) -> str:
    """Python allows any indentation there, but its grammar may take a short one to end a block.

    A tab for each space makes it long, and leaves every offset as it was.
    """
    import tokenize

    rows, depth, last = text.split("\n"), 0, 0
    try:
        for token in tokenize.generate_tokens((f"{row}\n" for row in tuple(rows)).__next__):
            line, column = token.start
            if depth and last < line <= len(rows):
                rows[line - 1] = "\t" * column + rows[line - 1][column:]
            last = token.end[0]
            if token.type == tokenize.OP:
                depth += (token.string in "([{") - (token.string in ")]}")
    except (SyntaxError, ValueError, tokenize.TokenError):
        return text
    return "\n".join(rows)
