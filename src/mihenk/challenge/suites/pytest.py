"""pytest, steered by `inject/mihenk_challenge_plugin.py`, which also records who reaches a line."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from mihenk import process
from mihenk.challenge.suites.doctests import modules_with_doctests
from mihenk.challenge.suites.python_imports import importers
from mihenk.challenge.suites.suite import Case, Choice, Results, Selection, Suite, results_of
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.runners import base, python_files
from mihenk.runners.pytest import Pytest
from mihenk.text import decode

INJECTED = Path(__file__).parent / "inject"
_TEST_FILE = r"(^|/)(test_[^/]*|[^/]*_test)\.py$"
# Fewer tests than this take less time than starting pytest once more.
_BYTES_A_SHARE = 20_000


class PytestSuite(Suite):
    name, runs_single_tests = "pytest", True
    settings = "|".join(map(re.escape, python_files.PYTEST_SETTINGS))

    def __init__(self, file: str, paths: Sequence[str], space: WorkingCopy) -> None:
        self._runner, self._paths = Pytest(file, space), paths
        self.folder = self._runner.start([], space).cwd.relative_to(space.root).as_posix()
        self._project = space.project
        self._doctests: list[str] | None = None

    def choose(self, changed: Sequence[str], space: WorkingCopy, deadline: float) -> Choice:
        files = {path: space.root / path for path in self._paths if path.endswith(".py")}
        texts = {path: decode(file.read_bytes()) for path, file in files.items() if file.is_file()}
        return Choice(Selection(tuple(importers(changed, texts))))

    def unit_of(self, path: str) -> str | None:
        return path if re.search(_TEST_FILE, path) else None

    def shares(self, selection: Selection, most: int) -> list[Selection]:
        inside = (path for path in self._paths if Path(path).is_relative_to(self.folder))
        units = list(filter(self.unit_of, inside if selection.units is None else selection.units))
        units = [unit for unit in units if unit not in selection.other_units]
        files = {unit: self._project / unit for unit in units}
        sizes = {unit: file.stat().st_size if file.exists() else 0 for unit, file in files.items()}
        shares: list[list[str]] = [
            [] for _ in range(min(most, sum(sizes.values()) // _BYTES_A_SHARE))
        ]
        for unit in units if shares else ():
            min(shares, key=lambda share: sum(map(sizes.__getitem__, share))).append(unit)
        others = [share for share in shares[1:] if share]
        # The first also takes whatever pytest finds under other names.
        first = selection._replace(other_units=selection.other_units.union(*others))
        return [first, *(selection._replace(units=tuple(share)) for share in others)]

    def launch(self, selection: Selection, space: WorkingCopy) -> base.Launch:
        return self._launch(selection, space, None)

    def _launch(self, selection: Selection, space: WorkingCopy, server: str | None) -> base.Launch:
        if self._doctests is None:
            self._doctests = modules_with_doctests(space.root, self.folder, self._paths)
        request = {
            "doctests": self._doctests,
            "report": str(base.report_file(space)),
            "units": selection.units,
            "other_units": sorted(selection.other_units),
            "tests": selection.tests,
            "without": sorted(selection.without),
            "stops_early": bool(selection.limit) and not selection.goes_on,
            "watched": {path: sorted(lines) for path, lines in selection.watched.items()},
        }
        (space.home / "request.json").write_text(json.dumps(request))
        # No file is named, so that the project's own settings decide what is a test.
        arguments = [
            *("-p", "mihenk_challenge_plugin", "--continue-on-collection-errors", "--quiet"),
            *("--tb=short",),
        ]
        launch = self._runner.start(arguments, space)
        path = os.pathsep.join(filter(None, [str(INJECTED), os.environ.get("PYTHONPATH")]))
        places = json.dumps([str(space.root), str(space.home / "request.json"), server])
        own = {"PYTHONPATH": path, "_MIHENK_CHALLENGE": places}
        return launch._replace(env={**launch.env, **own})

    def server(self, selection: Selection, space: WorkingCopy, folder: Path) -> base.Launch | None:
        return self._launch(selection, space, str(folder))

    def read(self, done: process.Finished, space: WorkingCopy) -> Results:
        cases, unloaded, running = [], {}, None
        reach: dict[tuple[str, int], set[str]] = defaultdict(set)
        # A line without its end is one that the run did not live to finish.
        for event in map(json.loads, base.take_report(space).split("\n")[:-1]):
            kind, test, reached = event.pop("event"), event.pop("test"), event.pop("reached", ())
            file, _, name = test.partition("::")
            running = Case(file, file, name, "failed", done.stdout, "error")
            if kind == "unloaded":
                unloaded[test] = event["output"]
            elif kind == "finished":
                cases.append(Case(file, file, name, **event))
            for path, line in reached:
                reach[path, line] |= set() if kind == "watching" else {test}
            running = running if kind == "started" else None
        if running and done.code is not None:  # it ended the process
            cases.append(running)
        found = {line: frozenset(tests) for line, tests in reach.items()}
        return results_of(cases, unloaded)._replace(reach=found)
