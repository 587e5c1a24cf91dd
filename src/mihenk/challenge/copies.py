"""One throwaway copy for each core, and running tests in whichever is free."""

import contextlib
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self, TypeVar

import psutil

from mihenk import process
from mihenk.challenge.model import Files
from mihenk.challenge.one_copy import Copy
from mihenk.challenge.server import Server
from mihenk.challenge.suites.suite import NO_MODULE, Results, Selection, Suite, joined, with_exit
from mihenk.checkout.layout import Layout
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.runners.base import Launch
from mihenk.runners.environment import environment
from mihenk.runners.model import PLAIN

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Passed = dict[str, list[str]]  # by unit, the tests that passed in one run, in its order

# Two runs at once have met outside their copies.
_CLASH = r"(?i)address already in use|EADDRINUSE|database is locked|database \S+ already exists"
_POLL_SECONDS, _POLLS_BETWEEN_WEIGHINGS = 0.01, 40


class Copies:
    """Each holds the project as it is after the change. One is made when it is first needed."""

    def __init__(self, project: Path, layout: Layout, after: Files, deadline: float) -> None:
        self.cores, self.deadline = process.usable_cores(), deadline
        self._project, self._layout, self._after = project, layout, after
        self._unserved: set[Suite] = set()
        self._free: list[Copy] = []
        self._passed: dict[object, list[Passed]] = defaultdict(list)
        self._busy, self._most_busy = 0, self.cores
        self._turn, self._stopping = threading.Condition(), threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.map(Copy.close, self._free)

    def map(self, work: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
        """On all cores, begun in this order. An error or Ctrl-C ends every run."""
        with ThreadPoolExecutor(self.cores) as pool:
            try:
                return list(pool.map(work, items))
            except BaseException:
                self._stopping.set()
                raise

    @contextlib.contextmanager
    def holding(self, files: Files) -> Iterator[WorkingCopy]:
        with self._free_copy({**self._after, **files}) as copy:
            yield copy.space

    def warm_up(self, suite: Suite, files: Files, until: float) -> None:
        """Have a copy load the runner, or build these files, ahead of the runs that need that."""
        with self._free_copy({**self._after, **suite.stand_ins, **files}) as copy:
            if not self._server_in(copy, suite, Selection(())) and (
                launch := suite.build_step(copy.space)
            ):
                with _started(launch, copy.space) as job:
                    self._wait(job, until, is_weighed=False)

    def run(
        self, suite: Suite, selection: Selection, files: Files, until: float | None = None
    ) -> Results:
        was_shared = self._most_busy > 1
        results = self._run(suite, selection, files, until or self.deadline)
        if was_shared and results.says(_CLASH):
            self._most_busy = 1
            return self._run(suite, selection, files, until or self.deadline)
        return results

    def passed_with(self, suite: Suite, files: Files) -> list[Passed]:
        """Of the runs with these files that are as good as a new process's."""
        return self._passed.get((suite, frozenset(files.items())), [])

    def run_on_all_cores(
        self, suite: Suite, selection: Selection, files: Files, until: float | None = None
    ) -> Results:
        shares = suite.shares(selection, self._most_busy)
        return joined(self.map(lambda share: self.run(suite, share, files, until), shares))

    def _run(self, suite: Suite, selection: Selection, files: Files, until: float) -> Results:
        if self.is_over(until):
            return Results({}, {}, "cut")
        with self._free_copy({**self._after, **suite.stand_ins, **files}) as copy:
            space = copy.space
            if selection.units is None:
                copy.forget_modules(suite)
            selection = suite.within(selection)
            if selection.units is not None:
                there = tuple(unit for unit in selection.units if (space.root / unit).exists())
                if not there:
                    return Results({}, {})
                selection = selection._replace(units=there)
            done = self._served(copy, suite, selection, until)
            if done is None:
                with _started(suite.launch(selection, space), space) as job:
                    done = self._finished(job, suite, selection, until)
            code = done.code
            is_cut = code is None and self.is_over(until)
            results = with_exit(suite.read(done, space), done, space)
            # It would remember that the module is missing, even once a build has written it.
            if suite.keeps_modules and results.says(NO_MODULE):
                copy.stop_server()
            is_sure = suite.runs_single_tests or (suite.keeps_modules and copy.keeps_nothing)
            if is_sure and selection.limit and code is not None:
                passed: Passed = defaultdict(list)
                for case in results.passed:
                    passed[case.unit].append(case.id)
                self._passed[suite, frozenset(files.items())].append(passed)
            return results._replace(ending="cut" if is_cut else "hung" if code is None else "ended")

    def _server_in(self, copy: Copy, suite: Suite, selection: Selection) -> Server | None:
        return None if suite in self._unserved else copy.server_for(suite, selection)

    def _served(
        self, copy: Copy, suite: Suite, selection: Selection, until: float
    ) -> process.Finished | None:
        """None if the runner has to be started for this run."""
        if (server := self._server_in(copy, suite, selection)) is None:
            return None
        server.ask(selection, copy.space.root, copy.written)
        done = self._finished(server, suite, selection, until)
        if not server.has_answered:
            copy.stop_server()
            if done.code is not None:
                self._unserved.add(suite)
                return None
        return done

    def _finished(
        self, job: process.Job | Server, suite: Suite, selection: Selection, until: float
    ) -> process.Finished:
        began = time.monotonic()
        limit = began + selection.limit + suite.build_seconds if selection.limit else until
        code = self._wait(job, min(limit, until), is_weighed=bool(selection.limit))
        return process.Finished(code, job.stdout(), "", time.monotonic() - began)

    def _wait(self, job: process.Job | Server, until: float, *, is_weighed: bool) -> int | None:
        """An edit that loops for ever may fill the memory long before its time is up."""
        room, polls = psutil.virtual_memory().total / 2 / min(self.cores, 4), 0
        while (code := job.wait(0)) is None and not self.is_over(until):
            time.sleep(_POLL_SECONDS)
            polls += 1
            if is_weighed and not polls % _POLLS_BETWEEN_WEIGHINGS and _memory_of(job.pid) > room:
                break
        return code

    def is_over(self, until: float) -> bool:
        return time.monotonic() >= until or self._stopping.is_set()

    @contextlib.contextmanager
    def _free_copy(self, files: Files) -> Iterator[Copy]:
        """One that holds these files. If it did so before, its build of them is still there."""
        with self._turn:
            self._turn.wait_for(lambda: self._busy < self._most_busy)
            self._busy += 1
            self._free.sort(key=lambda each: (each.held == files, set(each.held) <= set(files)))
            copy = self._free.pop() if self._free else None
        try:
            copy = copy or Copy(self._project, self._layout)
            copy.hold(files)
            yield copy
        finally:
            with self._turn:
                self._busy -= 1
                self._free += [copy] if copy else []
                self._turn.notify_all()


def _started(launch: Launch, space: WorkingCopy) -> contextlib.AbstractContextManager[process.Job]:
    env = environment(space, PLAIN, launch.env)
    return process.started(launch.command, cwd=launch.cwd, env=env, merge_output=True)


def _memory_of(pid: int) -> int:
    """In bytes, of the largest among a process and those that it started."""
    with contextlib.suppress(psutil.Error):
        leader = psutil.Process(pid)
        return max(each.memory_info().rss for each in (leader, *leader.children(recursive=True)))
    return 0
