"""File times that move in ticks, as on Windows and on Linux before 6.13.

Two changes within a tick get the same time, so a cache that goes by it misses the second. Python's
own list of the modules in a folder is such a cache.
"""

import itertools
from collections.abc import Iterator

from mihenk.prove.model import Run
from mihenk.prove.stresses.stress import Stress
from mihenk.prove.trials import Trials
from mihenk.runners.model import Conditions

# In microseconds. The first is Debian's; a longer one fails tests that few machines would.
# The second changes what a time reads, but no two changes fall within it.
_TICK, _FINE_TICK = 4_000, 10
_REPEATS, _SECONDS, _PAIRS = 20, 2.0, 12


def stress(trials: Trials) -> Stress:
    return Stress("file times", (), _runs(trials), enough=1, least=0, side_by_side=False)


def _runs(trials: Trials) -> Iterator[Conditions]:
    yield Conditions(tick=_TICK, repeat=_REPEATS, patience=_SECONDS)
    # The first change may be that of the test before it. Where a tick ends is chance.
    own = trials.test
    others = [each.id for each in trials.runner.neighbours(own)[0](trials.deadline)]
    for other in itertools.islice(itertools.cycle(x for x in others if x != own.id), _PAIRS):
        yield Conditions(tick=_TICK, neighbours=(other,))


def checked(trials: Trials, failed: Run) -> Run | None:
    """The failure, with no tick if it needs none. None if no real machine would cause it.

    Only Python sees the ticks. A test that compares a time with another program's reading of it
    fails with the finest tick too.
    """
    without = trials.run(failed.conditions._replace(tick=None))
    if without.failed:
        return without
    fine = failed.conditions._replace(tick=_FINE_TICK)
    return None if any(trials.run(fine).failed for _ in range(2)) else failed
