"""Which hunk makes an old test fail, and whether any test of the change asks for that hunk."""

from collections.abc import Sequence

from mihenk import changes
from mihenk.challenge.changed import Changed, undone
from mihenk.challenge.copies import Copies
from mihenk.challenge.model import Files
from mihenk.challenge.planning import Plan
from mihenk.challenge.standing import Standing
from mihenk.challenge.suites.suite import Case, Selection

# Each costs a run, and in a larger change one hunk is seldom the whole cause.
_MOST_HUNKS = 8


class Causes:
    def __init__(self, standing: Standing, copies: Copies, plan: Plan, tests: Selection) -> None:
        """`tests` are those that the change touches."""
        self._standing, self._copies, self._plan, self._tests = standing, copies, plan, tests

    def not_asked_for(self, failing: Sequence[tuple[Case, Files]]) -> list[Case]:
        """The old tests that pass once a hunk is undone, as all the new ones then still do.

        Each comes with the files that hold its old form.
        """
        hunks = [
            (each, _less_new_declarations(each, hunk))
            for each in self._plan.sources
            for hunk in each.source_hunks
            if each.file.old_text and each.new.tokens_on(hunk.new)
        ]
        if len(hunks) > _MOST_HUNKS:
            return []
        found = self._copies.map(lambda pair: self._passing_without(*pair, failing), hunks)
        return list(dict.fromkeys(case for own in found for case in own))

    def _passing_without(
        self, source: Changed, hunk: changes.Hunk, failing: Sequence[tuple[Case, Files]]
    ) -> list[Case]:
        suite, path, passing = self._standing.suite, source.file.path, []
        with_tests = sorted([hunk, *source.test_hunks], key=lambda each: each.new.start)
        both = {path: undone(source.file, with_tests).encode()}
        for files in {id(files): files for _, files in failing}.values():
            own = [case for case, held_by in failing if held_by is files]
            units = Selection(tuple(dict.fromkeys(case.unit for case in own)))
            results = self._copies.run(suite, units, {**files, **both})
            passing += [case for case in own if results.status_of(case.id) == "passed"]
        if not passing:
            return []
        results = self._copies.run(suite, self._tests, {path: undone(source.file, [hunk]).encode()})
        return passing if results.ending == "ended" and not self._standing.news_in(results) else []


def _less_new_declarations(source: Changed, hunk: changes.Hunk) -> changes.Hunk:
    """A diff joins a changed line to the new function below it, which has tests of its own."""
    starts = (each.start for each in source.new.declarations if each[-1] in hunk.new)
    end = min((line for line in starts if line > hunk.new.start), default=hunk.new.stop)
    return changes.Hunk(hunk.old, range(hunk.new.start, end))
