"""What an expression stands for, as far as one file can tell."""

from __future__ import annotations

import operator
import re
from bisect import bisect_left
from typing import TYPE_CHECKING, NamedTuple

from mihenk.languages.names import words
from mihenk.languages.tree import contains, end, parts, start, text_of

if TYPE_CHECKING:
    from collections.abc import Callable

    from ast_grep_py import SgNode

    from mihenk.languages.model import Assignment, Call, Scope
    from mihenk.languages.source import Source

# How many variables and operators are followed, and how many namesakes are looked past.
MAX_STEPS = 8
_MAX_NAMESAKES = 40

_OWN = ("self.", "this.", "cls.", "$this->", "self::", "static::", "@")
_ASSIGNS = r"[\w ,:<>\[\]?.*|+-]{1,80}=(?!=)"
_COUNTS = r"\+\+|--| ?[-+*]="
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
    return (
        node.child(1) if first and not first.is_named() and first.text() in ("!", "not") else None
    )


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
        self._assignments: dict[SgNode, Assignment | None] = {}
        self._likely_targets: dict[str, list[int]] = {}
        self._parameters: dict[Scope, list[str]] = {}

    def assignment(self, use: SgNode) -> Assignment | None:
        """The assignment that most likely gave this variable the value that it has here."""
        if use not in self._assignments:
            self._assignments[use] = self._find_assignment(use)
        return self._assignments[use]

    def assignment_of(self, value: SgNode) -> Assignment | None:
        """The assignment whose value is, or holds, this expression."""
        language = self._source.language
        for node in value.ancestors():
            if node.kind() in language.assignments:
                return next((a for a in language.assigned(node) if contains(a.value, value)), None)
            if node.kind() in language.functions or node.kind() in language.blocks:
                break
        return None

    def uses(self, assignment: Assignment) -> list[SgNode]:
        """The first places that read the variable while it has this value."""
        name, finder = variable_name(assignment.target), self._source.finder
        offsets = finder.vocabulary.offsets(name)
        scope = self._source.scope_at(assignment.node)
        if scope and scope.name and not scope.is_class and not self._is_shared(assignment):
            offsets = offsets[: bisect_left(offsets, end(scope.node))]
        first = bisect_left(offsets, end(assignment.node))
        nodes = filter(None, map(finder.step_at, offsets[first : first + _MAX_NAMESAKES]))
        reads = (self._source.read(node) for node in nodes)
        return [
            call.node
            for call in reads
            if not call.called and self.assignment(call.node) == assignment
        ]

    def is_target(self, node: SgNode) -> bool:
        return self._source.finder.assignment_at(start(node)) is not None

    def is_variable(self, use: SgNode) -> bool:
        """Whether this name is a parameter or is assigned, rather than imported or built in."""
        if use.text() in self._source.imported:
            return self.binder(use) is not None or self._is_reassigned(use)
        return self.binder(use) is not None or self.assignment(use) is not None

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
        if self._is_counted_on(node):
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

    def _is_counted_on(self, use: SgNode) -> bool:
        """Whether the variable only starts at its assigned value, as a loop's counter does."""
        assignment = self.assignment(use)
        if assignment is None:
            return False
        text, name = self._source.text, variable_name(use)
        offsets = self._source.finder.vocabulary.offsets(name)
        first = bisect_left(offsets, end(assignment.node))
        scope = self._source.scope_at(assignment.node)
        return any(
            re.match(_COUNTS, text[at + len(name) : at + len(name) + 4])
            or text.endswith(("++", "--"), 0, at)
            for at in offsets[first : first + _MAX_NAMESAKES]
            if scope is None or at < end(scope.node)
        )

    def _duration(self, call: Call, steps: int) -> Quantity | None:
        amount: SgNode | None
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

    def binder(self, use: SgNode) -> Scope | None:
        """The function that has this name as a parameter."""
        scope, name = self._source.scope_at(use), use.text()
        functions = (each for each in scope.outward if not each.is_class) if scope else ()
        return next((each for each in functions if name in self.parameters(each)), None)

    def parameters(self, function: Scope) -> list[str]:
        if function not in self._parameters:
            self._parameters[function] = self._source.language.parameters(function.node)
        return self._parameters[function]

    def _find_assignment(self, use: SgNode) -> Assignment | None:
        name = variable_name(use)
        offsets = self._targets(name) if name.isidentifier() else []
        if not offsets:
            return None
        index, binder = bisect_left(offsets, start(use)), self.binder(use)
        earlier = offsets[max(0, index - _MAX_NAMESAKES) : index][::-1]
        for offset in (*earlier, offsets[0], *offsets[index : index + 2]):
            each = self._source.finder.assignment_at(offset)
            if not each or variable_name(each.target) != name:
                continue
            if contains(each.target, use):
                return None
            if binder and not contains(binder.node, each.node):
                continue
            if not contains(each.value, use) and self._reaches(each, use):
                return each
        return None

    def _targets(self, name: str) -> list[int]:
        """The places of this name that an equals sign follows, after any type or other names."""
        if name not in self._likely_targets:
            source, assigns = self._source, re.compile(_ASSIGNS).match
            offsets = source.finder.vocabulary.offsets(name)
            self._likely_targets[name] = [each for each in offsets if assigns(source.text, each)]
        return self._likely_targets[name]

    def _is_shared(self, assignment: Assignment) -> bool:
        """Whether it sets a field, or a variable that a hook prepares for the tests."""
        scope = self._source.scope_at(assignment.target)
        return assignment.target.text().startswith(_OWN) or (
            scope is not None and self._source.role_of(scope) == "hook"
        )

    def _is_reassigned(self, use: SgNode) -> bool:
        assignment = self.assignment(use)
        return assignment is not None and self._source.scope_at(assignment.node) is not None

    def _reaches(self, assignment: Assignment, use: SgNode) -> bool:
        scope = self._source.scope_at(assignment.target)
        if scope is None:
            return True
        if scope.is_class:
            return contains(scope.node, use)
        if contains(scope.node, use):
            return start(assignment.node) < start(use) or assignment.target.text().startswith(_OWN)
        if self._is_shared(assignment):
            is_local = self._source.language.has_local_hooks and use.text().isidentifier()
            return not is_local and (scope.parent is None or contains(scope.parent.node, use))
        # A callback sets a variable of the function around it.
        here = self._source.scope_at(use)
        is_earlier = start(assignment.node) < start(use)
        return is_earlier and not scope.name and here is not None and here in scope.outward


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
