"""One module a test runner, and the choice among them."""

from pathlib import PurePosixPath

from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.runners import node_packages
from mihenk.runners.base import Runner
from mihenk.runners.cargo import CargoTest
from mihenk.runners.go import GoTest
from mihenk.runners.jest import Jest
from mihenk.runners.playwright import Playwright
from mihenk.runners.pytest import Pytest
from mihenk.runners.vitest import Vitest

_NODE_RUNNERS = {runner.module: runner for runner in (Playwright, Vitest, Jest)}


def runner_for(file: str, space: WorkingCopy) -> Runner:
    suffix = PurePosixPath(file).suffix.lower()
    if suffix == ".py":
        return Pytest(file, space)
    if suffix == ".go":
        return GoTest(file, space)
    if suffix == ".rs":
        return CargoTest(file, space)
    if suffix in node_packages.SUFFIXES and (
        module := node_packages.runner_of(file, space.project)
    ):
        return _NODE_RUNNERS[module](file, space)
    raise MihenkError(
        f"{file} is not a test of pytest, Jest, Vitest, Playwright Test, go test or cargo test",
        "Name its runner with --command, such as --command 'bundle exec rspec {test}'.",
    )
