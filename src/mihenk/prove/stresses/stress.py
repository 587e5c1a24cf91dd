"""What a stress offers the search."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from mihenk.runners.model import Conditions


class Stress(NamedTuple):
    name: str
    rules: tuple[str, ...]  # those whose findings point to this stress
    # The runs to try, the most telling first. Each is given a seed of its own.
    runs: Iterator[Conditions]
    # How many of them cover the stress.
    enough: int
    least: int = 1  # with fewer, it has not been tried
    side_by_side: bool = True  # whether several may run at once
    share: int = 1  # of the time, against the others
    left: Callable[[], str] = lambda: ""  # what it has yet to try, however many runs it has had
    # Whether its likeliest runs are still to come, and worth more than a first try of another.
    is_pressing: Callable[[], bool] = lambda: False
