"""A result in words, for the terminal, for JSON and for a finding's card."""

import math

from mihenk.prove.model import Cause, Leak, Past, Report, Result
from mihenk.prove.replay import fields_of
from mihenk.runners.model import Conditions, Test
from mihenk.text import count

_MOST_NAMED = 3
_LEAKS = {
    "variable": "the environment variable {}",
    "folder": "the working folder",
    "attribute": "the attribute {}",
    "fixture": "the value of the fixture {}",
    "module": 'sys.modules["{}"]',
    "random": "the state of `random`",
    "file": "the file {}",
}


def describe(result: Result) -> str:
    gaps = f" Not covered: {'; '.join(result.not_covered)}." if result.not_covered else ""
    return _describe_runs(result) + gaps


def describe_hunt(report: Report) -> str:
    stable = [result for result in report.results if not result.failures]
    runs = count(report.whole_runs or 0, "whole run")
    if not stable:
        return f"After {runs}."
    weakest = min(stable, key=lambda result: len(result.runs))
    return f"After {runs}. Of the stable test that ran least: {describe(weakest)}"


def _describe_runs(result: Result) -> str:
    runs = count(len(result.runs), "run")
    if result.cause:
        return f"{describe_cause(result.cause)} It failed {len(result.failures)} of {runs}."
    if result.failures:
        is_slow = all(run.timed_out for run in result.runs)
        advice = " If it is only slow, raise --max-time." if is_slow else ""
        return f"It never passed, in {runs}.{advice}"
    percent = math.ceil(result.ruled_out * 1000) / 10
    return (
        f"No failure in {runs}, which rules out a failure rate of {percent:g}% or more "
        "over this mix of stresses, with 95% confidence."
    )


def describe_cause(cause: Cause) -> str:
    words = _describe_stress(cause)
    if not cause.is_narrowed:
        words += " The time ran out before these were narrowed down."
    if cause.is_by_import:
        files = dict.fromkeys(Test.from_id(each).file for each in cause.needs or cause.polluters)
        words += f" It is enough to import {_names(tuple(files))}: look outside the tests there."
    if cause.leaks:
        verb = "It relies on a change to" if cause.needs else "What leaks is"
        words += f" {verb} {_names(tuple(map(_describe_leak, cause.leaks)))}."
    return words


def _describe_leak(leak: Leak) -> str:
    return _LEAKS[leak.kind].format(leak.name)


def describe_past(past: Past) -> str:
    said = f"failed {past.failed} of {count(past.passed + past.failed, 'run')}"
    return f"{said}, and changed {count(past.flips, 'time')}" + ". Not found" * (not past.tests)


def _describe_stress(cause: Cause) -> str:
    conditions = cause.conditions
    if not cause.is_confirmed:
        seen = (
            f"alone and passed after {_names(cause.needs)}" if cause.needs else _stress(conditions)
        )
        return f"It failed {seen}, but no later run showed that to be the cause."
    if cause.needs:
        return f"It fails alone, and passes after {_names(cause.needs)}."
    if cause.kind == "order":
        return f"It passes alone, and fails {_stress(conditions)}."
    if cause.kind == "repeat":
        return f"It passes at first, and fails {_stress(conditions)}."
    if cause.kind == "seed":
        stress = "" if conditions.kind == "seed" else f" {_stress(conditions)}"
        return f"It fails with the seed {conditions.seed}{stress}, and passes with others."
    if cause.kind == "leftovers":
        first, second = ("passes", "fails") if cause.tries > 1 else ("fails", "passes")
        return f"It {first} at first, and then {second} on the files that it left behind."
    if cause.kind == "rerun":
        stress = "" if conditions.kind == "seed" else f" {_stress(conditions)}"
        return f"It fails now and then{stress}, and no seed, time or order decides when."
    return f"It fails {_stress(conditions)}."


def _stress(conditions: Conditions) -> str:
    if conditions.busy:
        return f"on a busy machine, with {conditions.busy} other processes on each core"
    if conditions.pause:
        return f"on a busy machine, when it is held up for {conditions.pause} ms at most"
    if conditions.switch:
        return "when Python switches between its threads as often as it can"
    if conditions.neighbours:
        return f"after {_names(conditions.neighbours)}"
    if conditions.repeat:
        return f"on run {conditions.repeat} in one process"
    if conditions.timezone:
        hours = ", in some hours of the day" if conditions.clock else ""
        return f"in the time zone {conditions.timezone}{hours}"
    if conditions.clock:
        return f"when the clock starts at {conditions.clock}"
    return f"with the seed {conditions.seed}"


def describe_reruns(result: Result) -> str:
    if not (result.reproduction and result.reproduction.runs):
        return "The time ran out before this command could be run again:"
    _, runs, failures, _ = result.reproduction
    return f"This command failed {failures} of {count(runs, 'time')}:"


def describe_left_out(paths: tuple[str, ...]) -> str:
    return (
        f"Left out of the copy, as too large or not readable: {', '.join(paths)}. To bring one "
        "in, use `prove --copy PATH` or the setting checkout.copy."
    )


def stress_fields(cause: Cause) -> dict[str, object]:
    """The cause as JSON gives it."""
    return {
        "kind": cause.kind,
        "description": describe_cause(cause),
        "confirmed": cause.is_confirmed,
        **fields_of(cause.conditions),
        **({"leaked": [leak._asdict() for leak in cause.leaks]} if cause.leaks else {}),
        **({"passes_with": list(cause.needs)} if cause.needs else {}),
    }


def _names(tests: tuple[str, ...]) -> str:
    others = len(tests) - _MOST_NAMED
    return ", ".join(tests[:_MOST_NAMED]) + (f" and {others} more" if others > 0 else "")
