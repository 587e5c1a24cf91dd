"""Delta debugging: the few, among many tests or changes, that are enough for an outcome."""

from collections.abc import Callable
from functools import cache

Items = tuple[str, ...]


def narrow(items: Items, suffices: Callable[[Items], bool]) -> Items:
    """A part that suffices, in its order, and from which no one item can go. All do suffice."""
    suffices = cache(suffices)
    # Mostly one is enough, and then the half that was not tried needs no run.
    known = guess = items
    while len(guess) > 1:
        first, second = guess[: len(guess) // 2], guess[len(guess) // 2 :]
        known, guess = (first, first) if suffices(first) else (known, second)
    if guess == known or suffices(guess):
        return guess
    return _pruned(_several(known, suffices), suffices)


def _several(rest: Items, suffices: Callable[[Items], bool]) -> Items:
    """The last of the shortest start that suffices is needed. So each costs one bisection."""
    needed: Items = ()
    while rest and not (needed and suffices(needed)):
        short, long = 0, len(rest)
        while long - short > 1:
            middle = (short + long) // 2
            short, long = (short, middle) if suffices(rest[:middle] + needed) else (middle, long)
        rest, needed = rest[: long - 1], (rest[long - 1], *needed)
    return needed


def _pruned(kept: Items, suffices: Callable[[Items], bool]) -> Items:
    """One may have been needed only to outweigh another that has gone since."""
    while len(kept) > 1:
        rests = (kept[:number] + kept[number + 1 :] for number in range(len(kept)))
        if not (smaller := next(filter(suffices, rests), None)):
            break
        kept = smaller
    return kept
