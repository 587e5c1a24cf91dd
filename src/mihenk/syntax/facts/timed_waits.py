"""Waits that give up after a time, and whether the test needs each to succeed."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.finding import is_failure
from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.bindings import assignment_of
from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.facts import Place, place_of, place_of_step
from mihenk.syntax.facts.clock_checks import assertion_around
from mihenk.syntax.facts.time_out_settings import (
    LONGEST_SECONDS,
    TAKES_A_TIME,
    fails_later,
    seconds_of,
    settings_in,
)
from mihenk.syntax.flow import (
    asserts_after,
    beside,
    is_in_a_test,
    is_polling,
    may_fail,
    runner_of,
)
from mihenk.syntax.helpers import arguments_of, definition_of
from mihenk.syntax.in_force import InForce, fake_timers
from mihenk.syntax.node import Scope
from mihenk.syntax.suites import case_around, role_of
from mihenk.syntax.values import quantity_of, unit_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.node import Node
    from mihenk.syntax.packs import Entry
    from mihenk.syntax.source import Source

_SUCCEEDS = ("true", "exists", "equal", "part", "size")


class TimedWait(NamedTuple):
    place: Place
    seconds: float
    is_polling: bool = False
    # The test expects an error here, catches one, or is content for the wait to give up.
    may_give_up: bool = False
    serves_a_test: bool = True
    under_fake_clock: bool = False
    is_named_for_timing_out: bool = False
    # It is a setting, and what it limits is out of sight.
    is_a_setting: bool = False


def timed_waits_in(source: Source) -> Iterator[TimedWait]:
    kinds = (_settings, _helper_calls, _calls, _alarms, _polls)
    found = {node: wait for kind in kinds for node, wait in kind(source)}
    for node, wait in found.items():
        yield wait._replace(
            is_polling=is_polling(node) and not means(node, "alarm"),
            under_fake_clock=source.once(InForce, fake_timers).covers(node),
            is_named_for_timing_out=any(
                _is_about_timing_out(each) for each in wait.place.titles[-2:]
            ),
        )


def _settings(source: Source) -> Iterator[tuple[Node, TimedWait]]:
    for holder, place, seconds, may_run_out in settings_in(source):
        is_a_wait = holder.kind == "call" and source.has_word(holder.name, "polling-words")
        is_needed = is_a_wait or (means(holder, "sends") and not _is_unchecked(holder))
        gives_up = may_fail(holder) if is_a_wait else may_run_out
        yield holder, TimedWait(place, seconds, may_give_up=gives_up, is_a_setting=not is_needed)


def _calls(source: Source) -> Iterator[tuple[Node, TimedWait]]:
    takes_a_time = re.compile(TAKES_A_TIME).match
    text = source.text
    # The others, which include most matchers, have a limit only where an option names one.
    patterns = source.packs.patterns.get("wait", ())
    stems = tuple(each.name.rstrip("*") for each in patterns if "position" in each.entry)

    def may_have_one(at: int) -> bool:
        return bool(text.startswith(stems, at) and takes_a_time(text, at))

    by_position = source.calls("wait", lambda at: may_have_one(at) and text[at - 2] not in "\"'")
    by_name = (pair.taker or (pair.parent and pair.parent.taker) for pair in _named_limits(source))
    for call in dict.fromkeys((*by_position, *filter(None, by_name))):
        entry = entry_for(call, "wait")
        seconds = _limit(call, entry) if entry else None
        if entry and seconds and 0 < seconds <= LONGEST_SECONDS:
            place = place_of_step(call)
            has_block = call.parts[-1].kind == "function" and source.grammar.returns_last_value
            yield (
                call,
                TimedWait(
                    place._replace(last=place.first) if has_block else place,
                    seconds,
                    may_give_up=not _must_succeed(call, entry),
                    serves_a_test=_serves_a_test(call) or not entry.get("raises", True),
                    is_a_setting=bool(entry.get("deadline")) and _is_unchecked(call),
                ),
            )


def _named_limits(source: Source) -> list[Node]:
    names = source.vocabulary.words.intersection(source.listed("time-out-options"))
    is_set = re.compile(r"\w+['\"]? *(=(?!=)|:) *(?!None|null|(?!1000\b)\d{4})").match
    nodes = (
        source.at(at)
        for name in sorted(names)
        for at in source.offsets(name)
        if is_set(source.text, at)
    )
    return [node for node in nodes if node.kind == "pair" and node.name in names]


def _helper_calls(source: Source) -> Iterator[tuple[Node, TimedWait]]:
    """The project's own `waitUntil(condition, timeoutMs)` and `waitForIdle(ofMillis(200))`."""
    words = (word for stem in ("wait", "Wait") for word in source.vocabulary.starting_with(stem))
    for call in source.named(word for word in words if word[4:]):
        given = (each for each in call.inputs if not (each.name.isupper() and unit_of(each.name)))
        lengths, assertion = [*filter(None, map(quantity_of, given))], assertion_around(call)
        if not (lengths and (call.args[1:] or assertion)):
            continue
        helper = definition_of(call)
        named = arguments_of(call, helper).items() if helper else ()
        known = [seconds_of(name, value) for name, value in named if "timeout" in name.lower()]
        # With two lengths, either may be the pause between tries.
        limits = known or [n.amount for n in lengths if n.in_seconds and not means(call, "wait")]
        if len(limits) == 1 and limits[0] and 0 < limits[0] <= LONGEST_SECONDS:
            gives_up = not _must_succeed(call, {"raises": not assertion})
            yield (
                call,
                TimedWait(
                    place_of_step(call), limits[0], may_give_up=gives_up, is_a_setting=not known
                ),
            )


def _is_unchecked(call: Node) -> bool:
    return (
        not asserts_after(call, case_around(call) or runner_of(call))
        and call.parts[-1].kind != "function"
    )


def _limit(call: Node, entry: Entry) -> float | None:
    """In seconds."""
    given = call.args[entry["position"] :] if "position" in entry else []
    node = call.options.get(entry.get("option", "timeout")) or next(iter(given), None)
    found = quantity_of(node) if node else None
    # Java: `await(1, TimeUnit.SECONDS)`
    has_unit = len(given) > 1 and given[1].name.isupper()
    return found and found.seconds(unit_of(given[1].name) if has_unit else entry.get("unit"))


def _must_succeed(call: Node, entry: Entry) -> bool:
    if may_fail(call) or (call.taker and means(call.taker, "stub")):
        return False
    if entry.get("deadline"):
        return not fails_later(call)
    if entry.get("raises", True):
        steps = call.outermost.chain[max(len(call.chain) - 2, 0) :]
        said = (each.name for step in steps for each in (step, *step.options.values()))
        return not call.source.has_word(" ".join(said), "negations")
    if call.outermost.name in ("unwrap", "expect", "is_err", "unwrap_err"):
        return "err" not in call.outermost.name
    if assertion := assertion_around(call):
        found = next(found_in(assertion), None)
        return found is not None and any(each.kind in _SUCCEEDS for each in found.comparisons)
    return _is_checked_next(call)


def _serves_a_test(call: Node) -> bool:
    """Whether it is in a test, or in a helper that goes on to assert."""
    runner = runner_of(call)
    is_a_mark = isinstance(call.parent, Scope) and role_of(call.parent) == "case"
    is_in_one = is_a_mark or is_in_a_test(call) or case_around(call) is not None
    return is_in_one or (runner is not None and asserts_after(call, runner))


def _is_checked_next(call: Node) -> bool:
    """A wait that only returns, then an assertion that it was long enough."""
    after, assignment = beside(call, 1), assignment_of(call)
    found = next(found_in(after), None) if after and is_in_a_test(call) else None
    if not (found and found.comparisons and found.comparisons[0].operands):
        return False
    kind, operands = found.comparisons[0][:2]
    if assignment:
        is_about_it = any(node.origin is call for each in operands for node in each.walk())
        return is_about_it and kind in _SUCCEEDS
    if call.source.has_word(operands[0].origin.text, "ongoing-words"):
        return kind not in _SUCCEEDS
    return kind in _SUCCEEDS


def _alarms(source: Source) -> Iterator[tuple[Node, TimedWait]]:
    """`case <-time.After(time.Second): t.Fatal()`, and `setTimeout(() => fail(), 500)`."""
    for call in (*source.calls("alarm"), *source.calls("scheduler")):
        arm = next((each for each in call.ancestors(call.statement) if each.kind == "arm"), None)
        action = (
            arm.parts[-1]
            if arm
            else call.args[0].parts[-1]
            if call.args[1:] and call.args[0].parts
            else None
        )
        limit = quantity_of(call.args[-1]) if action and call.args else None
        seconds = limit.seconds(None if arm else 0.001) if limit else None
        steps = (
            (each.parts[0] if each.kind == "exit" and each.parts else each for each in action.parts)
            if action
            else ()
        )
        if seconds and 0 < seconds <= LONGEST_SECONDS and any(map(_gives_up, steps)):
            yield call, TimedWait(place_of(call, call.lines[0]), seconds)


def _polls(source: Source) -> Iterator[tuple[Node, TimedWait]]:
    if source.mentions("clock", "timer") and source.mentions("sleep", "scheduler"):
        from mihenk.syntax.facts.deadline_polls import deadline_polls_in

        short = (each for each in deadline_polls_in(source) if each[1] <= LONGEST_SECONDS)
        yield from ((loop, TimedWait(place_of(loop, loop.lines[0]), n)) for loop, n in short)


def _gives_up(step: Node) -> bool:
    """`fail()`, or the `reject(new Error("timed out"))` of a time-out that is written by hand."""
    is_rejection = step.kind == "call" and step.name in ("reject", "done")
    return is_failure(step) or (is_rejection and _is_about_timing_out(step.text))


def _is_about_timing_out(title: str) -> bool:
    return re.search(r"(?i)time[sd]?[ _-]?out", title) is not None
