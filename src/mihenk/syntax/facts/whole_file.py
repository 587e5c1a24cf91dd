"""The facts of one test file, for the rules that read it whole. Each kind loads on first use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.syntax.source import source_of

if TYPE_CHECKING:
    from collections.abc import Iterable

    from mihenk.changes import Tree
    from mihenk.syntax.facts.clock_checks import ClockCheck
    from mihenk.syntax.facts.draws import Draw
    from mihenk.syntax.facts.locators import Locator
    from mihenk.syntax.facts.mocks import Mocks
    from mihenk.syntax.facts.orders import OrderCheck
    from mihenk.syntax.facts.page_reads import PageRead
    from mihenk.syntax.facts.ports import Port
    from mihenk.syntax.facts.promises import DroppedPromise
    from mihenk.syntax.facts.races import CloseTimers, EarlyCheck
    from mihenk.syntax.facts.requests import Request
    from mihenk.syntax.facts.shared_state import Write
    from mihenk.syntax.facts.sleeps import Sleep
    from mihenk.syntax.facts.timed_waits import TimedWait
    from mihenk.syntax.source import Source


class Facts:
    """Any of these may raise UnreadableError."""

    def __init__(self, source: Source) -> None:
        self._source = source

    @property
    def advice(self) -> list[str]:
        """The names of the advice that fits the file's frameworks, the most particular first."""
        return self._source.advice

    def sleeps(self) -> Iterable[Sleep]:
        from mihenk.syntax.facts.sleeps import sleeps_in

        return sleeps_in(self._source)

    def timed_waits(self) -> Iterable[TimedWait]:
        from mihenk.syntax.facts.timed_waits import timed_waits_in

        return timed_waits_in(self._source)

    def close_timers(self) -> Iterable[CloseTimers]:
        if not self._source.mentions("calls-later", "sleep", "named-like-a-sleep"):
            return ()
        from mihenk.syntax.facts.races import close_timers_in

        return close_timers_in(self._source)

    def early_checks(self) -> Iterable[EarlyCheck]:
        source = self._source
        has_word = not source.vocabulary.words.isdisjoint(source.listed("starts-a-thread-words"))
        if not (has_word or source.mentions("starts-a-thread")):
            return ()
        from mihenk.syntax.facts.races import early_checks_in

        return early_checks_in(self._source)

    def clock_checks(self) -> Iterable[ClockCheck]:
        from mihenk.syntax.facts.clock_checks import clock_checks_in

        return clock_checks_in(self._source)

    def draws(self) -> Iterable[Draw]:
        source = self._source
        draws = source.mentions("draw", "generator", "faker")
        names = source.vocabulary.containing(source.listed("chance-words"))
        if not (draws or names):
            return ()
        from mihenk.syntax.facts.draws import draws_in, sampled_checks_in

        is_seeded = any(source.vocabulary.containing(["seed"]))
        return draws_in(source) if draws or is_seeded else sampled_checks_in(source, names)

    def locators(self) -> Iterable[Locator]:
        if not (
            self._source.mentions("finder") or self._source.vocabulary.words & {"page", "click"}
        ):
            return ()
        from mihenk.syntax.facts.locators import locators_in

        return locators_in(self._source)

    def page_reads(self) -> Iterable[PageRead]:
        if not self._source.mentions("page-action"):
            return ()
        from mihenk.syntax.facts.page_reads import page_reads_in

        return page_reads_in(self._source)

    def dropped_promises(self) -> Iterable[DroppedPromise]:
        from mihenk.syntax.facts.promises import dropped_promises_in

        return dropped_promises_in(self._source)

    def mocks(self, more_than: int) -> Iterable[Mocks]:
        if not self._source.mentions("mock", "stub"):
            return ()
        from mihenk.syntax.facts.mocks import mocks_in

        return mocks_in(self._source, more_than)

    def writes(self) -> Iterable[Write]:
        from mihenk.syntax.facts.shared_state import writes_in

        return writes_in(self._source)

    def ports(self) -> Iterable[Port]:
        source = self._source
        is_local = any(map(source.vocabulary.holds, ("localhost:", "127.0.0.1:")))
        if not (source.mentions("listens") or (is_local and source.mentions("connects"))):
            return ()
        from mihenk.syntax.facts.ports import ports_in

        return ports_in(self._source)

    def order_checks(self) -> Iterable[OrderCheck]:
        if not self._source.mentions("unordered"):
            return ()
        from mihenk.syntax.facts.orders import order_checks_in

        return order_checks_in(self._source)

    def requests(self) -> Iterable[Request]:
        source = self._source
        is_unrouted = any(map(source.vocabulary.holds, source.listed("unrouted-addresses")))
        if not (is_unrouted or source.mentions("connects")):
            return ()
        from mihenk.syntax.facts.requests import requests_in

        return requests_in(self._source)


def facts_of(path: str, text: str, project: Tree) -> Facts | None:
    """None in a language that we do not read."""
    source = source_of(path, text, project)
    return Facts(source) if source else None
