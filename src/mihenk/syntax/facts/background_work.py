"""What goes on while a test is asleep, as far as its code shows."""

from __future__ import annotations

from bisect import bisect_left
from itertools import islice
from typing import TYPE_CHECKING

from mihenk.syntax.bindings import uses_of
from mihenk.syntax.callees import means
from mihenk.syntax.comments import comment_on
from mihenk.syntax.facts.time_out_settings import seconds_of
from mihenk.syntax.flow import beside, preceding, runner_of
from mihenk.syntax.helpers import definition_of
from mihenk.syntax.suites import case_around
from mihenk.syntax.words import words

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.syntax.node import Node, Scope
    from mihenk.syntax.source import Source

_FEW_STEPS = 4
# The seconds that people give callbacks, a task to reach its first `await`, and mocks to answer.
_FOR_CALLBACKS, _FOR_A_TASK, _FOR_MOCKS = 0.02, 0.1, 0.4
# A sleep that is this many times as long as a limit is for something else.
_MOST_MARGIN = 10
_MOST_NODES = 600


def may_be_under_way(sleep: Node, seconds: float | None) -> bool:
    """Whether anything shows that work goes on while the test, which then acts, is asleep."""
    source, said = sleep.source, _latest_calls(sleep)
    # Nobody counts on a process or a server being ready within an instant.
    is_an_instant = seconds is not None and seconds <= _FOR_CALLBACKS
    return (
        source.has_word(said, "runs-later-words")
        or (bool(said) and source.has_word(comment_on(sleep.statement), "waiting-words"))
        or (not is_an_instant and _starts_work(said, source))
    )


def follows_a_goroutine(sleep: Node) -> bool:
    """A plain `server.Start()` has most often done its part when it returns."""
    return "go" in _latest_calls(sleep).split()


def follows_a_real_start(sleep: Node) -> bool:
    """Whether the test has just started work, and deals with something outside its own thread."""
    source, test = sleep.source, case_around(sleep)
    has_started = _starts_work(_latest_calls(sleep), source)
    return has_started and test is not None and source.once(_reaches_out, test)


def follows_only_a_file_change(sleep: Node) -> bool:
    """Whether the test changes a file that nothing watches, and then runs the code itself."""
    source, test, after = sleep.source, case_around(sleep), beside(sleep, 1)
    if not (test and after and after.kind == "assign" and after.parts[-1].args):
        return False
    steps = (step for step in preceding(sleep, test) if step.kind != "assign")
    latest = (each for step in steps for each in step.walk() if each.kind == "call")
    change = next((each for each in latest if not means(each, "logs")), None)
    if not (change and (means(change, "writes-file") or means(change, "moves-file"))):
        return False
    said = [each.name for each in _set_up(sleep, test) if each.kind in ("call", "later")]
    has_started = "go" in said or source.has_word(" ".join(said), "launching-words")
    return not (has_started or source.once(_reaches_out, test))


def _latest_calls(sleep: Node) -> str:
    steps = islice(preceding(sleep, runner_of(sleep)), _FEW_STEPS)
    calls = (each for step in steps for each in step.walk() if each.kind in ("call", "later"))
    return " ".join(c.name for c in calls if not (means(c, "bookkeeping") or c.name == "defer"))


def _starts_work(said: str, source: Source) -> bool:
    return source.has_word(said, "launching-words") or source.has_word(said, "starting-words")


def only_turns_the_loop(sleep: Node, seconds: float | None) -> bool:
    """On one thread, what is in memory is done before the timer fires, however slow the machine."""
    source, test = sleep.source, case_around(sleep)
    if seconds is None or test is None or not _is_on_one_thread(test):
        return False
    starts_a_task = any(_starts_a_task(each, sleep) for each in _set_up(sleep, test))
    has_stand_ins = source.mentions("mock") or bool(source.once(_faked_things))
    return (
        seconds <= _FOR_CALLBACKS
        or (seconds <= _FOR_A_TASK and starts_a_task)
        or (seconds <= _FOR_MOCKS and has_stand_ins)
    )


def _starts_a_task(step: Node, sleep: Node) -> bool:
    """Where a promise runs by itself, to keep one and await it after the sleep is to start one."""
    if step.kind != "assign" or step.parts[-1].kind != "call" or step.parts[-1].is_awaited:
        return means(step, "starts-a-task")
    return any(use.is_awaited and use.start > sleep.start for use in uses_of(step))


def outlasts_a_setting(sleep: Node, seconds: float | None, length: Sequence[Node]) -> bool:
    """Whether it waits for a timer of the code under test. `length` has the parts of its own."""
    source, test = sleep.source, case_around(sleep)
    if test is None:
        return False
    # With a thread of its own, a timer that starts work leaves that work to race the test.
    is_in_step = sleep.is_awaited and _is_on_one_thread(test)
    lists = ("lifetime-words", "timer-words", *(["period-words"] if is_in_step else []))

    def is_a_timer(name: str) -> bool:
        return any(source.has_word(name, each) for each in lists)

    if any(each.kind == "member" and is_a_timer(each.name) for each in length):
        return True
    settings = _settings_in(_set_up(sleep, test)) if seconds else ()
    limits = (seconds_of(name, value) for name, value in settings if is_a_timer(name))
    return any(seconds and limit and limit < seconds <= _MOST_MARGIN * limit for limit in limits)


def _settings_in(nodes: Sequence[Node]) -> Iterator[tuple[str, Node]]:
    for each in nodes:
        if each.kind == "pair":
            taker = each.taker or (each.parent and each.parent.taker)
            # The time-out of a call that starts work limits that work.
            starts = taker and each.name == "timeout" and _starts_work(taker.name, each.source)
            if not (starts or (taker and (means(taker, "wait") or means(taker, "sends")))):
                yield each.name, each.parts[0]
        elif each.kind == "assign":
            yield each.parts[0].name, each.parts[-1]
        elif each.kind == "call" and len(each.args) == 1 and not means(each, "sleep"):
            yield each.name, each.args[0]


def _set_up(sleep: Node, test: Scope) -> list[Node]:
    """The code of the test before this sleep, with that of its helpers."""
    own, helpers = test.source.once(_code_of, test)
    end = bisect_left(own, sleep.start, key=lambda each: each.start)
    before = (each for each in own[max(end - _MOST_NODES, 0) : end] if each.end <= sleep.start)
    return [*before, *helpers[:_MOST_NODES]]


def _code_of(_source: Source, test: Scope) -> tuple[list[Node], list[Node]]:
    own = list(test.walk())
    called = (definition_of(each) for each in own if each.kind == "call" and not each.owner)
    helpers = (each for each in dict.fromkeys(called) if each and not test.holds(each))
    return own, [each for helper in helpers for each in helper.walk()]


def _is_on_one_thread(test: Scope) -> bool:
    return "runs-on-one-thread" in test.source.packs.lists and not test.source.once(
        _reaches_out, test
    )


def _reaches_out(source: Source, test: Scope) -> bool:
    """Whether it names a thread, a process, a socket or a database that is no stand-in."""
    own, helpers = source.once(_code_of, test)
    named = (each for each in (*own, *helpers) if each.kind in ("name", "member", "call", "pair"))
    names = {*test.parameters, *(each.name for each in named)}
    # What the test itself makes give its events is a stand-in too.
    played = {each.owner.name for each in own if each.owner and means(each, "gives-an-event")}
    things = {word for name in names for word in words(name)[-1:]} - source.once(_faked_things)
    things.difference_update(word for name in played for word in words(name))
    is_end_to_end = any(each in source.path.lower() for each in source.listed("end-to-end-paths"))
    return is_end_to_end or not things.isdisjoint(source.listed("outside-words"))


def _faked_things(source: Source) -> set[str]:
    """The `socket` of `FakeSocket` and of `socket_mock`."""
    stems = list(source.listed("stand-in-words"))
    likely = (word for word in source.vocabulary.words if any(s in word.lower() for s in stems))
    return {w for name in likely if source.has_word(name, "stand-in-words") for w in words(name)}
