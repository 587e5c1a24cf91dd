"""From test files to suites: the tests that their runner can run in one process."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from mihenk.errors import MihenkError
from mihenk.prove.hunt import Suite
from mihenk.prove.model import Unchecked
from mihenk.prove.selection import Selection
from mihenk.runners.base import Runner
from mihenk.runners.model import Test
from mihenk.runners.pytest import Pytest


def suites_of(
    selection: Selection, files: Sequence[str], deadline: float, *, is_whole: bool
) -> tuple[list[Suite], list[Unchecked]]:
    """For the whole project, pytest's own settings say which files it runs."""
    suites: dict[object, Suite] = {}
    unchecked: list[Unchecked] = []
    python: dict[object, list[str]] = defaultdict(list)
    seen: set[str] = set()

    def add(runner: Runner, tests: list[Test]) -> None:
        for test in (each for each in tests if each.id not in seen):
            suites.setdefault(runner.suite_of(test), Suite(runner, [])).tests.append(test)
            seen.add(test.id)

    for file in files:
        try:
            runner = selection.runner(file)
            if isinstance(runner, Pytest):
                python[runner.suite_of(Test(file, ""))].append(file)
            else:
                built = [suite.runner for suite in suites.values() if _is_beside(suite, file)]
                runner = next((each for each in built if each.tests_in(file, deadline)), runner)
                add(runner, runner.tests_in(file, deadline))
        except MihenkError as error:
            unchecked.append(Unchecked(file, error))
    # A package's tests are its own, though the project around it may collect them too.
    for group in sorted(python.values(), key=lambda group: -group[0].count("/")):
        runner = selection.runner(group[0])
        assert isinstance(runner, Pytest)
        try:
            add(runner, runner.selected(() if is_whole else tuple(group), deadline))
            unchecked += [Unchecked(*each) for each in runner.load_errors.items()]
        except MihenkError as error:
            unchecked.append(Unchecked(group[0], error))
    return list(suites.values()), unchecked


def _is_beside(suite: Suite, file: str) -> bool:
    """Go and Cargo build many files into one program."""
    path, other = PurePosixPath(file), PurePosixPath(suite.tests[0].file)
    is_same_kind = path.suffix == other.suffix
    return is_same_kind and (
        path.suffix == ".rs" or (path.suffix == ".go" and path.parent == other.parent)
    )
