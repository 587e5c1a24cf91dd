"""Assertions that a reading of the real clock flows into."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from mihenk.syntax.assertions.finding import is_assertion, is_failure
from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.assertions.reading import checked_by, comparisons_of, takes_a_condition
from mihenk.syntax.bindings import assignment_of, uses_of
from mihenk.syntax.expansion import Expander
from mihenk.syntax.facts import Place, place_of
from mihenk.syntax.facts.clock_reads import (
    HOUR,
    Reading,
    clock_reads,
    is_a_length,
    is_hours,
    is_read_after,
    reading_of,
)
from mihenk.syntax.flow import beside, following, is_polling, runner_of
from mihenk.syntax.helpers import callers_of, name_of
from mihenk.syntax.in_force import InForce, switches
from mihenk.syntax.node import Scope
from mihenk.syntax.suites import case_around, role_of
from mihenk.syntax.values import quantity_of

if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Sequence

    from mihenk.syntax.assertions.conditions import Comparison
    from mihenk.syntax.in_force import Switch
    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

# An upper bound on elapsed time, a lower one that is a timer's very length, or nearness to now.
Shape = Literal["elapsed", "no-slack", "now"]
# Timers fire this much early, and clocks round by as much.
_ROOM = 0.995
_MAY_BOUND = (
    r"(?i) [<>]=? |less|greater\w*equal|below|close_?to|almost|approx"
    r"|in_?delta|within|between|in_?range|after|greater"
)


class ClockCheck(NamedTuple):
    place: Place
    shape: Shape
    allows_hours: bool
    # The code under test was handed this instant, and so has no need of the clock.
    is_given: bool
    is_polling: bool = False
    under_stopped_clock: bool = False
    # It bounds a value that is called a duration, and that something else has measured.
    is_known_by_name_only: bool = False


def clock_checks_in(source: Source) -> Iterator[ClockCheck]:
    reads = clock_reads(source)
    timed = {*map(case_around, reads)} - {None}
    for assertion in _reached([*reads, *_named_durations(source, timed)]):
        place = assertion.parts[0] if assertion.kind == "assert" else checked_by(assertion)
        listed = (
            comparisons_of(assertion, Expander())
            if is_assertion(assertion)
            else [each for found in found_in(assertion) for each in found.comparisons]
        )
        flat = [each for found in listed for each in found.choices or [found]]
        checks = [check for each in flat if (check := _check(each, place))]
        shapes = (
            _shape_by_name(each, place, is_timed=case_around(place) in timed) for each in flat
        )
        if not checks and (shape := next(filter(None, shapes), None)):
            checks = [ClockCheck(place_of(place), shape, False, False, is_known_by_name_only=True)]
        if checks:
            yield min(checks, key=lambda each: each.allows_hours or each.is_given)._replace(
                is_polling=len(flat) == 1 and is_polling(assertion),
                under_stopped_clock=source.once(InForce, _stops_the_clock).covers(assertion),
            )


def assertion_around(node: Node) -> Node | None:
    """Within the node's own statement. An `if` that fails the test stands for its failure."""
    for outer in (node, *node.ancestors()):
        if outer.kind == "if":
            return next(filter(is_failure, outer.parts[1].parts), None)
        if outer.kind in ("block", "function"):
            return _asserting_block(node)
        if is_assertion(outer):
            return outer if outer.kind != "assert" or outer.parts[0].holds(node) else None
    return None


def _asserting_block(node: Node) -> Node | None:
    """`assertTrue { elapsed < limit }`."""
    block = node.scope
    is_result = block is not None and len(block.body.parts) == 1 and block.taker is not None
    return block.taker if block and is_result and takes_a_condition(block) else None


def _named_durations(source: Source, timed: Collection[Scope | None]) -> Iterator[Node]:
    """Values such as `elapsed`, on a line that may bound one. `timed` tests read the clock."""
    may_bound, text = re.compile(_MAY_BOUND).search, source.text
    names = source.vocabulary.containing(
        [*source.listed("measured-words"), *source.listed("event-time-words")]
    )
    for at in sorted(at for name in names for at in source.offsets(name)):
        if may_bound(text, max(at - 30, 0), at + 60):
            yield source.at(at)
    for case in sorted(filter(None, timed), key=lambda each: each.start):
        signs = re.compile(_MAY_BOUND).finditer(text, case.start, case.end)
        yield from (source.at(each.start()) for each in signs)


def _shape_by_name(found: Comparison, place: Node, *, is_timed: bool) -> Shape | None:
    """Where the code under test has read the clock. If the test has too, a looser name will do."""
    if not (found.kind in ("below", "above") or found.has_a_tolerance) or len(found.operands) < 2:
        return None
    lesser, greater = found.operands[1::-1] if found.kind == "above" else found.operands[:2]
    source, is_strict = place.source, found.kind != "near" and not found.is_inclusive
    if (
        is_strict
        and _is_named(lesser, "event-time-words")
        and _is_named(greater, "event-time-words")
    ):
        test = case_around(place)
        return "now" if test and not _passes_time(test.body.parts) else None
    for subject, limit in [(lesser, greater), (greater, lesser)][: 1 + (found.kind == "near")]:
        is_a_gap = subject.name == "-" and all(
            _is_named(end, "event-time-words") for end in subject.parts
        )
        is_a_span = is_timed and _is_named(subject, "span-words") and is_a_length(limit)
        is_a_span = is_a_span and not reading_of(limit)
        is_known = quantity_of(subject) is not None or (is_timed and reading_of(subject))
        if (is_a_gap or is_a_span or _is_named(subject, "measured-words")) and not (
            is_known or is_hours(limit)
        ):
            return "elapsed"
    setting = lesser.alias or (lesser.name if lesser.kind in ("name", "member") else "")
    is_a_timer = lesser.kind != "op" and source.has_word(setting, "time-passing-words")
    is_measured = found.kind == "above" and _is_named(greater, "measured-words")
    may_be_early = "timers-are-never-early" not in source.packs.lists
    return (
        "no-slack"
        if is_a_timer and is_measured and may_be_early and not quantity_of(greater)
        else None
    )


def _is_named(value: Node, listed: str) -> bool:
    names = (
        step.alias or (step.parts[-1] if step.kind == "index" else step).name
        for step in value.chain[-2:]
    )
    return value.source.has_word(" ".join(names), listed)


def _stops_the_clock(source: Source) -> Iterator[Switch]:
    yield from switches(source, "stopped-clock")
    yield from switches(source, "fake-timers", "real-timers")


def _reached(reads: list[Node]) -> list[Node]:
    """The assertions that these flow into, through any variables."""
    pending, seen = list(reads), set()
    found: dict[Node, None] = {}
    while pending:
        node = pending.pop()
        if assertion := assertion_around(node) or _helper_given(node):
            found[assertion] = None
        elif (assignment := assignment_of(node)) and assignment not in seen:
            seen.add(assignment)
            value = assignment.parts[-1]
            if reading_of(value) or value.kind in ("op", "map", "list"):
                pending += uses_of(assignment)
        elif (function := node.scope) and function not in seen and _gives_back(function, node):
            seen.add(function)
            pending += callers_of(function)
    return list(found)


def _gives_back(function: Scope, node: Node) -> bool:
    result = function.result if name_of(function) and not role_of(function) else None
    return result is not None and result.holds(node)


def _helper_given(node: Node) -> Node | None:
    """The statement `requireLess(t, elapsed, limit)`."""
    call = node.statement
    is_named_so = call.kind == "call" and call.source.has_word(call.name, "helper-words", slice(1))
    return (
        call if is_named_so and not any(isinstance(each, Scope) for each in call.inputs) else None
    )


def _check(found: Comparison, place: Node) -> ClockCheck | None:
    if len(found.operands) < 2:
        return None
    sides = found.operands[1::-1] if found.kind == "above" else found.operands[:2]
    left, right = map(reading_of, sides)
    if left and right and left.read is right.read:
        return None
    if found.kind in ("above", "below"):
        is_strict = not found.is_inclusive and left is not None and left.kind == "now"
        if left and is_strict and not left.is_shifted and not is_read_after(left, sides[1]):
            # Two readings with no pause between them may be equal.
            is_next = right and right.read.statement in (left.read.statement, beside(left.read, 1))
            is_coarse = not right and "clock-is-coarse" in place.source.packs.lists
            if is_coarse or (right and is_next and not right.is_shifted):
                has_paused = _passes_time(following(left.read, runner_of(left.read)))
                is_given = is_coarse and (has_paused or _is_given(left, place))
                return ClockCheck(place_of(place), "now", False, is_given)
        return _of_order(left, right, sides, place)
    if found.kind not in ("equal", "near", "called"):
        return None
    wholes = (
        side
        for side in found.operands
        if side.chain[0].kind in ("map", "list") or found.kind == "called"
    )
    inside = (each for side in wholes for each in side.walk(into_functions=False))
    reading = left or right or next(filter(None, map(reading_of, inside)), None)
    if reading is None:
        return None
    is_given = not place.holds(reading.read) and _is_given(reading, place)
    if reading.kind == "elapsed":
        return ClockCheck(place_of(place), "elapsed", False, False)
    return ClockCheck(place_of(place), "now", _allows_hours(found, reading), is_given)


def _allows_hours(found: Comparison, reading: Reading) -> bool:
    source = reading.read.source
    said = " ".join(each.origin.text[:80] for each in found.operands[:2])
    per_second = 1000 if source.has_word(said, "millisecond-words") else 1
    return (found.slack or 0) >= HOUR * per_second


def _of_order(
    lesser: Reading | None, greater: Reading | None, sides: Sequence[Node], place: Node
) -> ClockCheck | None:
    if lesser and lesser.kind in ("elapsed", "distance"):
        shape: Shape = "elapsed" if lesser.kind == "elapsed" else "now"
        return ClockCheck(
            place_of(place), shape, is_hours(sides[1]), shape == "now" and _is_given(lesser, place)
        )
    may_be_early = "timers-are-never-early" not in place.source.packs.lists
    if greater and greater.kind == "elapsed" and may_be_early and _equals_a_timer(sides[0], place):
        return ClockCheck(place_of(place), "no-slack", False, False)
    # `now - 5 < stamp` once the work is done, or `stamp < now + 5` from before it began.
    if lesser and lesser.is_shifted and is_read_after(lesser, sides[1]):
        return ClockCheck(place_of(place), "now", False, _is_given(lesser, place))
    if greater and greater.is_shifted and not is_read_after(greater, sides[0]):
        return ClockCheck(place_of(place), "now", False, _is_given(greater, place))
    return None


def _passes_time(steps: Iterable[Node]) -> bool:
    calls = (each for statement in steps for each in statement.walk() if each.kind == "call")
    return any(each.source.has_word(each.name, "time-passing-words") for each in calls)


def _equals_a_timer(bound: Node, place: Node) -> bool:
    """Whether a lower bound is the very length that the test has given to something that waits."""
    least, case = quantity_of(bound), case_around(place)
    if not (least and least.amount and case):
        return False
    given = (
        each
        for each in case.body.walk()
        if each.kind in ("number", "name") and not assertion_around(each)
    )
    lengths = (found.amount for each in given if (found := quantity_of(each)))
    return any(
        _ROOM * n * scale <= least.amount <= n * scale for n in lengths for scale in (1, 1000)
    )


def _is_given(reading: Reading, check: Node) -> bool:
    node: Node | None = reading.read
    for _ in range(2):
        assignment = assignment_of(node) if node else None
        node = None
        for use in uses_of(assignment) if assignment else ():
            derived = assignment_of(use)
            if derived and derived.parts[0].kind == "name" and reading_of(derived.parts[-1]):
                node = node or use
            elif use.start < check.end and not _is_only_compared(use):
                return True
    return False


def _is_only_compared(use: Node) -> bool:
    assertion = assertion_around(use)
    if assertion is None:
        return False
    sides = (side for each in comparisons_of(assertion, Expander()) for side in each.operands)
    return all(
        reading_of(side) or side.kind in ("map", "list") for side in sides if side.origin.holds(use)
    )
