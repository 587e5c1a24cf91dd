"""Fixed waits, in each of their forms."""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.claims import claim_of
from mihenk.syntax.assertions.finding import asserts, is_failure
from mihenk.syntax.assertions.guards import is_about
from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.bindings import assignment_of
from mihenk.syntax.callees import means
from mihenk.syntax.comments import comment_on
from mihenk.syntax.expansion import expanded, plain
from mihenk.syntax.facts import Place, place_of, place_of_step
from mihenk.syntax.facts.clock_reads import clock_reads
from mihenk.syntax.facts.sleep_calls import Pause, pauses_in
from mihenk.syntax.facts.sleep_places import (
    Runs,
    follows_a_call,
    is_among_steps,
    is_waited_for,
    where_it_runs,
)
from mihenk.syntax.flow import (
    beside,
    branches_around,
    is_polling,
    loops_around,
    may_fail,
    runner_of,
)
from mihenk.syntax.in_force import InForce, fake_timers
from mihenk.syntax.node import Scope
from mihenk.syntax.suites import case_around, role_of
from mihenk.syntax.values import number_of, truth_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.facts.sleep_needs import Needs
    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source


class Sleep(NamedTuple):
    place: Place
    seconds: float | None = None
    # Its length in plain code, which stays the same when the code around it is rewritten.
    length: str = ""
    in_browser: bool = False
    runs: Runs = "test"
    needs: Needs = "event"
    is_polling: bool = False
    # It is in a loop that checks nothing.
    paces_work: bool = False
    # It ends each round of a test's own loop, and checks come straight after that loop.
    ends_before_checks: bool = False
    is_waited_for: bool = True
    # It stands for work that a time-out or an interrupt is to end.
    is_cut_short: bool = False
    precedes_interrupt: bool = False
    under_fake_clock: bool = False
    is_known_by_name_only: bool = False
    # It is in a callback that reads like a part of its test: steps, this sleep, and more steps.
    is_among_steps: bool = False
    # Its comment says that it gives something time to happen.
    is_said_to_wait: bool = False


def sleeps_in(source: Source) -> Iterator[Sleep]:
    for pause in pauses_in(source):
        yield _described(pause)
    yield from _timers(source)
    yield from _watches(source)
    yield from _deadline_loops(source)


def _described(pause: Pause) -> Sleep:
    node = pause.node
    sleep = Sleep(
        place_of_step(node),
        pause.seconds,
        plain(expanded(pause.duration)) if pause.duration else "",
        pause.in_browser,
        is_known_by_name_only=pause.is_known_by_name_only,
        is_polling=is_polling(node) or _is_a_second_try(node) or _backs_off(node),
    )
    if sleep.seconds == 0 or sleep.is_polling:
        return sleep
    from mihenk.syntax.facts.sleep_needs import needs_of

    loop, runs = next(loops_around(node), None), where_it_runs(node)
    after = beside(loop, 1) if loop and runs == "test" and beside(node, 1) is None else None
    is_relied_on = after is not None and asserts(after) and follows_a_call(node)
    return sleep._replace(
        runs=runs,
        needs=needs_of(node, pause) if runs != "elsewhere" else "event",
        paces_work=loop is not None and not asserts(loop),
        ends_before_checks=is_relied_on,
        is_among_steps=runs == "elsewhere" and is_among_steps(node),
        is_said_to_wait=_is_said_to_wait(node),
        is_waited_for=is_waited_for(node),
        is_cut_short=_is_cut_short(node) or _is_endless(pause),
        precedes_interrupt=_precedes_interrupt(node),
        under_fake_clock=not pause.is_real and _has_fake_clock(node),
    )


def _is_said_to_wait(node: Node) -> bool:
    source, said = node.source, comment_on(node.statement)
    return source.has_word(said, "waiting-words") and not source.has_word(said, "pretending-words")


def _is_a_second_try(node: Node) -> bool:
    """Whether it waits only if what is checked next does not hold yet."""
    runner = runner_of(node)
    branch = next((each for each in branches_around(node, runner) if each.node.kind == "if"), None)
    after = beside(branch.node, 1) if branch else None
    checks = (each for found in found_in(after) for each in found.comparisons) if after else ()
    return bool(
        branch and branch.condition and is_about(branch.condition, list(map(claim_of, checks)))
    )


def _backs_off(node: Node) -> bool:
    """Whether it is in a handler, which goes on to make the call that failed once more."""
    handler = next((each for each in node.ancestors(node.scope) if each.kind == "catch"), None)
    if handler is None or handler.parent is None:
        return False
    tried = {each.text for each in handler.parent.parts[0].walk() if each.kind == "call"}
    return any(each.text in tried for each in handler.walk() if each.start >= node.end)


def _has_fake_clock(node: Node) -> bool:
    return node.source.once(InForce, fake_timers).covers(node)


def _is_endless(pause: Pause) -> bool:
    length = expanded(pause.duration) if pause.duration else None
    return length is not None and length.name in length.source.listed("endless-lengths")


def _is_cut_short(node: Node) -> bool:
    after = beside(node, 1)
    if after and after.kind == "assert" and truth_of(after.parts[0]) is False:
        return True
    if after and (is_failure(after) or (after.kind, after.name) == ("exit", "throw")):
        return True
    holder = node.statement.parent.parent if node.statement.parent else None
    if holder and holder.kind == "try":
        if any("Interrupted" in each.name and asserts(each) for each in holder.parts[1:]):
            return True
        return not after and holder.parts[0].holds(node) and _is_cut_short(holder)
    if holder is None or holder.kind != "with" or after:
        return False
    heads = (each.parts[-1] if each.kind == "assign" else each for each in holder.parts[:-1])
    is_limited = any(node.source.has_word(each.name, "cut-short-words") for each in heads)
    return is_limited or may_fail(node, in_any_way=True) or _is_cut_short(holder)


def _precedes_interrupt(node: Node) -> bool:
    after, source = beside(node, 1), node.source
    if after is None and node.scope and node.scope.taker and means(node.scope.taker, "runs-now"):
        after = beside(node.scope.taker, 1)
    calls = (
        (each for each in after.walk(into_functions=False) if each.kind == "call")
        if after and after.kind not in ("if", "loop", "try")
        else ()
    )
    return any(
        source.has_word(each.name, "interrupt-words") and not each.name.startswith("is")
        for each in calls
    )


def _timers(source: Source) -> Iterator[Sleep]:
    """`setTimeout(() => { expect(...); done(); }, 50)`, and any other step that is put off."""
    for timer in source.calls("scheduler"):
        if len(timer.args) < 2 or not case_around(timer) or assignment_of(timer):
            continue  # one that is kept is a time-out, to be cleared
        callback, length = timer.args[:2]
        steps = callback.body.parts if isinstance(callback, Scope) else [callback]
        firsts = (each for step in steps[:2] for each in step.walk(into_functions=False))
        if any(is_failure(each) or each.name == "Error" for each in firsts):
            continue  # so is one that fails
        ends_it = any(each.name == "done" and not each.args for each in steps)
        goes_on = ends_it or asserts(callback)
        if goes_on or (isinstance(callback, Scope) and _is_a_step_of_the_test(timer)):
            from mihenk.syntax.facts.sleep_needs import needs_of_callback

            seconds = (amount := number_of(length)) and amount / 1000
            yield Sleep(
                place_of(timer, timer.lines[0]),
                seconds,
                plain(expanded(length)),
                needs=needs_of_callback(timer, seconds) if goes_on else "order",
                under_fake_clock=_has_fake_clock(timer),
            )


def _is_a_step_of_the_test(timer: Node) -> bool:
    """Not so a late answer: that of a fake or a handler, or one that the test goes on to await."""
    around = list(takewhile(lambda each: not role_of(each), timer.scopes))
    is_own = all(s.taker and not (s.parameters or means(s.taker, "mock")) for s in around)
    interrupts = timer.source.has_word(timer.args[0].text, "interrupt-words")
    return is_own and (interrupts or beside(timer, 1) is None)


def _watches(source: Source) -> Iterator[Sleep]:
    """A `select` that fails the test on any event, and goes on when its time is up."""
    for alarm in source.calls("alarm"):
        arm = next((each for each in alarm.ancestors(alarm.statement) if each.kind == "arm"), None)
        arms = alarm.statement.parts if arm and alarm.args else ()
        failing = [each for each in arms if any(map(is_failure, each.walk()))]
        if failing and failing == [each for each in arms if each is not arm]:
            length, is_fake = plain(expanded(alarm.args[0])), _has_fake_clock(alarm)
            yield Sleep(place_of(alarm), None, length, needs="no-event", under_fake_clock=is_fake)


def _gathers(body: Node) -> bool:
    return any(each.kind == "assign" and each.parts[-1].kind == "call" for each in body.walk())


def _deadline_loops(source: Source) -> Iterator[Sleep]:
    """`while now() < deadline: ...` with no other way out is a sleep under another form."""

    def is_in_a_heading(offset: int) -> bool:
        line = source.text[source.text.rfind("\n", 0, offset) + 1 : offset]
        return line.lstrip().startswith(("while", "for ", "until", "} while"))

    loops = (read.statement for read in clock_reads(source, is_in_a_heading))
    for loop in dict.fromkeys(
        each for each in loops if (each.kind, each.name) == ("loop", "while")
    ):
        test, body = loop.parts[0], loop.parts[-1]
        has_way_out = any(
            each.kind == "exit" and each.name != "continue"
            for each in body.walk(into_functions=False)
        )
        # To wait until the clock has ticked is to wait for just what the test needs.
        if not has_way_out and test.name not in ("and", "or", "=="):
            from mihenk.syntax.facts.sleep_needs import needs_of

            yield Sleep(
                place_of(test),
                # With a result to keep, it is no mere stand-in for slow work.
                runs="helper" if _gathers(body) else where_it_runs(loop),
                needs="no-event" if asserts(body) else needs_of(loop),
                is_cut_short=_is_cut_short(loop),
                under_fake_clock=_has_fake_clock(loop),
            )
