"""Claims from conditions and their operands, such as `a == b and not c.isEmpty()`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.languages.claims.claim import ALWAYS_HOLDS, Claim, plain
from mihenk.languages.claims.matchers import DEMANDS, NOTHING, demands_of, matcher, negate
from mihenk.languages.claims.tolerances import slack_of
from mihenk.languages.conditions import Operation, constant, number, operation
from mihenk.languages.names import has_word

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call
    from mihenk.languages.source import Source

OPERATORS = {
    "==": "equal",
    "is": "equal",
    "!=": "differs",
    "is not": "differs",
    ">": "above",
    ">=": "above",
    "<": "below",
    "<=": "below",
    "=~": "part",
    "in": "part",
    "not in": "lacks",
    "instanceof": "type",
}
_KEYWORD_VALUES = {
    **dict.fromkeys(("null", "nil", "none", "undefined"), "null"),
    **dict.fromkeys(("true", "boolean.true"), "true"),
    **dict.fromkeys(("false", "boolean.false"), "false"),
}
_BOUNDS = ("above", "below")
_EMPTIES = ("0", '""', "[]", "{}", "()", 'b""')
_LITERAL_STARTS = (*'-0123456789"`[{(/:', 'b"', 'f"', 'r"')
_SIZE_FUNCTIONS = ("len(", "count(", "\\count(")
_SIZE_MEMBERS = ("length", "size", "count", "Count", "Length", "Len")
_MAX_DEPTH = 20


def condition_claims(
    source: Source, node: SgNode, *, holds: bool, depth: int = _MAX_DEPTH
) -> Iterator[Claim]:
    """What a test claims by requiring that a condition holds, or that it does not."""
    found = operation(source, node) if depth else None
    if constant(source, node) == holds:
        yield ALWAYS_HOLDS
    elif found and found.operator == "not":
        yield from condition_claims(source, found.left, holds=not holds, depth=depth - 1)
    elif found and found.operator in ("and", "or"):
        sides = [
            claim
            for side in (found.left, found.right)
            for claim in condition_claims(source, side, holds=holds, depth=depth - 1)
        ]
        needs_both = (found.operator == "and") == holds
        yield from sides if needs_both else [_either(sides)]
    elif found and found.operator in OPERATORS:
        yield from _comparison_claims(source, found, holds)
    elif found and holds and (links := _chained_bounds(source.language.unwrap(node))):
        yield from (claim for link in links for claim in _comparison_claims(source, link, True))
    else:
        yield from _predicate(source, node, holds)


def claims_about(
    source: Source, kind: str, operands: Sequence[SgNode], call: Call | None = None
) -> Iterator[Claim]:
    """The claims of a matcher of this kind. `call` is where a tolerance would be given."""
    if kind in ("true", "false"):
        yield from condition_claims(source, operands[0], holds=kind == "true")
    elif kind in ("equal", "differs") and (keyword := _keyword_among(operands)):
        value, subject = keyword
        claims = claims_about(source, value if kind == "equal" else negate(value), [subject])
        yield from (claim._replace(is_exact=kind == "equal") for claim in claims)
    elif kind in ("equal", "near"):
        yield _equality(source, kind, operands, call)
    elif kind in _BOUNDS and len(operands) > 1:
        bound = _bound(source, kind, operands[0], operands[1])
        yield bound._replace(is_inclusive=call is not None and _takes_its_limit(call, kind))
    else:
        yield simple_claim(source, kind, operands[:2] if kind in DEMANDS else operands)


def simple_claim(source: Source, kind: str, operands: Sequence[SgNode]) -> Claim:
    subjects, expected = [], []
    for text in (plain(source.language.unwrap(each)) for each in operands):
        if _is_literal(text):
            expected.append(text)
        elif measured := _measured(text):
            subjects.append(measured)
            kind = "size" if kind == "equal" else kind
        else:
            subjects.append(text)
    if not subjects and kind in ("equal", "exists", "true") and len(set(expected)) == 1:
        return ALWAYS_HOLDS
    if kind in ("size", "equal") and expected and expected[0] in _EMPTIES:
        kind = "empty"
    return Claim(kind, tuple(subjects or expected[:1]), tuple(expected), demands_of(kind))


def _comparison_claims(source: Source, found: Operation, holds: bool) -> Iterator[Claim]:
    kind, operands = _compared(source, found)
    is_inclusive = kind in _BOUNDS and found.operator.endswith("=") == holds
    claims = claims_about(source, kind if holds else negate(kind), operands)
    return (claim._replace(is_inclusive=is_inclusive) for claim in claims)


def _chained_bounds(node: SgNode) -> list[Operation]:
    """Python's `0 < x < 10` as its two comparisons."""
    pieces = node.children()
    signs = [piece.text() for piece in pieces[1::2]]
    if len(pieces) != 5 or not all(OPERATORS.get(sign) in _BOUNDS for sign in signs):
        return []
    return [Operation(signs[0], pieces[0], pieces[2]), Operation(signs[1], pieces[2], pieces[4])]


def _compared(source: Source, found: Operation) -> tuple[str, list[SgNode]]:
    kind, operands = OPERATORS[found.operator], [found.left, found.right]
    if kind == "part" and found.right.text().startswith(("(", "[", "{")):
        return "among", operands
    if found.operator == "is" and source.language.name != "python":
        return "equal" if found.right.text() == "null" else "type", operands
    return kind, operands[::-1] if found.operator.endswith("in") else operands


def _predicate(source: Source, node: SgNode, holds: bool) -> Iterator[Claim]:
    """`a.equals(b)`, `strings.Contains(a, b)`, or a value that is taken as true or false."""
    call = source.read(node)
    kind, negated = matcher(call.name) if call.called else ("", False)
    kind = "equal" if call.is_a("errors.Is") else kind
    operands = list(call.args)
    if call.receiver and len(operands) < 2:
        operands.insert(0, call.receiver.node)
    if kind == "part" and len(operands) > 1 and operands[0].text().startswith("["):
        kind, operands = "among", operands[::-1]  # `[200, 500].includes(status)`
    if kind in ("equal", "part", "among", "type", "near", "empty", "null") and operands:
        yield from claims_about(source, negate(kind) if negated == holds else kind, operands, call)
    else:
        yield simple_claim(source, "true" if holds else "false", [node])


def _keyword_among(operands: Sequence[SgNode]) -> tuple[str, SgNode] | None:
    """Of two operands, the kind of one that is true, false or null, and the other."""
    if len(operands) > 1:
        for value, other in ((operands[1], operands[0]), (operands[0], operands[1])):
            if kind := _KEYWORD_VALUES.get(value.text().lower()):
                return kind, other
    return None


def _equality(source: Source, kind: str, operands: Sequence[SgNode], call: Call | None) -> Claim:
    if source.language.name in ("java", "kotlin") and _starts_with_a_message(source, operands):
        operands = operands[1:]
    pair, extras = list(operands[:2]), list(operands[2:])
    for index, side in enumerate(pair):
        inner = source.read(side)
        if inner.name == "plusOrMinus" and inner.receiver:
            kind, call, pair[index], extras = "near", inner, inner.receiver.node, list(inner.args)
        elif inner.name in ("approx", "closeTo") and inner.args:
            kind, call, (pair[index], *extras) = "near", inner, inner.args
    if len(pair) == 2 and plain(pair[0]) == plain(pair[1]) and "(" not in pair[0].text():
        return simple_claim(source, kind, pair)._replace(kind="nothing", demands=NOTHING)
    slack = slack_of(call, extras) if call else None
    return simple_claim(source, "near" if slack else kind, pair)._replace(slack=slack)


def _starts_with_a_message(source: Source, operands: Sequence[SgNode]) -> bool:
    """JUnit 4's `assertEquals("why", a, b)`. JUnit 5 puts the message last."""
    if len(operands) < 3 or source.string(operands[0]) is None:
        return False
    return len(operands) > 3 or source.string(operands[2]) is None


def _bound(source: Source, kind: str, left: SgNode, right: SgNode) -> Claim:
    if number(left) is not None and number(right) is None:
        kind, left, right = negate(kind), right, left
    limit = number(right)
    slack = None if limit is None else limit if kind == "below" else -limit
    return simple_claim(source, kind, [left, right])._replace(slack=slack)


def _takes_its_limit(call: Call, kind: str) -> bool:
    """Whether a matcher that has come to mean this kind of bound passes at the limit itself."""
    written = matcher(call.name)[0]
    if written not in _BOUNDS:  # RSpec's `to be >= 0`
        return any(re.match(r"be *[<>]=", each.text()) for each in call.args[:1])
    return has_word(call.name, "equal equals least most gte lte") == (written == kind)


def _either(sides: list[Claim]) -> Claim:
    """A claim that holds if any of these does. The more there are, the more it accepts."""
    subjects = tuple(dict.fromkeys(subject for side in sides for subject in side.subjects))
    expected = tuple(value for side in sides for value in side.expected)
    common = frozenset.intersection(*(side.demands for side in sides))
    choices = sum((side.slack or 1) if side.kind == "either" else 1 for side in sides)
    return Claim("either", subjects, expected, common - {"value", "near", "size"}, choices)


def _is_literal(text: str) -> bool:
    return text.startswith(_LITERAL_STARTS) and not (")." in text and re.search(r"\)\.\w", text))


def _measured(text: str) -> str | None:
    """The `x` of `len(x)` or `x.length`."""
    if text.startswith(_SIZE_FUNCTIONS) and text.endswith(")"):
        return text.partition("(")[2][:-1]
    owner, _, member = text.removesuffix("()").rpartition(".")
    return owner if member in _SIZE_MEMBERS else None
