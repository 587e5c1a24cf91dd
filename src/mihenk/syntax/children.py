"""Picking out the children of a node of the parser's own tree."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def named(tree: SgNode | None) -> list[SgNode]:
    """The named children, less comments."""
    children = tree.named_children() if tree else ()
    return [each for each in children if not each.kind().endswith("comment")]


def pick(tree: SgNode, field: str) -> SgNode | None:
    if not field[-1].isdigit():
        return tree.field(field)
    children, position = named(tree), int(field)
    return children[position] if -len(children) <= position < len(children) else None


def child(tree: SgNode | None, *kinds: str) -> SgNode | None:
    """The first child of one of these kinds."""
    children = tree.named_children() if tree else ()
    return next((each for each in children if each.kind() in kinds), None)


def text_of(tree: SgNode | None) -> str:
    return tree.text() if tree else ""
