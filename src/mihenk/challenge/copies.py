"""One throwaway copy for each core, and running tests in whichever is free."""

import contextlib
import glob
import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self, TypeVar

import psutil

from mihenk import process
from mihenk.challenge.model import Files
from mihenk.challenge.server import Server
from mihenk.challenge.suites.suite import Results, Selection, Suite, joined, with_exit
from mihenk.checkout import folders
from mihenk.checkout.layout import Layout
from mihenk.checkout.temporary import shared_folder
from mihenk.checkout.working_copy import WorkingCopy, working_copy
from mihenk.runners.environment import environment
from mihenk.runners.model import PLAIN

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# Two runs at once have met outside their copies.
_CLASH = r"(?i)address already in use|EADDRINUSE|database is locked|database \S+ already exists"
_POLL_SECONDS, _POLLS_BETWEEN_WEIGHINGS = 0.02, 20


class _Copy:
    def __init__(self, space: WorkingCopy) -> None:
        self.space = space
        self._held: Files = {}
        self.written: set[Path] = set()
        self.server: Server | None = None
        self._stamps: dict[str, str] | None = None

    def hold(self, files: Files) -> None:
        """Make it the project with these files, and without what the last run left."""
        space = self.space
        if self._stamps is not None and (
            self._stamps != folders.stamps(space.mirror) or not set(self._held) <= set(files)
        ):
            space.reset()
            self._held = {}
        else:
            folders.sweep(space.temp)
        for path, data in files.items():
            if path not in self._held or self._held[path] != data:
                self._write(space.root / path, data)
        self._held, self._stamps = files, folders.stamps(space.mirror)

    def stop_server(self) -> None:
        if self.server:
            self.server.close()
        self.server = None

    def _write(self, file: Path, data: bytes | None) -> None:
        if not file.parent.resolve().is_relative_to(self.space.home):
            return  # among the installed packages, which are the user's own
        # One that is left as it is keeps its place in the compilers' caches. One that is put back
        # must be newer than its last build.
        if file not in self.written and data and file.is_file() and file.read_bytes() == data:
            return
        self.written.add(file)
        is_program = os.access(file, os.X_OK) or (data or b"").startswith(b"#!")
        with contextlib.suppress(NotADirectoryError):
            folders.remove(file)
        # Python takes a file of the same size, written in the same second, to be unchanged.
        cache = Path(shared_folder(), "python", *file.parent.parts[1:])
        for compiled in cache.glob(f"{glob.escape(file.stem)}.*.pyc"):
            compiled.unlink()
        if data is not None:
            for folder in filter(Path.is_file, file.parents):
                folder.unlink()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
            file.chmod(0o755 if is_program else 0o644)


class Copies:
    """Each holds the project as it is after the change. One is made when it is first needed."""

    def __init__(self, project: Path, layout: Layout, after: Files, deadline: float) -> None:
        self.cores, self.deadline = process.usable_cores(), deadline
        self._project, self._layout, self._after = project, layout, after
        self._unserved: set[Suite] = set()
        self._free: list[_Copy] = []
        self._busy, self._most_busy = 0, self.cores
        self._turn, self._stopping = threading.Condition(), threading.Event()
        self._stack = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        for copy in self._free:
            copy.stop_server()
        self._stack.close()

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
        with self._free_copy() as copy:
            copy.hold({**self._after, **files})
            yield copy.space

    def run(
        self, suite: Suite, selection: Selection, files: Files, until: float | None = None
    ) -> Results:
        was_shared = self._most_busy > 1
        results = self._run(suite, selection, files, until or self.deadline)
        said = (*(case.output for case in results.failed), *results.unloaded.values())
        if was_shared and any(re.search(_CLASH, output) for output in said):
            self._most_busy = 1
            return self._run(suite, selection, files, until or self.deadline)
        return results

    def run_on_all_cores(
        self, suite: Suite, selection: Selection, files: Files, until: float | None = None
    ) -> Results:
        shares = suite.shares(selection, self._most_busy)
        return joined(self.map(lambda share: self.run(suite, share, files, until), shares))

    def _run(self, suite: Suite, selection: Selection, files: Files, until: float) -> Results:
        if self.is_over(until):
            return Results({}, {}, "cut")
        with self._free_copy() as copy:
            copy.hold({**self._after, **suite.stand_ins, **files})
            space = copy.space
            if selection.units is not None:
                there = tuple(unit for unit in selection.units if (space.root / unit).exists())
                if not there:
                    return Results({}, {})
                selection = selection._replace(units=there)
            done = self._served(copy, suite, selection, until)
            if done is None:
                launch = suite.launch(selection, space)
                env = environment(space, PLAIN, launch.env)
                with process.started(
                    launch.command, cwd=launch.cwd, env=env, merge_output=True
                ) as job:
                    done = self._finished(job, suite, selection, until)
            code = done.code
            is_cut = code is None and self.is_over(until)
            results = with_exit(suite.read(done, space), done, space)
            return results._replace(ending="cut" if is_cut else "hung" if code is None else "ended")

    def _served(
        self, copy: _Copy, suite: Suite, selection: Selection, until: float
    ) -> process.Finished | None:
        """None if the runner has to be started for this run."""
        space, folder = copy.space, copy.space.home / "server"
        launch = None if suite in self._unserved else suite.server(selection, space, folder)
        if launch is None:
            return None
        if copy.server is None or copy.server.launch != launch:
            copy.stop_server()
            copy.server = Server(launch, environment(space, PLAIN, launch.env), folder)
        copy.server.ask(selection, space.root, copy.written)
        done = self._finished(copy.server, suite, selection, until)
        if not copy.server.has_answered:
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
    def _free_copy(self) -> Iterator[_Copy]:
        with self._turn:
            self._turn.wait_for(lambda: self._busy < self._most_busy)
            self._busy += 1
            copy = self._free.pop() if self._free else None
        try:
            copy = copy or _Copy(
                self._stack.enter_context(working_copy(self._project, self._layout))
            )
            yield copy
        finally:
            with self._turn:
                self._busy -= 1
                self._free += [copy] if copy else []
                self._turn.notify_all()


def _memory_of(pid: int) -> int:
    """In bytes, of the largest among a process and those that it started."""
    with contextlib.suppress(psutil.Error):
        leader = psutil.Process(pid)
        return max(each.memory_info().rss for each in (leader, *leader.children(recursive=True)))
    return 0
