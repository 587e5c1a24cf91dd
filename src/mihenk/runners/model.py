"""A test, the conditions of one run of it, and what its runner says of that run."""

from datetime import datetime
from typing import Literal, NamedTuple

Kind = Literal["load", "seed", "timezone", "clock", "order", "repeat", "leftovers", "rerun"]
Status = Literal["passed", "failed", "not run"]


class Test(NamedTuple):
    file: str  # from the root; empty for a name that only the user's command understands
    name: str
    line: int | None = None

    @property
    def id(self) -> str:
        return f"{self.file}::{self.name}" if self.file else self.name

    @classmethod
    def from_id(cls, text: str) -> "Test":
        file, _, name = text.partition("::")
        return cls(file, name)


class Conditions(NamedTuple):
    """All that sets one run apart from a plain run of the test alone."""

    seed: int | None = None
    timezone: str | None = None
    clock: datetime | None = None  # the local time when the project's code first asks for it
    neighbours: tuple[str, ...] = ()  # ids of the tests that run in the same process
    shuffle: int | None = None  # the seed of their order; None for the written order
    busy: int | None = None  # competing processes on each core
    pause: int | None = None  # the longest that a process is held up, in milliseconds
    timeout: int | None = None  # the seconds after which the run counts as hung
    repeat: int | None = None  # how often the test runs in its one process, unless it fails
    switch: int | None = None  # the microseconds after which Python turns to another thread
    # What to put back, of all that changed in the process, before the test's last run. With an
    # empty tuple, the changes are only named.
    undo: tuple[str, ...] | None = None
    # The seconds after which the other tests that have not started are left out, where they can be.
    patience: float | None = None

    @property
    def kind(self) -> Kind:
        if self.busy or self.pause or self.switch:
            return "load"
        if self.neighbours:
            return "order"
        if self.repeat:
            return "repeat"
        if self.timezone:
            return "timezone"
        return "clock" if self.clock else "seed"


PLAIN = Conditions()


class Verdict(NamedTuple):
    status: Status
    output: str = ""
    # The report says why the runner may exit with an error: another test failed, or this one was
    # skipped or could not be started. Otherwise such an exit is the last word.
    explains_exit: bool = False
    # The ids of the tests that started before it, its own earlier runs too, where that is known.
    before: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()  # what those changed, if `undo` asked
