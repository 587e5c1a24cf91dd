"""Proving tests: choose them, then for each one search, explain and reproduce."""

import contextlib
import math
import os
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mihenk import secrets
from mihenk.checkout.working_copy import WorkingCopy, layout_of, paths_named, working_copy
from mihenk.errors import MihenkError
from mihenk.languages import UnreadableError
from mihenk.prove import replay
from mihenk.prove.explain import explain, unpinned
from mihenk.prove.model import Cause, Report, Reproduction, Result, Unchecked
from mihenk.prove.outline import Outline, within
from mihenk.prove.search import Search, first_run
from mihenk.prove.selection import Selection
from mihenk.prove.trials import OutOfTimeError, Trials
from mihenk.rules.rule import Project
from mihenk.rules.run import check_tests
from mihenk.runners.command import Command
from mihenk.runners.model import Conditions, Test
from mihenk.text import count

DEFAULT_RUNS = 200
# With the grace for running the `reproduce` command once, this keeps a test within two minutes.
_SECONDS_A_TEST, _GRACE_SECONDS = 110, 8
# Better to try some tests for this long than to start each one and end it at once.
_LEAST_SECONDS = 3
# The part of a test's time that the search may take, and of the rest that explaining may take.
_SEARCH_PART, _EXPLAIN_PART = 0.9, 0.7


class Options(NamedTuple):
    runs: int | None = None
    max_seconds: float | None = None  # for all the tests together
    command: str | None = None
    shard: tuple[int, int] = (1, 1)
    replay: Conditions | None = None
    folder: str = ""  # the user's, from the root
    copy: Sequence[str] = ()  # paths from that folder, which the copy must hold at any size
    progress: Callable[[str], None] = lambda _message: None


def prove(root: Path, project: Project, names: Sequence[str], options: Options) -> Report:
    if not names:
        return Report((), (), {})
    began = time.monotonic()
    with contextlib.ExitStack() as stack:
        files = [os.path.join(options.folder, name.partition(":")[0]) for name in names]
        wanted = _wanted(root, project, options)
        secrets.hide_credentials(root)
        for path in wanted:
            secrets.hide_contents(path)
        layout = layout_of(root, wanted, files, options.command or "")
        copies = cache(lambda _number: stack.enter_context(working_copy(root, layout)))
        report = _Prover(project, copies, options, began).prove(names)
        return report._replace(left_out=copies(0).left_out_names)


def _wanted(root: Path, project: Project, options: Options) -> list[Path]:
    """What is to be copied at any size. A setting may name what only some machines have."""
    paths = [
        path for entry in project.settings["checkout.copy"] for path in paths_named(entry, root)
    ]
    for entry in options.copy:
        if not (named := paths_named(entry, root / options.folder)):
            raise MihenkError(f"there is no {entry} to copy", "Check the path after --copy.")
        paths += named
    return paths


class _Prover:
    def __init__(
        self, project: Project, copies: Callable[[int], WorkingCopy], options: Options, began: float
    ) -> None:
        self._project, self._copies, self._options, self._began = project, copies, options, began
        self._command = Command(options.command, options.folder) if options.command else None
        self._selection = Selection(project, copies(0), options.folder)
        self._unchecked: list[Unchecked] = []

    def prove(self, names: Sequence[str]) -> Report:
        options = self._options
        chosen = {name: self._choose(name) for name in names}
        by_id = {test.id: test for tests in chosen.values() for test in tests}
        index, shards = options.shard
        tests = [by_id[each] for each in sorted(by_id)][index - 1 :: shards]
        end = self._began + (options.max_seconds or _SECONDS_A_TEST * len(tests))
        results = []
        for done, test in enumerate(tests):
            left = end - time.monotonic()
            seconds = max(left / (len(tests) - done), min(left, _LEAST_SECONDS))
            if not options.max_seconds:
                seconds = min(seconds, _SECONDS_A_TEST)
            label = f"{test.id} ({done + 1} of {len(tests)})" if len(tests) > 1 else test.id
            try:
                results.append(self._prove(test, seconds, label))
            except MihenkError as error:
                self._unchecked.append(Unchecked(test.id, error))
        ids = {name: [test.id for test in tests] for name, tests in chosen.items()}
        return Report(tuple(results), tuple(self._unchecked), ids)

    def _choose(self, name: str) -> list[Test]:
        if self._command:
            return self._command.tests_in(name, 0)
        deadline = time.monotonic() + _SECONDS_A_TEST
        if self._options.max_seconds:
            deadline = self._began + self._options.max_seconds
        try:
            return self._selection.tests(name, deadline)
        except MihenkError as error:
            self._unchecked.append(Unchecked(name, error))
            return []

    def _prove(self, test: Test, seconds: float, label: str) -> Result:
        options, began = self._options, time.monotonic()
        runner = self._command or self._selection.runner(test.file)
        if options.replay is not None:
            trials = Trials(test, runner, self._copies, began + seconds)
            return _replay(trials, options.replay, options.runs or 1)

        @cache
        def say(step: str) -> None:
            options.progress(f"{label}: {step}")

        say("running it alone")
        trials = Trials(test, runner, self._copies, began + seconds * _SEARCH_PART)
        search = Search(trials, self._findings(test), options.runs or DEFAULT_RUNS)
        search.run(lambda stress: say(f"trying {stress}"))
        result = Result(test, tuple(search.runs))
        if result.outcome == "stable" and search.untried:
            raise MihenkError(
                f"it passed {count(len(result.runs), 'run')}, but the time ran out before these "
                f"were tried: {', '.join(search.untried)}",
                "Raise --max-time.",
            )
        if result.outcome != "flaky":
            return result._replace(not_covered=tuple(search.not_covered))
        return self._explained(result, trials, began + seconds, say)

    def _explained(
        self, result: Result, trials: Trials, deadline: float, say: Callable[[str], None]
    ) -> Result:
        options = self._options
        passed, failed = sorted((result.runs[0], result.runs[-1]), key=lambda run: run.failed)

        def with_reproduction(cause: Cause) -> tuple[Cause, Reproduction]:
            if failed.timed_out:
                timeout = math.ceil(trials.limit(cause.conditions))
                cause = cause._replace(conditions=cause.conditions._replace(timeout=timeout))
            command = replay.command_for(
                result.test, cause, options.command, options.folder, options.copy
            )
            return cause, replay.rerun(command, self._copies(0).project, deadline, _GRACE_SECONDS)

        say("it passed and failed; looking for the cause")
        trials.deadline = deadline - (deadline - time.monotonic()) * (1 - _EXPLAIN_PART)
        cause = explain(trials, passed, failed)
        say("running the command that reproduces it")
        cause, reproduction = with_reproduction(cause)
        if cause.tries == 1 and reproduction.failures < reproduction.runs:
            cause, reproduction = with_reproduction(unpinned(failed.conditions))
        return result._replace(cause=cause, reproduction=reproduction)

    def _findings(self, test: Test) -> set[str]:
        """The rules that find fault with the test, or with what it uses."""
        file = test.file or test.name.partition(":")[0]
        text = self._project.tree.read(file) or ""
        try:
            hits = check_tests(file, text, self._project)
        except UnreadableError:
            return set()
        outline = Outline(file, text)
        return {
            hit.rule
            for hit in hits
            if test.line is None or within(test.line, outline.cases_at(hit.line))
        }


def _replay(trials: Trials, conditions: Conditions, most_runs: int) -> Result:
    """Run the test under these conditions until it fails."""
    runs = [first_run(trials, conditions)]
    with contextlib.suppress(OutOfTimeError):
        for _ in range(most_runs - 1):
            if runs[-1].failed:
                break
            run = trials.run(conditions)
            if run.status != "not run":
                runs.append(run)
    return Result(trials.test, tuple(runs))
