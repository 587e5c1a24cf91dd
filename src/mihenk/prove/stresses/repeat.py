"""The test again in the same process, as a retry or a duplicate in a suite runs it.

Many runs in one process are also the cheapest way to meet a rare random value, or a race.
"""

import itertools
from collections.abc import Iterator

from mihenk.prove.stresses.stress import Stress
from mihenk.prove.trials import Trials
from mihenk.runners.model import Conditions

# No suite runs a test more often than this in one process.
MOST_REAL = 4
_MOST, _GROWTH, _SECONDS = 250, 10, 5.0
# Python lets a thread run for 5 ms, in which most tests are over, so their races seldom show.
_SWITCH_MICROSECONDS = 1


def stress(trials: Trials) -> Stress:
    rules = ("leaked-state", "unseeded-random")
    return Stress("repeats", rules, _runs(trials), enough=3, side_by_side=False)


def _runs(trials: Trials) -> Iterator[Conditions]:
    times = 2
    while True:
        yield Conditions(repeat=times, patience=_SECONDS)
        if trials.runner.sets_order:  # pytest stops by itself, however long it took to start
            for switch in itertools.cycle((None, _SWITCH_MICROSECONDS)):
                yield Conditions(repeat=_MOST, switch=switch, patience=_SECONDS)
        seconds = trials.seconds_of_latest("repeat")
        times = max(2, min(_MOST, int(times * min(_GROWTH, _SECONDS / seconds))))
