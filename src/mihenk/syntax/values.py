"""The value of an expression, where the code alone tells: a number, a duration or a truth."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, NamedTuple

from mihenk.syntax.bindings import MAX_STEPS, value_of
from mihenk.syntax.helpers import origin_of
from mihenk.syntax.node import LITERALS
from mihenk.syntax.words import words

if TYPE_CHECKING:
    from collections.abc import Callable

    from mihenk.syntax.node import Node

_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_UNITS = {
    **dict.fromkeys(("nano", "nanosecond"), 1e-9),
    **dict.fromkeys(("micro", "microsecond"), 1e-6),
    **dict.fromkeys(("milli", "millisecond", "m"), 1e-3),
    **dict.fromkeys(("second", "sec"), 1.0),
    **dict.fromkeys(("minute", "min"), 60.0),
    "hour": 3_600.0,
    "day": 86_400.0,
}
_SUFFIXES = (
    "usize",
    "isize",
    *(f"{kind}{bits}" for kind in "uif" for bits in (8, 16, 32, 64, 128)),
)


class Quantity(NamedTuple):
    amount: float
    in_seconds: bool = False  # else a plain number

    def seconds(self, unit: float | None) -> float | None:
        """`unit` is the length of a plain 1, where that is a time."""
        return self.amount if self.in_seconds else None if unit is None else self.amount * unit


def resolved(node: Node) -> Node:
    """Behind variables, and behind a constant that the project's test support defines."""
    node = value_of(node.origin) if node.kind in ("name", "member") else node
    is_constant = node.kind == "module" or (node.kind == "member" and node.name.isupper())
    return (origin_of(node) or node) if is_constant and node.name[-1:].isupper() else node


def string_of(node: Node) -> str | None:
    value = resolved(node)
    return value.name if value.kind == "string" else None


def number_of(node: Node) -> float | None:
    found = quantity_of(node)
    return found.amount if found else None


def quantity_of(node: Node, steps: int = MAX_STEPS) -> Quantity | None:
    """A constant number, or a duration such as `50 * time.Millisecond` or `2.seconds`."""
    node = resolved(node)
    if node.kind == "number":
        return _literal(node.name)
    if not steps:
        return None
    if is_literal(node) and node.kind == "call":
        return _literal(node.args[0].name)
    if node.kind == "op" and node.name in _ARITHMETIC and len(node.parts) == 2:
        left = quantity_of(node.parts[0], steps - 1)
        right = quantity_of(node.parts[1], steps - 1) if left else None
        if left is None or right is None or (node.name == "/" and not right.amount):
            return None
        amount = _ARITHMETIC[node.name](left.amount, right.amount)
        return Quantity(amount, left.in_seconds or right.in_seconds)
    return _duration(node, steps - 1) if node.kind in ("call", "member", "name", "module") else None


def unit_of(name: str) -> float | None:
    """In seconds, the unit that ends a name such as `ofMillis`, `SECONDS` or `from_secs`."""
    last = words(name.removesuffix("_f64").removesuffix("_f32"))[-1:]
    return _UNITS.get(last[0].removesuffix("s")) if last and last[0] not in ("m", "min") else None


def truth_of(node: Node, steps: int = MAX_STEPS) -> bool | None:
    """Whether a condition always holds, never does, or (None) depends on something."""
    node = value_of(node.origin) if node.kind == "name" else node
    if node.kind in LITERALS:
        return None if node.parts else node.name not in ("false", "null", "0", "")
    if (node.kind == "list" and node.parts) or node.name == "generator_expression":
        return True
    if node.kind != "op" or not steps:
        return None
    if node.name in ("not", "and", "or"):
        sides = {truth_of(side, steps - 1) for side in node.parts}
        if node.name == "not":
            return None if None in sides else False in sides
        decisive = node.name == "or"
        return decisive if decisive in sides else None if None in sides else not decisive
    return _compared(node) if len(node.parts) == 2 else None


def is_literal(node: Node) -> bool:
    """Whether it is written out, and names nothing."""
    if node.kind in LITERALS:
        return not node.parts
    if node.kind == "call" and node.name in node.source.listed("makes-a-number"):
        return len(node.args) == 1 and node.args[0].kind in ("string", "number")
    return node.kind in ("list", "map", "pair", "op") and all(map(is_literal, node.parts))


def sliced(node: Node) -> Node | None:
    """The `rows` of `rows[:2]`."""
    key = node.parts[-1] if node.kind == "index" else node
    is_a_slice = key.name in ("slice", "slice_expression", "..", "..=") and key.kind != "call"
    return node.parts[0] if is_a_slice and node.kind in ("index", "other") else None


def _compared(node: Node) -> bool | None:
    left, right = node.parts
    if node.name in _COMPARISONS and left.kind == right.kind == "number":
        one, other = number_of(left), number_of(right)
        return None if one is None or other is None else _COMPARISONS[node.name](one, other)
    if node.name in _COMPARISONS and "version" in value_of(left).text.lower():
        from mihenk.syntax.versions import on_every_version

        return on_every_version(value_of(left), _COMPARISONS[node.name], value_of(right))
    return None


def _duration(node: Node, steps: int) -> Quantity | None:
    name, amount = node.name, next(iter(node.inputs), node.owner)
    if len(node.parts) == 2 and node.parts[1].kind == "pair":  # `timedelta(seconds=1)`
        name = node.parts[1].name if name == "timedelta" else ""
    named = (each.split() for each in node.source.listed("named-durations"))
    if seconds := next((amount for known, amount in named if known == name), None):
        return Quantity(float(seconds), True)
    unit = unit_of(name)
    if node.kind != "call" and (amount is None or amount.name in ("time", "TimeUnit")):
        return (
            Quantity(unit, True)
            if unit and (amount or len(words(name)) == 1) and name[0].isupper()
            else None
        )
    is_conversion = name in node.source.listed("keeps-the-value")
    inner = quantity_of(amount, steps) if amount and (unit or is_conversion) else None
    if inner is None or unit is None:
        return inner
    if inner.in_seconds:  # `timeout.toMillis()`
        return Quantity(inner.amount / unit)
    return Quantity(inner.amount * unit, True)


def _literal(text: str) -> Quantity | None:
    text = text.replace("_", "")
    text = next((text.removesuffix(each) for each in _SUFFIXES if text.endswith(each)), text)
    try:
        return Quantity(int(text, 16) if "x" in text else float(text.rstrip("lLfFdDmMuUn")))
    except ValueError:
        return None
