"""Jest and Vitest, which both find the tests that import a file."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

from mihenk import process
from mihenk.challenge.model import Files
from mihenk.challenge.paths import is_a_type_test
from mihenk.challenge.suites.suite import Case, Choice, Results, Selection, Suite, results_of
from mihenk.checkout.temporary import shared_folder
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.runners import base
from mihenk.runners.jest import Jest
from mihenk.runners.node import NodeRunner, name_of
from mihenk.runners.node_packages import home_of, usual_starts
from mihenk.runners.scripts import Start
from mihenk.runners.vitest import Vitest

_INJECTED = Path(__file__).parent / "inject"
_TEST_FILE = r"(?:[./_-](?:test|spec)|(?:^|/)__tests__/.*)\.[cm]?[jt]sx?$"
_LIBRARY_FRAME = r"\n +at .*(/node_modules/|node:internal/|<anonymous>\)).*"
_ASSERTION = r"AssertionError|Error: (?:expect[(.]|Snapshot|promise re)|assert\.\w+\(|expect\("
_UNDEFINED = r"ReferenceError|Error: Cannot find module"
_START = rb"\A(?:\xef\xbb\xbf)?(?:#!.*\n)?"
_CAN_STAY_LOADED = (3, 0)


class _NodeSuite(Suite):
    built_families, is_parallel = ("node",), True
    kind: ClassVar[type[NodeRunner]]

    def __init__(self, file: str, paths: Sequence[str], space: WorkingCopy, start: Start) -> None:
        self._runner, self.name, self.variant = (
            self.kind(file, space, start),
            self.kind.module,
            start,
        )
        self.folder = self._runner.start([], space).cwd.relative_to(space.root).as_posix()
        self._start, inside = start, [p for p in paths if Path(p).is_relative_to(self.folder)]
        self._has_type_tests = any(map(is_a_type_test, inside))
        tests = list(filter(self.unit_of, inside))
        taken = tuple(filter(self._is_taken, tests))
        # Those that the script names, if it leaves some out.
        self._named = taken if 0 < len(taken) < len(tests) else None

    @classmethod
    def all_for(cls, file: str, paths: Sequence[str], space: WorkingCopy) -> Sequence[Suite]:
        home = home_of(file, cls.kind.module, space.project)
        return [
            cls(file, paths, space, each)
            for each in usual_starts(home, cls.kind.module, cls.kind.flags)
        ]

    def choose(self, changed: Sequence[str], space: WorkingCopy, deadline: float) -> Choice:
        # Nothing can be said of what imports a file that is gone.
        is_whole = all((space.root / path).exists() or self.unit_of(path) for path in changed)
        there = tuple(path for path in changed if (space.root / path).exists())
        return Choice(Selection(there, is_by_imports=True) if is_whole else Selection())

    def unit_of(self, path: str) -> str | None:
        return path if re.search(_TEST_FILE, path) else None

    def within(self, selection: Selection) -> Selection:
        """Neither runner can both follow imports and heed a filter."""
        if self._named is None:
            return selection
        asked = self._named if selection.is_by_imports else selection.units or self._named
        units = (
            unit for unit in filter(self._is_taken, asked) if unit not in selection.other_units
        )
        return selection._replace(units=tuple(units), is_by_imports=False)

    def _is_taken(self, path: str) -> bool:
        return self._start.takes(os.path.relpath(path, self.folder))

    def _results(self, files: Sequence[Any], space: WorkingCopy) -> Results:
        cases, unloaded = [], {}
        for file in files:
            unit = os.path.relpath(file["name"], space.root)
            own = list(_cases(unit, file))
            if file.get("message") and not own:
                unloaded[unit] = re.sub(_LIBRARY_FRAME, "", file["message"])
            elif file.get("message") or file.get("status") == "failed":
                # Vitest reports the tests as skipped when a `beforeAll` has failed.
                is_explained = any(case.status == "failed" for case in own)
                hook = Case(unit, unit, "", "failed", file.get("message", ""), "error")
                own += [] if is_explained else [hook]
            cases += own
        return results_of(cases, unloaded)


class JestSuite(_NodeSuite):
    kind, may_crash = Jest, True

    def without_type_checks(self, files: Files) -> Files:
        """ts-jest checks types."""
        return _unchecked(files)

    def launch(self, selection: Selection, space: WorkingCopy) -> base.Launch:
        request = {"report": str(base.report_file(space)), "stopsEarly": selection.stops_early}
        (space.home / "request.json").write_text(json.dumps(request))
        files = [str(space.root / unit) for unit in selection.units or ()]
        choosing = "--findRelatedTests" if selection.is_by_imports else "--runTestsByPath"
        arguments = [
            *([choosing, *files] if files else []),
            f"--reporters={_INJECTED / 'jest_reporter.cjs'}",
            *("--passWithNoTests", "--coverage=false", "--watchman=false", "--bail=0"),
            f"--cacheDirectory={shared_folder() / 'jest'}",  # compiled code, not results
            *("--forceExit", *["--runInBand"] * bool(selection.limit)),
        ]
        launch = self._runner.start(arguments, space)
        env = {name: value for name, value in launch.env.items() if name != "_MIHENK_EXIT_AFTER"}
        return launch._replace(env=env | {"_MIHENK_CHALLENGE": str(space.home / "request.json")})

    def read(self, done: process.Finished, space: WorkingCopy) -> Results:
        lines = base.take_report(space).split("\n")[:-1]
        return self._results([json.loads(line) for line in lines], space)


class VitestSuite(_NodeSuite):
    kind, keeps_modules = Vitest, True
    settings = r"package\.json|[jt]sconfig.*|.*\.config\..*|vitest\..*|\.env.*|\..*rc(\..*)?"
    _runner: Vitest

    def without_type_checks(self, files: Files) -> Files:
        return _unchecked(files) if self._has_type_tests else files

    def server(self, selection: Selection, space: WorkingCopy, folder: Path) -> base.Launch | None:
        if self._runner.version < _CAN_STAY_LOADED:
            return None
        launch = self.launch(Selection(), space)
        node = self._start.node
        server, words = str(_INJECTED / "vitest_server.mjs"), launch.command[len(node) :]
        return launch._replace(command=[*node, server, str(folder), *words])

    def launch(self, selection: Selection, space: WorkingCopy) -> base.Launch:
        arguments = [
            *(("related", "--run") if selection.is_by_imports else ("run",)),
            *(str(space.root / unit) for unit in selection.units or ()),
            *("--reporter=json", f"--outputFile.json={base.report_file(space)}"),
            "--reporter=dot",  # the report says nothing of an unhandled rejection
            *("--passWithNoTests", *self._runner.without_extras),
            *(() if self._has_type_tests else self._runner.without_type_check),
            f"--bail={int(selection.stops_early)}",
            *self._runner.one_file_at_a_time * bool(selection.limit),
        ]
        return self._runner.start(arguments, space)

    def read(self, done: process.Finished, space: WorkingCopy) -> Results:
        try:
            return self._results(json.loads(base.take_report(space))["testResults"], space)
        except json.JSONDecodeError:
            return Results({}, {})


def _unchecked(files: Files) -> Files:
    """TypeScript still reports these files' syntax, and the types in others."""
    return {
        path: re.sub(_START, rb"\g<0>// @ts-nocheck\n", data, count=1)
        if data and re.search(r"\.[cm]?tsx?$", path)
        else data
        for path, data in files.items()
    }


def _cases(unit: str, file: Any) -> Iterator[Case]:
    for case in file["assertionResults"]:
        seconds = (case.get("duration") or 0) / 1000
        found = Case(unit, unit, name_of(case), "skipped", seconds=seconds)
        if case["status"] == "failed":
            said = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(case.get("failureMessages") or ()))
            found = found._replace(status="failed", output=re.sub(_LIBRARY_FRAME, "", said))
            if not re.match(_ASSERTION, said):
                found = found._replace(cause="name" if re.match(_UNDEFINED, said) else "error")
        yield found._replace(status="passed") if case["status"] == "passed" else found
