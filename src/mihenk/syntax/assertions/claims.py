"""The plain form that every assertion takes."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.matchers import (
    DEMANDS,
    NOTHING,
    Demands,
    demands_of,
    negate,
    wildcards_among,
)
from mihenk.syntax.assertions.outcomes import takes_anything
from mihenk.syntax.bindings import binding_of
from mihenk.syntax.callees import means
from mihenk.syntax.expansion import plain
from mihenk.syntax.helpers import start_of_tests
from mihenk.syntax.node import LITERALS
from mihenk.syntax.values import is_literal, number_of, sliced

if TYPE_CHECKING:
    from collections.abc import Sequence

    from mihenk.syntax.assertions.conditions import Comparison
    from mihenk.syntax.node import Node

_EMPTIES = ("0", '""', "[]", "{}")
# So `a or len(b) > 0` demands as much as `a or not b.is_empty()`.
_LOST_IN_A_CHOICE = {"value", "near", "size", "bound", "type", "truthy"}


class Claim(NamedTuple):
    kind: str
    # Plain code, with variables replaced by their values. Libraries disagree on which side is
    # expected, so any that is not a literal may be the subject.
    subjects: tuple[str, ...]
    expected: tuple[str, ...]
    demands: Demands
    # The subjects with the names of their variables.
    written: tuple[str, ...] = ()
    slack: float | None = None
    is_exact: bool = False
    is_inclusive: bool = False
    # Where both sides are the same code: `twice` side by side, or `unchanged` since earlier.
    # Or they are one value of a type that has its own equality, and its `copy`.
    mirrors: str = ""
    # Whether it holds for `every` element of something, or for `some`.
    ranges_over: str = ""
    # The subject is one of these, less its order, letter case, sign, fraction or some such part.
    blurs: tuple[str, ...] = ()
    is_sliced: bool = False  # that part is some of its elements
    # How many parts of the expected value are wildcards.
    wildcards: int = 0

    @property
    def meaning(self) -> object:
        return (
            self.kind,
            frozenset(self.subjects),
            self.expected,
            self.demands,
            self.slack,
            self.is_inclusive,
        )

    @property
    def is_vague(self) -> bool:
        """Whether most wrong results would pass it. `assert a.is_paid()` is not vague."""
        is_predicate = self.kind == "true" and (self.is_exact or "(" in "".join(self.written))
        return self.demands <= _VAGUE and not is_predicate


_VAGUE = DEMANDS["true"] | DEMANDS["differs"] | DEMANDS["type"]


def claim_of(found: Comparison) -> Claim:
    kind, operands = found.kind, [_bare(each) for each in found.operands]
    if kind == "either":
        return _either([claim_of(each) for each in found.choices])
    if kind in ("raises", "message"):
        demands = DEMANDS["raises"] | found.details if kind == "raises" else DEMANDS["part"]
        return Claim("raises" if kind == "raises" else "part", (kind,), _texts(operands), demands)
    if kind == "equal" and _names_a_type(operands):
        kind, operands = "type", [operands[0].parts[0], operands[1]]
    elif kind == "equal" and any(each.kind == "call" for each in operands):
        kind, operands = _by_contents(operands)
    is_listed = kind.endswith("called") or "listed" in found.details
    subjects = (
        operands[:1] if is_listed else [each for each in operands if not _is_written_out(each)]
    )
    expected = _texts([each for each in operands if not any(each is own for own in subjects)])
    if kind == "equal" and len(subjects) == 2 and _measured(subjects[1]):
        subjects = subjects if _measured(subjects[0]) else subjects[::-1]
    if measured := [whole for each in subjects[:1] if (whole := _measured(each))]:
        kind, subjects = "size" if kind == "equal" else kind, [*measured, *subjects[1:]]
    if kind in ("size", "equal") and expected[:1] and expected[0] in _EMPTIES:
        kind = "empty"
    claim = Claim(
        kind,
        _texts(subjects) or expected[:1],
        expected,
        demands_of(kind) | (found.details - {"listed"}) if found.details else demands_of(kind),
        tuple(plain(each, written=True) for each in subjects or operands[:1]),
        *(found.slack, found.is_exact, found.is_inclusive),
        mirrors=_mirrors(operands) if found.kind in ("equal", "near") else "",
        ranges_over=_ranges_over(found, subjects),
        blurs=_blurred(subjects),
        is_sliced=any(each.name == "slice" or sliced(each) for each in subjects[:1]),
        wildcards=wildcards_among(
            node.name
            for each in operands[1:]
            if each.kind not in LITERALS
            for node in each.walk(into_functions=False)
            if node.kind in ("name", "member")
        ),
    )
    if _cannot_fail(found, list(map(_written_field, operands)), claim, bool(measured)):
        is_a_copy = found.kind == "equal" and all(map(_has_its_own_equality, operands))
        return claim._replace(kind="nothing", demands=NOTHING, mirrors="copy" if is_a_copy else "")
    return claim


def _names_a_type(operands: list[Node]) -> bool:
    """As `typeof total` and `"number"` do. To be "undefined" is to have one exact value."""
    is_asked = len(operands) == 2 and (operands[0].kind, operands[0].name) == ("op", "typeof")
    return is_asked and operands[1].kind == "string" and operands[1].name != "undefined"


def _has_its_own_equality(value: Node) -> bool:
    """Whether it is made from a named type, in a language where that decides what is equal."""
    is_of_a_type = value.origin.text[:1].isupper() and not value.origin.text.isupper()
    return is_of_a_type and "types-define-equality" in value.source.packs.lists


def _by_contents(operands: list[Node]) -> tuple[str, list[Node]]:
    """To equal `Optional.of(v)` or `arrayContaining(v)` is to contain `v`."""
    for subject, value in (operands, operands[::-1]) if len(operands) == 2 else ():
        if value.args and means(value, "contains"):
            return "part", [subject, value.args[0]]
        if value.kind == "call" and means(value, "holds-no-value"):
            return "empty", [subject]
    return "equal", operands


def _texts(nodes: Sequence[Node]) -> tuple[str, ...]:
    return tuple(_worked_out(each) or plain(each) for each in nodes)


def _worked_out(node: Node) -> str:
    """The `7200` of `2 * 3600`."""
    is_a_sum = node.kind == "op" and node.name in ("+", "-", "*") and is_literal(node)
    amount = number_of(node) if is_a_sum else None
    return f"{amount:.0f}" if amount and abs(amount) < 2**53 and amount % 1 == 0 else ""


def _written_field(node: Node) -> Node:
    """The `90` of `order.total`, where the test has written `order = { total: 90 }`."""
    owner = node.parts[0] if node.kind in ("member", "index") else None
    if owner is None or owner.kind != "map" or not (owner.scope and owner.scope.holds(node.origin)):
        return node
    key = node.name or node.parts[-1].name
    fields = (each.parts[0] for each in owner.parts if (each.kind, each.name) == ("pair", key))
    return next(fields, node) if is_literal(owner) and not owner.name else node


def _bare(node: Node) -> Node:
    """Less what only unwraps or wraps a value, as `.unwrap()` and `Some(...)` do."""
    while node.kind == "call" and node.name in node.source.listed("gives-the-value"):
        inner = node.owner or next(iter(node.args), None)
        if inner is None:
            break
        node = inner.copy(inner.parts, node.alias) if node.alias else inner
    return node


def _is_written_out(node: Node) -> bool:
    return node.kind in (*LITERALS, "list", "map") or is_literal(node)


def _measured(node: Node) -> Node | None:
    """The `x` of `len(x)` or `x.length`."""
    if node.name not in node.source.listed("measures") or node.kind not in ("call", "member"):
        return None
    whole = node.owner if not node.args else node.args[0] if not node.owner else None
    return _bare(whole) if whole else None


def _cannot_fail(found: Comparison, operands: list[Node], claim: Claim, is_size: bool) -> bool:
    kind = found.kind
    if kind == "above" and is_size and claim.slack is not None:
        return claim.slack > 0 or (claim.slack == 0 and claim.is_inclusive)
    is_a_type_name = bool(operands) and (operands[0].kind, operands[0].name) == ("op", "typeof")
    asks_for_no_text = kind == "part" and claim.expected == ('""',)
    if asks_for_no_text or (is_a_type_name and kind == "exists"):
        return operands[0].name not in operands[0].source.listed("splits-a-text")
    if kind == "type" and claim.subjects[1:] in (("object",), ("Object",)):
        return "object-is-any-type" in operands[0].source.packs.lists
    if takes_anything(found):
        return True
    if len(operands) < 2 and kind not in ("exists", "type"):
        return False  # its subject goes unsaid, as the page does in `assert_text "Paid"`
    if is_size or kind in ("part", "lacks", "among"):
        # A collection that stands outside the test may be there to be kept in step with another.
        wholes = [_measured(each) or each for each in operands]
        # Two values that are written in place are more likely for an assertion of the project's.
        is_held = any(each.alias for each in wholes)
        if is_held and all(is_literal(each) and each.origin.scope for each in wholes):
            return len({each.origin.scope for each in wholes}) == 1
    if operands and all(map(is_literal, operands)) and not any(map(_is_from_the_source, operands)):
        is_refuted = kind == "equal" and len(set(_texts(operands))) > 1 and operands[0].kind != "op"
        return (
            kind in ("equal", "exists", "differs", "type", "size", "above", "below")
            and not is_refuted
        )
    if kind not in ("equal", "near") or len(operands) != 2:
        return False
    one, other = operands
    is_same = len({*claim.written}) == 1 and len(claim.written) == 2 and "(" not in claim.written[0]
    return is_same or one.origin is other.origin


def _is_from_the_source(node: Node) -> bool:
    """Whether it has a constant of the code under test, in a file that holds its own tests."""
    return any(each.start < each.source.once(start_of_tests) for each in node.walk())


def _mirrors(operands: Sequence[Node]) -> str:
    if len(operands) != 2 or is_literal(operands[0]) or plain(operands[0]) != plain(operands[1]):
        return ""
    first, last = sorted((each.origin.statement for each in operands), key=lambda each: each.start)
    block = (
        first.parent.parts
        if first.parent and first.parent is last.parent
        else [first.parent or first]
    )
    between = (each for each in block if each.end > first.end and each.start < last.start)
    is_side_by_side = all(
        each.kind == "assign" and each.parts[0].kind == "name" and is_literal(each.parts[-1])
        for each in between
    )
    return "twice" if is_side_by_side and operands[0].inputs else "unchanged"


def _ranges_over(found: Comparison, subjects: Sequence[Node]) -> str:
    for subject in subjects[:1]:
        source = subject.source
        is_positive = found.kind in ("true", "exists") or (
            found.kind == "above" and (found.slack or 0) >= -1
        )
        if subject.kind == "call" and subject.name in source.listed("holds-for-every"):
            return "every" if found.kind == "true" else ""
        is_selection = subject.name in source.listed("holds-for-some") or subject.name.endswith(
            ("_comprehension", "generator_expression")
        )
        is_sum = subject.name == "sum" or (subject.kind == "name" and found.kind == "above")
        has_predicate = found.kind == "part" and any(n.kind == "function" for n in subjects)
        if has_predicate or (is_positive and (is_selection or is_sum or _is_a_flag(subject))):
            return "some"
    return ""


def _is_a_flag(subject: Node) -> bool:
    """Whether it is a variable that some round of a loop sets to true."""
    binding = binding_of(subject.origin) if subject.kind == "name" else None
    if not (binding and binding.value and binding.value.name == "true"):
        return False
    return any(each.kind == "loop" for each in binding.node.ancestors(binding.node.scope))


def _blurred(subjects: Sequence[Node]) -> tuple[str, ...]:
    node = next(iter(subjects), None)
    if node and node.kind == "op" and node.name in ("??", "or"):
        return (plain(node.parts[0]),)
    if node and (whole := sliced(node)):
        return (plain(whole),)
    if not (node and node.kind == "call" and means(node, "blurs")):
        return ()
    found: list[str] = []
    for inner in filter(None, (node.owner, *node.args)):
        while inner.kind in ("list", "other") and len(inner.parts) == 1:
            inner = inner.parts[0]  # `[...a].sort()`
        found += [] if _is_written_out(inner) else [plain(inner), *_blurred([inner])]
    return tuple(found)


def _either(sides: list[Claim]) -> Claim:
    """A claim that holds if any of these does. The more there are, the more it accepts."""
    subjects = tuple(dict.fromkeys(subject for side in sides for subject in side.subjects))
    written = tuple(dict.fromkeys(subject for side in sides for subject in side.written))
    expected = tuple(value for side in sides for value in side.expected)
    said = {(side.kind, side.subjects, side.expected) for side in sides}
    if any((negate(kind), *rest) in said for kind, *rest in said if kind not in ("above", "below")):
        return Claim("nothing", subjects, expected, NOTHING, written)
    common = frozenset.intersection(*(side.demands for side in sides)) - _LOST_IN_A_CHOICE
    choices = sum((side.slack or 1) if side.kind == "either" else 1 for side in sides)
    return Claim("either" if common else "nothing", subjects, expected, common, written, choices)
