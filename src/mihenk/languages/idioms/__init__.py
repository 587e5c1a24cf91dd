"""How each ecosystem sleeps, draws at random, reads the clock, mocks and waits."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from mihenk.languages.names import Names

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

NONE = Names()
SECONDS, MILLISECONDS = 1.0, 0.001
# Parts of the names that projects give to their own sleep helpers.
SLEEP_CUES = "sleep delay pause settle snooze"


class Generator(NamedTuple):
    """A random generator that the whole process shares, and the calls that seed or replace it."""

    draws: Names
    seeds: Names = NONE
    advice: str = ""


class Wait(NamedTuple):
    """Calls that wait for something, for at most the time in one of their arguments."""

    calls: Names
    position: int | None = None
    keyword: str = "timeout"
    unit: float | None = SECONDS  # of a plain number; None where one is not a time
    raises: bool = True  # else it returns whether it succeeded


class Idioms(NamedTuple):
    # By rule, lower-case text without which it has nothing to find; `·` stands for a space.
    cues: Mapping[str, str]
    # Text that gives a framework away, and the name of the advice that fits it.
    frameworks: Sequence[tuple[str, str]] = ()

    sleeps: Names = NONE
    # Sleeps that go through a browser driver: never virtual, and never a fake's slow work.
    browser_sleeps: Names = NONE
    # Calls whose callback runs at once, as part of the test's own flow.
    runners: Names = NONE
    # Calls whose callback is a loop's body.
    repeaters: Names = NONE
    # Calls and decorators that make timers virtual, that make them real again, and that stop
    # the clock but leave timers alone.
    fake_timers: Names = NONE
    real_timers: Names = NONE
    frozen_clocks: Names = NONE
    # Calls that replace whatever their arguments name.
    patches: Names = NONE

    shared_generators: Sequence[Generator] = ()
    # Constructors that take a seed, and calls that take a generator as an optional last argument.
    generators: Names = NONE
    shufflers: Names = NONE
    # Files that set up every test in or under their folder, and plugins that seed the tests.
    setup_files: Sequence[str] = ()
    seeding_plugins: Sequence[str] = ()
    manifests: Sequence[str] = ()

    clocks: Names = NONE
    # Calls that give the time since an instant or that a callback took; and stopwatches.
    timers: Names = NONE
    # Whether `assertLessThan(a, b)` says that b is the lesser.
    bound_comes_first: bool = False

    mocks: Names = NONE
    # Calls that give a mock its behaviour; the mock is their first argument, or else their receiver.
    stubs: Names = NONE

    # Calls whose result must be awaited; and pairs of a chain's start and the steps that run it.
    awaitables: Names = NONE
    lazy_checks: Sequence[tuple[Names, Names]] = ()

    waits: Sequence[Wait] = ()


@cache
def idioms_of(language: str) -> Idioms:
    idioms: Idioms = import_module(f"{__name__}.{language}").IDIOMS
    return idioms


def cues(**by_rule: str) -> dict[str, str]:
    return {rule.replace("_", "-"): listed for rule, listed in by_rule.items()}
