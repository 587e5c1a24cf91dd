"""Parsing within limits, and small questions about a node."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.languages import UnreadableError

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ast_grep_py import SgNode

MAX_DEPTH = 500
MAX_BRACKETS_IN_A_LINE = 2_000
# A node with less text than this cannot be deep enough to matter, so it is not measured.
_SHALLOW_TEXT = 1_500


def parse_tree(text: str, grammar: str) -> SgNode:
    """Limits are needed: a node's position costs its line's length, and its parent its depth."""
    from ast_grep_py import SgRoot

    long_lines = (line for line in text.split("\n") if len(line) > MAX_BRACKETS_IN_A_LINE)
    if any(line.count("(") > MAX_BRACKETS_IN_A_LINE for line in long_lines):
        raise UnreadableError("minified")
    root = SgRoot(text, grammar).root()
    level = [root]
    for _ in range(MAX_DEPTH):
        children = (child for node in level for child in node.named_children())
        level = [child for child in children if len(child.text()) > _SHALLOW_TEXT]
        if not level:
            return root
    raise UnreadableError(f"nested more than {MAX_DEPTH} deep")


def find(node: SgNode, kinds: Iterable[str]) -> list[SgNode]:
    """The nodes of these kinds at or under `node`, in the order of the text."""
    return node.find_all(any=[{"kind": kind} for kind in kinds])


def parts(node: SgNode | None) -> list[SgNode]:
    """The named children, less comments."""
    if node is None:
        return []
    return [child for child in node.named_children() if not child.kind().endswith("comment")]


def child(node: SgNode | None, *kinds: str) -> SgNode | None:
    """The first child of one of these kinds."""
    return next((each for each in parts(node) if each.kind() in kinds), None)


def text_of(node: SgNode | None) -> str:
    return node.text() if node else ""


def start(node: SgNode) -> int:
    return node.range().start.index


def end(node: SgNode) -> int:
    return node.range().end.index


def contains(outer: SgNode | None, inner: SgNode) -> bool:
    return outer is not None and start(outer) <= start(inner) and end(inner) <= end(outer)


def lines(node: SgNode) -> tuple[int, int]:
    """The first and last line, from 1. A closing line feed does not reach into the next line."""
    span = node.range()
    first = span.start.line + 1
    return first, max(first, span.end.line + (span.end.column > 0))
