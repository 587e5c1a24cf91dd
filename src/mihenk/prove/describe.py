"""A result in words, for the terminal, for JSON and for a finding's card."""

import math

from mihenk.prove.model import Cause, Result
from mihenk.prove.replay import fields_of
from mihenk.runners.model import Conditions
from mihenk.text import count

_MOST_NAMED = 3


def describe(result: Result) -> str:
    gaps = f" Not covered: {'; '.join(result.not_covered)}." if result.not_covered else ""
    return _describe_runs(result) + gaps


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
    conditions = cause.conditions
    if not cause.is_confirmed:
        return f"It failed {_stress(conditions)}, but no later run showed that to be the cause."
    if cause.needs:
        return f"It fails alone, and passes after {_names(cause.needs)}."
    if cause.kind == "order":
        return f"It passes alone, and fails {_stress(conditions)}."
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
    if conditions.neighbours:
        return f"after {_names(conditions.neighbours)}"
    if conditions.timezone:
        hours = ", in some hours of the day" if conditions.clock else ""
        return f"in the time zone {conditions.timezone}{hours}"
    if conditions.clock:
        return f"when the clock starts at {conditions.clock}"
    return f"with the seed {conditions.seed}"


def describe_reruns(result: Result) -> str:
    if not (result.reproduction and result.reproduction.runs):
        return "The time ran out before this command could be run again:"
    _, runs, failures = result.reproduction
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
        **({"passes_with": list(cause.needs)} if cause.needs else {}),
    }


def _names(tests: tuple[str, ...]) -> str:
    others = len(tests) - _MOST_NAMED
    return ", ".join(tests[:_MOST_NAMED]) + (f" and {others} more" if others > 0 else "")
