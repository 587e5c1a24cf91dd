"""A busy machine: competing processes, and pauses like those of a throttled container."""

import contextlib
import itertools
import random
import sys
import time
from collections.abc import Iterator

import psutil

from mihenk import process
from mihenk.prove.stresses.stress import Stress
from mihenk.runners.model import Conditions

# A paused test still gets a fifth of the time, and is never held for long enough to pass a
# sound time-out.
_PAUSED_SLOWDOWN = 5
_LOOK_SECONDS = 0.005
# Pauses expose more than competition does, and cost less, so they come first and more often.
LEVELS = (
    *(Conditions(pause=300), Conditions(pause=300), Conditions(busy=4)),
    *(Conditions(pause=100), Conditions(pause=300), Conditions(busy=6)),
)
# Linux may share the processor by session, so each process needs its own to count.
_BURN = """
import os, sys
for _ in range(int(sys.argv[1]) - 1):
    if not os.fork():
        os.setsid()
        break
while True:
    pass
"""


def stress() -> Stress:
    rules = ("hard-sleep", "short-timeout", "time-dependency", "missing-await")
    return Stress("load", rules, itertools.cycle(LEVELS), enough=3, side_by_side=False)


def slowdown(conditions: Conditions) -> int:
    return ((conditions.busy or 0) + 1) * (_PAUSED_SLOWDOWN if conditions.pause else 1)


@contextlib.contextmanager
def contention(conditions: Conditions) -> Iterator[None]:
    if not conditions.busy:
        yield
        return
    count = conditions.busy * process.usable_cores()
    with process.started([sys.executable, "-I", "-S", "-c", _BURN, str(count)]):
        yield


def wait(job: process.Job, conditions: Conditions, deadline: float) -> int | None:
    """The job's exit code, or None at the deadline. Meanwhile it is paused, if that is asked."""
    while conditions.pause and time.monotonic() < deadline:
        longest = conditions.pause / 1000
        running = random.uniform(0.2, 1.2) * longest / _PAUSED_SLOWDOWN
        if (code := job.wait(running)) is not None:
            return code
        # Pauses tell most while a test waits on a timer, and only cost time while its runner loads.
        family = _family(job)
        patience = min(deadline, time.monotonic() + random.uniform(0, 2) * longest)
        while any(map(_is_computing, family)) and time.monotonic() < patience:
            if (code := job.wait(_LOOK_SECONDS)) is not None:
                return code
        with _paused(job):
            time.sleep(random.uniform(0.3, 1) * longest)
    return job.wait(max(0, deadline - time.monotonic()))


def _family(job: process.Job) -> list[psutil.Process]:
    leader = psutil.Process(job.pid)
    return [leader, *leader.children(recursive=True)]


def _is_computing(member: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return member.status() == psutil.STATUS_RUNNING
    return False


@contextlib.contextmanager
def _paused(job: process.Job) -> Iterator[None]:
    """Most of the job's processes, but not all: a browser or server must also fall behind."""
    chosen = [each for each in _family(job) if random.random() < 0.8]
    try:
        for each in chosen:
            with contextlib.suppress(psutil.Error):
                each.suspend()
        yield
    finally:
        for each in chosen:
            with contextlib.suppress(psutil.Error):
                each.resume()
