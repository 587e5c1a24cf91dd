"""What a challenge needs from a test runner: to choose tests, run many, and say how each ended.

A unit is what a runner is told to run: a test file, or for Go a package's folder.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import ClassVar, Literal, NamedTuple

from mihenk import process
from mihenk.challenge.model import Edit, Files
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.runners.base import Launch, readable

WHOLE_RUN = "(the test run)"
NO_MODULE = r"(?i)cannot find (?:module|package)|(?:failed to|could not) (?:resolve|load|locate)"


class Selection(NamedTuple):
    units: tuple[str, ...] | None = None  # None for all that the project runs
    # `units` are any changed files, and the runner is to find the tests that import them.
    is_by_imports: bool = False
    other_units: frozenset[str] = frozenset()  # those that another run takes
    tests: tuple[str, ...] | None = None  # only these, in this order
    without: frozenset[str] = frozenset()  # tests whose failure would say nothing
    # With a limit, the run stops at its first failure, and after these seconds it has hung.
    limit: float | None = None
    goes_on: bool = False  # past its first failure, although it has a limit
    switch: str = ""  # that of the edit to turn on, among those of `Suite.switched`
    # By file, the lines for which to record which tests get there.
    watched: Mapping[str, Collection[int]] = MappingProxyType({})

    @property
    def stops_early(self) -> bool:
        """For a runner that cannot leave out single tests, whose failures would stop it."""
        is_outside = (
            self.units and test not in self.units and "::" not in test for test in self.without
        )
        return bool(self.limit) and not self.goes_on and all(is_outside)


class Case(NamedTuple):
    unit: str
    file: str
    name: str
    status: Literal["passed", "failed", "skipped"]
    output: str = ""
    # An `error` is any exception but an assertion's, and `name` one for a name that is not defined.
    cause: Literal["assertion", "error", "name"] = "assertion"
    seconds: float = 0.0
    line: int | None = None
    is_optional: bool = False  # it can catch an edit, but that it fails on the change says nothing

    @property
    def id(self) -> str:
        return f"{self.unit}::{self.name}" if self.unit and self.name else self.unit or self.name


class Results(NamedTuple):
    cases: Mapping[str, Case]
    unloaded: Mapping[str, str]  # by unit, why it did not import or compile
    ending: Literal["ended", "hung", "cut"] = "ended"  # it is cut when the budget runs out
    seconds: float = 0.0  # of all its processes together
    # The tests that get to each watched line; "" stands for the import of its module.
    reach: Mapping[tuple[str, int], frozenset[str]] = MappingProxyType({})

    @property
    def failed(self) -> list[Case]:
        return [case for case in self.cases.values() if case.status == "failed"]

    @property
    def passed(self) -> list[Case]:
        return [case for case in self.cases.values() if case.status == "passed"]

    def says(self, pattern: str) -> bool:
        """Whether that is in the output of a test that failed, or of a unit that did not load."""
        said = (*(case.output for case in self.failed), *self.unloaded.values())
        return any(re.search(pattern, output) for output in said)

    def status_of(self, test: str) -> str | None:
        return self.cases[test].status if test in self.cases else None


class Choice(NamedTuple):
    selection: Selection
    unbuilt: frozenset[str] = frozenset()  # source files that are for another platform


class Suite(ABC):
    """All the tests that one runner, started in one folder in one way, runs."""

    name: str
    folder: str  # from the root
    variant: Hashable = None  # tells it from the runner's other suites in that folder
    # The languages whose built output its tests may run, although it builds none itself.
    built_families: ClassVar[tuple[str, ...]] = ()
    stand_ins: Files = MappingProxyType({})  # what the copy holds for each of its runs
    # It spreads a run's units over the cores by itself.
    is_parallel: ClassVar[bool] = False
    runs_single_tests: ClassVar[bool] = False
    # A run of one unit uses its last build again, which a run of several does not.
    is_quicker_alone: ClassVar[bool] = False
    # Its server keeps the project's modules from run to run, and drops those that have changed.
    keeps_modules: ClassVar[bool] = False
    settings: ClassVar[str] = ""  # the names of the files that its server reads only at its start
    # An error in one test may end the run of its whole unit.
    stops_at_errors: ClassVar[bool] = False
    # An exit code that no test explains means that the tests after some point did not run.
    may_crash: ClassVar[bool] = False
    # How much longer than its limit a run may take, where the runner applies that itself.
    build_seconds: ClassVar[float] = 0

    @abstractmethod
    def choose(self, changed: Sequence[str], space: WorkingCopy, deadline: float) -> Choice:
        """The tests that are among these files, or that reach them."""

    @abstractmethod
    def unit_of(self, path: str) -> str | None:
        """The unit of a file of tests, as its name tells; None for any other file."""

    @abstractmethod
    def launch(self, selection: Selection, space: WorkingCopy) -> Launch: ...

    @abstractmethod
    def read(self, done: process.Finished, space: WorkingCopy) -> Results:
        """The run may have been ended before its time."""

    def within(self, selection: Selection) -> Selection:
        """Less the units that the project's own command leaves out, if the runner would not."""
        return selection

    def server(self, selection: Selection, space: WorkingCopy, folder: Path) -> Launch | None:
        """How to start a `server.Server` that can make this run, if there is one."""
        return None

    def without_type_checks(self, files: Files) -> Files:
        """For edited source that would run, although a type checker refuses it."""
        return files

    def build_step(self, space: WorkingCopy) -> Launch | None:
        """What builds the files of `switched`, and runs no test."""
        return None

    def switched(self, edits: Sequence[Edit], sources: Files) -> tuple[Files, dict[Edit, str]]:
        """Files that hold some of these edits at once, and the switch that turns each on."""
        return {}, {}

    def shares(self, selection: Selection, most: int) -> list[Selection]:
        """The selection in parts that can run side by side."""
        return [selection]


def results_of(cases: Sequence[Case], unloaded: Mapping[str, str]) -> Results:
    """Of tests that share a name, the worst speaks for all."""
    ranked = sorted(cases, key=lambda case: ("skipped", "passed", "failed").index(case.status))
    worst = {case.id: case for case in ranked}
    return Results({case.id: worst[case.id] for case in cases}, unloaded)


def with_exit(results: Results, done: process.Finished, space: WorkingCopy) -> Results:
    """An exit code that no test explains, as after a crash, is the failure of the run itself."""
    cases = {
        test: case._replace(output=readable(case.output, space)) if case.output else case
        for test, case in results.cases.items()
    }
    unloaded = {unit: readable(said, space) for unit, said in results.unloaded.items()}
    if done.code and not (results.failed or unloaded):
        if cases:
            cases[WHOLE_RUN] = Case(
                "", "", WHOLE_RUN, "failed", readable(done.stdout, space), "error"
            )
        else:
            unloaded[""] = readable(done.stdout, space)
    return results._replace(cases=cases, unloaded=unloaded, seconds=done.seconds)


def joined(parts: Sequence[Results]) -> Results:
    endings = {part.ending for part in parts}
    reach: dict[tuple[str, int], frozenset[str]] = {}
    for part in parts:
        for line, tests in part.reach.items():
            reach[line] = reach.get(line, frozenset()) | tests
    return Results(
        {test: case for part in parts for test, case in part.cases.items()},
        {unit: said for part in parts for unit, said in part.unloaded.items()},
        "cut" if "cut" in endings else "hung" if "hung" in endings else "ended",
        sum(part.seconds for part in parts),
        reach,
    )
