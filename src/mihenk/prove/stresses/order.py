"""Other tests before this one, in the same process."""

import itertools
import random
from collections.abc import Callable, Iterable, Iterator

from mihenk.prove.stresses.stress import Stress
from mihenk.runners.model import Conditions, Test

Tests = tuple[str, ...]

_ENOUGH, _EARLY_SHUFFLES, _LEAST_ROUNDS = 10, 4, 8


def stress(test: Test, circles: Iterable[list[Test]]) -> Stress:
    return Stress("order", (), _runs(test, circles), _ENOUGH, side_by_side=False)


def _runs(test: Test, circles: Iterable[list[Test]]) -> Iterator[Conditions]:
    groups: list[Tests] = []
    for circle in circles:
        ids = [each.id for each in circle]
        others = tuple(each for each in ids if each != test.id)
        if not others or others in groups:
            continue
        # As the suite runs them, which is where a test that needs another passes.
        if earlier := tuple(itertools.takewhile(lambda each: each != test.id, ids)):
            yield Conditions(neighbours=earlier)
        # The next circle is wider, and may take long to list and to run.
        yield from (_shuffled(others) for _ in range(1 if groups else _EARLY_SHUFFLES))
        groups.append(others)
    # In a crowd, one neighbour may tidy up after another, so each also comes by itself.
    singles = list(dict.fromkeys(itertools.chain(*groups)))
    for number in range(max(len(singles), _LEAST_ROUNDS) if singles else 0):
        yield from map(_shuffled, (*groups, (singles[number % len(singles)],)))


def _shuffled(neighbours: Tests) -> Conditions:
    return Conditions(neighbours=neighbours, shuffle=random.randrange(1, 10_000))


def narrow(tests: Tests, suffices: Callable[[Tests], bool]) -> Tests:
    """A part of the tests that suffices, and from which no one test can go."""
    # Mostly one test is enough, and then the half that was not tried needs no run.
    known = guess = tests
    while len(guess) > 1:
        first, second = guess[: len(guess) // 2], guess[len(guess) // 2 :]
        known, guess = (first, first) if suffices(first) else (known, second)
    return guess if guess == known or suffices(guess) else _whittle(known, suffices)


def _whittle(kept: Tests, suffices: Callable[[Tests], bool]) -> Tests:
    """Delta debugging: leave out ever smaller stretches."""
    size = len(kept)
    while len(kept) > 1:
        size = (min(size, len(kept)) + 1) // 2
        rests = (kept[:start] + kept[start + size :] for start in range(0, len(kept), size))
        if smaller := next(filter(suffices, rests), None):
            kept, size = smaller, 2 * size
        elif size == 1:
            break
    return kept
