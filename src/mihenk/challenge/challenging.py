"""A challenge from start to end: run the tests and the old tests, then undo and break hunks."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from mihenk import secrets
from mihenk.challenge import paths, planning
from mihenk.challenge.builds.building import BuildingCopies
from mihenk.challenge.changed import Changed
from mihenk.challenge.choosing import Suites
from mihenk.challenge.confirming import Confirmer
from mihenk.challenge.copies import Copies
from mihenk.challenge.data_files import readers_of
from mihenk.challenge.model import Failure, Hunk, Options, Progress, Report, Weakening
from mihenk.challenge.old_tests import OldTests, old_source
from mihenk.challenge.reporting import report_of
from mihenk.challenge.rewrites import unchecked_rewrite
from mihenk.challenge.search import Search
from mihenk.challenge.sides import Sides, read_sides
from mihenk.changes import FileChange
from mihenk.checkout.working_copy import layout_of, paths_named
from mihenk.config.settings import Settings
from mihenk.errors import MihenkError
from mihenk.git.content import Blobs
from mihenk.git.revisions import Comparison

_NAMED_PATHS = 5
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
        partial(paths.is_test_side, is_test=is_test),
    )
    wanted = [path for entry in settings["checkout.copy"] for path in _named(entry, root)]
    layout = layout_of(
        root, wanted, [each.file.path for each in plan.tests], options.template or ""
    )
    with BuildingCopies(root, layout, sides, is_test_side, began + options.seconds) as copies:
        progress("running the project's tests, in a copy")
        suites = Suites(copies, sides, is_test_side, plan.tests, options)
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
        report = report_of(search, confirmer, suites, has_failures=bool(failures))
    failures += [each for standing in suites.all for each in standing.failures]
    # A package may run the same test in several ways.
    once = {(each.kind, each.path, each.test): each for each in reversed(failures)}
    failures = [_placed(each, changed, sides) for each in reversed(once.values()) if is_for_tests]
    notices = [_left_out(layout.left_out, root)] if layout.left_out and failures else []
    if options.only and not (hunks or failures or is_test_side(options.only[0])):
        notices.append("the change has nothing to challenge at {}:{}.".format(*options.only))
    return report._replace(
        failures=tuple(f for f in failures if not options.only or f.path == options.only[0]),
        skipped=(*plan.skipped, *suites.skipped, *report.skipped),
        notices=(*report.notices, *notices),
    )


def _named(entry: str, root: Path) -> list[Path]:
    named = paths_named(entry, root)
    for path in named:
        secrets.hide_contents(path)
    return named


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


def _left_out(large: set[Path], root: Path) -> str:
    names = ", ".join(sorted(path.name for path in large)[:_NAMED_PATHS])
    return f"the copy lacks {names}, for its size. If the tests need it, add it to checkout.copy."


def _placed(failure: Failure, changed: Sequence[Changed], sides: Sides) -> Failure:
    """In a file, where the runner has named only a package or nothing at all."""
    files = [each.file for each in sorted(changed, key=lambda each: not each.test_hunks)]
    if failure.path in sides.paths or any(file.path == failure.path for file in files):
        return failure
    named = (file for file in files if file.path.rpartition("/")[2] in failure.output)
    file = next(named, files[0])
    return failure._replace(path=file.path, line=file.added[0] if file.added else 1)
