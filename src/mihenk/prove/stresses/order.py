"""Other tests before this one, in the same process."""

import itertools
import random
from collections.abc import Callable, Iterable, Iterator

from mihenk.prove.stresses.stress import Stress
from mihenk.prove.trials import Trials
from mihenk.runners.model import Conditions, Status, Test

Tests = tuple[str, ...]

_ENOUGH, _LEAST_ROUNDS, _MOST_FALSE_LEADS = 10, 8, 3
# A runner's own shuffle puts a given neighbour first only half the time.
_SHUFFLES = 6
# Most real flaky tests depend on order, and narrowing needs time of its own afterwards.
_SHARE = 4


def stress(
    trials: Trials, circles: Iterable[list[Test]], alone: Status, seconds: Callable[[], float]
) -> Stress:
    """`alone` is how the test ends by itself. Neighbours get these seconds of each run."""
    order = _Order(trials, alone, seconds)
    return Stress(
        "order",
        ("leaked-state",),
        order.runs(circles),
        _ENOUGH,
        side_by_side=False,
        share=_SHARE,
        left=lambda: order.left,
        is_pressing=lambda: bool(order.unmet()),
    )


def new_shuffle() -> int:
    return random.randrange(1, 10_000)


class _Order:
    def __init__(self, trials: Trials, alone: Status, seconds: Callable[[], float]) -> None:
        self.left = ""
        self._trials, self._alone, self._seconds = trials, alone, seconds
        self._unmet: Tests = ()
        self._paired: set[str] = set()
        self._fatal: set[str] = set()  # those that hang or end the process
        self._false_leads = 0

    def unmet(self) -> Tests:
        """The tests of its own file that have yet to run before it."""
        met = {*self._fatal, *(self._trials.latest.before if self._trials.latest else ())}
        self._unmet = tuple(each for each in self._unmet if each not in met)
        return self._unmet

    def runs(self, circles: Iterable[list[Test]]) -> Iterator[Conditions]:
        own, sets_order = self._trials.test.id, self._trials.runner.sets_order
        groups: list[Tests] = []
        for number, circle in enumerate(circles):
            ids = [each.id for each in circle]
            others = tuple(each for each in ids if each != own)
            if not others or any(set(others) <= set(group) for group in groups):
                continue
            self.left = f"not every one of {len(others)} or more neighbours was tried"
            # As the suite runs them, which is where a test that needs another passes.
            earlier = tuple(itertools.takewhile(lambda each: each != own, ids))
            first: Tests = ()
            if sets_order and not number:
                # A suite mostly passes as written, so a polluter is likelier among the later tests.
                later = others[len(earlier) :]
                first = later + earlier if self._alone == "passed" else earlier
                yield from self._each_of(first)
            if earlier != first:
                yield from self._crowd(earlier, None)
            for _ in range(1 if sets_order else _SHUFFLES):
                yield from self._crowd(others, new_shuffle())
            if sets_order:
                yield from self._pairs(others)
            groups.append(others)
        self.left = ""
        # A test that has already run may be proof against a neighbour, so each also comes alone.
        singles = list(dict.fromkeys(itertools.chain(*groups)))
        for number in range(max(len(singles), _LEAST_ROUNDS) if singles else 0):
            for group in (groups[number % len(groups)], (singles[number % len(singles)],)):
                yield from self._crowd(group, new_shuffle())

    def _each_of(self, tests: Tests) -> Iterator[Conditions]:
        """Where one run has no time for them all, the next goes on from where it stopped."""
        self._unmet = tests
        while waiting := self._unmet:
            yield from self._crowd(waiting, None)
            if self.unmet() == waiting:  # none of them can be run
                self._unmet = ()

    def _crowd(self, tests: Tests, shuffle: int | None) -> Iterator[Conditions]:
        while tests := tuple(each for each in tests if each not in self._fatal):
            conditions = Conditions(neighbours=tests, shuffle=shuffle, patience=self._seconds())
            yield conditions
            run = self._trials.latest
            if run is None or run.status != "not run" or not run.stopped_by:
                return
            if run.stopped_by not in tests:
                return
            self._fatal.add(run.stopped_by)

    def _pairs(self, others: Tests) -> Iterator[Conditions]:
        """In a crowd, one neighbour tidies up after another. So the test follows each in turn."""
        test = self._trials.test
        while self._false_leads < _MOST_FALSE_LEADS:
            done = self._paired | self._fatal
            waiting = [each for each in others if each not in done]
            if not waiting:
                return
            turns = [each for other in waiting for each in (Test.from_id(other), test)]
            ran = self._trials.run_many(turns, Conditions(patience=self._seconds()))
            turned = (
                number
                for number, (each, verdict) in enumerate(ran)
                if each.id == test.id and verdict.status not in (self._alone, "not run")
            )
            end = next(turned, None)
            before = tuple(each.id for each, _ in ran[:end] if each.id != test.id)
            self._paired.update(before or waiting)
            if end is not None and before:
                yield from (Conditions(neighbours=x) for x in dict.fromkeys([before[-1:], before]))
                self._false_leads += 1
            elif len(before) < len(waiting):
                yield from self._crowd(others, new_shuffle())
