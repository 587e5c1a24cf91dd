"""Trying the edits: every hunk once before any gets more, until its function has a survivor."""

import ast
import itertools
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from mihenk.challenge.copies import Copies
from mihenk.challenge.model import Edit, Files, Hunk, Progress, Scope
from mihenk.challenge.planning import Plan
from mihenk.challenge.sides import Sides
from mihenk.challenge.standing import Standing
from mihenk.challenge.suites.suite import Results

Outcome = Literal["caught", "survived", "invalid"]

_WITH_NO_FAILURE: dict[str, Outcome] = {"ended": "survived", "hung": "caught"}
_SECONDS_BETWEEN_NEWS = 2


class Search:
    def __init__(
        self,
        hunks: Sequence[Hunk],
        standing_of: Callable[[str], Standing],
        copies: Copies,
        sides: Sides,
        plan: Plan,
    ) -> None:
        self.hunks, self.standing_of = hunks, standing_of
        self.outcomes: dict[Edit, Outcome] = {}
        self.files: dict[Edit, list[Edit]] = {}  # each with those that it needs in order to compile
        self.killers: dict[Edit, str] = {}  # of those caught in a run of single tests
        self.unchecked: Edit | None = None  # the one of `rewrites` that is to be reported
        self._copies, self._sides, self._plan = copies, sides, plan
        rounds = itertools.zip_longest(*(self._in_order(hunk) for hunk in hunks))
        order = [pair for each in rounds for pair in each if pair]
        # That no test gets to a line is known without a run.
        self._order = sorted(order, key=lambda pair: not self._is_unreached(pair[1]))
        self._survived: set[Scope] = set()
        self._last_news = 0.0
        self.switches: dict[Edit, tuple[Files, str]] = {}

    def build_switches(self, standing: Standing, until: float) -> None:
        """They are used only if the tests pass with all of them off."""
        own = (hunk for hunk in self.hunks if self.standing_of(hunk.path) is standing)
        edits = [edit for hunk in own for edit in hunk.breaks]
        files, values = standing.suite.switched(edits, self._sides.after)
        if values and standing.units:
            selection = standing.selection_of(standing.results.passed)
            results = self._copies.run(standing.suite, selection, files, until)
            if results.ending == "ended" and not standing.news_in(results):
                self.switches |= {edit: (files, value) for edit, value in values.items()}

    def explore(self, until: float, progress: Progress) -> None:
        def attempt(pair: tuple[Hunk, Edit]) -> None:
            if self._is_needed(*pair) and (outcome := self._try(pair[1], until)):
                self.settle(pair[1], outcome)
                self._tell(progress)

        while (waiting := self.waiting()) and not self._copies.is_over(until):
            self._copies.map(attempt, waiting)

    def waiting(self) -> list[tuple[Hunk, Edit]]:
        return [pair for pair in self._order if self._is_needed(*pair)]

    def settle(self, edit: Edit, outcome: Outcome | None) -> None:
        """With no outcome, it is to be tried again."""
        was = self.outcomes.pop(edit, None)
        if outcome:
            self.outcomes[edit] = outcome
        if "survived" in (was, outcome):
            outcomes = list(self.outcomes.items())
            self._survived = {
                edit.scope
                for edit, ending in outcomes
                if ending == "survived" and edit.kind != "undone" and not edit.is_probe
            }

    def survivors(self) -> Iterator[tuple[Edit, bool]]:
        """The one to report for each function, and whether tests catch its lines being broken."""
        best: dict[Scope, tuple[int, Edit]] = {}
        # Tests that are only edited, and ask for nothing new, have followed a clean-up.
        undone = (self.outcomes.get(hunk.undo) for hunk in self.hunks if hunk.undo)
        is_a_fix = self._plan.adds_tests or "caught" in undone
        for hunk, edit, rank in self._ranked():
            is_told = rank < 2 or (is_a_fix and hunk.form == "adjustment") or edit == self.unchecked
            if is_told and rank < best.get(edit.scope, (3,))[0]:
                best[edit.scope] = rank, edit
        return ((edit, rank == 2) for rank, edit in best.values())

    def rewrites(self) -> Iterator[Edit]:
        """The undone hunks that survive as those of a refactoring would, the minor ones last."""
        told = {edit.scope for edit, _ in self.survivors()}
        ranked = sorted(self._ranked(), key=lambda each: each[0].form == "minor")
        return (edit for _, edit, _ in ranked if edit.scope not in told)

    def _ranked(self) -> Iterator[tuple[Hunk, Edit, int]]:
        for hunk, edit in self._order:
            if self.outcomes.get(edit) == "survived" and not edit.is_probe:
                rank = 0 if edit.kind != "undone" else self._rank_of_undo(hunk)
                yield from [] if rank is None else [(hunk, edit, rank)]

    def untried(self) -> list[Hunk]:
        """Those with no answer, for lack of time."""
        waiting = {hunk for hunk, _ in self.waiting()}
        return [
            hunk
            for hunk in self.hunks
            if hunk in waiting and "caught" not in map(self.outcomes.get, hunk.edits)
        ]

    def files_with(self, edits: Sequence[Edit]) -> Files:
        together = (each for edit in edits for each in self.files.get(edit, [edit]))
        return self._edited(list(dict.fromkeys(together)))

    def _edited(self, edits: list[Edit]) -> Files:
        """That an undone hunk no longer compiles is an answer, so its types are still checked."""
        files = self._sides.with_edits(edits)
        if all(edit.kind == "undone" for edit in edits):
            return files
        return self.standing_of(edits[0].scope.path).suite.without_type_checks(files)

    def judge(self, edit: Edit, results: Results, standing: Standing) -> Outcome | None:
        """None if the time ran out first."""
        news = standing.news_in(results)
        failed = [case for case in results.failed if case.id in news]
        # A compiler would have refused a name that only the undone hunk defined.
        if telling := [case for case in failed if case.cause != "name" or edit.kind != "undone"]:
            standing.killers[telling[0].id] = telling[0]
            return "caught"
        if news:
            return "invalid"
        return _WITH_NO_FAILURE.get(results.ending)

    def _in_order(self, hunk: Hunk) -> list[tuple[Hunk, Edit]]:
        undo = [hunk.undo] if hunk.undo else []
        edits = [*undo, *hunk.breaks] if self._plan.touches_tests else [*hunk.breaks, *undo]
        return [(hunk, edit) for edit in edits]

    def _is_unreached(self, edit: Edit) -> bool:
        reach = self.standing_of(edit.scope.path).reach_of(edit)
        return edit.kind != "undone" and reach is not None and not reach

    def _is_needed(self, hunk: Hunk, edit: Edit) -> bool:
        if edit in self.outcomes or edit.scope in self._survived:
            return False
        if hunk.form == "minor" and self._has_minor_survivor(hunk.path):
            return False
        # With no test touched, that an undone hunk survives is said only if it cannot be broken.
        if edit.kind == "undone" and not self._plan.touches_tests:
            outcomes = {self.outcomes.get(each) for each in hunk.breaks}
            return outcomes <= {"invalid"} and hunk.form != "minor"
        return True

    def _has_minor_survivor(self, path: str) -> bool:
        own = (hunk.undo for hunk in self.hunks if hunk.form == "minor" and hunk.path == path)
        return any(undo and self.outcomes.get(undo) == "survived" for undo in own)

    def _rank_of_undo(self, hunk: Hunk) -> int | None:
        """1 if it is all that is known of its lines, 2 if the tests catch them being broken."""
        assert hunk.undo
        around = [each for other in self.hunks for each in other.breaks if not hunk.breaks]
        breaks = hunk.breaks or [e for e in around if e.scope == hunk.undo.scope and e.scope.name]
        outcomes = {self.outcomes.get(each) for each in breaks}
        # These always compile, so then the tests cannot load without those lines.
        sound = (
            each
            for each in breaks
            if each.kind == "raised error" or (each.kind == "empty return" and not each.scope.name)
        )
        is_checked = "caught" in outcomes or "invalid" in map(self.outcomes.get, sound)
        if is_checked or hunk.form == "minor" or self._is_explained_removal(hunk):
            return 2 if self._plan.touches_tests else None
        return 1 if outcomes <= {"invalid"} else None

    def _is_explained_removal(self, hunk: Hunk) -> bool:
        """It has most often gone with its tests, or been replaced by the change's tested code."""
        written = (edit for other in self.hunks if not other.only_removes for edit in other.edits)
        return hunk.only_removes and (
            self._plan.removes_tests or "caught" in map(self.outcomes.get, written)
        )

    def _try(self, edit: Edit, until: float) -> Outcome | None:
        outcome = self._try_with(edit, [edit], until)
        if outcome == "invalid" and edit.imports:
            return self._try_with(edit, [edit, *edit.imports], until)
        return outcome

    def _try_with(self, edit: Edit, edits: list[Edit], until: float) -> Outcome | None:
        self.files[edit] = edits
        path = edit.scope.path
        files, value = self.switches.get(edit) or (self._edited(edits), "")
        standing = self.standing_of(path)
        is_undone_python = edit.kind == "undone" and path.endswith(".py")
        if is_undone_python and not _parses(files[path]) and _parses(self._sides.after[path]):
            return "invalid"
        for selection in standing.selections_for(edit):
            results = self._copies.run(
                standing.suite, selection._replace(switch=value), files, until
            )
            outcome = self.judge(edit, results, standing)
            if outcome == "caught" and selection.tests and results.failed:
                self.killers[edit] = results.failed[0].id
            if outcome != "survived":
                return outcome
        return "survived"

    def _tell(self, progress: Progress) -> None:
        if time.monotonic() - self._last_news > _SECONDS_BETWEEN_NEWS:
            self._last_news = time.monotonic()
            outcomes = list(self.outcomes.values())
            progress(
                f"trying edits: {outcomes.count('caught')} caught, "
                f"{outcomes.count('survived')} survived, {len(self.waiting())} to go"
            )


def _parses(python: bytes | None) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(python or b"")
    except (SyntaxError, ValueError, RecursionError):
        return False
    return True
