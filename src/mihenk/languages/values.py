"""What an expression stands for, as far as one file can tell."""

from __future__ import annotations

import operator
from bisect import bisect_left
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from mihenk.languages.names import words
from mihenk.languages.tree import contains, end, parts, start, text_of

if TYPE_CHECKING:
    from collections.abc import Callable

    from ast_grep_py import SgNode

    from mihenk.languages.model import Assignment, Call
    from mihenk.languages.source import Source

# How many variables and operators are followed, and how many namesakes are looked past.
MAX_STEPS = 8
_MAX_NAMESAKES = 40

_OWN = ("self.", "this.", "cls.", "$this->", "self::", "static::", "@")
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_OPERATORS = (*_ARITHMETIC, "<", "<=", ">", ">=", "==", "===", "!=", "!==", "&&", "||", "and", "or")
_UNITS = {
    **dict.fromkeys(("nano", "nanosecond"), 1e-9),
    **dict.fromkeys(("micro", "microsecond"), 1e-6),
    **dict.fromkeys(("milli", "millisecond"), 1e-3),
    "second": 1.0,
    "minute": 60.0,
    "hour": 3_600.0,
    "day": 86_400.0,
}
_CONVERSIONS = ("Duration", "int", "int64", "float", "float64", "toLong", "toInt", "to_f", "to_i")


class Operation(NamedTuple):
    left: SgNode
    operator: str
    right: SgNode


class Quantity(NamedTuple):
    amount: float
    in_seconds: bool = False  # else a plain number


def operations(node: SgNode) -> list[Operation]:
    """One for `a + b`, two for Python's `a < b < c`, and none for anything else."""
    children = [each for each in node.children() if not each.kind().endswith("comment")]
    triples = zip(children[::2], children[1::2], children[2::2], strict=False)
    found = [
        Operation(left, middle.text(), right)
        for left, middle, right in triples
        if not middle.is_named() and middle.text() in _OPERATORS
    ]
    return found if len(children) == 2 * len(found) + 1 else []


def negated(node: SgNode) -> SgNode | None:
    """The `x` of `!x` or `not x`."""
    first = node.child(0)
    return node.child(1) if first and not first.is_named() and first.text() in ("!", "not") else None


def variable_name(node: SgNode) -> str:
    """The same for `self.delay`, `this.delay` and `delay`."""
    name = node.text()
    prefix = next((each for each in _OWN if name.startswith(each)), "")
    return name[len(prefix) :].lstrip("$")


def options(call: Call) -> dict[str, SgNode]:
    """Arguments by name, with the entries of any object literal among the arguments."""
    found = dict(call.keywords)
    for argument in call.args:
        for entry in parts(argument) if argument.kind() in ("object", "hash") else ():
            if entry.kind() in ("pair", "shorthand_property_identifier"):
                found[text_of(entry.field("key") or entry)] = entry.field("value") or entry
    return found


class Values:
    def __init__(self, source: Source) -> None:
        self._source = source

    def assignment(self, use: SgNode) -> Assignment | None:
        """The assignment that most likely gave this variable the value that it has here."""
        name = variable_name(use)
        namesakes = self._by_name.get(name)
        if not namesakes:
            return None
        index = bisect_left(namesakes, start(use) + 1, key=lambda each: end(each.node))
        earlier = namesakes[max(0, index - _MAX_NAMESAKES) : index][::-1]
        binder = self._binder(use)
        for each in (*earlier, *namesakes[:1], *namesakes[index : index + 1]):
            if binder and not contains(binder, each.node):
                continue
            if not contains(each.node, use) and self._reaches(each, use):
                return each
        return None

    def is_variable(self, use: SgNode) -> bool:
        """Whether this name is a parameter or is assigned, rather than imported or built in."""
        if use.text() in self._source.imported:
            return self._binder(use) is not None or self._is_reassigned(use)
        return self._binder(use) is not None or self.assignment(use) is not None

    def resolve(self, node: SgNode) -> SgNode:
        """The expression behind any number of variables."""
        node = self._source.language.unwrap(node)
        for _ in range(MAX_STEPS):
            assignment = self.assignment(node)
            if assignment is None:
                break
            node = self._source.language.unwrap(assignment.value)
        return node

    def string(self, node: SgNode) -> str | None:
        return self._source.string(self.resolve(node))

    def number(self, node: SgNode) -> float | None:
        quantity = self.quantity(node)
        return quantity.amount if quantity else None

    def quantity(self, node: SgNode, steps: int = MAX_STEPS) -> Quantity | None:
        """A constant number, or a duration such as `50 * time.Millisecond` or `2.seconds`."""
        if not steps:
            return None
        node = self.resolve(node)
        if (number := _literal(node.text())) is not None:
            return Quantity(number)
        for left, sign, right in operations(node)[:1]:
            a = self.quantity(left, steps - 1) if sign in _ARITHMETIC else None
            b = self.quantity(right, steps - 1) if a else None
            if a is None or b is None or (sign == "/" and not b.amount):
                return None
            return Quantity(_ARITHMETIC[sign](a.amount, b.amount), a.in_seconds or b.in_seconds)
        return self._duration(self._source.read(node), steps - 1)

    def _duration(self, call: Call, steps: int) -> Quantity | None:
        if call.name == "timedelta" and len(call.keywords) == 1:
            ((name, amount),) = call.keywords.items()
        else:
            name, amount = call.name, next(iter(call.args), None) or _receiver(call)
        unit = unit_of(name)
        if amount is None or (unit is None and name not in _CONVERSIONS):
            return Quantity(unit, True) if unit and name.isupper() else None
        if unit and not call.called and text_of(amount).endswith(("time", "Unit")):
            return Quantity(unit, True)
        inner = self.quantity(amount, steps)
        if inner is None or unit is None:
            return inner
        if inner.in_seconds:  # `timeout.toMillis()`
            return Quantity(inner.amount / unit)
        return Quantity(inner.amount * unit, True)

    def _binder(self, use: SgNode) -> SgNode | None:
        """The function that has this name as a parameter."""
        scope, name = self._source.scope_at(use), use.text()
        for each in scope.outward if scope else ():
            if not each.is_class and name in self._source.language.parameters(each.node):
                return each.node
        return None

    def _is_reassigned(self, use: SgNode) -> bool:
        assignment = self.assignment(use)
        return assignment is not None and self._source.scope_at(assignment.node) is not None

    def _reaches(self, assignment: Assignment, use: SgNode) -> bool:
        source = self._source
        scope = source.scope_at(assignment.target)
        if scope is None or assignment.target.text().startswith(_OWN):
            return True
        if scope.is_class:
            return contains(scope.node, use)
        if start(assignment.node) > start(use):
            return False
        here = source.scope_at(use)
        if contains(scope.node, use) or (here and not scope.name and here in scope.outward):
            return True
        test = source.test_at(assignment.node)
        if test is None or test.role != "hook":
            return False
        return test.parent is None or contains(test.parent.node, use)

    @cached_property
    def _by_name(self) -> dict[str, list[Assignment]]:
        found: dict[str, list[Assignment]] = {}
        for each in self._source.assignments:
            found.setdefault(variable_name(each.target), []).append(each)
        for namesakes in found.values():
            namesakes.sort(key=lambda each: end(each.node))
        return found


def unit_of(name: str) -> float | None:
    """In seconds, the unit that ends a name such as `ofMillis`, `SECONDS` or `FromMinutes`."""
    return next((_UNITS.get(word.removesuffix("s")) for word in words(name)[-1:]), None)


def _receiver(call: Call) -> SgNode | None:
    return call.receiver.node if call.receiver else None


def _literal(text: str) -> float | None:
    if not text.lstrip("-.")[:1].isdigit():
        return None
    try:
        return float(text.replace("_", "").rstrip("lLfFdDmMuUn"))
    except ValueError:
        return None
