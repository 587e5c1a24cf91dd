"""pytest, in the project's own environment, steered by `inject/mihenk_prove_plugin.py`."""

import json
import os
import random
import shutil
import sys
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from mihenk import process
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.runners import base, python_files
from mihenk.runners.base import Circle, Launch, Runner
from mihenk.runners.model import Conditions, Test, Verdict

_PACKAGE_FILES = (*python_files.MANIFESTS, *python_files.PYTEST_SETTINGS)
_LISTED = ("collected", "deselected")
_NOTES = ("flag", "renamed", "changed", "left")
_NO_FAILURE = (*_LISTED, *_NOTES, "started", "passed", "skipped", "finished")
_EXIT_NO_TESTS = 5
_PROBE = (
    "import importlib.util, sys; importlib.util.find_spec('pytest').name; print(sys.executable)"
)
# pytest runs a test once, however often it is named.
_AGAIN = "import pytest; raise SystemExit(any(pytest.main() for _ in range({})))"

# A wider circle of neighbours takes as long to list as the whole suite, which comes next.
_MOST_FILES = 100


class Event(NamedTuple):
    test: str  # empty for what happens to a whole file
    event: str
    line: int | None
    output: str


class Pytest(Runner):
    can_repeat = sets_order = True

    def __init__(self, file: str, space: WorkingCopy) -> None:
        root = space.project
        package = base.nearest(root, file, *_PACKAGE_FILES, ".venv") or root
        self._space, self._package = space, package.relative_to(root)
        self._pytest = _find_pytest(root, package)
        self._listed: dict[tuple[str, ...], list[Event]] = {}
        # For each id with parameters, its function and its number among that function's tests.
        self._places: dict[str, str] = {}
        self._renamed: set[str] = set()
        self._untidy: dict[str, str] = {}
        self._flags: list[str] = []  # those that keep a plain run in order, and in one process
        self.load_errors: dict[str, MihenkError] = {}  # by file, of those that were listed

    def suite_of(self, test: Test) -> object:
        return self._pytest, self._package

    def tests_in(self, file: str, deadline: float) -> list[Test]:
        return [_test(each) for each in self._collect((file,), deadline)]

    def selected(self, files: tuple[str, ...], deadline: float) -> list[Test]:
        """Less those that the project's options leave out. With no file, the whole suite."""
        return [_test(e) for e in self._collect(files, deadline) if e.event == "collected"]

    def neighbours(self, test: Test) -> list[Circle]:
        """Its file, the folder of tests that it is in or else its own, and the whole suite."""
        project, folder = self._space.project, Path(test.file).parent

        def files_in(place: Path, depth: str) -> tuple[str, ...]:
            found = (
                str(file.relative_to(project))
                for name in ("test*.py", "*_test.py")
                for file in (project / place).glob(depth + name)
            )
            return tuple(sorted({test.file, *found}))

        suites = [each for each in (folder, *folder.parents) if each.name in ("test", "tests")]
        wide = [files for each in suites[:1] if len(files := files_in(each, "**/")) <= _MOST_FILES]
        circles = dict.fromkeys([(test.file,), *(wide or [files_in(folder, "")]), ()])
        return [partial(self.selected, files) for files in circles]

    def launch(self, test: Test, conditions: Conditions, space: WorkingCopy) -> Launch:
        order = _in_order(conditions.neighbours, conditions.shuffle)
        order += [test.id] * (conditions.repeat or 1)
        files = [Test.from_id(each).file for each in order]
        return self._launch(
            files, order, space, stop_at=test.id, undo=conditions.undo, patience=conditions.patience
        )

    def launch_many(
        self, tests: Sequence[Test], conditions: Conditions, space: WorkingCopy
    ) -> Launch:
        once = _in_order([test.id for test in tests], conditions.shuffle)
        order = [each for each in once for _ in range(conditions.repeat or 1)]
        return self._launch(
            [Test.from_id(each).file for each in once], order, space, patience=conditions.patience
        )

    def progress(self, output: str, space: WorkingCopy) -> object:
        report = base.report_file(space)
        return report.stat().st_size if report.exists() else None

    def plain(self, test: Test, conditions: Conditions) -> Launch | None:
        order = [*_in_order(conditions.neighbours, conditions.shuffle), test.id]
        if self._renamed.intersection(order):
            return None
        root, tests = self._space.project, map(Test.from_id, order)
        program = Path(self._pytest[0])
        is_own = program.is_relative_to(root)
        command = [os.path.relpath(program, root / self._package) if is_own else str(program)]
        if not is_own and shutil.which(program.name) == str(program):
            command = [program.name]
        if conditions.repeat and len(self._pytest) == 1:
            return None
        command += (
            ["-c", _AGAIN.format(conditions.repeat)] if conditions.repeat else self._pytest[1:]
        )
        command += self._flags
        command += [f"{os.path.relpath(each.file, self._package)}::{each.name}" for each in tests]
        env = {} if conditions.seed is None else {"PYTHONHASHSEED": str(conditions.seed)}
        return Launch(command, self._package, env)

    def lasting_id(self, test: str) -> str:
        return self._places.get(test, test) if test in self._renamed else test

    def untidy(self) -> dict[str, str]:
        return self._untidy

    def verdict(
        self, test: Test, conditions: Conditions, done: process.Finished, space: WorkingCopy
    ) -> Verdict:
        events = _events(space)
        verdicts = self._verdicts(events, done)
        verdict = base.verdict_among(verdicts, test, done)
        if any(each.id == test.id for each, _ in verdicts):
            return verdict._replace(
                explains_exit=verdict.explains_exit
                or any(each.event not in _NO_FAILURE for each in events),
                changes=tuple(each.output for each in events if each.event == "changed"),
            )
        if any(each.test == test.id and each.event == "deselected" for each in events):
            return Verdict("not run", "the project's options, such as -m, leave it out", True)
        is_skipped = any(each.event == "skipped" and not each.test for each in events)
        return Verdict("not run", _complaints(events) or done.stdout, is_skipped, verdict.before)

    def verdicts(self, done: process.Finished, space: WorkingCopy) -> list[tuple[Test, Verdict]]:
        return self._verdicts(_events(space), done)

    def _verdicts(self, events: list[Event], done: process.Finished) -> list[tuple[Test, Verdict]]:
        self._renamed.update(each.test for each in events if each.event == "renamed")
        self._untidy |= {each.test: each.output for each in events if each.event == "left"}
        self._flags = [each.output for each in events if each.event == "flag"]
        runs: list[list[Event]] = []
        for event in events:
            if event.event == "started":
                runs.append([event])
            elif runs and event.test == runs[-1][0].test:
                runs[-1].append(event)
        return [(Test.from_id(own[0].test), _verdict(own, done)) for own in runs]

    def _collect(self, files: tuple[str, ...], deadline: float) -> list[Event]:
        if files not in self._listed:
            done = base.prepare(self._launch(files, [], self._space), self._space, deadline)
            events = _events(self._space)
            found = [each for each in events if each.test and each.event in _LISTED]
            if not found and (_complaints(events) or done.code != _EXIT_NO_TESTS):
                said = _complaints(events) or done.stdout
                raise base.load_error(
                    "pytest", files[0] if files else "the suite", said, self._space
                )
            self._listed[files] = found
            for each in (each for each in events if not each.test and each.event == "failed"):
                file = (self._package / each.output.partition("\n")[0]).as_posix()
                self.load_errors[file] = base.load_error(
                    "pytest", file, _complaints([each]), self._space
                )
            numbers: Counter[str] = Counter()
            for each in found:
                file, _, name = each.test.partition("::")
                function = f"{file}::{name.partition('[')[0]}"
                numbers[function] += 1
                if function != each.test:
                    self._places[each.test] = f"{function}[#{numbers[function]}]"
        return self._listed[files]

    def _launch(
        self, files: Sequence[str], order: list[str], space: WorkingCopy, **more: object
    ) -> Launch:
        request = space.home / "request.json"
        fields = {"root": str(space.root), "report": str(base.report_file(space)), "order": order}
        places = {each: self._places[each] for each in order if each in self._places}
        paths = [str(path) for file in dict.fromkeys(files) if (path := space.root / file).exists()]
        request.write_text(json.dumps({**fields, "places": places, "paths": paths, **more}))
        arguments = [
            *("-p", "mihenk_prove_plugin", f"--mihenk-request={request}"),
            *("--continue-on-collection-errors", "--tb=short", "--quiet"),
            *paths,
        ]
        return self.start(arguments, space)

    def start(self, arguments: Sequence[str], space: WorkingCopy) -> Launch:
        """How to start pytest with any arguments."""
        command = [str(space.path_to_copy(Path(self._pytest[0]))), *self._pytest[1:], *arguments]
        # As if the environment were activated, for tests that start its programs by name.
        path = os.pathsep.join([os.path.dirname(self._pytest[0]), *os.get_exec_path()])
        return Launch(command, space.root / self._package, {"PATH": path})


def _test(event: Event) -> Test:
    return Test.from_id(event.test)._replace(line=event.line)


def _in_order(tests: Sequence[str], shuffle: int | None) -> list[str]:
    """Each test has its own place in a shuffle, so leaving some out moves no other."""
    if shuffle is None:
        return list(tests)
    return sorted(tests, key=lambda each: random.Random(f"{shuffle} {each}").random())


def _verdict(events: list[Event], done: process.Finished) -> Verdict:
    """Of one run of a test."""
    seen = {each.event: each.output for each in events}
    # Some retry plugins report the failed attempt under an outcome of their own.
    if failures := [each.output for each in events if each.event not in _NO_FAILURE]:
        return Verdict("failed", "\n".join(failures))
    if "finished" not in seen:
        return Verdict("failed", f"{done.stdout}\npytest ended during the test.")
    if "passed" not in seen:
        return Verdict("not run", seen.get("skipped") or "it is expected to fail", True)
    return Verdict("passed")


def _events(space: WorkingCopy) -> list[Event]:
    # A line without its end is one that the run did not live to finish.
    return [Event(**json.loads(line)) for line in base.take_report(space).split("\n")[:-1]]


def _is_of_file(event: Event) -> bool:
    return not event.test and event.event != "flag"


def _complaints(events: list[Event]) -> str:
    """The last line, which names the cause, of each file's error or skip."""
    return "\n".join(each.output.strip().split("\n")[-1] for each in events if _is_of_file(each))


@cache
def _find_pytest(root: Path, package: Path) -> tuple[str, ...]:
    own = _own_python(root, package)
    active = [f"{os.environ[name]}/bin/python" for name in ("VIRTUAL_ENV",) if name in os.environ]
    for python in [own] if own else [*active, "python", "python3"]:
        if found := _ask(package, python, "-c", _PROBE):
            return own or found, "-m", "pytest"
    if not own and (program := shutil.which("pytest")):
        return (program,)
    # mihenk may itself be installed in the project's environment.
    if not own and _ask(package, sys.executable, "-c", _PROBE):
        return sys.executable, "-m", "pytest"
    raise MihenkError(
        f"pytest is not installed for {own or package}",
        "Install it, as it runs unittest's tests too, or name another runner with --command.",
    )


def _own_python(root: Path, package: Path) -> str | None:
    names = (os.environ.get("UV_PROJECT_ENVIRONMENT") or ".venv", ".venv", "venv", "env")
    for folder in base.folders_up(root, package):
        for name in names:
            if (python := folder / name / "bin" / "python").exists():
                return str(python)
        if (folder / "poetry.lock").exists():
            return _ask(folder, "poetry", "env", "info", "--executable")
    return None


def _ask(folder: Path, *command: str) -> str | None:
    if not shutil.which(command[0]):
        return None
    env = process.project_environment() | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = process.run(command, cwd=folder, env=env, timeout=60)
    return done.stdout.strip() if done.code == 0 else None
