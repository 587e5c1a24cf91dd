"""Waits that give up after a time, and whether the test needs each to succeed."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.finding import is_failure
from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.bindings import assignment_at, assignment_of, uses_of
from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.facts import Place, place_of, place_of_step
from mihenk.syntax.facts.clock_checks import assertion_around
from mihenk.syntax.flow import (
    asserts_after,
    beside,
    following,
    is_in_a_test,
    is_polling,
    may_fail,
    runner_of,
)
from mihenk.syntax.helpers import arguments_of, definition_of
from mihenk.syntax.in_force import InForce, fake_timers
from mihenk.syntax.node import Scope
from mihenk.syntax.suites import call_role, case_around
from mihenk.syntax.values import quantity_of, unit_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.node import Node
    from mihenk.syntax.packs import Entry
    from mihenk.syntax.source import Source

# A wait that is longer than this is of no interest to any rule.
LONGEST_SECONDS = 1.0
_LONGEST_OPTION = 0.5
_MAY_BE_SHORT = r"\w+['\"]? *(: *\w+ *=|=|:|=>) *(0?\.\d|\d{1,3}\b|[\w.:]+(?i:milli))"
_TAKES_A_TIME = r"\w+[( ]\s*(\.?\d|[\w.$]+\s*[,)]|[^\n]*(?i:time|second|milli|duration|, *\.?\d))"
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
    kinds = (_settings, _setters, _helper_calls, _options, _calls, _alarms, _polls)
    found = {node: wait for kind in kinds for node, wait in kind(source)}
    for node, wait in found.items():
        yield wait._replace(
            is_polling=is_polling(node) and not means(node, "alarm"),
            under_fake_clock=source.once(InForce, fake_timers).covers(node),
            is_named_for_timing_out=any(
                _is_about_timing_out(each) for each in wait.place.titles[-2:]
            ),
        )


def limits_set_in(source: Source) -> Iterator[tuple[Node, float]]:
    """The short time-outs that it hands to the code under test, in seconds."""
    return ((node, wait.seconds) for kind in (_settings, _setters) for node, wait in kind(source))


def _calls(source: Source) -> Iterator[tuple[Node, TimedWait]]:
    takes_a_time = re.compile(_TAKES_A_TIME).match
    text = source.text
    by_position = source.calls(
        "wait", lambda at: takes_a_time(text, at) and text[at - 2] not in "\"'"
    )
    by_name = (pair.taker or (pair.parent and pair.parent.taker) for pair in _named_limits(source))
    for call in dict.fromkeys((*by_position, *filter(None, by_name))):
        entry = entry_for(call, "wait")
        seconds = _limit(call, entry) if entry else None
        longest = _LONGEST_OPTION if entry and entry.get("deadline") else LONGEST_SECONDS
        if entry and seconds and 0 < seconds <= longest:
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
    is_set = re.compile(r"\w+['\"]? *(=(?!=)|:) *(?!None|null|\d{4})").match
    nodes = (
        source.at(at)
        for name in sorted(names)
        for at in source.offsets(name)
        if is_set(source.text, at)
    )
    return [node for node in nodes if node.kind == "pair" and node.name in names]


def _options(source: Source) -> Iterator[tuple[Node, TimedWait]]:
    """A time-out that the test gives to a client, whose calls must then succeed."""
    unit = next(map(float, source.listed("time-out-unit")), None)
    for pair in _named_limits(source):
        call = pair.taker or (pair.parent.taker if pair.parent else None)
        limit = quantity_of(pair.parts[0])
        seconds = limit.seconds(unit) if limit else None
        if not (call and seconds and 0 < seconds <= _LONGEST_OPTION) or entry_for(call, "wait"):
            continue
        is_wait = source.has_word(call.name, "polling-words")
        if (is_wait or means(call, "sends")) and not call_role(call):
            yield (
                call,
                TimedWait(
                    place_of(pair),
                    seconds,
                    may_give_up=may_fail(call) if is_wait else _fails_later(call),
                    serves_a_test=_serves_a_test(call),
                    is_a_setting=not is_wait and _is_unchecked(call),
                ),
            )


def _settings(source: Source) -> Iterator[tuple[Node, TimedWait]]:
    """A short time-out that is given to anything at all, or that a helper has for its default."""
    names = _limit_names(source)
    may_be_short = re.compile(_MAY_BE_SHORT).match
    offsets = (at for name in names for at in source.offsets(name) if may_be_short(source.text, at))
    for at in sorted(offsets):
        node, name = source.at(at), re.split(r"\W", source.text[at : at + 80], maxsplit=1)[0]
        is_default = isinstance(node, Scope) and name in node.defaults
        value = node.defaults[name] if isinstance(node, Scope) and is_default else None
        holder = node if is_default else _holder_of(node) if node.kind == "pair" else None
        if node.kind == "member" and (holder := assignment_at(node)):  # `client.timeout = 0.1`
            value = holder.parts[-1]
        seconds = _seconds_of(name, value or node.parts[0]) if holder else None
        if holder and seconds and 0 < seconds <= _LONGEST_OPTION and _limits_real_work(holder):
            wait = TimedWait(place_of(value or node), seconds, is_a_setting=True)
            yield (
                holder,
                wait._replace(
                    may_give_up=not is_default
                    and (may_fail(holder, in_any_way=True) or _fails_later(holder))
                ),
            )


def _limit_names(source: Source) -> Iterator[str]:
    """The file's words that name a time-out, or how long something lives."""
    stems = list(source.listed("limit-words"))
    likely = (word for word in source.vocabulary.words if any(s in word.lower() for s in stems))
    return (w for w in likely if "timeout" in w.lower() or source.has_word(w, "limit-words"))


def _setters(source: Source) -> Iterator[tuple[Node, TimedWait]]:
    """`client.setReadTimeout(100)`, `.timeout(Duration.ofMillis(50))`."""
    takes_a_time = re.compile(_TAKES_A_TIME).match
    for call in source.named(_limit_names(source), lambda at: takes_a_time(source.text, at)):
        is_a_setter = call.owner and 0 < len(call.inputs) <= 2 and not means(call, "scheduler")
        seconds = _seconds_of(call.name, call.inputs[0]) if is_a_setter else None
        if seconds and 0 < seconds <= LONGEST_SECONDS and _limits_real_work(call):
            may_give_up = may_fail(call, in_any_way=True) or _fails_later(call)
            wait = TimedWait(place_of_step(call), seconds, is_a_setting=True)
            yield call, wait._replace(may_give_up=may_give_up)


def _helper_calls(source: Source) -> Iterator[tuple[Node, TimedWait]]:
    """Calls of the project's own `waitUntil(condition, timeoutMs)`."""
    words = (word for stem in ("wait", "Wait") for word in source.vocabulary.starting_with(stem))
    for call in source.named(word for word in words if word[4:]):
        limit = quantity_of(call.args[-1]) if call.args[1:] else None
        helper = definition_of(call) if limit and limit.amount <= 1000 * _LONGEST_OPTION else None
        for name, value in arguments_of(call, helper).items() if helper else ():
            seconds = _seconds_of(name, value) if "timeout" in name.lower() else None
            if seconds and 0 < seconds <= _LONGEST_OPTION:
                yield call, TimedWait(place_of_step(call), seconds, may_give_up=may_fail(call))


def _seconds_of(name: str, value: Node) -> float | None:
    """In the unit that the name ends in, or else the language's usual one."""
    source, limit = value.source, quantity_of(value)
    usual = next(map(float, source.listed("time-out-unit")), None)
    unit = 0.001 if source.has_word(name, "millisecond-words") else unit_of(name) or usual
    return limit.seconds(unit) if limit else None


def _holder_of(pair: Node) -> Node | None:
    """The call that takes an option, or else the value that has it as a field."""
    return pair.taker or (pair.parent and pair.parent.taker) or pair.parent


def _limits_real_work(holder: Node) -> bool:
    if isinstance(holder, Scope):
        return holder.source.has_word(holder.name, "polling-words")
    is_data = any(each.kind in ("list", "map") for each in holder.ancestors(holder.statement))
    is_for_a_mock = any(means(holder, each) for each in ("mock", "stub", "wait"))
    return (case_around(holder) is not None or is_in_a_test(holder)) and not (
        is_data or is_for_a_mock or assertion_around(holder)
    )


def _fails_later(call: Node) -> bool:
    """Whether the test goes on to expect an error, which may be this time-out's."""
    if may_fail(call):
        return True
    later = [call.statement, *following(call, runner_of(call))]
    assignment = assignment_of(call)
    if assignment and (entry_for(call, "wait") or {}).get("deadline"):
        # A deadline can only end the calls that it is given to.
        uses = [use for use in uses_of(assignment) if use.taker]
        later = [each for use in uses for each in (use.statement, beside(use, 1)) if each] or later
    for found in (each for statement in later for each in found_in(statement)):
        for comparison in found.comparisons:
            said = " ".join(each.alias or each.origin.text for each in comparison.operands)
            is_error = call.source.has_word(said, "error-words") and comparison.kind not in (
                "null",
                "false",
                "runs",
                "differs",
            )
            if comparison.kind in ("raises", "fail") or is_error:
                return True
    return False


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
        return not _fails_later(call)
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
    is_in_one = is_in_a_test(call) or case_around(call) is not None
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
