"""How a suite's tests stand on the change as it is: which pass, fail, or are left out."""

import posixpath
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial

from mihenk.challenge.copies import Copies
from mihenk.challenge.model import Edit, Failure
from mihenk.challenge.paths import stem_of
from mihenk.challenge.sides import Sides
from mihenk.challenge.suites.suite import WHOLE_RUN, Case, Results, Selection, Suite, joined
from mihenk.runners.causes import cause_in

# A failure is run again to see that it is no accident: more often if that is quick.
_LEAST_RERUNS, _MOST_RERUNS, _RERUN_SECONDS = 3, 5, 10
_LEAST_LIMIT_SECONDS, _SLOWER_THAN_USUAL = 4, 3
MOST_ALIKE = 3  # more tests than this with a file's name have it by chance


class Standing:
    def __init__(self, suite: Suite, copies: Copies, sides: Sides) -> None:
        self.suite, self._copies, self._sides = suite, copies, sides
        self.results = Results({}, {})
        self.failures: list[Failure] = []
        self.left_out: dict[str, str] = {}  # tests and units, each with the reason
        self.newly_failing: set[str] = set()
        self.is_cut = False  # the time ran out before all of this was known
        self.written: dict[str, Collection[int]] = {}  # the new lines of the changed test files
        self.killers: dict[str, Case] = {}  # the tests that have caught an edit
        # The files whose edits meet whole units, and not only the tests seen to reach them.
        self.unnarrowed: set[str] = set()
        self.confirming_units: set[str] = set()  # those that have run only with a survivor
        self._start_up = 0.0

    @property
    def units(self) -> list[str]:
        """Those with a test that can notice an edit."""
        cases = (case for case in self.results.passed if case.id not in self.left_out)
        return list(dict.fromkeys(case.unit for case in cases))

    @property
    def known_units(self) -> set[str]:
        """All that have been run, whatever became of them."""
        return {*self.results.unloaded, *(case.unit for case in self.results.cases.values())}

    @property
    def has_crashed(self) -> bool:
        return self.suite.may_crash and WHOLE_RUN in self.left_out

    @property
    def written_units(self) -> tuple[str, ...] | None:
        """Those of the changed tests. None if one is only a helper or data, whatever its name."""
        there = (path for path in self.written if self._sides.after.get(path) is not None)
        units = tuple(dict.fromkeys(map(self.suite.unit_of, there)))
        return tuple(filter(None, units)) if self.known_units.issuperset(units) else None

    @property
    def touched_units(self) -> list[str]:
        """Those of the changed files of tests, deleted ones too."""
        return list(filter(None, map(self.suite.unit_of, self.written)))

    @property
    def skipped_tests(self) -> list[str]:
        """Those in the units that the change touches."""
        own, cases = set(self.touched_units), self.results.cases.values()
        return [case.id for case in cases if case.status == "skipped" and case.unit in own]

    def has_run(self, path: str) -> bool:
        """Whether the runner has taken this file of tests."""
        run = self.known_units | self.confirming_units
        return not run.isdisjoint((path, self.suite.unit_of(path)))

    def unloaded_tests_of(self, path: str) -> list[str]:
        """The units that never loaded, and that the change touches or that are named after it."""
        own = self.touched_units
        lost = (unit for unit in self.results.unloaded if self.left_out.get(unit))
        return [unit for unit in lost if unit in own or stem_of(unit) == stem_of(path)]

    def take_in(self, selection: Selection, until: float | None = None) -> None:
        """Run these tests on the change, and find out why any fail."""
        selection = selection._replace(without=frozenset(self.left_out))
        found = self._copies.run_on_all_cores(self.suite, selection, {}, until)
        self.results = joined([self.results, found])
        self.is_cut |= found.ending == "cut"
        seconds = found.seconds * (self._copies.cores if self.suite.is_parallel else 1)
        idle = seconds - sum(case.seconds for case in found.cases.values())
        self._start_up = max(self._start_up, idle)
        self.left_out |= {case.id: "" for case in found.failed if case.is_optional}
        if failing := self.news_in(found):
            self._explain(failing, found, selection)
            # An error may have ended the run before the tests that come after it.
            if self.suite.stops_at_errors and any(
                case.cause != "assertion" for case in found.failed
            ):
                self.take_in(selection, until)

    def news_in(self, results: Results) -> dict[str, str]:
        """The unit of each test that failed and each unit that did not load, unless left out."""
        found = {case.id: case.unit for case in results.failed}
        found |= {unit: unit for unit in results.unloaded}
        return {test: unit for test, unit in found.items() if test not in self.left_out}

    def reach_of(self, edit: Edit) -> frozenset[str] | None:
        """The tests that get to an edit, where that is known."""
        tests = self.results.reach.get((edit.scope.path, edit.entry or 0))
        return None if tests is None or "" in tests or edit.scope.path in self.unnarrowed else tests

    def selections_for(self, edit: Edit) -> Iterator[Selection]:
        """First the tests most likely to notice it, then the others that may."""
        reach, killers = self.reach_of(edit), dict(self.killers)
        cases = [case for case in self.results.passed if case.id not in self.left_out]
        cases = [case for case in cases if reach is None or case.id in reach]
        likely = {case.unit for case in cases if case.id in killers}
        likely |= set(self.touched_units)
        stem, folder = stem_of(edit.scope.path), posixpath.dirname(edit.scope.path) or "."
        alike = {u for u in {case.unit for case in cases} if u == folder or stem_of(u) == stem}
        # A runner takes files in an order of its own, so many would hold up the likeliest.
        likely |= alike if len(alike) <= MOST_ALIKE or not likely else set()
        seconds: dict[str, float] = defaultdict(float)
        for case in cases:
            seconds[case.unit] += case.seconds
        cases.sort(key=lambda c: (c.id not in killers, not self._is_new(c), seconds[c.unit]))
        if not self.suite.runs_single_tests:
            cases.sort(key=lambda case: case.unit not in alike)
        # An undone hunk may keep its own tests from compiling, and still be caught by others.
        alone = folder if self.suite.is_quicker_alone and edit.kind != "undone" else None
        turns = {unit: 0 if unit == alone else 1 for unit in likely}
        for turn in range(3):
            if stage := [case for case in cases if turns.get(case.unit, 2) == turn]:
                selection = self.selection_of(stage)
                tests = tuple(case.id for case in stage)
                is_by_test = self.suite.runs_single_tests and edit.scope.path not in self.unnarrowed
                yield selection._replace(tests=tests) if is_by_test else selection

    def selection_of(self, cases: Collection[Case]) -> Selection:
        """Their units, to be run as far as the first failure."""
        usual = self._start_up + sum(case.seconds for case in cases)
        return Selection(
            tuple(dict.fromkeys(case.unit for case in cases)),
            without=frozenset(self.left_out),
            limit=_LEAST_LIMIT_SECONDS + _SLOWER_THAN_USUAL * usual,
        )

    def _is_new(self, case: Case) -> bool:
        """Near enough: a new line is at its start."""
        lines = self.written.get(case.file, ())
        return case.line is not None and any(case.line + n in lines for n in range(10))

    def _explain(self, failing: dict[str, str], found: Results, selection: Selection) -> None:
        units = tuple(dict.fromkeys(failing.values()))
        again = Selection(units, without=selection.without) if all(units) else selection
        before = self._copies.run(self.suite, again, self._sides.before)
        self.is_cut |= before.ending == "cut"
        was_failing = {
            *self.news_in(before),
            *(t for t, u in failing.items() if u in before.unloaded),
        }
        # A new test that lacks what old ones lack, such as a database, is not the change's fault.
        known = set(_errors_in(before).values())
        new = (t for t, said in _errors_in(found).items() if said in known)
        was_failing |= set(new) - {*before.cases, *(case.unit for case in before.passed)}
        if "" in before.unloaded or before.ending == "cut":
            was_failing = set(failing)
        self.left_out |= {test: "already failed" for test in failing if test in was_failing}
        steady, runs = self._steady([t for t in failing if t not in was_failing], again, before)
        self.newly_failing |= set(steady)
        self.left_out |= dict.fromkeys(steady, "")
        self.failures += _failures(steady, found, before, runs)

    def _steady(self, tests: list[str], again: Selection, before: Results) -> tuple[list[str], int]:
        """Those that fail each time on the change and never before it, and in how many runs."""
        runs, until = 1, time.monotonic() + _RERUN_SECONDS
        while tests and runs <= (_MOST_RERUNS if time.monotonic() < until else _LEAST_RERUNS):
            # Side by side, so that a test with a time limit meets the same load on both.
            had_passed = any(before.status_of(test) == "passed" for test in tests)
            sides = [{}, self._sides.before] if had_passed else [{}]
            now, *old = self._copies.map(partial(self._copies.run, self.suite, again), sides)
            if now.ending == "cut":
                break
            runs += 1
            still = set(self.news_in(now)).difference(*map(self.news_in, old))
            self.left_out |= {test: "flaky" for test in tests if test not in still}
            tests = [test for test in tests if test in still]
        return tests, runs


def _failures(tests: list[str], found: Results, before: Results, runs: int) -> Iterator[Failure]:
    """One for each file, and one for the files that do not load for the same cause."""
    by_cause: dict[str, list[str]] = defaultdict(list)
    by_file: dict[str, list[Case]] = defaultdict(list)
    for test in tests:
        if test in found.unloaded:
            by_cause[found.unloaded[test].strip().rpartition("\n")[2]].append(test)
        else:
            by_file[found.cases[test].file].append(found.cases[test])
    for unit, *rest in by_cause.values():
        yield Failure("load", unit, None, unit or ".", found.unloaded[unit], runs, len(rest))
    for file, (case, *others) in by_file.items():
        had_passed = before.status_of(case.id) == "passed" or (
            case.name == WHOLE_RUN and before.passed
        )
        failure = Failure("new", file, case.line, case.name or file, case.output, runs, len(others))
        yield failure._replace(kind="passed") if had_passed else failure


def _errors_in(results: Results) -> dict[str, str]:
    """By test or unit, what it ended in, unless that is a failed assertion."""
    failed = {case.id: case.output for case in results.failed if case.cause != "assertion"}
    return {test: cause_in(said) for test, said in {**results.unloaded, **failed}.items()}
