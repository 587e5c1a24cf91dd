"""Where the real clock is read, and what an expression owes to such a reading."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from mihenk.syntax.bindings import MAX_STEPS, binding_of
from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.node import Scope
from mihenk.syntax.values import quantity_of

if TYPE_CHECKING:
    from collections.abc import Callable

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

HOUR = 3_600


class Reading(NamedTuple):
    # The last two are how far now is from another instant, and how long is left until one.
    kind: Literal["now", "elapsed", "distance", "remaining"]
    read: Node  # where the clock was read
    is_shifted: bool = False


def clock_reads(source: Source, where: Callable[[int], object] | None = None) -> list[Node]:
    found = (*source.uses("clock", where), *source.uses("timer", where))
    return [node for node in found if _kind_of(node)]


def reading_of(node: Node, steps: int = MAX_STEPS * 2) -> Reading | None:
    node = _behind_variables(node)
    if not steps:
        return None
    if node.kind == "op" and len(node.parts) == 2:
        return _combined(node, *(reading_of(part, steps - 1) for part in node.parts))
    if node.kind == "string":
        return next(filter(None, (reading_of(part, steps - 1) for part in node.parts)), None)
    if node.kind not in ("call", "member", "index"):
        return None
    if kind := _kind_of(node):
        return Reading(kind, node.origin, node.source.has_word(node.name, "shifting-words"))
    return _derived(node, steps - 1) or _returned(node, steps - 1)


def is_hours(node: Node) -> bool:
    """Whether it is a length of time that no slow machine uses up."""
    found = quantity_of(node)
    if found and (found.in_seconds or "instants-count-seconds" in node.source.packs.lists):
        return found.amount >= HOUR
    return any(node.source.has_word(each.name, "long-time-words") for each in node.walk())


def is_read_after(reading: Reading, other: Node) -> bool:
    """Whether the clock was read after the other value came to be."""
    made = next((step for step in other.chain[::-1] if step.alias), other.chain[0]).origin
    return reading.read.statement is other.origin.statement or made.end <= reading.read.start


def _behind_variables(node: Node) -> Node:
    """Here the likeliest value will do, as a reading is often set in a callback or a loop."""
    for _ in range(MAX_STEPS):
        binding = binding_of(node.origin) if node.kind in ("name", "member") else None
        if not (binding and binding.value) or binding.value.kind in ("module", "function"):
            break
        node = binding.value
    return node


def _kind_of(node: Node) -> Literal["now", "elapsed", "remaining"] | None:
    timer = entry_for(node, "timer") if node.kind == "call" else None
    if timer and (node.args or not timer.get("given_a_start")):
        return "remaining" if timer.get("counts_down") else "elapsed"
    entry = entry_for(node, "clock")
    if entry is None or (node.kind == "call") == entry.get("field", False) or node.kind == "name":
        return None
    # `new Date(0)` is a fixed instant; `now(utc)` is not.
    is_fixed = node.args and not node.source.has_word(node.name, "now-words")
    has_fake = any(
        node.source.has_word(each.text, "clock-words")
        for each in node.args
        if each.kind != "member"
    )
    return None if is_fixed or has_fake else "now"


def _derived(node: Node, steps: int) -> Reading | None:
    source, owner = node.source, node.owner
    if node.args and means(node, "difference"):
        ends = [*node.args[:2], *([owner] if owner else [])]
        found = next(filter(None, (reading_of(each, steps) for each in ends)), None)
        return found and Reading("elapsed", found.read)
    is_on_a_value = owner is not None and _behind_variables(owner).kind == "op"
    if node.args and node.name in source.listed("keeps-the-value") and not is_on_a_value:
        inner = _behind_variables(node.args[0])
        if node.name.lower().endswith("abs") and inner.name == "-" and len(inner.parts) == 2:
            found = reading_of(inner.parts[0], steps) or reading_of(inner.parts[1], steps)
            return found and Reading(
                "elapsed" if found.kind == "elapsed" else "distance", found.read
            )
        return reading_of(inner, steps)
    # A stopwatch may be a function, which is called to read it.
    found = reading_of(owner or node.parts[0], steps)
    if found is None or source.has_word(node.name, "not-time-words"):
        return None
    if node.name.lower().startswith("elapsed"):
        return found._replace(kind="elapsed")
    if source.has_word(node.name, "shifting-words"):
        return found._replace(is_shifted=not is_hours(node))
    return found


def _returned(call: Node, steps: int) -> Reading | None:
    """That of a function of the file's own, such as one that times a piece of work."""
    binding = binding_of(call.origin.parts[0]) if call.kind == "call" else None
    function = binding.value if binding else None
    result = function.result if isinstance(function, Scope) else None
    found = reading_of(result, steps) if result else None
    return found and found._replace(read=call.origin)


def _combined(node: Node, left: Reading | None, right: Reading | None) -> Reading | None:
    found, sign = left or right, node.name
    if found is None or sign not in ("+", "-", "*", "/"):
        return None
    if sign in "*/" or found.kind != "now":
        return left if sign in "-/" else found
    other = node.parts[1] if left else node.parts[0]
    if sign == "+" or (right is None and is_a_length(other)):
        return found._replace(is_shifted=not is_hours(other))
    if left and right and left.read is right.read:
        return None
    # What is left until a later instant shrinks on a slow machine, so it is no elapsed time.
    if left is None and is_read_after(found, _behind_variables(other)):
        return Reading("remaining", found.read)
    return Reading("elapsed", found.read)


def is_a_length(node: Node) -> bool:
    has_word, said = node.source.has_word, node.alias or node.origin.text[:80]
    is_a_moment = has_word(node.alias or node.name, "moment-words")
    return (has_word(said, "time-words") and not is_a_moment) or quantity_of(node) is not None
