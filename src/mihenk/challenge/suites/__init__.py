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
from mihenk.runners import node

_FAMILIES = {".py": "python", ".go": "go", ".rs": "rust", **dict.fromkeys(node.SUFFIXES, "node")}
_NODE_SUITES = {"jest": JestSuite, "vitest": VitestSuite}


def family_of(path: str) -> str | None:
    return _FAMILIES.get(posixpath.splitext(path)[1].lower())


def suite_for(path: str, paths: Sequence[str], space: WorkingCopy) -> Suite:
    """`paths` are all of the project's files."""
    family = family_of(path)
    if family == "python":
        return PytestSuite(path, paths, space)
    if family == "go":
        return GoSuite(path, space)
    if family == "rust":
        return CargoSuite(path, paths, space)
    if family == "node" and (kind := _NODE_SUITES.get(node.runner_of(path, space.project) or "")):
        return kind(path, space)
    raise MihenkError(
        "it is not for pytest, Jest, Vitest, go test or cargo test",
        "Name its tests with --command, such as --command 'bundle exec rspec'.",
    )
