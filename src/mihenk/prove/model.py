"""What came of the runs of a test."""

from datetime import datetime
from typing import Literal, NamedTuple

from mihenk.errors import Exit, MihenkError
from mihenk.runners.model import Conditions, Kind, Status, Test

Outcome = Literal["flaky", "stable", "broken"]


class Run(NamedTuple):
    conditions: Conditions
    status: Status
    output: str
    began: datetime
    seconds: float
    timed_out: bool = False
    stopped_by: str = ""  # the neighbour that was running when the process ended early
    before: tuple[str, ...] = ()  # the tests that started before it, where that is known
    changes: tuple[str, ...] = ()  # in its process, if `undo` asked

    @property
    def failed(self) -> bool:
        return self.status == "failed"


LeakKind = Literal["variable", "folder", "attribute", "fixture", "module", "random", "file"]


class Leak(NamedTuple):
    """What an earlier test changed, on which this one's outcome turns."""

    kind: LeakKind
    name: str


class Cause(NamedTuple):
    """What makes a flaky test fail."""

    kind: Kind
    conditions: Conditions
    # The runs that it may take to see a failure: one when the conditions decide the outcome.
    tries: int = 1
    # Of a test that fails alone: the neighbours that make it pass.
    needs: tuple[str, ...] = ()
    # False when these are only the conditions of the failure, which no later run bore out.
    is_confirmed: bool = True
    is_narrowed: bool = True  # False when the time ran out with neighbours left to rule out
    leaks: tuple[Leak, ...] = ()
    # True when it is enough to import the neighbours' files, and none of their tests is at fault.
    is_by_import: bool = False

    @property
    def polluters(self) -> tuple[str, ...]:
        return self.conditions.neighbours if self.is_confirmed else ()


class Reproduction(NamedTuple):
    """A shell command, and how it did when it was itself run."""

    command: str
    runs: int
    failures: int
    plain: str | None = None  # the runner's own command, which failed each time it was run


class Result(NamedTuple):
    test: Test
    runs: tuple[Run, ...]
    cause: Cause | None = None
    reproduction: Reproduction | None = None
    not_covered: tuple[str, ...] = ()

    @property
    def failures(self) -> list[Run]:
        return [run for run in self.runs if run.failed]

    @property
    def outcome(self) -> Outcome:
        if not self.failures:
            return "stable"
        return "broken" if len(self.failures) == len(self.runs) else "flaky"

    @property
    def ruled_out(self) -> float:
        """The failure rate at which so many passes in a row would happen one time in twenty."""
        return float(1 - 0.05 ** (1 / len(self.runs)))


class Unchecked(NamedTuple):
    test: str
    error: MihenkError


class Past(NamedTuple):
    """A test that both passed and failed in earlier CI runs."""

    name: str  # as their reports give it
    tests: tuple[str, ...]  # its ids today; none if it is gone
    passed: int
    failed: int
    flips: int


class Report(NamedTuple):
    results: tuple[Result, ...]
    unchecked: tuple[Unchecked, ...]
    # For each name that was asked for, the ids of the tests that it stands for.
    chosen: dict[str, list[str]]
    left_out: tuple[str, ...] = ()  # of the copy, by their paths from the root
    history: tuple[Past, ...] = ()
    whole_runs: int | None = None  # of a hunt

    @property
    def exit_code(self) -> Exit:
        if any(result.failures for result in self.results):
            return Exit.FAILED
        return Exit.ERROR if self.unchecked else Exit.PASSED
