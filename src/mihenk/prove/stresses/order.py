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
_MOST_UNTIDY = 6  # each costs a process of its own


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
        is_pressing=order.is_pressing,
    )


def new_shuffle() -> int:
    return random.randrange(1, 10_000)


def _each_file_first(tests: Tests) -> Tests:
    """The tests of a file often leak alike, so one of each comes before time can run out.

    The rest stay together, or each would set up the fixtures of its file again.
    """
    firsts: dict[str, str] = {}
    for test in tests:
        firsts.setdefault(Test.from_id(test).file, test)
    return tuple(dict.fromkeys([*firsts.values(), *tests]))


class _Order:
    def __init__(self, trials: Trials, alone: Status, seconds: Callable[[], float]) -> None:
        self.left = ""
        self._trials, self._alone, self._seconds = trials, alone, seconds
        self._nearest: Tests = ()
        self._met: set[str] = set()  # those that have run before it, or never can
        self._put_off: Iterable[Conditions] = ()
        self._paired: set[str] = set()
        self._fatal: set[str] = set()  # those that hang or end the process
        self._false_leads = 0

    def is_pressing(self) -> bool:
        """Whether a test of its own file has yet to run before it."""
        return bool(self._unmet(self._nearest))

    def runs(self, circles: Iterable[list[Test]]) -> Iterator[Conditions]:
        own = self._trials.test.id
        groups: list[Tests] = []
        for number, circle in enumerate(circles):
            ids = [each.id for each in circle]
            others = tuple(each for each in ids if each != own)
            if not others or any(set(others) <= set(group) for group in groups):
                continue
            self.left = f"not every one of {len(others)} or more neighbours was tried"
            # As the suite runs them, which is where a test that needs another passes.
            earlier = tuple(itertools.takewhile(lambda each: each != own, ids))
            if self._trials.runner.sets_order:
                yield from self._chosen(others, earlier, is_own_file=not number)
            else:
                yield from self._crowd(earlier, None)
                for _ in range(_SHUFFLES):
                    yield from self._crowd(others, new_shuffle())
            groups.append(others)
        yield from self._put_off
        # A test that has already run may be proof against a neighbour, so each also comes alone.
        singles = list(dict.fromkeys(itertools.chain(*groups)))
        for each in self._untidy(singles)[:_MOST_UNTIDY]:
            yield from self._crowd((each,), None)
        self.left = ""
        for number in range(max(len(singles), _LEAST_ROUNDS) if singles else 0):
            for group in (groups[number % len(groups)], (singles[number % len(singles)],)):
                yield from self._crowd(group, new_shuffle())

    def _chosen(self, others: Tests, earlier: Tests, *, is_own_file: bool) -> Iterator[Conditions]:
        """New neighbours tell the most, so other orders of these wait for one run of the next."""
        # A suite mostly passes as written, so a polluter is likelier among the later tests.
        later = self._unmet(others[len(earlier) :]) if self._alone == "passed" else ()
        first = _each_file_first(later) + earlier
        if is_own_file:
            self._nearest = first
        yield from self._crowd(first, None)
        yield from self._put_off
        # Where one run has no time for them all, the next goes on with the rest.
        while waiting := self._unmet(first):
            yield from self._crowd(_each_file_first(waiting), None)
            if self._unmet(first) == waiting:  # none of them can be run
                self._met.update(waiting)
        pairs = self._pairs(others)
        if is_own_file:  # the likeliest, and few
            yield from pairs
        as_written = self._crowd(earlier if later else (), None)
        self._put_off = itertools.chain(pairs, as_written, self._crowd(others, new_shuffle()))

    def _untidy(self, tests: list[str]) -> list[str]:
        """Those seen to leave something changed, and first one for each such change.

        Code often reads its folder or a variable once and keeps it. In a crowd it has done so
        before the change is made.
        """
        changes = self._trials.runner.untidy()
        found = [each for each in tests if each in changes]
        one_each = {changes[each]: each for each in found}
        return list(dict.fromkeys([*one_each.values(), *found]))

    def _unmet(self, tests: Tests) -> Tests:
        self._met.update(self._fatal, self._trials.latest.before if self._trials.latest else ())
        return tuple(each for each in tests if each not in self._met)

    def _crowd(self, tests: Tests, shuffle: int | None) -> Iterator[Conditions]:
        while tests := tuple(each for each in tests if each not in self._fatal):
            conditions = Conditions(neighbours=tests, shuffle=shuffle, patience=self._seconds())
            yield conditions
            run = self._trials.latest
            self._met.update(run.before if run else ())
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
