"""How each ecosystem sleeps, draws at random, finds elements, reads the clock, mocks and waits."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from mihenk.languages.names import Names

if TYPE_CHECKING:
    from collections.abc import Sequence

NONE = Names()
SECONDS, MILLISECONDS = 1.0, 0.001


class Generator(NamedTuple):
    """A random generator that the whole process shares, and the calls that seed or replace it."""

    draws: Names
    seeds: Names = NONE
    # Methods that draw from it unless they are given another generator.
    shuffles: Names = NONE
    advice: str = ""


class Driver(NamedTuple):
    """A library whose calls are asynchronous, in a file with one of its signs."""

    signs: Sequence[str]
    calls: Names
    subjects: Names  # the steps that give something to call them on


class Wait(NamedTuple):
    """Calls that wait for something, for at most the time in one of their arguments."""

    calls: Names
    position: int | None = None
    keyword: str = "timeout"
    unit: float | None = SECONDS  # of a plain number; None where one is not a time
    raises: bool = True  # else it returns whether it succeeded
    reach: int = 100  # how many characters may lie between the name and the keyword


class Idioms:
    """A language lists those that it has."""

    # Text that gives a framework away, and the name of the advice that fits it.
    frameworks: Sequence[tuple[str, str]] = ()

    sleeps = NONE
    # Those of them that virtual time leaves alone.
    real_sleeps = NONE
    # Sleeps that go through a browser driver, and calls that are one when given a number.
    browser_sleeps = NONE
    numeric_waits = NONE
    # Calls that run a callback after a time, and that give a channel which delivers after one.
    schedulers = NONE
    alarms = NONE
    # Calls whose callback runs at once, as part of the test's own course; and over and over.
    runners = NONE
    repeaters = NONE
    # What makes timers virtual, makes them real again, and stops the clock but leaves timers alone.
    fake_timers = NONE
    real_timers = NONE
    frozen_clocks = NONE
    # Calls that replace whatever their arguments name.
    patches = NONE

    shared_generators: Sequence[Generator] = ()
    # Constructors that take a seed.
    generators = NONE
    # Files that set up every test in or under their folder.
    setup_files: Sequence[str] = ()
    # Plugins that seed the shared generators, each with a file that would name it.
    seeding_plugins: tuple[tuple[str, str], ...] = ()

    # Calls that take a selector, and calls that give a list of elements.
    finders = NONE
    lists = NONE

    clocks = NONE
    clock_fields = NONE
    # Calls that give the time since an instant or that a callback took; and stopwatches.
    timers = NONE

    mocks = NONE
    # Calls that give a mock its behaviour. The mock is their receiver or first argument.
    stubs = NONE

    # Calls whose result must be awaited: always, when the file awaits the same callee elsewhere,
    # and when they are given an asynchronous callback.
    awaitables = NONE
    awaitables_by_example = NONE
    awaitables_by_callback = NONE
    # By a word that gives a framework away, the calls that block there despite their names.
    blocking: Sequence[tuple[str, Names]] = ()
    # Steps that make an assertion asynchronous, and how asynchronous methods' names end.
    async_modifiers = NONE
    async_suffix = ""
    drivers: Sequence[Driver] = ()
    # The start of a chain that checks nothing, and the steps that run it.
    lazy_checks: Sequence[tuple[Names, Names]] = ()

    waits: Sequence[Wait] = ()


@cache
def idioms_of(language: str) -> Idioms:
    idioms: Idioms = import_module(f"{__name__}.{language}").IDIOMS
    return idioms
