"""Short time-outs that a test hands to the code under test, as an option or through a setter."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.bindings import assignment_at, assignment_of, uses_of
from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.facts import Place, place_of, place_of_step
from mihenk.syntax.facts.clock_checks import assertion_around
from mihenk.syntax.flow import beside, following, is_in_a_test, may_fail, runner_of
from mihenk.syntax.node import Scope
from mihenk.syntax.suites import case_around
from mihenk.syntax.values import quantity_of, unit_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

# A wait that is longer than this is of no interest to any rule.
LONGEST_SECONDS = 1.0
_MAY_BE_SHORT = (
    r"\w+['\"]? *(: *\w+ *=|=|:|=>) *(0?\.\d|(\d{1,3}|1_?000)\b|[\w.:]+(?i:milli|second))"
)
TAKES_A_TIME = r"\w+[( ]\s*(\.?\d|[\w.$]+\s*[,)]|[^\n]*(?i:time|second|milli|duration|[,=] *\.?\d))"


class Setting(NamedTuple):
    holder: Node  # the call or the value that is given it
    place: Place
    seconds: float
    may_run_out: bool  # the test expects an error


def settings_in(source: Source) -> list[Setting]:
    return [*_named(source), *_setters(source)]


def _may_run_out(holder: Node) -> bool:
    return may_fail(holder, in_any_way=True) or fails_later(holder)


def _named(source: Source) -> Iterator[Setting]:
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
        seconds = seconds_of(name, value or node.parts[0]) if holder else None
        if holder and seconds and 0 < seconds <= LONGEST_SECONDS and _limits_real_work(holder):
            may_run_out = not is_default and _may_run_out(holder)
            yield Setting(holder, place_of(value or node), seconds, may_run_out)


def _limit_names(source: Source) -> Iterator[str]:
    """The file's words that name a time-out, or how long something lives."""
    likely = source.vocabulary.containing(source.listed("limit-words"))
    return (w for w in likely if "timeout" in w.lower() or source.has_word(w, "limit-words"))


def _setters(source: Source) -> Iterator[Setting]:
    """`client.setReadTimeout(100)`, `.timeout(Duration.ofMillis(50))`."""
    takes_a_time = re.compile(TAKES_A_TIME).match
    for call in source.named(_limit_names(source), lambda at: takes_a_time(source.text, at)):
        is_a_timer = means(call, "scheduler") or means(call, "sleep")
        is_a_setter = 0 < len(call.inputs) <= 2 and not is_a_timer
        seconds = seconds_of(call.name, call.inputs[0]) if is_a_setter else None
        if seconds and 0 < seconds <= LONGEST_SECONDS and _limits_real_work(call):
            yield Setting(call, place_of_step(call), seconds, _may_run_out(call))


def seconds_of(name: str, value: Node) -> float | None:
    """In the unit that the name ends in, or else the language's usual one."""
    is_from_now = value.owner is not None and means(value.owner, "clock") and len(value.args) == 1
    source, limit = value.source, quantity_of(value.args[0] if is_from_now else value)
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


def fails_later(call: Node) -> bool:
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
            is_denied = comparison.kind in ("null", "false", "runs", "differs")
            is_error = call.source.has_word(said, "error-words") and not is_denied
            if comparison.kind in ("raises", "fail") or is_error:
                return True
    return False
