"""One run of an agent program. Its output is read as it comes, since it may never exit."""

import contextlib
import fcntl
import json
import os
import select
import termios
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from mihenk import process
from mihenk.providers.limits import Meter

Event = dict[str, Any]

GRACE_SECONDS = 2.0  # for a program to save its state, such as a renewed login, and exit
SILENCE_SECONDS = 10.0
_POLL_SECONDS = 0.02


class Host(Protocol):
    """Gives a program its tools, over the program's own input and output."""

    denied: list[str]
    meter: Meter
    calls: int

    def message(self, text: str) -> str:
        """The input that says this to the model."""

    def answer(self, event: Event) -> str:
        """The input that the program waits for after this event, if any."""


class Launch(NamedTuple):
    arguments: list[str]
    stdin: str
    env: dict[str, str]
    host: Host | None = None


class Run:
    def __init__(self, job: process.Job, pipe: int, launch: Launch) -> None:
        self.host, self.env = launch.host, launch.env
        self.code: int | None = None
        self.events: list[Event] = []  # the JSON objects that it printed, one to a line
        self.stdout, self.stderr = job.stdout, job.stderr
        self._job = job
        self._pipe: int | None = pipe
        self._unsent = bytearray()
        self._partial_line = bytearray()
        self._read = self._events_before = 0
        self._last_busy = time.monotonic()

    @property
    def latest(self) -> list[Event]:
        """The events since it was last told something."""
        return self.events[self._events_before :]

    @property
    def is_listening(self) -> bool:
        return self._pipe is not None and self._job.wait(0) is None

    def tell(self, text: str) -> None:
        self._events_before = len(self.events)
        self._unsent += text.encode(errors="replace")

    def wait(
        self,
        has_result: Callable[["Run"], bool],
        deadline: Callable[[], float],
        watch: Callable[[Event], None],
    ) -> bool:
        """Until it gives a result or exits. False if the deadline comes first."""
        while True:
            self.code = self._job.wait(0)
            for event in self._new_events():
                self.events.append(event)
                self._unsent += self.host.answer(event).encode() if self.host else b""
                watch(event)
            if self.code is not None or has_result(self):
                return True
            if time.monotonic() >= deadline():
                return False
            self._feed()

    def finish(self) -> None:
        """Give it a moment to exit by itself."""
        self.close_input()
        self.code = self._job.wait(GRACE_SECONDS)

    def close_input(self) -> None:
        if self._pipe is not None:
            os.close(self._pipe)
            self._pipe = None

    def _feed(self) -> None:
        if self._pipe is not None and self._unsent:
            self._last_busy = time.monotonic()
            try:
                if select.select([], [self._pipe], [], _POLL_SECONDS)[1]:
                    del self._unsent[: os.write(self._pipe, self._unsent)]
            except BrokenPipeError:
                self.close_input()
        elif self._pipe is not None and (self.host is None or self._waits_for_the_end(self._pipe)):
            self.close_input()
        else:
            time.sleep(_POLL_SECONDS)

    def _waits_for_the_end(self, pipe: int) -> bool:
        """A wrapper script that reads all of its input first would otherwise wait for ever."""
        if self.events or any(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4))):
            self._last_busy = time.monotonic()
        return time.monotonic() - self._last_busy > SILENCE_SECONDS

    def _new_events(self) -> Iterator[Event]:
        if not (new := self._job.stdout_from(self._read)):
            return
        self._read += len(new)
        *lines, last = (self._partial_line + new).split(b"\n")
        yield from filter(None, map(event_in, lines))
        if unended := event_in(last):  # the line break after a result may never come
            yield unended
        self._partial_line = bytearray() if unended else last


@contextlib.contextmanager
def started(program: str, launch: Launch, cwd: Path) -> Iterator[Run]:
    """Leaving the block ends the program's whole process tree."""
    with contextlib.ExitStack() as stack:
        theirs, ours = os.pipe()
        try:
            command = [program, *launch.arguments]
            job = stack.enter_context(
                process.started(command, cwd=cwd, env=launch.env, stdin=theirs)
            )
        except BaseException:
            os.close(ours)
            raise
        finally:
            os.close(theirs)
        os.set_blocking(ours, False)
        run = Run(job, ours, launch)
        stack.callback(run.close_input)
        run.tell(launch.stdin)
        yield run


def event_in(line: bytes | bytearray) -> Event | None:
    if line.startswith(b"{") and line.rstrip().endswith(b"}"):
        with contextlib.suppress(ValueError):
            event: Event = json.loads(line.decode(errors="replace"))
            return event
    return None
