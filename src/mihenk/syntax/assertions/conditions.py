"""What a condition such as `a == b and not c.isEmpty()` compares."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.matchers import DEMANDS, has_a_word_of_its_own, matcher, negate
from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.expansion import Expander
from mihenk.syntax.helpers import arguments_of, definition_of
from mihenk.syntax.node import LITERALS
from mihenk.syntax.values import is_literal, number_of, truth_of

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.syntax.node import Node

OPERATORS = {
    **dict.fromkeys(("==", "is"), "equal"),
    **dict.fromkeys(("!=", "is not"), "differs"),
    ">": "above",
    ">=": "above",
    "<": "below",
    "<=": "below",
    "=~": "part",
    "in": "part",
    "not in": "lacks",
    "instanceof": "type",
    "not instanceof": "not type",
}
BOUNDS = ("above", "below")
_PREDICATES = (
    "equal",
    "part",
    "among",
    "type",
    "near",
    "empty",
    "null",
    "exists",
    "between",
    *BOUNDS,
)
_MAX_DEPTH = 20
# A smaller tolerance is only for the rounding of floats.
_ROUNDING = 1e-4


class Comparison(NamedTuple):
    kind: str
    operands: Sequence[Node] = ()  # the subject first
    # How far a number may stray, or how loose a bound is: more accepts more.
    slack: float | None = None
    # A bound that its own limit passes, as `>=` is.
    is_inclusive: bool = False
    # It was written as equality with true, false or null, so it names one value.
    is_exact: bool = False
    # What an expected error or call must also be.
    details: frozenset[str] = frozenset()
    # Of the kind `either`, those of which one must hold.
    choices: Sequence[Comparison] = ()

    @property
    def has_a_tolerance(self) -> bool:
        return self.kind == "near" and (self.slack or 1) >= _ROUNDING


ALWAYS_HOLDS = Comparison("nothing")


def of_condition(node: Node, *, holds: bool, depth: int = _MAX_DEPTH) -> Iterator[Comparison]:
    """What a test compares by requiring that a condition holds, or that it does not."""
    sign = node.name if node.kind == "op" and depth else ""
    if truth_of(node) == holds or (holds and sign == "or" and _are_opposites(node.parts)):
        yield ALWAYS_HOLDS
    elif sign == "not":
        yield from of_condition(node.parts[0], holds=not holds, depth=depth - 1)
    elif sign in ("and", "or"):
        needs_all = (sign == "and") == holds
        # A choice that can never hold is none, as where a helper is given a flag.
        live = [each for each in node.parts if needs_all or truth_of(each) != (not holds)]
        parts = live or node.parts
        sides = [c for side in parts for c in of_condition(side, holds=holds, depth=depth - 1)]
        yield from sides if needs_all or len(parts) == 1 else [Comparison("either", choices=sides)]
    elif sign in OPERATORS and len(node.parts) == 2:
        kind, operands = _operands(node)
        for found in about(kind if holds else negate(kind), operands):
            is_inclusive = kind in BOUNDS and sign.endswith("=") == holds
            yield found._replace(is_inclusive=is_inclusive)
    elif _is_itself_tested(node):
        yield Comparison("true" if holds else "false", [node])
    elif depth and (inner := _condition_of_helper(node)):
        yield from of_condition(inner, holds=holds, depth=depth // 2)
    else:
        yield from _predicate(node, holds)


def about(kind: str, operands: Sequence[Node], call: Node | None = None) -> Iterator[Comparison]:
    """Those of a matcher of this kind. `call` is where a tolerance would be given."""
    if kind in ("part", "lacks") and call and _has_an_exact_pattern(call.origin):
        kind = "equal" if kind == "part" else "differs"
    elif kind in ("part", "lacks") and call and _takes_any_content(call.origin):
        kind, operands = "exists" if kind == "part" else "null", operands[:1]
    constants = [n for n, each in enumerate(operands[:2]) if each.kind == "constant"]
    if kind in ("true", "false"):
        yield from of_condition(operands[0], holds=kind == "true")
    elif kind in ("equal", "differs") and constants and len(operands) > 1:
        value, subject = operands[constants[-1]].name, operands[1 - constants[-1]]
        for found in about(value if kind == "equal" else negate(value), [subject]):
            yield found._replace(is_exact=kind == "equal")
    elif kind in ("equal", "near"):
        yield _equality(kind, operands, call)
    elif kind == "between" and len(operands) > 2:
        yield _bound("above", operands[0], operands[1])._replace(is_inclusive=True)
        yield _bound("below", operands[0], operands[2])._replace(is_inclusive=True)
    elif kind in BOUNDS and len(operands) > 1:
        bound = _bound(kind, operands[0], operands[1])
        yield bound._replace(is_inclusive=call is not None and _takes_its_limit(call, kind))
    else:
        yield Comparison(kind, operands[:2] if kind in DEMANDS else operands)


def _has_an_exact_pattern(call: Node) -> bool:
    """`matches!(a, Some(4))`: with no wildcard, binding, range, choice or guard."""
    return means(call, "takes-pattern") and len(call.args) == 2 and _is_one_value(call.args[1])


def _takes_any_content(call: Node) -> bool:
    """`matches!(a, Err(_))` says what `a.is_err()` does."""
    pattern = call.args[1].text if means(call, "takes-pattern") and len(call.args) == 2 else ""
    return pattern in ("Ok(_)", "Err(_)", "Some(_)")


def _is_one_value(pattern: Node) -> bool:
    if pattern.kind in ("call", "list", "map", "pair"):
        return all(map(_is_one_value, pattern.parts))
    is_a_constant = pattern.kind == "member" or (
        pattern.kind == "name" and pattern.name[0].isupper()
    )
    return is_a_constant or pattern.kind in LITERALS or pattern.name == "()"


def _are_opposites(sides: Sequence[Node]) -> bool:
    """`result.is_ok() || result.is_err()`."""
    owners = {each.owner.origin.text if each.owner else "" for each in sides}
    said = "/".join(sorted(each.name for each in sides))
    return len(owners) == 1 and said in sides[0].source.listed("opposite-tests")


def _operands(node: Node) -> tuple[str, Sequence[Node]]:
    kind, (left, right) = OPERATORS[node.name], node.parts
    if kind == "part" and right.kind in ("list", "map"):
        return "among", [left, right]
    if kind in BOUNDS and all(each.kind == "call" and means(each, "a-set") for each in node.parts):
        sides = [next(iter(each.args), each.owner or each) for each in node.parts]
        return "part", sides if kind == "above" else sides[::-1]
    if node.name == "is" and "is-tests-the-type" in node.source.packs.lists:
        return "type", [left, right]
    if kind in ("equal", "differs") and left.name == "typeof" and left.kind == "op":
        return "type" if kind == "equal" else "not type", [left.parts[0], right]
    return kind, [right, left] if node.name.endswith("in") else [left, right]


def _is_itself_tested(call: Node) -> bool:
    """`isMatch("a", "*")` has no result to compare, whatever its name says."""
    given = call.args if call.kind == "call" and not call.owner else []
    is_one_value = len(given) == 2 and given[0].origin is given[1].origin
    return bool(given) and (is_one_value or all(map(is_literal, given)))


def _condition_of_helper(call: Node) -> Node | None:
    """What `same(a, b)` compares, if it is a function of the tests' that only gives a condition."""
    helper = definition_of(call) if call.kind == "call" and call.args and not call.owner else None
    if not (helper and helper.result and helper.result.kind == "op") or helper.holds(call):
        return None
    is_plain = all(each.kind in ("assign", "string") for each in helper.body.parts[:-1])
    return Expander(arguments_of(call, helper)).expand(helper.result) if is_plain else None


def _predicate(node: Node, holds: bool) -> Iterator[Comparison]:
    """`a.equals(b)`, `strings.Contains(a, b)`, or a value that is taken as true or false."""
    kind, negated = matcher(node.name) if node.kind == "call" else ("", False)
    if entry := entry_for(node, "predicate"):
        kind = entry["kind"]
    operands = node.args
    if node.owner and len(operands) < 2 + (kind == "between"):
        operands.insert(0, node.owner)
    if kind and all(map(is_literal, operands[:2])) and has_a_word_of_its_own(node.name):
        kind = ""  # `shop.matchesFilter("a", "b")` is the code under test
    if any(each.kind == "function" for each in node.args):
        kind = ""  # what `calls.some((call) => call.ok)` asks for is in its callback
    if kind == "part" and len(operands) > 1 and operands[0].kind == "list":
        kind, operands = "among", operands[::-1]  # `[200, 500].includes(status)`
    if holds and means(node, "no-check"):
        yield ALWAYS_HOLDS._replace(operands=operands[:1])
    elif kind in _PREDICATES and operands:
        yield from about(negate(kind) if negated == holds else kind, operands, node)
    else:
        yield Comparison("true" if holds else "false", [node])


def _equality(kind: str, operands: Sequence[Node], call: Node | None) -> Comparison:
    pair, extras = list(operands[:2]), list(operands[2:])
    for index, side in enumerate(pair):
        if side.kind == "call" and side.args and means(side, "approximately"):
            given = (
                [side.owner, *side.args] if side.name == "plusOrMinus" and side.owner else side.args
            )
            kind, call, pair[index], extras = "near", side, given[0], given[1:]
    slack = _slack(call, extras) if call else None
    return Comparison("near" if slack else kind, pair, slack)


def _bound(kind: str, left: Node, right: Node) -> Comparison:
    if number_of(left) is not None and number_of(right) is None:
        kind, left, right = negate(kind), right, left
    limit = number_of(right)
    distance = next(iter(left.args), left.owner) if left.name.lower().endswith("abs") else None
    if kind == "below" and distance and distance.name in ("-", "Sub"):
        ends = [distance.owner, *distance.args] if distance.owner else distance.parts
        if len(ends) == 2:
            return Comparison("near", ends, limit)
    slack = None if limit is None else limit if kind == "below" else -limit
    return Comparison(kind, [left, right], slack)


def _takes_its_limit(call: Node, kind: str) -> bool:
    """Whether a matcher that has come to mean this kind of bound passes at the limit itself."""
    written = matcher(call.name)[0]
    if written not in BOUNDS:  # RSpec's `to be >= 0`, and Gomega's `BeNumerically(">=", 0)`
        return any(each.name in ("<=", ">=") for each in call.args[:1])
    return call.source.has_word(call.name, "inclusive-words") == (written == kind)


def _slack(call: Node, extras: Sequence[Node]) -> float | None:
    """The tolerance that a matcher is given. `extras` are its arguments past the two compared."""
    source, options, entry = call.source, call.options, entry_for(call, "tolerance") or {}
    if call.name.lower().endswith("within") and len(call.args) == 1:
        extras = call.args  # `be_within(0.1).of(2)`
    if digits := [options[name] for name in source.listed("tolerance-digits") if name in options]:
        return _from_digits(number_of(digits[0]))
    named = [options[name] for name in source.listed("tolerance-amounts") if name in options]
    if not named and "digits" in entry and all(each.name.isdigit() for each in extras[:1]):
        amount = _from_digits(number_of(extras[0]) if extras else entry["digits"] or None)
        return amount and amount * entry.get("share", 1)
    if not named and not extras:
        return entry.get("amount")
    # `within(0.1)` and `Offset.offset(0.1)` hold theirs.
    given = (
        each.args[0] if each.args and number_of(each) is None else each
        for each in (*named, *extras[:1])
    )
    return max((amount for each in given if (amount := number_of(each)) is not None), default=None)


def _from_digits(digits: float | None) -> float | None:
    return None if digits is None else 10 ** -min(max(digits, -99), 99)
