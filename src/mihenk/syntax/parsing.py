"""Parsing within limits, and finding the lines that a syntax tree does not describe."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.syntax import UnreadableError
from mihenk.syntax.gaps import Gap

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ast_grep_py import SgNode

    from mihenk.syntax.grammar import Grammar

MAX_DEPTH = 500
MAX_BRACKETS_IN_A_LINE = 2_000
# A node with less text than this cannot be deep enough to matter, so it is not measured.
_SHALLOW_TEXT = 1_500
# A parser that meets syntax newer than its grammar is back on track within this much.
_NARROW_LINES = 2
_NARROW_TEXT = 300


def best_parse(path: str, text: str, grammar: type[Grammar]) -> tuple[SgNode, tuple[Gap, ...]]:
    """By the first of its parsers that reads it whole, or else by the one that reads the most."""
    parses = []
    for parser in grammar.parsers(path):
        parses.append(_parse(text, parser, grammar))
        if (gaps := parses[-1][1]) and (easier := grammar.rewritten(text, gaps)) != text:
            parses.append(_parse(easier, parser, grammar))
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
    gaps = []
    # The parser puts an empty node where it takes a token to be missing.
    for node in root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$"}]):
        size, (first, last) = len(node.text()), lines(node)
        if size or not (node == root or node.kind() in grammar.may_be_empty):
            gaps.append(Gap(first, last, last - first >= _NARROW_LINES or size > _NARROW_TEXT))
    gaps = gaps or [Gap(line, line, True) for line in sorted(grammar.refused_lines(root, text))]
    if "\r" in text:
        # Most compilers end a line at a carriage return, and run what follows it, in a comment too.
        crowded = {n for n, line in enumerate(text.split("\n"), 1) if "\r" in line.rstrip()}
        gaps = [gap._replace(is_wide=True) if gap.first in crowded else gap for gap in gaps]
        hiding = (n for n in find(root, grammar.comments) if re.search(r"\r[ \t]*\S", n.text()))
        gaps += [Gap(*lines(node), True) for node in hiding if not node.text().startswith("/*")]
    return tuple(gaps)
