"""One module a test runner, and which of them a file belongs to."""

import posixpath
from collections.abc import Sequence

from mihenk.challenge.suites.cargo import CargoSuite
from mihenk.challenge.suites.go import GoSuite
from mihenk.challenge.suites.node import JestSuite, VitestSuite
from mihenk.challenge.suites.pytest import PytestSuite
from mihenk.challenge.suites.suite import Suite
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.runners.node_packages import SUFFIXES, runner_of

_FAMILIES = {".py": "python", ".go": "go", ".rs": "rust", **dict.fromkeys(SUFFIXES, "node")}
_NODE_SUITES: dict[str, type[JestSuite | VitestSuite]] = {"jest": JestSuite, "vitest": VitestSuite}


def family_of(path: str) -> str | None:
    return _FAMILIES.get(posixpath.splitext(path)[1].lower())


def suites_for(path: str, paths: Sequence[str], space: WorkingCopy) -> Sequence[Suite]:
    """Several where its package starts the runner in several ways. `paths` are all the files."""
    family = family_of(path)
    if family == "python":
        return [PytestSuite(path, paths, space)]
    if family == "go":
        return [GoSuite(path, space)]
    if family == "rust":
        return [CargoSuite(path, paths, space)]
    if family == "node" and (kind := _NODE_SUITES.get(runner_of(path, space.project) or "")):
        return kind.all_for(path, paths, space)
    raise MihenkError(
        "no runner is known for it",
        "Name the command that runs its tests, such as --command 'make test'.",
    )
