"""From a run that passed and one that failed, to what makes the difference.

A test that fails by chance can seem to follow any stress for a while, so each suspect has to
predict the outcome of further runs, and of more of them where runs are quick.
"""

import contextlib
import time
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from mihenk.prove.model import Cause, Run
from mihenk.prove.narrowing import Items, narrow
from mihenk.prove.stresses import load, order, zones
from mihenk.prove.trials import OutOfTimeError, Trials
from mihenk.runners.model import PLAIN, Conditions, Status

_TRIES_UNDER_LOAD, _TRIES_BY_CHANCE = 20, 200
_OTHER_SHUFFLES = 12
# However slow its runs are. A test that fails half the time seems to follow a stress for one
# round in four.
_LEAST_ROUNDS = 3


def explain(trials: Trials, passed: Run, failed: Run) -> Cause:
    """One of the two is the first run, which had nothing but its seed."""
    good, bad = passed.conditions, failed.conditions
    try:
        return (
            _by_repeat(trials, bad)
            or _by_stress(trials, good, failed)
            or _by_seed(trials, good, bad)
            or _by_leftovers(trials, bad)
            or _by_chance(trials, bad)
        )
    except OutOfTimeError:
        cause = unpinned(bad) if bad.kind == "load" else Cause(bad.kind, bad)
        if good.neighbours:
            cause = Cause("order", bad, needs=good.neighbours)
        return cause._replace(is_confirmed=False)


def unpinned(conditions: Conditions) -> Cause:
    """For a failure that nothing decides: the same stress, run until the test fails."""
    loose = conditions._replace(seed=None)
    if loose.kind == "load":
        return Cause("load", loose, _TRIES_UNDER_LOAD)
    return Cause("rerun", loose, _TRIES_BY_CHANCE)


def _by_repeat(trials: Trials, bad: Conditions) -> Cause | None:
    """The same run in its process fails, whatever the seed."""
    if bad.kind != "repeat":
        return None
    if in_files := _by_leftovers(trials, bad):
        return in_files
    for _ in _rounds(trials, least=2, most=6, seconds=3):
        run = trials.run(bad._replace(seed=None))
        if not run.failed or run.conditions.repeat != bad.repeat:
            return None
    return Cause("repeat", bad)


def _by_stress(trials: Trials, good: Conditions, failed: Run) -> Cause | None:
    """A zone, a time or an order that decides the outcome, whatever the seed."""
    bad = failed.conditions
    if good.kind == bad.kind or {"load", "repeat"} & {good.kind, bad.kind}:
        return None
    if not _differ(trials, good._replace(seed=bad.seed), bad._replace(seed=good.seed)):
        return None
    good, bad = _narrowed(trials, good, "passed"), _narrowed(trials, bad, "failed")
    is_narrowed = time.monotonic() < trials.deadline or len(good.neighbours + bad.neighbours) < 2
    with contextlib.suppress(OutOfTimeError):
        if not _always_differ(trials, good._replace(seed=None), bad._replace(seed=None)):
            return None
    if bad.neighbours or good.neighbours:
        return Cause("order", bad, needs=good.neighbours, is_narrowed=is_narrowed)
    if bad.clock or good.clock:
        return Cause("clock", bad._replace(clock=bad.clock or failed.began.replace(microsecond=0)))
    return Cause("timezone", _with_zone(trials, failed))


def _by_seed(trials: Trials, good: Conditions, bad: Conditions) -> Cause | None:
    alone = Conditions(seed=bad.seed)
    if bad.neighbours and not good.neighbours:
        # It may need no neighbour, but only another seed.
        rounds = _rounds(trials, least=1, most=12, seconds=6)
        runs = (_afresh(trials, PLAIN) for _ in rounds)
        alone = next((run.conditions for run in runs if run.failed), alone)
    # With neighbours that draw numbers too, a seed means something else than it does alone.
    for suspect in dict.fromkeys([alone] if bad.kind == "load" else [alone, bad]):
        if _always_differ(trials, good, suspect, _LEAST_ROUNDS):
            return Cause("seed", _narrowed(trials, suspect, "failed"))
    return None


def _by_leftovers(trials: Trials, bad: Conditions) -> Cause | None:
    """Files that the test itself leaves behind, and that turn its next run the other way."""
    if bad.kind == "load":
        return None
    seen = set()
    for _ in _rounds(trials, least=2, most=8, seconds=4):
        trials.reset()
        first, second = trials.run(PLAIN).status, trials.run(PLAIN).status
        seen.add(first)
        if {first, second} != {"passed", "failed"} or len(seen) > 1:
            return None
    return Cause("leftovers", PLAIN, tries=1 if "failed" in seen else 2)


def _by_chance(trials: Trials, bad: Conditions) -> Cause:
    """Nothing decides it, but a stress may make it likelier.

    Load is always a suspect, since the machine may have been busy of itself.
    """
    stressed = bad._replace(seed=None)
    suspects = [stressed] if bad.kind == "load" else [stressed, load.LEVELS[0]]
    suspects = [each for each in suspects if each != PLAIN]
    # Thread switches come with repeats, which by themselves give chance more tries.
    control = stressed._replace(switch=None) if bad.switch else PLAIN
    failures, rounds = Counter([stressed]), 0
    with contextlib.suppress(OutOfTimeError):
        for _ in _rounds(trials, least=_LEAST_ROUNDS, most=20, seconds=10):
            runs = (*suspects, control, control)
            failures.update(each for each in runs if _ends(trials, each, "failed"))
            rounds += 1
            if rounds >= _LEAST_ROUNDS and failures.total() >= (8 if failures[control] else 3):
                break
    likeliest = max(suspects, key=failures.__getitem__)
    if failures[likeliest] <= 1.5 * failures[control]:
        return unpinned(control)
    is_confirmed = rounds >= _LEAST_ROUNDS and failures[likeliest] > 1
    return unpinned(likeliest)._replace(is_confirmed=is_confirmed)


def _rounds(trials: Trials, *, least: int, most: int, seconds: float) -> Iterator[int]:
    end = min(time.monotonic() + seconds, (time.monotonic() + trials.deadline) / 2)
    return (number for number in range(most) if number < least or time.monotonic() < end)


def _afresh(trials: Trials, conditions: Conditions) -> Run:
    trials.reset()
    return trials.run(conditions)


def _ends(trials: Trials, conditions: Conditions, status: Status) -> bool:
    return _afresh(trials, conditions).status == status


def _differ(trials: Trials, good: Conditions, bad: Conditions) -> bool:
    return _ends(trials, bad, "failed") and _ends(trials, good, "passed")


def _always_differ(trials: Trials, good: Conditions, bad: Conditions, least: int = 1) -> bool:
    return all(_differ(trials, good, bad) for _ in _rounds(trials, least=least, most=8, seconds=4))


def _narrowed(trials: Trials, conditions: Conditions, status: Status) -> Conditions:
    """With as few of the neighbours as still give this outcome, or as the time allows."""

    def suffices(simpler: Conditions) -> bool:
        with contextlib.suppress(OutOfTimeError):
            return _ends(trials, simpler, status)
        return False

    working = {conditions.neighbours: conditions}

    def suffice(tests: Items) -> bool:
        more = _OTHER_SHUFFLES if trials.runner.reshuffles and conditions.shuffle else 0
        for shuffle in (conditions.shuffle, *(order.new_shuffle() for _ in range(more))):
            if suffices(simpler := conditions._replace(neighbours=tests, shuffle=shuffle)):
                working[tests] = simpler
                return True
        return False

    narrowed = working[narrow(conditions.neighbours, suffice)]
    as_written = narrowed._replace(shuffle=None)
    return as_written if narrowed == as_written or suffices(as_written) else narrowed


def _with_zone(trials: Trials, failed: Run) -> Conditions:
    """The zone and, for a test that fails there only in some hours, the time as well."""
    zone = failed.conditions.timezone or zones.local_zone()
    pinned = failed.conditions._replace(timezone=zone)
    if not trials.is_reached:
        return pinned
    now = zones.local_time(failed.began, zone)
    # Far from UTC the date differs for over ten hours a day, and agrees for ten at least.
    later = (pinned._replace(clock=now + timedelta(hours=hours)) for hours in (8, 16))
    with contextlib.suppress(OutOfTimeError):
        if all(_ends(trials, each, "failed") for each in later):
            return pinned
    return pinned._replace(clock=now)
