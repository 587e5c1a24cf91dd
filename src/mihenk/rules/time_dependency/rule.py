"""An assertion whose outcome depends on the real clock."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from mihenk.languages.assertions import assertion_around, relations
from mihenk.languages.names import Names, has_word
from mihenk.languages.tree import contains, end, start
from mihenk.languages.values import MAX_STEPS, operations
from mihenk.rules.flaky.arrangements import Arrangement, switches

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.languages.assertions import Relation
    from mihenk.languages.model import Assertion, Call
    from mihenk.rules.flaky.arrangements import Switch
    from mihenk.rules.flaky.file import File
    from mihenk.rules.rule import Hit

ID = "time-dependency"

# Functions that give back their argument in another form, and methods that shift an instant.
_CONVERSIONS = Names(
    "abs fabs Abs int float round floor ceil trunc Number int64 float64 Duration intval str "
    "toMillis toSeconds ofNanos ofMillis FromMilliseconds"
)
_DIFFERENCES = Names("between Sub Subtract diff diffIn* difference until durationBetween")
_SHIFTS = "add plus minus sub subtract ago from advance"
_HOUR = 3_600
_COUNT_IN_SECONDS = ("ruby", "php")  # languages that add plain seconds to an instant


class Reading(NamedTuple):
    """What an expression owes to the clock."""

    kind: Literal["now", "elapsed", "distance"]  # the last is how far now is from another instant
    call: Call  # where the clock was read
    is_shifted: bool = False


def check(file: File) -> Iterator[Hit]:
    readings = [call for call in _clock_reads(file) if _kind_of(file, call)]
    found: list[tuple[Assertion, str]] = []
    for assertion in _assertions_reached(file, readings):
        faults = (_fault(file, assertion, each) for each in relations(file.source, assertion))
        if (fault := next(filter(None, faults), None)) and not _bounds_a_wait(file, assertion):
            found.append((assertion, fault))
    stopped = Arrangement(file, _stops_the_clock) if found else None
    for assertion, fault in found:
        if stopped and not stopped.covers(assertion.node):
            yield file.hit(ID, assertion.condition or assertion.node, fault)


def _clock_reads(file: File) -> list[Call]:
    idioms = file.idioms
    return [
        *file.calls(idioms.clocks),
        *file.calls(idioms.timers),
        *file.steps(idioms.clock_fields),
    ]


def _stops_the_clock(file: File) -> Iterator[Switch]:
    yield from switches(
        file, file.idioms.frozen_clocks, patched="time|now|utcnow|date|datetime|monotonic"
    )
    yield from switches(file, file.idioms.fake_timers, file.idioms.real_timers)


def _assertions_reached(file: File, readings: list[Call]) -> list[Assertion]:
    """Those that a reading flows into, through any variables."""
    pending, seen = [call.node for call in readings], set()
    found: dict[SgNode, Assertion] = {}
    while pending:
        node = pending.pop()
        if assertion := assertion_around(file.source, node):
            found[assertion.node] = assertion
        elif (assignment := file.values.assignment_of(node)) and assignment not in seen:
            seen.add(assignment)
            if _reading(file, assignment.value):
                pending += file.values.uses(assignment)
    return list(found.values())


def _bounds_a_wait(file: File, assertion: Assertion) -> bool:
    return file.course.is_polling(assertion.node)


def _fault(file: File, assertion: Assertion, relation: Relation) -> str | None:
    left, right = _reading(file, relation.left), _reading(file, relation.right)
    if left and right and left.call is right.call:
        return None
    if left and left.kind == "distance":
        return None if _is_given(file, left) or _is_hours(file, relation.right) else "default"
    if relation.kind == "less":
        if left and left.kind == "elapsed":
            return None if _is_hours(file, relation.right) else "elapsed"
        # `now - 5 < stamp` once the work is done, or `stamp < now + 5` from before it began.
        is_late = left and left.is_shifted and _is_read_after(file, left, relation.right)
        is_early = right and right.is_shifted and not _is_read_after(file, right, relation.left)
        return "default" if (is_late or is_early) and not _is_given(file, left or right) else None
    for reading in (left, right):
        if reading and reading.kind == "elapsed":
            return "elapsed"
        if reading and (
            contains(assertion.node, reading.call.node) or not _is_given(file, reading)
        ):
            return "default"
    return None


def _is_hours(file: File, node: SgNode) -> bool:
    quantity = file.values.quantity(node)
    if quantity and (quantity.in_seconds or file.language.name in _COUNT_IN_SECONDS):
        return quantity.amount >= _HOUR
    return re.search(r"(?i)hour|day|week|month|year", node.text()) is not None


def _is_read_after(file: File, reading: Reading, other: SgNode) -> bool:
    """Whether the clock was read after the other value came to be."""
    if file.course.statement(reading.call.node) == file.course.statement(other):
        return True
    assignment = file.values.assignment(file.source.read(other).chain[0].node)
    return assignment is not None and end(assignment.node) <= start(reading.call.node)


def _is_given(file: File, reading: Reading | None) -> bool:
    """Whether the code under test was handed this instant, and so has no need of the clock."""
    node = reading.call.node if reading else None
    for _ in range(2):
        assignment = file.values.assignment_of(node) if node else None
        uses = file.values.uses(assignment) if assignment else []
        node = None
        for use in uses:
            derived = file.values.assignment_of(use)
            if derived and derived.target.text().isidentifier() and _reading(file, derived.value):
                node = node or use
            elif not _is_only_compared(file, use):
                return True
    return False


def _is_an_argument(file: File, reading: Reading) -> bool:
    """A plainer `_is_given`, which follows no values and so may be asked while they are read."""
    assignment = file.values.assignment_of(reading.call.node)
    uses = file.values.uses(assignment) if assignment else []
    return any(not assertion_around(file.source, use) and file.source.taker(use) for use in uses)


def _is_only_compared(file: File, use: SgNode) -> bool:
    assertion = assertion_around(file.source, use)
    if assertion is None:
        return False
    sides = (side for each in relations(file.source, assertion) for side in each[1:])
    return all(_reading(file, side) for side in sides if contains(side, use))


def _kind_of(file: File, call: Call) -> Literal["now", "elapsed"] | None:
    idioms = file.idioms
    if call.called and file.is_among(call, idioms.timers):
        return "elapsed"
    if not file.is_among(call, idioms.clocks if call.called else idioms.clock_fields):
        return None
    # `new Date(0)` is a fixed instant; `now(utc)` is not.
    is_fixed = call.args and not has_word(call.name, "now microtime hrtime gettime")
    has_fake = has_word(" ".join(each.text() for each in call.args), "clock")
    return None if is_fixed or has_fake or (not call.receiver and file.is_shadowed(call)) else "now"


def _reading(file: File, node: SgNode, steps: int = MAX_STEPS) -> Reading | None:
    if not steps:
        return None
    node = file.values.resolve(node)
    for left, sign, right in operations(node)[:1]:
        a, b = _reading(file, left, steps - 1), _reading(file, right, steps - 1)
        return _combined(file, (a, left), sign, (b, right))
    call = file.source.read(node)
    if kind := _kind_of(file, call):
        return Reading(kind, call, is_shifted=has_word(call.name, _SHIFTS))
    if call in _DIFFERENCES and call.args:
        ends = [*call.args[:2], *([call.receiver.node] if call.receiver else [])][:2]
        found = next(filter(None, (_reading(file, each, steps - 1) for each in ends)), None)
        return found and Reading("elapsed", found.call)
    if call in _CONVERSIONS and call.args:
        return _converted(file, call, steps - 1)
    found = _reading(file, call.receiver.node, steps - 1) if call.receiver else None
    if found is None or has_word(
        call.name, "year zone tzinfo offset utcoffset class kind location"
    ):
        return None
    if has_word(call.name, _SHIFTS):
        return found._replace(is_shifted=not _is_hours(file, call.node))
    return found


def _converted(file: File, call: Call, steps: int) -> Reading | None:
    if call.name.lower().endswith("abs"):
        for left, sign, right in operations(file.values.resolve(call.args[0]))[:1]:
            found = _reading(file, left, steps) or _reading(file, right, steps)
            if found and sign == "-":
                return Reading("elapsed" if found.kind == "elapsed" else "distance", found.call)
    return _reading(file, call.args[0], steps)


def _combined(
    file: File, left: tuple[Reading | None, SgNode], sign: str, right: tuple[Reading | None, SgNode]
) -> Reading | None:
    (a, left_node), (b, right_node) = left, right
    found = a or b
    if found is None or sign not in "+-*/":
        return None
    if sign in "*/" or found.kind != "now":
        return a if sign in "-/" else found
    if sign == "+" or (b is None and _is_a_length(file, right_node)):
        return found._replace(is_shifted=not _is_hours(file, right_node if a else left_node))
    if a and b and a.call is b.call:
        return None
    # What is left until a later instant shrinks on a slow machine, so it is no elapsed time.
    if a is None and b and (_is_read_after(file, b, left_node) or _is_an_argument(file, b)):
        return None
    return Reading("elapsed", found.call)


def _is_a_length(file: File, node: SgNode) -> bool:
    lengths = "timedelta delta duration ttl timeout interval delay offset seconds minutes span"
    return file.values.quantity(node) is not None or has_word(node.text()[:80], lengths)
