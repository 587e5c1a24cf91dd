"""One module a test runner, and the choice among them."""

from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.languages import language_name
from mihenk.prove.runners import node
from mihenk.prove.runners.base import Runner
from mihenk.prove.runners.go import GoTest
from mihenk.prove.runners.jest import Jest
from mihenk.prove.runners.playwright import Playwright
from mihenk.prove.runners.pytest import Pytest
from mihenk.prove.runners.vitest import Vitest

_NODE_RUNNERS = {runner.module: runner for runner in (Playwright, Vitest, Jest)}


def runner_for(file: str, space: WorkingCopy) -> Runner:
    language = language_name(file)
    if language == "python":
        return Pytest(file, space)
    if language == "go":
        return GoTest(file, space)
    if language in ("javascript", "typescript") and (module := node.runner_of(file, space.project)):
        return _NODE_RUNNERS[module](file, space)
    raise MihenkError(
        f"{file} is not a test of pytest, Jest, Vitest, Playwright Test or go test",
        "Name its runner with --command, such as --command 'bundle exec rspec {test}'.",
    )
