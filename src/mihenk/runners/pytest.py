"""pytest, in the project's own environment, steered by `inject/mihenk_prove_plugin.py`."""

import json
import os
import random
import shutil
import sys
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from mihenk import process
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.runners import base
from mihenk.runners.base import Circle, Launch
from mihenk.runners.model import Conditions, Test, Verdict

_PACKAGE_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "pytest.toml", "tox.ini")
_NO_FAILURE = ("collected", "deselected", "started", "passed", "skipped", "finished")
_EXIT_NO_TESTS = 5
_PROBE = (
    "import importlib.util, sys; importlib.util.find_spec('pytest').name; print(sys.executable)"
)

# A wider circle of neighbours would take the whole budget to run once.
_MOST_FILES = 100


class Event(NamedTuple):
    test: str  # empty for what happens to a whole file
    event: str
    line: int | None
    output: str


class Pytest:
    def __init__(self, file: str, space: WorkingCopy) -> None:
        root = space.project
        package = base.nearest(root, file, *_PACKAGE_FILES, ".venv") or root
        self._space, self._package = space, package.relative_to(root)
        self._pytest = _find_pytest(root, package)
        self._listed: dict[tuple[str, ...], list[Event]] = {}

    def tests_in(self, file: str, deadline: float) -> list[Test]:
        return [_test(each) for each in self._collect((file,), deadline)]

    def neighbours(self, test: Test) -> list[Circle]:
        """Its file, its folder, and the folder of tests that it is in, with all below that."""
        project, folder = self._space.project, Path(test.file).parent

        def files_in(place: Path, depth: str) -> tuple[str, ...]:
            found = (
                str(file.relative_to(project))
                for name in ("test*.py", "*_test.py")
                for file in (project / place).glob(depth + name)
            )
            return tuple(sorted({test.file, *found}))

        def selected(files: tuple[str, ...], deadline: float) -> list[Test]:
            return [_test(e) for e in self._collect(files, deadline) if e.event == "collected"]

        suites = [each for each in (folder, *folder.parents) if each.name in ("test", "tests")]
        wide = [files for each in suites[:1] if len(files := files_in(each, "**/")) <= _MOST_FILES]
        circles = dict.fromkeys([(test.file,), files_in(folder, ""), *wide])
        return [partial(selected, files) for files in circles]

    def launch(self, test: Test, conditions: Conditions, space: WorkingCopy) -> Launch:
        before = list(conditions.neighbours)
        if conditions.shuffle is not None:
            # Each test has its own place in a shuffle, so leaving some out moves no other.
            before.sort(key=lambda each: random.Random(f"{conditions.shuffle} {each}").random())
        files = [Test.from_id(each).file for each in (*before, test.id)]
        return self._launch(files, [*before, test.id], space)

    def verdict(
        self, test: Test, conditions: Conditions, done: process.Finished, space: WorkingCopy
    ) -> Verdict:
        events = _events(space)
        own = [each for each in events if each.test == test.id]
        seen = {each.event: each.output for each in own}
        # Some retry plugins report the failed attempt under an outcome of their own.
        if failures := [each.output for each in own if each.event not in _NO_FAILURE]:
            return Verdict("failed", "\n".join(failures))
        if "deselected" in seen:
            return Verdict("not run", "the project's options, such as -m, leave it out", True)
        if "started" not in seen:
            is_skipped = any(each.event == "skipped" and not each.test for each in events)
            return Verdict("not run", _complaints(events) or done.stdout, is_skipped)
        if "finished" not in seen:
            return Verdict("failed", f"{done.stdout}\npytest ended during the test.")
        if "passed" not in seen:
            return Verdict("not run", seen.get("skipped") or "it is expected to fail", True)
        others_failed = any(each.event not in _NO_FAILURE for each in events)
        return Verdict("passed", explains_exit=others_failed)

    def _collect(self, files: tuple[str, ...], deadline: float) -> list[Event]:
        if files not in self._listed:
            done = base.prepare(self._launch(files, [], self._space), self._space, deadline)
            events = _events(self._space)
            found = [each for each in events if each.test]
            if not found and (_complaints(events) or done.code != _EXIT_NO_TESTS):
                said = _complaints(events) or done.stdout
                raise base.load_error("pytest", files[0], said, self._space)
            self._listed[files] = found
        return self._listed[files]

    def _launch(self, files: Sequence[str], order: list[str], space: WorkingCopy) -> Launch:
        request = space.home / "request.json"
        fields = {"root": str(space.root), "report": str(base.report_file(space)), "order": order}
        request.write_text(json.dumps(fields))
        paths = [space.root / file for file in dict.fromkeys(files)]
        arguments = [
            *("-p", "mihenk_prove_plugin", f"--mihenk-request={request}"),
            *("--continue-on-collection-errors", "--tb=short", "--quiet"),
            *(str(path) for path in paths if path.exists()),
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


def _events(space: WorkingCopy) -> list[Event]:
    # A line without its end is one that the run did not live to finish.
    return [Event(**json.loads(line)) for line in base.take_report(space).split("\n")[:-1]]


def _complaints(events: list[Event]) -> str:
    """The last line, which names the cause, of each file's error or skip."""
    return "\n".join(each.output.strip().split("\n")[-1] for each in events if not each.test)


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
        "Install the project's test dependencies, or name its runner with --command.",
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
