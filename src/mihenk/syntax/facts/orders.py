"""Assertions on the order of things that come in no set order."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.bindings import assignment_of, uses_of, value_of
from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.facts import Place, place_of
from mihenk.syntax.facts.clock_checks import assertion_around

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

_MOST_VARIABLES = 3


class OrderCheck(NamedTuple):
    place: Place
    origin: str  # the name of what gave the things
    # Something out of sight may give them an order, as a model's default one does.
    may_have_an_order: bool


def order_checks_in(source: Source) -> Iterator[OrderCheck]:
    for call in source.calls("unordered"):
        entry = entry_for(call, "unordered") or {}
        if _is_sorted(call) or not all(word in call.text.lower() for word in entry.get("has", ())):
            continue
        is_a_sequence = not entry.get("collection")
        for assertion in _reached(call, _MOST_VARIABLES, is_a_sequence=is_a_sequence):
            if _expects_an_order(assertion):
                yield OrderCheck(place_of(assertion), call.name, bool(entry.get("guess")))


def _reached(value: Node, steps: int, *, is_a_sequence: bool) -> Iterator[Node]:
    """The assertions that get these things as a sequence, with nothing to sort them on the way."""
    while (outer := _keeping_order(value)) is not None:
        is_a_sequence = is_a_sequence or outer.kind == "other" or means(outer, "makes-a-sequence")
        value = outer
    assertion, assignment = assertion_around(value), assignment_of(value)
    if assertion and is_a_sequence and _is_compared_whole(value, assertion):
        yield assertion
    elif steps and (stored := _filled_from(value) or assignment):
        is_filled = stored is not assignment
        uses = uses_of(stored) if is_filled or stored.parts[-1] is value else []
        if not any(_is_sorted(use.statement) for use in uses if not assertion_around(use)):
            for use in uses:
                yield from _reached(use, steps - 1, is_a_sequence=is_a_sequence or is_filled)


def _keeping_order(value: Node) -> Node | None:
    """The expression around it that has the same things in the same order."""
    outer = value.parent
    if outer and outer.name == "for_in_clause":  # `[each.name for each in ...]`
        return outer.parent if outer.parent and outer.parent.name == "list_comprehension" else None
    if outer and outer.kind == "member":
        is_called = outer.parent and outer.parent.kind == "call" and outer.parent.parts[0] is outer
        outer = outer.parent if is_called else outer
    elif outer and outer.kind == "call" and outer.args[-1:] != [value]:
        return None
    keeps = outer is not None and (means(outer, "keeps-order") or means(outer, "makes-a-sequence"))
    return outer if keeps else None


def _filled_from(value: Node) -> Node | None:
    """The assignment of `names = append(names, key)`, in a loop over these things."""
    loop = value.parent
    steps = loop.parts[-1].parts if loop and loop.kind == "loop" and loop.name == "each" else ()
    appends = (each for each in steps if each.kind == "assign" and each.parts[-1].name == "append")
    return next(appends, None)


def _is_sorted(node: Node) -> bool:
    return node.source.has_word(node.text[:500], "sorting-words")


def _is_compared_whole(value: Node, assertion: Node) -> bool:
    holder = value.parent
    is_a_side = holder is not None and (holder.kind, holder.name) == ("op", "==")
    return is_a_side or (value.taker is not None and value.taker in assertion.chain)


def _expects_an_order(assertion: Node) -> bool:
    """Whether it compares with several things that are written out, one by one."""
    said = " ".join(step.name for node in (assertion, *assertion.args) for step in node.chain)
    if assertion.source.has_word(said, "any-order-words"):
        return False
    compared = [each for found in found_in(assertion) for each in found.comparisons]
    sides = (side for each in compared if each.kind == "equal" for side in each.operands)
    return any(len(_elements(side)) > 1 for side in sides)


def _elements(side: Node) -> Sequence[Node]:
    node = value_of(side) if side.kind == "name" else side
    return node.parts if node.kind == "list" else node.args if means(node, "makes-a-list") else ()
