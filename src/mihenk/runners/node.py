"""What Jest, Vitest and Playwright Test share: starting them, and choosing tests by name."""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from mihenk import process
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.runners import base
from mihenk.runners.base import Circle, Launch, Runner
from mihenk.runners.model import Conditions, Test, Verdict
from mihenk.runners.names import WILDCARD, common, matches
from mihenk.runners.node_packages import PROGRAMS, all_starts, home_of, program_of
from mihenk.runners.scripts import Flags, Start
from mihenk.runners.titles import lines_of
from mihenk.text import decode

SEPARATOR = " > "
_LIBRARY_FRAME = r"\n +at .*(/node_modules/|node:internal/|<anonymous>\)).*"


class Case(NamedTuple):
    name: str
    line: int | None
    verdict: Verdict


class NodeRunner(Runner, ABC):
    module: ClassVar[str]
    flags: ClassVar[Flags]

    def __init__(self, file: str, space: WorkingCopy, start: Start | None = None) -> None:
        """With no `start`, it takes the first of the package's that has the file's tests."""
        root = space.project
        home = home_of(file, self.module, root)
        package = base.nearest(root, file, "package.json") or root
        self.file, self._space, self._folder = file, space, home.relative_to(root)
        self._starts = [start] if start else all_starts(home, self.module, self.flags)
        self._starts.sort(key=lambda each: not each.takes(os.path.relpath(file, self._folder)))
        self._start = self._starts[0]
        if self._start.wrapper:  # only that knows where its Jest is
            self._starts = [each for each in self._starts if each.wrapper]
        else:
            self.program, self.version = program_of(self.module, package)
        self._tests: list[Test] = []
        self._lasting: dict[str, str] = {}  # by listed name, for those seen to change

    @abstractmethod
    def arguments(
        self, file: Path, names: Sequence[str], shuffle: int | None, report: Path
    ) -> list[str]:
        """Those that run the tests with these names; with no names, those that list them all."""

    @abstractmethod
    def plain_arguments(self, file: str, names: Sequence[str], shuffle: int | None) -> list[str]:
        """The fewest that run these tests."""

    @abstractmethod
    def cases(self, report: Any) -> Iterator[Case]:
        """The tests in a report. One with no name says why the file did not load."""

    def tests_in(self, file: str, deadline: float) -> list[Test]:
        if not self._tests:
            lines = self._listed(file, deadline)
            if not any(lines.values()):
                source = decode((self._space.root / file).read_bytes())
                lines = lines_of({name: name.split(SEPARATOR) for name in lines}, source)
            self._tests = [Test(file, name, line) for name, line in lines.items()]
        return self._tests

    def neighbours(self, test: Test) -> list[Circle]:
        return [partial(self.tests_in, test.file)]

    def launch(self, test: Test, conditions: Conditions, space: WorkingCopy) -> Launch:
        return self.launch_many(
            [test, *map(Test.from_id, conditions.neighbours)], conditions, space
        )

    def launch_many(
        self, tests: Sequence[Test], conditions: Conditions, space: WorkingCopy
    ) -> Launch:
        return self._launch(tests[0].file, self._names(tests), conditions.shuffle, space)

    def plain(self, test: Test, conditions: Conditions) -> Launch | None:
        names = self._names([*map(Test.from_id, conditions.neighbours), test])
        file = os.path.relpath(test.file, self._folder)
        arguments = self.plain_arguments(file, names, conditions.shuffle)
        program = self._start.wrapper or [PROGRAMS[self.module]]
        command = ["npx", *self._start.loader, *program, *self._with_own(arguments)]
        return Launch(command, self._folder, dict(self._start.variables))

    def variables(self) -> dict[str, str]:
        return {"npm_config_offline": "true", "npm_config_update_notifier": "false"}

    def lasting_id(self, test: str) -> str:
        known = Test.from_id(test)
        return known._replace(name=self._names([known])[0]).id

    def verdicts(self, done: process.Finished, space: WorkingCopy) -> list[tuple[Test, Verdict]]:
        # Tests that share a name cannot be run apart, so a failure of any counts.
        rank = ("not run", "passed", "failed").index
        cases = self._as_listed(self._read(space))
        cases.sort(key=lambda case: rank(case.verdict.status))
        return list({Test(self.file, c.name): c.verdict for c in cases if c.name}.items())

    def verdict(
        self, test: Test, conditions: Conditions, done: process.Finished, space: WorkingCopy
    ) -> Verdict:
        cases = self._as_listed(self._read(space))
        own = [case.verdict for case in cases if case.name == test.name]
        # Tests that share a name cannot be run apart, so they count as one.
        for status in ("failed", "passed", "not run"):
            if found := [verdict for verdict in own if verdict.status == status]:
                return _in_its_run(found[0], cases, done, is_alone=not conditions.neighbours)
        # The report comes only at the end, so with neighbours it is not known which one hung.
        has_hung = done.code is None and not conditions.neighbours
        return Verdict("failed" if has_hung else "not run", _complaint(cases, done))

    def _listed(self, file: str, deadline: float) -> dict[str, int | None]:
        """The line of each test. The start that finds them is kept."""
        complaints = []
        for start in self._starts:
            self._start = start
            done = base.prepare(self._launch(file, [], None, self._space), self._space, deadline)
            cases = self._read(self._space)
            if lines := {case.name: case.line for case in cases if case.name}:
                return lines
            complaints.append((not cases, _complaint(cases, done)))
        # What a start says that has the file is nearer the cause.
        _, said = min(complaints, key=lambda each: each[0])
        raise base.load_error(self.module, file, said, self._space)

    def _launch(
        self, file: str, names: Sequence[str], shuffle: int | None, space: WorkingCopy
    ) -> Launch:
        report = base.report_file(space)
        return self.start(self.arguments(space.root / file, names, shuffle, report), space)

    def start(self, arguments: Sequence[str], space: WorkingCopy) -> Launch:
        """How to start the runner with any arguments."""
        report, folder = base.report_file(space), space.root / self._folder
        programs = [str(each / "node_modules/.bin") for each in base.folders_up(space.root, folder)]
        env = {
            **dict(self._start.variables),
            "PATH": os.pathsep.join([*programs, *os.get_exec_path()]),
            **self.report_variables(report),
        }
        start = self._start
        program = [*start.loader, *start.wrapper] if start.wrapper else [*start.node, self.program]
        return Launch([*map(str, program), *self._with_own(arguments)], folder, env)

    def _with_own(self, arguments: Sequence[str]) -> list[str]:
        """A flag that is given twice would be read as a list."""
        return [*arguments, *(each for each in self._start.arguments if each not in arguments)]

    def report_variables(self, report: Path) -> dict[str, str]:
        return {}

    def _names(self, tests: Sequence[Test]) -> list[str]:
        return [self._lasting.get(test.name, test.name) for test in tests]

    def _as_listed(self, cases: list[Case]) -> list[Case]:
        """With the listed names, for tests whose titles hold a time or a random value."""
        listed, now = {test.name for test in self._tests}, {case.name for case in cases}
        gone = [test for test in self._tests if test.name not in now]
        renamed = {}
        for case in (each for each in cases if each.name and each.name not in listed):
            fitting = (each for each in gone if matches(self._names([each])[0], case.name))
            in_place = (each for each in gone if case.line in (None, each.line))
            if test := next(fitting, None) or next(in_place, None):
                gone.remove(test)
                if not matches(known := self._names([test])[0], case.name):
                    self._lasting[test.name] = common(known.replace(WILDCARD, "0"), case.name)
                renamed[case.name] = test.name
        return [case._replace(name=renamed.get(case.name, case.name)) for case in cases]

    def _read(self, space: WorkingCopy) -> list[Case]:
        try:
            return list(self.cases(json.loads(base.take_report(space))))
        except json.JSONDecodeError:
            return []


def name_pattern(names: Sequence[str]) -> str:
    """Runners match a test's titles joined by spaces; later Vitest joins them by the separator."""
    patterns = (base.escaped(name).replace(SEPARATOR, " (?:> )?") for name in names)
    return f"(?:{'|'.join(patterns)})".replace(base.escaped(WILDCARD), ".*")


def name_of(case: Any) -> str:
    """An old Jest reports a title as it was given, text or not."""
    return SEPARATOR.join(map(str, [*filter(None, case["ancestorTitles"]), case["title"]]))


def jest_style_cases(report: Any, name: str) -> Iterator[Case]:
    """The cases of the file with this name. Vitest writes Jest's format too."""
    for file in report["testResults"]:
        if not file["name"].endswith(f"/{name}"):
            continue
        yield Case("", None, Verdict("not run", file.get("message", "")))
        for case in file["assertionResults"]:
            # A test that passed on a retry still shows its failed attempt.
            failures = case.get("failureMessages") or case.get("retryReasons") or []
            if case["status"] == "failed" or failures or case.get("invocations", 1) > 1:
                verdict = Verdict("failed", re.sub(_LIBRARY_FRAME, "", "\n".join(failures)))
            elif case["status"] == "passed":
                verdict = Verdict("passed")
            else:
                verdict = Verdict("not run", file.get("message") or "it is skipped")
            yield Case(name_of(case), (case.get("location") or {}).get("line"), verdict)


def _in_its_run(
    verdict: Verdict, cases: list[Case], done: process.Finished, *, is_alone: bool
) -> Verdict:
    if verdict.explains_exit or any(case.verdict.status == "failed" for case in cases):
        return verdict._replace(explains_exit=True)
    if not done.code:
        return verdict
    # Vitest reports a test as skipped when its `beforeAll` has failed.
    status = "failed" if verdict.status == "not run" and is_alone else verdict.status
    return Verdict(status, re.sub(_LIBRARY_FRAME, "", _complaint(cases, done)))


def _complaint(cases: list[Case], done: process.Finished) -> str:
    said = "\n".join(case.verdict.output for case in cases if not case.name).strip() or done.stdout
    return said if said.strip() or done.code is None else f"it exited {done.code} and said nothing"
