"""The edit that makes a function ignore a parameter which it only passes on by name."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from mihenk.syntax.edits.model import Break
from mihenk.syntax.edits.nodes import parts, span_of, text_of

_NAMED = ("keyword_argument", "pair", "shorthand_property_identifier")


def breaks_at(node: SgNode, parent: SgNode, function: SgNode) -> Iterator[Break]:
    """For Python's `send(retries=retries)`, and JavaScript's `send({ retries })`."""
    if node.kind() != "argument_list" and (node.kind(), parent.kind()) != ("object", "arguments"):
        return
    for named in (each for each in parts(node) if each.kind() in _NAMED):
        name = text_of(named, "value") or named.text()
        is_own = name.isidentifier() and name in parameters_of(function)
        if is_own and _uses(name, function) == _uses(name, named):
            start, end = span_of(named)
            if (after := named.next()) is not None and after.kind() == ",":
                end = span_of(after)[1]
            yield Break("dropped argument", start, end, "", "", name)


def parameters_of(function: SgNode) -> list[str]:
    """The first word of each, which is its name unless it is a pattern or has a modifier."""
    listed = function.field("parameters")
    return [re.split(r"\W", each.text())[0] for each in parts(listed)] if listed else []


def _uses(name: str, node: SgNode) -> int:
    """Less those in a docstring or a comment."""
    inside = node.field("body") or node
    return sum(each.kind().endswith("identifier") for each in inside.find_all(regex=f"^{name}$"))
