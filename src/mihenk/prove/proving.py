"""Proving tests: choose them, and share the time among them."""

import contextlib
import os
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from mihenk import secrets
from mihenk.checkout.working_copy import WorkingCopy, layout_of, paths_named, working_copy
from mihenk.errors import MihenkError
from mihenk.prove import history, hunt
from mihenk.prove.attempt import SEARCH_PART, Attempt, UntriedError
from mihenk.prove.model import Past, Report, Result, Run, Unchecked
from mihenk.prove.options import Options
from mihenk.prove.outline import Outline, within
from mihenk.prove.search import first_run
from mihenk.prove.selection import NoSuchTestError, Selection
from mihenk.prove.suites import suites_of
from mihenk.prove.trials import OutOfTimeError, Trials
from mihenk.rules.rule import Project
from mihenk.rules.run import check_tests
from mihenk.runners.base import Runner
from mihenk.runners.command import Command
from mihenk.runners.model import Conditions, Test
from mihenk.runners.names import matches
from mihenk.syntax import UnreadableError

DEFAULT_RUNS = 200
# With the grace for running the `reproduce` command once, this keeps a test within two minutes.
_SECONDS_A_TEST, _SECONDS_A_HUNT = 110, 590
# Better to try some tests for this long than to start each one and end it at once. One that is
# known to have failed is worth more.
_LEAST_SECONDS, _LEAST_FOR_SUSPECT = 3, 30
_HISTORY_PART = 0.5  # of a hunt's time
# A test that failed in every whole run may still pass alone.
_RUNS_IF_NEVER_PASSED = 3


def prove(root: Path, project: Project, names: Sequence[str], options: Options) -> Report:
    if not (names or options.hunts or options.history):
        return Report((), (), {})
    began = time.monotonic()
    records = history.unsteady(options.history)
    with contextlib.ExitStack() as stack:
        files = [os.path.join(options.folder, name.partition(":")[0]) for name in names]
        wanted = _wanted(root, project, options)
        secrets.hide_credentials(root)
        for path in wanted:
            secrets.hide_contents(path)
        layout = layout_of(root, wanted, files, options.command or "")
        copies = cache(lambda _number: stack.enter_context(working_copy(root, layout)))
        report = _Prover(project, copies, options, began).prove(names, records)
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
        self._results: dict[str, Result] = {}

    def prove(self, names: Sequence[str], records: list[history.Record]) -> Report:
        options, whole_runs = self._options, None
        chosen = {} if options.hunts else {name: self._choose(name) for name in names}
        past = [(record, self._in_history(record)) for record in records]
        ranked = [test for _, tests in past for test in tests]
        named = sorted((test for tests in chosen.values() for test in tests), key=lambda t: t.id)
        if options.hunts:
            end = self._began + (options.max_seconds or _SECONDS_A_HUNT)
            if names and not self._command:
                files = self._selection.files_with_tests(names)
                ranked = [test for test in ranked if test.file in files]
            self._prove_each(self._shard(ranked), ranked, end - (end - self._began) * _HISTORY_PART)
            whole_runs = self._hunt(names, end)
        else:
            ranked = [test for test in ranked if not names or test.id in {t.id for t in named}]
            tests = self._shard([*ranked, *named])
            end = self._began + (options.max_seconds or _SECONDS_A_TEST * len(tests))
            self._prove_each(tests, ranked, end)
        return Report(
            tuple(self._results.values()),
            tuple(self._unchecked),
            {name: [test.id for test in tests] for name, tests in chosen.items()},
            history=tuple(
                Past(each.case.id, tuple(t.id for t in tests), each.passed, each.failed, each.flips)
                for each, tests in past
            ),
            whole_runs=whole_runs,
        )

    def _shard(self, tests: list[Test]) -> list[Test]:
        index, shards = self._options.shard
        return list({test.id: test for test in tests}.values())[index - 1 :: shards]

    def _listing_deadline(self) -> float:
        if self._options.max_seconds:
            return self._began + self._options.max_seconds
        return time.monotonic() + _SECONDS_A_TEST

    def _choose(self, name: str) -> list[Test]:
        if self._command:
            return self._command.tests_in(name, 0)
        try:
            return self._selection.tests(name, self._listing_deadline())
        except MihenkError as error:
            self._unchecked.append(Unchecked(name, error))
            return []

    def _in_history(self, record: history.Record) -> list[Test]:
        """Today's tests for one of an earlier run, which may have gone since."""
        if self._command:
            return [self._command.test_of(record.case)]
        for files, title in history.places(record.case, self._selection.test_files):
            try:
                return self._selection.among(files, title, self._listing_deadline())
            except NoSuchTestError:
                continue
            except MihenkError as error:
                self._unchecked.append(Unchecked(record.case.id, error))
                break
        return []

    def _prove_each(self, tests: list[Test], suspects: list[Test], end: float) -> None:
        options = self._options
        for done, test in enumerate(tests):
            least = _LEAST_FOR_SUSPECT if test in suspects else _LEAST_SECONDS
            seconds = self._share(end, len(tests) - done, least)
            runner = self._command or self._selection.runner(test.file)
            try:
                if options.replay is not None:
                    trials = Trials(test, runner, self._copies, time.monotonic() + seconds)
                    self._results[test.id] = _replay(trials, options.replay, options.runs or 1)
                else:
                    attempt = self._attempt(test, runner, seconds, _label(test, done, len(tests)))
                    runs = DEFAULT_RUNS if options.hunts else options.runs or DEFAULT_RUNS
                    self._results[test.id] = attempt.prove(self._findings(test), runs, None)
            except MihenkError as error:
                self._unchecked.append(Unchecked(test.id, error))

    def _share(self, end: float, tests: int, least: float) -> float:
        left = end - time.monotonic()
        seconds = max(left / tests, min(left, least))
        has_no_cap = self._options.max_seconds and not self._options.hunts
        return seconds if has_no_cap else min(seconds, _SECONDS_A_TEST)

    def _attempt(self, test: Test, runner: Runner, seconds: float, label: str) -> Attempt:
        now = time.monotonic()
        trials = Trials(test, runner, self._copies, now + seconds * SEARCH_PART)
        return Attempt(trials, self._options, now + seconds, label)

    def _hunt(self, paths: Sequence[str], end: float) -> int:
        """How many whole runs were made."""
        options = self._options
        found = hunt.Hunt(self._suites(paths, end), self._copies(0), end)
        found.run(options.runs or hunt.DEFAULT_RUNS, options.progress)
        proved = {test for test, result in self._results.items() if result.outcome == "flaky"}
        suspects = [test for test in found.suspects() if test not in proved]
        for done, test_id in enumerate(suspects):
            test, runner = found.tests[test_id]
            mixed = sum(map(found.has_passed, suspects[done:]))
            seconds = self._share(end, mixed + (mixed < len(suspects) - done), _LEAST_FOR_SUSPECT)
            attempt = self._attempt(test, runner, seconds, _label(test, done, len(suspects)))
            runs = DEFAULT_RUNS if found.has_passed(test_id) else _RUNS_IF_NEVER_PASSED
            try:
                result = attempt.prove(self._findings(test), runs, partial(found.leads, test_id))
            except MihenkError as error:
                result = error.result if isinstance(error, UntriedError) else Result(test, ())
                if not any(run.failed for run in found.counted(test_id)):
                    self._unchecked.append(Unchecked(test_id, error))
                    continue
            self._results[test_id] = found.with_sightings(result, attempt.command_for)
        known = {*self._results, *(each.test for each in self._unchecked)}
        results, unchecked = found.of_the_rest(known, is_capped=found.rounds == options.runs)
        self._results |= {result.test.id: result for result in results}
        self._unchecked += unchecked
        return found.rounds

    def _suites(self, paths: Sequence[str], end: float) -> list[hunt.Suite]:
        index, shards = self._options.shard
        if self._command:
            if paths or shards > 1 or not self._command.runs_all:
                raise MihenkError(
                    "--all needs a --command that runs the whole suite and writes {junit}",
                    "Leave out {test}, --shard and the names of tests.",
                )
            return [hunt.Suite(self._command, [])]
        files = self._selection.files_with_tests(paths)
        if not files:
            raise MihenkError("there is no test here", "Name its runner with --command.")
        self._options.progress("listing the tests")
        suites, unchecked = suites_of(self._selection, files, end, is_whole=not paths)
        self._unchecked += unchecked
        own = set(sorted({t.file for suite in suites for t in suite.tests})[index - 1 :: shards])
        parts = (s._replace(tests=[t for t in s.tests if t.file in own]) for s in suites)
        return [suite for suite in parts if suite.tests]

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


def _label(test: Test, done: int, total: int) -> str:
    return f"{test.id} ({done + 1} of {total})" if total > 1 else test.id


def _absent(trials: Trials, neighbours: Sequence[str], run: Run) -> list[str]:
    """Runners pass over a test that is named and is not there."""
    known = list(run.before)
    if neighbours and not trials.runner.sets_order and not isinstance(trials.runner, Command):
        circles = trials.runner.neighbours(trials.test)
        known = [test.id for circle in circles for test in circle(trials.deadline)]
    return [name for name in neighbours if not any(matches(name, each) for each in known)]


def _replay(trials: Trials, conditions: Conditions, most_runs: int) -> Result:
    """Run the test under these conditions until it fails."""
    if conditions.repeat and not trials.runner.can_repeat:
        raise MihenkError("only pytest and go test repeat a test in one process", "Use --runs.")
    runs = [first_run(trials, conditions)]
    if not runs[0].failed and (absent := _absent(trials, conditions.neighbours, runs[0])):
        raise MihenkError(
            f"{absent[0]} did not run with it, so its pass shows nothing",
            "Give with= the full id of a test that can share its process, or leave it out.",
        )
    with contextlib.suppress(OutOfTimeError):
        for _ in range(most_runs - 1):
            if runs[-1].failed:
                break
            run = trials.run(conditions)
            if run.status != "not run":
                runs.append(run)
    return Result(trials.test, tuple(runs))
