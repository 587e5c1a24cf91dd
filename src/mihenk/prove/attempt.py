"""Proving one test: search, explain, and run the commands that reproduce its failure."""

import math
import re
import time
from collections.abc import Callable, Collection
from functools import cache

from mihenk.errors import MihenkError
from mihenk.prove import replay
from mihenk.prove.explain import explain, unpinned
from mihenk.prove.leaks import is_by_import, leaks_of
from mihenk.prove.model import Cause, Reproduction, Result
from mihenk.prove.options import Options
from mihenk.prove.plain import plain_command
from mihenk.prove.search import Leads, Search
from mihenk.prove.trials import Trials
from mihenk.runners.model import Test
from mihenk.text import count

_GRACE_SECONDS = 8  # for running the `reproduce` command once
# The part of a test's time that the search may take, and of the rest that explaining may take.
SEARCH_PART, _EXPLAIN_PART = 0.9, 0.8
_DJANGO_IS_NOT_SET_UP = r"ImproperlyConfigured: Requested setting|AppRegistryNotReady: Apps aren"


class UntriedError(MihenkError):
    """The test never failed, but some stress was not tried, so it cannot be called stable."""

    def __init__(self, result: Result, stresses: list[str]) -> None:
        super().__init__(
            f"it passed {count(len(result.runs), 'run')}, but the time ran out before these "
            f"were tried: {', '.join(stresses)}",
            "Raise --max-time.",
        )
        self.result = result


class Attempt:
    def __init__(self, trials: Trials, options: Options, deadline: float, label: str) -> None:
        self._trials, self._options, self._deadline = trials, options, deadline
        self._say: Callable[[str], None] = cache(lambda step: options.progress(f"{label}: {step}"))

    def prove(self, findings: Collection[str], most_runs: int, leads: Leads | None) -> Result:
        self._say("running it alone")
        search = Search(self._trials, findings, most_runs, leads)
        search.run(lambda stress: self._say(f"trying {stress}"))
        result = Result(self._trials.test, tuple(search.runs))
        if result.outcome == "stable" and search.untried:
            raise UntriedError(result, search.untried)
        if result.outcome == "broken" and re.search(_DJANGO_IS_NOT_SET_UP, result.runs[0].output):
            raise MihenkError(
                "nothing sets Django up for it",
                "Install pytest-django, or use --command 'python manage.py test {test}'.",
            )
        if result.outcome != "flaky":
            return result._replace(not_covered=tuple(search.not_covered))
        return self._explained(result)

    def command_for(self, cause: Cause) -> str:
        """With ids that will still hold when it is run."""
        options, lasting = self._options, self._trials.runner.lasting_id
        test = self._trials.test
        test = Test.from_id(lasting(test.id)) if test.file else test
        neighbours = tuple(map(lasting, cause.conditions.neighbours))
        cause = cause._replace(conditions=cause.conditions._replace(neighbours=neighbours))
        return replay.command_for(test, cause, options.command, options.folder, options.copy)

    def _explained(self, result: Result) -> Result:
        trials, deadline = self._trials, self._deadline
        passed, failed = sorted((result.runs[0], result.runs[-1]), key=lambda run: run.failed)
        self._say("it passed and failed; looking for the cause")
        trials.deadline = deadline - (deadline - time.monotonic()) * (1 - _EXPLAIN_PART)
        cause = explain(trials, passed, failed)
        self._say("running the command that reproduces it")
        cause, reproduction = self._reproduced(cause, has_hung=failed.timed_out)
        if cause.tries == 1 and reproduction.failures < reproduction.runs:
            loose = unpinned(failed.conditions)
            cause, reproduction = self._reproduced(loose, has_hung=failed.timed_out)
        if not failed.timed_out:
            trials.deadline = deadline
            reproduction = reproduction._replace(plain=plain_command(trials, cause))
            if is_by_import(trials, cause):
                cause = cause._replace(is_by_import=True)
            else:
                cause = cause._replace(leaks=leaks_of(trials, cause))
        return result._replace(cause=cause, reproduction=reproduction)

    def _reproduced(self, cause: Cause, *, has_hung: bool) -> tuple[Cause, Reproduction]:
        if has_hung:
            timeout = math.ceil(self._trials.limit(cause.conditions))
            cause = cause._replace(conditions=cause.conditions._replace(timeout=timeout))
        project = self._trials.space.project
        return cause, replay.rerun(self.command_for(cause), project, self._deadline, _GRACE_SECONDS)
