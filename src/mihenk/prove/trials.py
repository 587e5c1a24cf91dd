"""Running one test under given conditions, within the time that there is."""

import contextlib
import itertools
import math
import os
import random
import re
import time
from collections.abc import Callable, Sequence
from datetime import datetime

from mihenk import process
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.prove.model import Run
from mihenk.prove.stresses import load
from mihenk.runners.base import Runner, readable
from mihenk.runners.environment import environment, process_list
from mihenk.runners.model import Conditions, Status, Test, Verdict

# A run hangs when it takes this many times as long as the slowest that passed, and at least so
# many seconds. Until one has passed, it hangs when it takes most of the time that there is.
_HANG_FACTOR, _HANG_SECONDS, _FIRST_PART = 5, 10, 0.6
_MOST_REPEATS_WAITED = 4
_LOOKS = 10  # at a run's progress, within the time after which it has hung


class OutOfTimeError(Exception):
    pass


class Trials:
    def __init__(
        self, test: Test, runner: Runner, copies: Callable[[int], WorkingCopy], deadline: float
    ) -> None:
        self.test, self.runner, self.deadline = test, runner, deadline
        self._copies = copies
        self._first_limit = max(_HANG_SECONDS, (deadline - time.monotonic()) * _FIRST_PART)
        self._slowest: float | None = None
        self._has_run = False
        self.latest: Run | None = None  # the last with neighbours
        self._seconds: dict[str, float] = {}
        # Seeds start anywhere: a test that stores a random name must not meet it again next time.
        self._seeds = itertools.count(random.randrange(1, 1_000_000))
        self.reset()

    @property
    def is_reached(self) -> bool:
        """Whether the injected code has run, without which the clock cannot be moved."""
        return process_list(self._copies(0)).exists()

    @property
    def space(self) -> WorkingCopy:
        return self._copies(0)

    def seconds_of_latest(self, kind: str) -> float:
        return self._seconds.get(kind, math.inf)

    def reset(self) -> None:
        self._copies(0).reset()

    def left_out_in(self, output: str) -> str | None:
        """A file or folder that the copy lacks and this output speaks of."""
        names = self._copies(0).left_out_names
        spoken = (name for name in names if re.search(_as_path(os.path.basename(name)), output))
        return next(spoken, None)

    def has_hung(self, run: Run) -> bool:
        """Whether a run that was ended had long enough, by what is now known of the test."""
        return self._slowest is None or run.seconds >= self.limit(run.conditions)

    def limit(self, conditions: Conditions) -> float:
        """The seconds after which a run counts as hung."""
        if conditions.timeout:
            return conditions.timeout
        if self._slowest is None:
            return self._first_limit * load.slowdown(conditions)
        limit = max(_HANG_SECONDS, _HANG_FACTOR * self._slowest)
        if conditions.neighbours:
            limit = max(limit, self._first_limit / 2)
        return limit * load.slowdown(conditions) * min(conditions.repeat or 1, _MOST_REPEATS_WAITED)

    def _seeded(self, conditions: Conditions) -> Conditions:
        """With a new seed, unless they have one."""
        if conditions.seed is not None:
            return conditions
        return conditions._replace(seed=next(self._seeds))

    def run(self, conditions: Conditions) -> Run:
        return self.run_together([conditions])[0]

    def run_many(
        self, tests: Sequence[Test], conditions: Conditions, *, keep_files: bool = False
    ) -> list[tuple[Test, Verdict]]:
        """Any tests of its suite, in a fresh copy. One that is cut short has no verdict."""
        if time.monotonic() >= self.deadline:
            raise OutOfTimeError
        self.reset()
        limit = self.limit(Conditions(neighbours=(self.test.id,)))
        deadline = min(self.deadline, time.monotonic() + limit)
        done, ran = run_many(self.runner, tests, self._seeded(conditions), self.space, deadline)
        if not keep_files:
            self.reset()
        if done.code is None and ran:
            ran[-1] = ran[-1][0], Verdict("not run")
        return ran

    def run_together(self, batch: Sequence[Conditions]) -> list[Run]:
        """Each in a copy of its own. What a test leaves there stays, as it would in the project."""
        known = self.runner.lasting_id(self.test.id)
        runs = self._run_together(batch)
        # A test that is chosen by its title is passed over until it is known how the title changes.
        is_renamed = self.runner.lasting_id(self.test.id) != known
        is_missed = is_renamed and any(run.status == "not run" for run in runs)
        return self.run_together(batch) if is_missed else runs

    def _run_together(self, batch: Sequence[Conditions]) -> list[Run]:
        if time.monotonic() >= self.deadline:
            raise OutOfTimeError
        batch = [self._seeded(conditions) for conditions in batch]
        spaces = [self._copies(number) for number in range(len(batch))]
        with contextlib.ExitStack() as stack:
            if batch[0].neighbours or batch[0].repeat:
                self.reset()
                stack.callback(self.reset)
            began = time.monotonic()
            stack.enter_context(load.contention(batch[0]))
            jobs = [
                stack.enter_context(self._start(conditions, space))
                for conditions, space in zip(batch, spaces, strict=True)
            ]
            return [self._finish(*each, began) for each in zip(jobs, batch, spaces, strict=True)]

    def _start(
        self, conditions: Conditions, space: WorkingCopy
    ) -> contextlib.AbstractContextManager[process.Job]:
        process_list(space).unlink(missing_ok=True)
        command, cwd, own = self.runner.launch(self.test, conditions, space)
        env = environment(space, conditions, own)
        return process.started(command, cwd=cwd, env=env, merge_output=True)

    def _finish(
        self, job: process.Job, conditions: Conditions, space: WorkingCopy, began: float
    ) -> Run:
        started_at = datetime.now()
        code, hangs_at = self._wait(job, conditions, space, began)
        seconds = time.monotonic() - began
        done = process.Finished(code, job.stdout(), "", seconds)
        verdict = self.runner.verdict(self.test, conditions, done, space)
        status, output, *_ = self._with_exit_code(verdict, conditions, done)
        if code is None:
            if hangs_at > self.deadline:
                raise OutOfTimeError
            output = f"{output.rstrip()}\nThe test timed out after {seconds:.0f} s."
        elif status == "passed" and not self._is_slowed(conditions):
            self._slowest = max(self._slowest or 0, seconds)
        self._has_run = self._has_run or status != "not run"
        self._seconds[conditions.kind] = seconds
        if code is None and (conditions.repeat or 1) > _MOST_REPEATS_WAITED:
            status = "not run"  # so many runs may only be slow
        stopped_by = verdict.before[-1] if verdict.before and not verdict.explains_exit else ""
        run = Run(conditions, status, readable(output, space), started_at, seconds, code is None)
        run = run._replace(
            conditions=self._as_run(run, verdict.before),
            stopped_by=stopped_by,
            before=verdict.before,
            changes=verdict.changes,
        )
        self.latest = run if conditions.neighbours else self.latest
        return run

    def _wait(
        self, job: process.Job, conditions: Conditions, space: WorkingCopy, began: float
    ) -> tuple[int | None, float]:
        """The exit code, and when the run would count as hung.

        Each test has the limit to itself, or slow neighbours would make a sound test time out.
        """
        limit, seen = self.limit(conditions), None
        hangs_at = began + limit
        while True:
            end = min(hangs_at, self.deadline)
            look_at = time.monotonic() + limit / _LOOKS if conditions.neighbours else end
            code = load.wait(job, conditions, min(look_at, end))
            if code is not None or not conditions.neighbours:
                return code, hangs_at
            if (now := self.runner.progress(job.stdout(), space)) and now != seen:
                seen, hangs_at = now, time.monotonic() + limit
            if time.monotonic() >= min(hangs_at, self.deadline):
                return None, hangs_at

    def _as_run(self, run: Run, before: tuple[str, ...]) -> Conditions:
        """The conditions, with the neighbours and repeats that really came before its end."""
        asked = run.conditions
        conditions, own = asked._replace(patience=None), before.count(self.test.id)
        if asked.repeat and run.failed:
            conditions = conditions._replace(repeat=own + 1 if own else None)
        others = tuple(each for each in before if each != self.test.id)
        is_known = len(others) == len(asked.neighbours) or run.seconds > (
            asked.patience or math.inf
        )
        if self.runner.sets_order and others and is_known:
            return conditions._replace(neighbours=others, shuffle=None)
        return conditions

    def _with_exit_code(
        self, verdict: Verdict, conditions: Conditions, done: process.Finished
    ) -> Verdict:
        """A run that ends in an error has not passed, whatever its report says of the test.

        A hook, a teardown or an unhandled rejection has failed it, as it would fail CI.
        """
        if done.code is None and verdict.status == "passed":
            status: Status = "not run" if conditions.neighbours else "failed"
            return Verdict(status, "It passed, but its runner never exited.")
        if not done.code or verdict.status == "failed" or verdict.explains_exit:
            return verdict
        said = f"{verdict.output or done.stdout.rstrip()}\nThe runner exited {done.code}."
        # The error may be a neighbour's own. And code that has run before does build.
        is_its_own = not conditions.neighbours and (verdict.status == "passed" or self._has_run)
        return Verdict("failed" if is_its_own else "not run", said)

    def _is_slowed(self, conditions: Conditions) -> bool:
        return self._slowest is not None and conditions.kind in ("load", "order", "repeat")


def run_many(
    runner: Runner,
    tests: Sequence[Test],
    conditions: Conditions,
    space: WorkingCopy,
    deadline: float,
) -> tuple[process.Finished, list[tuple[Test, Verdict]]]:
    began = time.monotonic()
    process_list(space).unlink(missing_ok=True)
    command, cwd, own = runner.launch_many(tests, conditions, space)
    env = environment(space, conditions, own)
    with (
        load.contention(conditions),
        process.started(command, cwd=cwd, env=env, merge_output=True) as job,
    ):
        code = load.wait(job, conditions, deadline)
        done = process.Finished(code, job.stdout(), "", time.monotonic() - began)
    return done, runner.verdicts(done, space)


def _as_path(name: str) -> str:
    """A pattern for the name as a path or a part of one, and not as a mere word."""
    name = re.escape(name)
    missing = rf"(?<![\w.-]){name}['\"]?: No such|directory: '{name}'"
    return rf"/{name}(?![\w.-])|(?<![\w.-]){name}/|{missing}"
