"""Which survivors stand, and what is to be said of all that was not checked."""

from collections.abc import Iterator, Sequence

from mihenk.challenge.choosing import Suites
from mihenk.challenge.confirming import Confirmer
from mihenk.challenge.model import Edit, Report, Scope, Survivor, out_of_time, without_its_tests
from mihenk.challenge.search import Search
from mihenk.challenge.standing import Standing
from mihenk.changes import Skipped
from mihenk.findings import Counts
from mihenk.text import count, shorten

_NAMED_TESTS = 5


def report_of(
    search: Search, confirmer: Confirmer, suites: Suites, *, has_failures: bool
) -> Report:
    """Beside a failure, what the tests let pass is not to be called a refactoring."""
    survivors, skipped = _survivors(search, confirmer, suites)
    notices = list(_left_out_tests(suites.all))
    if survivors and (idle := [test for each in suites.all for test in each.skipped_tests]):
        notices.append(f"skipped here, so they could catch no edit: {_some(idle)}.")
    paths = (each.edit.scope.path for each in survivors)
    unrun = (suites.own_tests.changed_but_not_run(p, suites.like(suites.of(p))) for p in paths)
    if names := [test for own in unrun for test in own]:
        notices.append(f"not run here, so they could catch no edit: {_some(names)}.")
    skipped += [out_of_time(p, "its tests had run") for p in suites.cut_short()]
    untried = search.untried()
    for path in dict.fromkeys(hunk.path for hunk in untried):
        lines = ", ".join(str(hunk.line) for hunk in untried if hunk.path == path)
        skipped.append(out_of_time(path, f"line {shorten(lines, 40)}"))
    for hunk in search.hunks:
        if all(search.outcomes.get(edit) == "invalid" for edit in hunk.edits):
            skipped.append(Skipped(hunk.path, f"no edit of line {hunk.line} compiles"))
    if (waiting := search.waiting()) and not untried:
        notices.append(
            f"every hunk was tried, but the time ran out before {count(len(waiting), 'more edit')}."
        )
    if places := sorted({(e.scope.path, e.line) for e in search.rewrites() if not has_failures}):
        named = _some([f"{path}:{line}" for path, line in places])
        notices.append(
            f"the chosen tests pass with these undone, which is no fault in a refactoring: {named}."
        )
    outcomes = list(search.outcomes.values())
    caught, survived = outcomes.count("caught"), outcomes.count("survived")
    if survived and not (survivors or places or skipped or has_failures):
        notices.append(
            f"no finding for {count(survived, 'surviving edit')}: "
            "only old code was put back or broken, which no test need notice."
        )
    counts = Counts(caught + survived, caught, survived, len(untried) + suites.hunks_left)
    return Report((), tuple(survivors), counts, tuple(dict.fromkeys(skipped)), tuple(notices))


def _left_out_tests(standings: Sequence[Standing]) -> Iterator[str]:
    for reason in ("already failed", "flaky"):
        tests = [t for each in standings for t, why in each.left_out.items() if t and why == reason]
        if tests:
            why = "as flaky" if reason == "flaky" else "for failing before the change too"
            yield f"left out {why}: {_some(tests)}."


def _some(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))  # a package may run the same test in several ways
    more = f" and {len(names) - _NAMED_TESTS:,} more" * (len(names) > _NAMED_TESTS)
    return ", ".join(shorten(name.removeprefix(".::"), 120) for name in names[:_NAMED_TESTS]) + more


def _survivors(
    search: Search, confirmer: Confirmer, suites: Suites
) -> tuple[list[Survivor], list[Skipped]]:
    """Those to report, and the files of those that prove nothing."""
    survivors, skipped = [], []
    for edit, is_run in search.survivors():
        path, passing = edit.scope.path, confirmer.passing.get(edit)
        if _may_meet_a_failing_test(edit, suites):
            skipped.append(Skipped(path, "not challenged while its tests fail"))
        elif reason := _why_unchecked(edit.scope, passing, suites):
            skipped.append(without_its_tests(path, reason))
        else:
            tests = len(suites.of(path).results.passed) if passing is None else passing
            survivors.append(Survivor(edit, tests, passing is not None, is_run))
            if passing is None:
                skipped.append(out_of_time(path, "all tests had run"))
    return survivors, skipped


def _may_meet_a_failing_test(edit: Edit, suites: Suites) -> bool:
    failing = (each for each in suites.like(suites.of(edit.scope.path)) if each.newly_failing)
    return any(
        (reach := each.reach_of(edit)) is None or reach & each.newly_failing for each in failing
    )


def _why_unchecked(scope: Scope, passing: int | None, suites: Suites) -> str | None:
    """`passing` counts the tests that pass with its survivor, if all have run."""
    path, standing = scope.path, suites.of(scope.path)
    runner, alike = standing.suite.name, suites.like(standing)
    if reason := suites.why_unbuilt(standing):
        return reason
    if unloaded := standing.unloaded_tests_of(path):
        return f"its tests in {unloaded[0]} do not load"
    if any(each.has_crashed for each in alike):
        return f"{runner} exits before all of its tests have run"
    if passing == 0 and suites.finds_none_of_the_tests(path):
        return f"{runner} ran none of its tests"
    if passing is None:
        return None
    tests = suites.own_tests
    own = tests.one_if_none_ran(path, alike) or tests.one_that_calls(scope, alike)
    return own and f"{runner} does not run {own}"
