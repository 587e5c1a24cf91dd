"""Places where a test's outcome depends on which of two things happens first."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.finding import is_assertion
from mihenk.syntax.bindings import value_of
from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.facts import Place, place_of
from mihenk.syntax.facts.sleep_calls import pauses_in
from mihenk.syntax.facts.time_out_settings import settings_in
from mihenk.syntax.flow import beside, is_in_a_test, is_polling
from mihenk.syntax.in_force import InForce, fake_timers
from mihenk.syntax.suites import case_around
from mihenk.syntax.values import quantity_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.node import Node, Scope
    from mihenk.syntax.source import Source

# A busy machine often stalls a thread for this many seconds.
_STALL = 0.25


class CloseTimers(NamedTuple):
    place: Place  # of the one that is to fire second
    margin: float
    under_fake_clock: bool


class EarlyCheck(NamedTuple):
    place: Place
    launch: str


def close_timers_in(source: Source) -> Iterator[CloseTimers]:
    """For each test, the closest two of its timers, one of which runs beside the test."""
    beside_tests = dict(_background_timers(source))
    by_case: dict[Scope | None, list[tuple[float, Node]]] = {}
    limits = {each.holder: each.seconds for each in settings_in(source)} if beside_tests else {}
    for node, seconds in (beside_tests | limits).items():
        by_case.setdefault(case_around(node), []).append((seconds, node))
    for timers in (listed for case, listed in by_case.items() if case):
        pairs = (
            (late - early, second)
            for (early, first), (late, second) in pairwise(sorted(timers, key=lambda t: t[0]))
            if 0 < late - early < _STALL and (first in beside_tests or second in beside_tests)
        )
        if closest := min(pairs, key=lambda pair: pair[0], default=None):
            margin, node = closest
            is_fake = source.once(InForce, fake_timers).covers(node)
            yield CloseTimers(place_of(node, node.lines[0]), margin, is_fake)


def _background_timers(source: Source) -> Iterator[tuple[Node, float]]:
    sleeps = {pause.node: pause for pause in pauses_in(source)}
    for pause in sleeps.values():
        if pause.seconds and not (is_in_a_test(pause.node) or is_polling(pause.node)):
            yield pause.node, pause.seconds
    for call in source.calls("calls-later"):
        entry = entry_for(call, "calls-later") or {}
        found = next(map(quantity_of, call.args[entry["position"] :]), None)
        seconds = found.seconds(entry.get("unit")) if found else None
        # The timer inside a sleep is that sleep.
        if seconds and not (call.scope and call.scope.taker in sleeps):
            yield call, seconds


def early_checks_in(source: Source) -> Iterator[EarlyCheck]:
    """An assertion that comes straight after the start of a thread."""
    for launch in _launches(source):
        is_own = launch.scope is not None and launch.scope is case_around(launch)
        check = beside(launch, 1) if is_own and launch.outermost is launch else None
        if check and is_assertion(check) and not _waits(check):
            yield EarlyCheck(place_of(check), launch.name)


def _launches(source: Source) -> Iterator[Node]:
    for call in source.calls("starts-a-thread"):
        needs_a_thread = (entry_for(call, "starts-a-thread") or {}).get("on_a_thread")
        made = value_of(call.owner) if call.owner else None
        if not needs_a_thread or (made and made.kind == "call" and means(made, "thread")):
            yield call
    for word in source.listed("starts-a-thread-words"):
        yield from (n for n in map(source.at, source.offsets(word)) if n.kind == "later")


def _waits(check: Node) -> bool:
    source, steps = check.source, list(check.walk())
    said = " ".join(each.name for each in steps if each.kind in ("call", "member"))
    is_blocking = any(
        each.is_awaited or each.kind == "function" or each.name == "<-" for each in steps
    )
    return is_blocking or source.has_word(said, "blocking-words")
