"""A challenge from start to end: run the tests and the old tests, then undo and break hunks."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from mihenk import secrets
from mihenk.challenge import planning
from mihenk.challenge.builds.building import BuildingCopies
from mihenk.challenge.changed import Changed
from mihenk.challenge.choosing import Suites
from mihenk.challenge.confirming import Confirmer
from mihenk.challenge.copies import Copies
from mihenk.challenge.data_files import readers_of
from mihenk.challenge.model import Failure, Hunk, Options, Progress, Report, Survivor, Weakening
from mihenk.challenge.old_tests import OldTests, old_source
from mihenk.challenge.rewrites import unchecked_rewrite
from mihenk.challenge.search import Search
from mihenk.challenge.sides import Sides, read_sides
from mihenk.challenge.standing import Standing
from mihenk.changes import FileChange, Skipped
from mihenk.checkout.working_copy import layout_of, paths_named
from mihenk.config.settings import Settings
from mihenk.errors import MihenkError
from mihenk.findings import Counts
from mihenk.git.content import Blobs
from mihenk.git.revisions import Comparison
from mihenk.text import count, shorten

OUT_OF_TIME = "the time ran out"
_NAMED_TESTS = 5
# Of the budget: the most for the first run of the tests, and what is kept for the last.
_FIRST_RUN, _LEAST_RESERVE, _MOST_RESERVE = 0.6, 0.1, 0.4


def challenge(
    blobs: Blobs,
    comparison: Comparison,
    files: Sequence[FileChange],
    weakenings: Sequence[Weakening],
    settings: Settings,
    is_test: Callable[[str], bool],
    options: Options,
    progress: Progress,
) -> Report:
    began, root = time.monotonic(), blobs.repo.root
    plan = planning.plan_for(files, is_test)
    hunks = _own_hunks(plan.hunks, options)
    if options.only and not hunks and not (root / options.only[0]).is_file():
        raise MihenkError(f"there is no file {options.only[0]}", "Check the path after --only.")
    # The first shard answers for the tests themselves, and a test is its own reproduction.
    is_for_tests = options.shard[0] == 1 and not (options.only and hunks)
    changed = [*plan.sources, *plan.tests, *(readers_of(files, plan, root) if is_for_tests else ())]
    if not (hunks or (changed and is_for_tests)):
        return Report(skipped=tuple(plan.skipped))
    secrets.hide_credentials(root)
    sides, is_test_side = (
        read_sides(blobs, comparison),
        partial(planning.is_test_side, is_test=is_test),
    )
    wanted = [path for entry in settings["checkout.copy"] for path in _named(entry, root)]
    layout = layout_of(
        root, wanted, [each.file.path for each in plan.tests], options.template or ""
    )
    with BuildingCopies(root, layout, sides, is_test_side, began + options.seconds) as copies:
        progress("running the project's tests, in a copy")
        suites = Suites(copies, sides, is_test_side, options)
        suites.run_chosen(changed, hunks, began + options.seconds * _FIRST_RUN)
        hunks = [hunk for hunk in hunks if suites.can_try(hunk.path)]
        search = Search(hunks, suites.of, copies, sides, plan)
        confirmer, failures = Confirmer(search, copies, sides.paths, suites.like), []

        may_hide = weakenings or any(each.source_hunks for each in plan.sources)

        def run_old_tests() -> None:
            for standing in suites.chosen if is_for_tests and may_hide else ():
                tests = [each for each in plan.tests if suites.holds(standing, each.file.path)]
                old = OldTests(standing, copies, sides, plan, is_test_side)
                failures.extend(old.hidden_failures(tests, weakenings, suites.chosen))

        try_edits = partial(_try_edits, search, confirmer, copies, suites, options, progress)
        steps: list[Callable[[], None]] = [run_old_tests, try_edits]
        copies.map(lambda step: step(), steps)
        if plan.adds_tests and not any(search.survivors()):
            source = old_source(sides, plan, is_test_side)
            search.unchecked = unchecked_rewrite(search, copies, sides, source)
            confirmer.confirm(progress)
        # This may yet look for a suite, which takes a copy.
        report = _report(search, confirmer, suites)
    failures += [each for standing in suites.all for each in standing.failures]
    failures = [_placed(each, changed, sides) for each in failures if is_for_tests]
    notices = [_left_out(layout.left_out, root)] if layout.left_out and failures else []
    if options.only and not (hunks or failures or is_test_side(options.only[0])):
        notices.append("the change has nothing to challenge at {}:{}.".format(*options.only))
    return report._replace(
        failures=tuple(f for f in failures if not options.only or f.path == options.only[0]),
        skipped=(*plan.skipped, *suites.skipped, *report.skipped),
        notices=(*report.notices, *notices),
    )


def _named(entry: str, root: Path) -> list[Path]:
    paths = paths_named(entry, root)
    for path in paths:
        secrets.hide_contents(path)
    return paths


def _own_hunks(hunks: Sequence[Hunk], options: Options) -> list[Hunk]:
    """A function is never split between shards, as it gets only one finding."""
    if options.only:
        path, line = options.only
        at = (edit for hunk in hunks for edit in hunk.edits if hunk.path == path)
        scopes = {edit.scope for edit in at if edit.line == line}
        inside = (hunk.scope for hunk in hunks if hunk.path == path)
        scopes = scopes or {scope for scope in inside if scope.first <= line <= scope.last}
        return [hunk for hunk in hunks if hunk.scope in scopes]
    index, total = options.shard
    scopes = set(list(dict.fromkeys(hunk.scope for hunk in hunks))[index - 1 :: total])
    return [hunk for hunk in hunks if hunk.scope in scopes]


def _try_edits(
    search: Search,
    confirmer: Confirmer,
    copies: Copies,
    suites: Suites,
    options: Options,
    progress: Progress,
) -> None:
    usual = sum(standing.results.seconds for standing in suites.chosen) / options.seconds
    reserve = options.seconds * min(max(usual, _LEAST_RESERVE), _MOST_RESERVE)
    for standing in suites.chosen:
        search.build_switches(standing, copies.deadline - reserve)
    # What is kept for confirming goes to more edits when nothing is left to confirm.
    for until in (copies.deadline - reserve, copies.deadline - reserve / 2):
        search.explore(until, progress)
        while not copies.is_over(copies.deadline) and confirmer.confirm(progress):
            search.explore(until, progress)


def _survivors(
    search: Search, confirmer: Confirmer, suites: Suites
) -> tuple[list[Survivor], list[Skipped]]:
    """Those to report, and the files of those that prove nothing."""
    survivors, skipped = [], []
    for edit, is_run in search.survivors():
        path, standing = edit.scope.path, suites.of(edit.scope.path)
        reach, passing = standing.reach_of(edit), confirmer.passing.get(edit)
        if standing.newly_failing and (reach is None or reach & standing.newly_failing):
            skipped.append(Skipped(path, "not challenged while its tests fail"))
        elif reason := suites.why_unbuilt(standing):
            skipped.append(Skipped(path, reason, True))
        elif unloaded := standing.unloaded_tests_of(path):
            skipped.append(Skipped(path, f"its tests in {unloaded[0]} do not load", True))
        elif any(each.has_crashed for each in suites.like(standing)):
            reason = f"{standing.suite.name} exits before all of its tests have run"
            skipped.append(Skipped(path, reason, True))
        elif passing == 0 and suites.finds_none_of_the_tests(path):
            skipped.append(Skipped(path, f"{standing.suite.name} ran none of its tests", True))
        else:
            tests = len(standing.results.passed) if passing is None else passing
            survivors.append(Survivor(edit, tests, passing is not None, is_run))
            if passing is None:
                skipped.append(Skipped(path, f"{OUT_OF_TIME} before all tests had run", True))
    return survivors, skipped


def _report(search: Search, confirmer: Confirmer, suites: Suites) -> Report:
    survivors, skipped = _survivors(search, confirmer, suites)
    notices = list(_left_out_tests(suites.all))
    if survivors and (idle := [test for each in suites.all for test in each.skipped_tests]):
        notices.append(f"skipped here, so they could catch no edit: {_some(idle)}.")
    skipped += [
        Skipped(p, f"{OUT_OF_TIME} before its tests had run", True) for p in suites.cut_short()
    ]
    untried = search.untried()
    for path in dict.fromkeys(hunk.path for hunk in untried):
        lines = ", ".join(str(hunk.line) for hunk in untried if hunk.path == path)
        skipped.append(Skipped(path, f"{OUT_OF_TIME} before line {shorten(lines, 40)}", True))
    for hunk in search.hunks:
        if all(search.outcomes.get(edit) == "invalid" for edit in hunk.edits):
            skipped.append(Skipped(hunk.path, f"no edit of line {hunk.line} compiles"))
    if (waiting := search.waiting()) and not untried:
        notices.append(
            f"every hunk was tried, but {OUT_OF_TIME} before {count(len(waiting), 'more edit')}."
        )
    if places := sorted({(edit.scope.path, edit.line) for edit in search.rewrites()}):
        named = _some([f"{path}:{line}" for path, line in places])
        notices.append(f"the chosen tests pass with these undone, as for a refactoring: {named}.")
    outcomes = list(search.outcomes.values())
    caught, survived = outcomes.count("caught"), outcomes.count("survived")
    counts = Counts(caught + survived, caught, survived, len(untried) + suites.hunks_left)
    return Report((), tuple(survivors), counts, tuple(dict.fromkeys(skipped)), tuple(notices))


def _left_out_tests(standings: Sequence[Standing]) -> Iterator[str]:
    for reason in ("already failed", "flaky"):
        tests = [t for each in standings for t, why in each.left_out.items() if t and why == reason]
        if tests:
            why = "as flaky" if reason == "flaky" else "for failing before the change too"
            yield f"left out {why}: {_some(tests)}."


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED_TESTS:,} more" * (len(names) > _NAMED_TESTS)
    return ", ".join(shorten(name.removeprefix(".::"), 120) for name in names[:_NAMED_TESTS]) + more


def _left_out(paths: set[Path], root: Path) -> str:
    names = ", ".join(sorted(path.name for path in paths)[:_NAMED_TESTS])
    return f"the copy lacks {names}, for its size. If the tests need it, add it to checkout.copy."


def _placed(failure: Failure, changed: Sequence[Changed], sides: Sides) -> Failure:
    """In a file, where the runner has named only a package or nothing at all."""
    files = [each.file for each in sorted(changed, key=lambda each: not each.test_hunks)]
    if failure.path in sides.paths or any(file.path == failure.path for file in files):
        return failure
    named = (file for file in files if file.path.rpartition("/")[2] in failure.output)
    file = next(named, files[0])
    return failure._replace(path=file.path, line=file.added[0] if file.added else 1)
