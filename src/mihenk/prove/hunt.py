"""Whole runs of a suite under shuffles, seeds and load, to see which tests are worth proving."""

import itertools
import random
import time
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from datetime import datetime
from typing import NamedTuple

from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.prove.explain import unpinned
from mihenk.prove.model import Cause, Reproduction, Result, Run, Unchecked
from mihenk.prove.rounds import Round, applies, rounds, stresses_for
from mihenk.prove.stresses import load, order
from mihenk.prove.trials import run_many
from mihenk.runners.base import Runner, readable
from mihenk.runners.command import Command
from mihenk.runners.model import Conditions, Test, Verdict
from mihenk.text import count

DEFAULT_RUNS = 30
# Parts of the time: after which whole runs end if there is a suspect, and in any case, and which
# one run may take before any has ended.
_SUSPECTS_PART, _LAST_PART, _FIRST_PART = 0.45, 0.75, 0.4
_HANG_FACTOR, _HANG_SECONDS = 5, 30
_NO_CLOCK = "clock edges: tried only on a test that is named, or that has failed"


class Suite(NamedTuple):
    """Tests that can share a process. A command names its tests only once it has run."""

    runner: Runner
    tests: list[Test]


class Sighting(NamedTuple):
    """One test in one whole run."""

    run: Run
    ids: tuple[str, ...]  # of that run's tests, in their order
    place: int
    # A hang, or a failure while every test ran twice, is a reason to look, and is no proof.
    counts: bool = True


class Hunt:
    def __init__(self, suites: Sequence[Suite], space: WorkingCopy, deadline: float) -> None:
        self.sightings: dict[str, list[Sighting]] = defaultdict(list)
        self.tests = {test.id: (test, suite.runner) for suite in suites for test in suite.tests}
        self._unchecked: list[Unchecked] = []
        self.rounds = 0
        self._suites, self._space = list(suites), space
        self._began, self._budget = time.monotonic(), deadline - time.monotonic()
        self._seconds: dict[Runner, float] = {}
        self._tried: dict[str, set[str]] = defaultdict(set)
        self._failed: set[str] = set()
        self._fatal: set[str] = set()  # those that hang or end the process
        self._skipped: set[str] = set()
        self._said: dict[Runner, str] = {}

    def run(self, most_rounds: int, progress: Callable[[str], None]) -> None:
        for each in rounds():
            suites = [suite for suite in self._suites if applies(each, suite.runner)]
            if self._is_over() or not self._suites or self.rounds == most_rounds:
                return
            self.rounds += bool(suites)
            for suite in itertools.takewhile(lambda _: not self._is_over(), suites):
                progress(f"whole run {self.rounds}, with {each.stress}")
                self._run(suite, each)

    def counted(self, test: str) -> list[Run]:
        return [each.run for each in self.sightings[test] if each.counts]

    def suspects(self) -> list[str]:
        """Those that failed: first the ones that also passed, and of those the most frequent."""

        def rank(test: str) -> tuple[bool, int]:
            failures = sum(each.run.failed for each in self.sightings[test])
            return failures == len(self.sightings[test]), -failures

        return sorted(sorted(self._failed), key=rank)

    def leads(self, test: str, failed: bool) -> list[Conditions]:
        """What may make the test end that way again: the stress alone, then with its neighbours."""
        runner, leads = self.tests[test][1], []
        seen = [each for each in self.sightings[test] if each.run.failed == failed]
        for run, ids, place, _ in sorted(seen, key=lambda each: each.place)[:2]:
            others = ids[:place] if runner.sets_order else ids
            neighbours = tuple(dict.fromkeys(each for each in others if each != test))
            if isinstance(runner, Command):
                neighbours = ()
            alone = run.conditions._replace(shuffle=None)
            leads += [alone] if alone.kind != "seed" or not neighbours else []
            if neighbours:
                shuffle = None if runner.sets_order else run.conditions.shuffle
                leads.append(alone._replace(neighbours=neighbours, shuffle=shuffle, repeat=None))
        return leads

    def with_sightings(self, result: Result, command_for: Callable[[Cause], str]) -> Result:
        """What the whole runs saw stands, though no later run may have borne it out."""
        test = result.test.id
        result = result._replace(runs=(*result.runs, *self.counted(test)))
        if result.cause or result.outcome != "flaky":
            return result
        cause = unpinned(self.leads(test, True)[-1])._replace(is_confirmed=False)
        reproduction = Reproduction(command_for(cause), 0, 0)
        return result._replace(cause=cause, reproduction=reproduction, not_covered=())

    def of_the_rest(
        self, known: Container[str], *, is_capped: bool
    ) -> tuple[list[Result], list[Unchecked]]:
        """The tests that never failed. A cap on runs is the user's own choice."""
        results = []
        wanted = {runner: stresses_for(runner) for runner in {r for _, r in self.tests.values()}}
        missed: dict[str, list[str]] = defaultdict(list)
        for test, runner in (each for key, each in self.tests.items() if key not in known):
            untried = [stress for stress in wanted[runner] if stress not in self._tried[test.id]]
            if not (runs := self.counted(test.id)):
                if test.id not in self._skipped:
                    missed[self._said.get(runner, "no whole run got that far")].append(test.id)
            elif untried and not is_capped:
                missed[f"the time ran out before {', '.join(untried)}"].append(test.id)
            else:
                gaps = (*(f"{stress}: no run" for stress in untried), _NO_CLOCK)
                results.append(Result(test, tuple(runs), not_covered=gaps))
        unchecked = [
            Unchecked(
                tests[0] + f" and {count(len(tests) - 1, 'other')}" * (len(tests) > 1),
                MihenkError(reason, "Raise --max-time, or name a part of the suite."),
            )
            for reason, tests in missed.items()
        ]
        return results, [*self._unchecked, *unchecked]

    def _is_over(self) -> bool:
        part = _SUSPECTS_PART if any(map(self.has_passed, self._failed)) else _LAST_PART
        return time.monotonic() > self._began + part * self._budget

    def has_passed(self, test: str) -> bool:
        return not all(each.run.failed for each in self.sightings[test])

    def _run(self, suite: Suite, each: Round) -> None:
        runner, began = suite.runner, datetime.now()
        tests = [test for test in suite.tests if test.id not in self._fatal]
        if suite.tests and not tests:
            return
        conditions = each.conditions._replace(seed=random.randrange(1, 1_000_000))
        is_reversed = each.is_reversed and runner.sets_order
        if each.stress == "shuffles" and not is_reversed:
            conditions = conditions._replace(shuffle=order.new_shuffle())
        if not each.keeps_files:
            self._space.reset()
        limit = self._budget * _FIRST_PART
        if runner in self._seconds:
            limit = max(_HANG_SECONDS, _HANG_FACTOR * self._seconds[runner])
            limit *= load.slowdown(conditions)
        hangs_at, ends_at = time.monotonic() + limit, self._began + _LAST_PART * self._budget
        ordered = tests[::-1] if is_reversed else tests
        try:
            done, ran = run_many(runner, ordered, conditions, self._space, min(hangs_at, ends_at))
        except MihenkError as error:
            self._give_up(suite, error.message)
            return
        if not ran and runner not in self._seconds and done.code is not None:
            self._give_up(suite, f"no test ran: {readable(done.stdout, self._space)[-600:]}")
            return
        if done.code is not None:
            self._seconds.setdefault(runner, done.seconds)
        is_cut = done.code is None and bool(ran) and ran[-1][1].status == "failed"
        if is_cut and hangs_at > ends_at:
            ran, is_cut = ran[:-1], False
        if ran and ran[-1][1].status == "failed" and (is_cut or len(ran) < len(tests)):
            self._fatal.add(ran[-1][0].id)
        shared = Run(conditions, "passed", "", began, done.seconds)
        self._record(runner, each.stress, shared, ran, is_cut=is_cut)

    def _record(
        self,
        runner: Runner,
        stress: str,
        run: Run,
        ran: list[tuple[Test, Verdict]],
        *,
        is_cut: bool,
    ) -> None:
        ids = tuple(test.id for test, _ in ran)
        for place, (test, verdict) in enumerate(ran):
            if isinstance(runner, Command):
                self.tests.setdefault(test.id, (test, runner))
            if verdict.status == "not run":
                self._skipped.add(test.id)
            elif test.id in self.tests:
                own = run
                if verdict.status == "failed":
                    self._failed.add(test.id)
                    own = run._replace(
                        status="failed", output=readable(verdict.output, self._space)
                    )
                is_doubtful = bool(run.conditions.repeat) or (is_cut and place == len(ran) - 1)
                self.sightings[test.id].append(Sighting(own, ids, place, not is_doubtful))
                self._tried[test.id].add(stress)

    def _give_up(self, suite: Suite, reason: str) -> None:
        self._suites.remove(suite)
        self._said[suite.runner] = " ".join(reason.split())
        if not suite.tests:
            error = MihenkError(
                self._said[suite.runner], "Check what the command writes to {junit}."
            )
            self._unchecked.append(Unchecked("the suite", error))
