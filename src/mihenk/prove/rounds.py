"""The stress of each whole run of a hunt."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from mihenk.prove.stresses import load, zones
from mihenk.runners.base import Runner
from mihenk.runners.command import Command
from mihenk.runners.model import PLAIN, Conditions

_COVERING = 8  # so many rounds try each stress


class Round(NamedTuple):
    stress: str
    conditions: Conditions = PLAIN
    is_reversed: bool = False
    keeps_files: bool = False


def rounds() -> Iterator[Round]:
    far = [Conditions(timezone=zone) for zone in zones.ZONES if zones.is_installed(zone)]
    loads = (Round("load", each) for each in itertools.cycle(load.LEVELS))
    elsewhere = (Round("time zones", each) for each in itertools.cycle(far))
    yield Round("seeds")
    # Between them, the written order and its reverse put every test before every other.
    yield Round("shuffles", is_reversed=True)
    yield Round("seeds", keeps_files=True)
    yield Round("repeats", Conditions(repeat=2))
    while True:
        yield Round("shuffles")
        yield from itertools.islice(elsewhere, 1)
        yield Round("shuffles")
        yield next(loads)


def applies(each: Round, runner: Runner) -> bool:
    if each.stress == "shuffles":
        return not isinstance(runner, Command)
    return runner.can_repeat or not each.conditions.repeat


def stresses_for(runner: Runner) -> list[str]:
    first = itertools.islice(rounds(), _COVERING)
    return list(dict.fromkeys(each.stress for each in first if applies(each, runner)))
