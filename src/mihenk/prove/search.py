"""Looking for one run that passes and one that fails."""

import contextlib
import itertools
import math
import shlex
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from datetime import datetime

from mihenk import process
from mihenk.errors import MihenkError
from mihenk.prove.model import Run
from mihenk.prove.stresses import clock, load, order, repeat, seeds, zones
from mihenk.prove.stresses.stress import Stress
from mihenk.prove.trials import OutOfTimeError, Trials
from mihenk.runners.base import SlowLoadError
from mihenk.runners.model import PLAIN, Conditions, Test
from mihenk.text import shorten

# A stress that a finding points to gets this many times the time of another.
_SUSPECT_SHARE = 4
# Parts of the search's time: for which a suspect comes first, after which only what is not yet
# covered is run, and which listing the neighbours may take.
_SUSPECT_PART, _COVERED_PART, _LISTING_PART = 0.35, 0.75, 0.25
_WHOLE_SUITE_PART = 0.5  # for which order comes first, where its neighbours are a whole suite
# The neighbours of one run get this part of the time or, as a slow test costs so much to run
# after them, this many times its own. Time is kept for it, and for the neighbour that overruns.
_NEIGHBOURS_PART, _NEIGHBOURS_TIMES, _KEPT_TIMES = 0.1, 3, 2.5
_LEAST_PATIENCE = 0.001  # seconds; one neighbour always runs
# Runs that take longer than this go side by side, up to so many.
_SLOW_SECONDS, _MOST_LANES = 2.0, 4


# Given whether a failure is wanted or a pass, the conditions under which one has been seen.
Leads = Callable[[bool], list[Conditions]]


class Search:
    def __init__(
        self, trials: Trials, findings: Collection[str], most_runs: int, leads: Leads | None = None
    ) -> None:
        self._leads = leads
        self.runs: list[Run] = []  # those that passed or failed
        self._trials, self._findings, self._runs_left = trials, findings, most_runs
        self._began = time.monotonic()
        self._budget = trials.deadline - self._began
        self._stresses: list[Stress] = []
        self._order: Stress | None = None
        self._seconds: dict[Stress, float] = defaultdict(float)
        self._counts: Counter[Stress] = Counter()
        self._unlisted: list[Stress] = []  # dropped because listing their runs took too long
        self._gaps: list[str] = []
        self._lanes = 1
        self._longest_step = 0.0

    @property
    def not_covered(self) -> list[str]:
        cut_short = [
            f"{stress.name}: {stress.left() or f'{self._count(stress)} of {stress.enough} runs'}"
            for stress in self._stresses
            if not self._is_covered(stress)
        ]
        return [*cut_short, *dict.fromkeys(self._gaps)]

    @property
    def untried(self) -> list[str]:
        """The stresses for which there was no time. A cap on runs is the user's own choice."""
        untried = (*self._unlisted, *self._owed())
        return [stress.name for stress in untried] if self._runs_left else []

    def run(self, progress: Callable[[str], None]) -> None:
        """Until there is proof, or the time or the runs are spent."""
        self._begin()
        with contextlib.suppress(OutOfTimeError):
            self._follow_leads()
            while self._runs_left and not self._is_proven() and not self._has_done_enough():
                stress, lanes = self._next()
                progress(stress.name)
                self._try(stress, min(lanes, self._runs_left) if stress.side_by_side else 1)

    def _begin(self) -> None:
        trials = self._trials
        first = first_run(trials, PLAIN)
        self.runs.append(first)
        self._runs_left -= 1
        if first.seconds > _SLOW_SECONDS and not first.timed_out:
            self._lanes = min(process.usable_cores(), _MOST_LANES)
        edges = clock.stress(datetime.now())
        self._order = order.stress(trials, self._circles(), first.status, self._patience)
        again = [repeat.stress(trials)] if trials.runner.can_repeat and not first.failed else []
        self._stresses = [self._order, seeds.STRESS, *again, zones.stress(), edges, load.stress()]
        if not trials.is_reached:
            self._drop(edges, "the clock can be moved only in Python and Node")

    def _follow_leads(self) -> None:
        for conditions in self._leads(not self.runs[0].failed) if self._leads else ():
            if self._runs_left and not self._is_proven():
                self._runs_left -= 1
                if (run := self._trials.run(conditions)).status != "not run":
                    self.runs.append(run)

    def _circles(self) -> Iterator[list[Test]]:
        trials = self._trials
        for number, circle in enumerate(trials.runner.neighbours(trials.test)):
            try:
                tests = circle(
                    min(trials.deadline, time.monotonic() + self._budget * _LISTING_PART)
                )
            except MihenkError as error:
                if not number:
                    raise
                self._gaps.append(f"order, among further tests: {error.message}")
                return
            yield tests

    def _seconds_a_run(self) -> float:
        return min(run.seconds for run in self.runs)

    def _patience(self) -> float:
        own, left = self._seconds_a_run(), self._trials.deadline - time.monotonic()
        wanted = max(self._budget * _NEIGHBOURS_PART, own * _NEIGHBOURS_TIMES)
        return max(_LEAST_PATIENCE, min(wanted, left - own * _KEPT_TIMES))

    def _is_proven(self) -> bool:
        return self.runs[-1].failed != self.runs[0].failed

    def _has_done_enough(self) -> bool:
        # A test that fails at first may yet pass in another zone, or after a neighbour.
        is_late = time.monotonic() - self._began > self._budget * _COVERED_PART
        return (self.runs[0].failed or is_late) and all(map(self._is_covered, self._stresses))

    def _count(self, stress: Stress) -> int:
        return len(self.runs) if stress is seeds.STRESS else self._counts[stress]

    def _is_covered(self, stress: Stress) -> bool:
        return self._count(stress) >= stress.enough and not stress.left()

    def _is_tried(self, stress: Stress) -> bool:
        return self._count(stress) >= stress.least

    def _owed(self) -> dict[Stress, int]:
        """The runs that each stress needs, to have been tried."""
        return {s: s.least - self._count(s) for s in self._stresses if not self._is_tried(s)}

    def _next(self) -> tuple[Stress, int]:
        """The stress to run now, and how many of its runs may go side by side."""
        owed, by_order = self._owed(), self._order if self._order in self._stresses else None
        # Order is the commonest cause, so no more than one step comes before it.
        if by_order and not self._seconds[by_order] and any(self._seconds.values()):
            return by_order, 1
        # The other stresses repeat the test or slow it, and so take about twice as long.
        steps = sum(math.ceil(n / self._lanes) if s.side_by_side else 2 for s, n in owed.items())
        spare = self._trials.deadline - time.monotonic() - steps * self._seconds_a_run()
        has_spare_runs = self._runs_left - sum(owed.values()) >= self._lanes
        if not owed or (has_spare_runs and spare > self._longest_step):
            return min(self._stresses, key=self._priority), self._lanes
        # If not every stress can be tried, the test cannot be stable, and only proof is of use.
        if spare < 0 and by_order and by_order.is_pressing():
            return by_order, 1
        stress = min(owed, key=self._priority)
        return stress, min(self._lanes, owed[stress])

    def _priority(self, stress: Stress) -> tuple[bool, bool, float, bool]:
        """All are tried, then covered, before any goes further. The least run so far is next."""
        seconds, is_tried = self._seconds[stress], self._is_tried(stress)
        share = 1 if self._is_covered(stress) else stress.share
        if not any(rule in self._findings for rule in stress.rules):
            # Of a slow test's few runs, the likeliest cause must not get only one.
            part = _WHOLE_SUITE_PART if self._trials.runner.sets_order else _SUSPECT_PART
            is_due = share > 1 and seconds < self._budget * part
            return is_tried and not is_due, self._is_covered(stress), seconds / share, True
        is_overdue = seconds > self._budget * _SUSPECT_PART
        has_had_its_turn = is_overdue or self._count(stress) >= 4 * stress.enough
        is_done = self._is_covered(stress) and has_had_its_turn
        return is_tried and has_had_its_turn, is_done, seconds / _SUSPECT_SHARE, False

    def _try(self, stress: Stress, lanes: int) -> None:
        began = time.monotonic()
        try:
            batch = list(itertools.islice(stress.runs, lanes))
        except MihenkError as error:
            if isinstance(error, SlowLoadError) and not self._is_tried(stress):
                self._unlisted.append(stress)
            self._drop(stress, error.message)
            return
        if not batch:
            self._stresses.remove(stress)
            return
        runs = self._trials.run_together(batch)
        self._runs_left -= len(batch)
        for run in runs:
            is_odd = len(batch) > 1 and run.status != self.runs[0].status
            self._record(stress, self._again_alone(run) if is_odd else run)
            if self._is_proven() or stress not in self._stresses:
                break
        seconds = time.monotonic() - began
        self._seconds[stress] += seconds
        self._longest_step = max(self._longest_step, seconds)

    def _record(self, stress: Stress, run: Run) -> None:
        if run.status == "not run":
            self._gaps.append(f"{stress.name}: the test did not run every time")
        elif self._is_worn_out(run):
            times = run.conditions.repeat
            self._drop(stress, f"it fails on run {times} in one process, which no suite reaches")
        elif self._is_artefact(run):
            self._drop(stress, "it fails whenever its clock is moved, at an edge or not")
        else:
            # Until a run has passed, one that is only slow cannot be told from one that hangs.
            self.runs = [*filter(self._stands, self.runs), run]
            self._counts[stress] += 1

    def _stands(self, run: Run) -> bool:
        return not (run.timed_out and run.failed) or self._trials.has_hung(run)

    def _again_alone(self, run: Run) -> Run:
        """Runs side by side may have fought over a port or a database."""
        alone = self._trials.run(run.conditions)
        if alone.status != run.status:
            self._lanes = 1
            self._gaps.append("a run beside another ended differently, and was not counted")
        return alone

    def _is_worn_out(self, run: Run) -> bool:
        """A counter or a stack that overflows does so at the same run with any seed, for good."""
        times = run.conditions.repeat or 0
        if not run.failed or times <= repeat.MOST_REAL:
            return False
        again = self._trials.run_many([self._trials.test], Conditions(repeat=times + 5))
        failed = [verdict.status == "failed" for _, verdict in again]
        return len(failed) >= times and not any(failed[: times - 1]) and all(failed[times - 1 :])

    def _is_artefact(self, run: Run) -> bool:
        edge = run.conditions.clock
        if not edge or not run.failed or self.runs[0].failed:
            return False
        controls = (run.conditions._replace(clock=each) for each in clock.controls(edge))
        # What the test leaves behind, or its seed, would fail it on the real clock too.
        return (
            all(self._trials.run(each).failed for each in controls)
            and not self._trials.run(run.conditions._replace(clock=None)).failed
        )

    def _drop(self, stress: Stress, reason: str) -> None:
        self._stresses.remove(stress)
        self._gaps.append(f"{stress.name}: {reason}")


def first_run(trials: Trials, conditions: Conditions) -> Run:
    """A run that passed or failed. Without one, nothing can be said of the test."""
    try:
        run = trials.run(conditions)
    except OutOfTimeError:
        raise MihenkError(
            "the time ran out before a run of it ended", "Raise --max-time."
        ) from None
    if run.status != "passed" and (missed := trials.left_out_in(run.output)):
        raise MihenkError(
            f"it needs {missed}, which is too large to be copied unasked",
            f"Add --copy {shlex.quote(missed)}, or list it in the setting checkout.copy.",
        )
    if run.status == "not run":
        reason = shorten(" ".join(run.output.split()), 600) or "the runner reported nothing"
        raise MihenkError(f"it did not run: {reason}", "Make it run, or leave it out.")
    return run
