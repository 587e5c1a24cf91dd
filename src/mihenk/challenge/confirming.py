"""Making sure of what the chosen tests have shown.

A test may reach a line in a way that nothing records: in another process, through a name in a
string, or by a cached result. So a survivor stands only once every test has run with it.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from mihenk.challenge.copies import Copies
from mihenk.challenge.model import Edit, Progress
from mihenk.challenge.search import Outcome, Search
from mihenk.challenge.standing import Standing
from mihenk.challenge.suites.suite import Case, Results, Selection, joined, results_of
from mihenk.challenge.type_checks import TypeChecks
from mihenk.text import count

# Quicker units that share a process run again: what one leaves behind may make another fail.
_SLOW_UNIT_SECONDS = 1


class Confirmer:
    def __init__(
        self,
        search: Search,
        copies: Copies,
        paths: Sequence[str],
        standings_like: Callable[[Standing], list[Standing]],
    ) -> None:
        """`standings_like` gives a suite's own, and those of the other suites in its language."""
        self._search, self._copies, self._paths = search, copies, paths
        self._standings_like = standings_like
        self.passing: dict[Edit, int] = {}  # how many tests pass with each confirmed survivor
        self._trusted: set[str] = set()
        self._types, self._typed = TypeChecks(copies, paths), set[Edit]()

    def confirm(self, progress: Progress) -> bool:
        """Whether there was anything to do, which may leave more edits to try."""
        search = self._search
        doubted = [edit for edit, _ in search.survivors() if edit not in self.passing]
        if doubted:
            progress(f"running the other tests with {count(len(doubted), 'surviving edit')}")
        while doubted:
            standing = search.standing_of(doubted[0].scope.path)
            batch = self._apart(
                [e for e in doubted if search.standing_of(e.scope.path) is standing]
            )
            doubted = [edit for edit in doubted if edit not in batch]
            self._confirm_together(batch, standing)
            if not doubted:
                return True
        return self._check_killers() or self._check_types()

    def _apart(self, edits: list[Edit]) -> list[Edit]:
        """As many as share no line."""
        taken: dict[tuple[str, int], Edit] = {}
        batch = []
        for edit in edits:
            own = {
                (edit.scope.path, line): each
                for each in self._search.files[edit]
                for line in each.lines or [each.lines.start]
            }
            if all(taken.get(line, each) == each for line, each in own.items()):
                taken |= own
                batch.append(edit)
        return batch

    def _confirm_together(self, batch: list[Edit], own: Standing) -> None:
        passed = 0
        for standing in self._standings_like(own):
            # A process that a test starts may miss a switch, and a server may keep an old module.
            is_switched = not self._search.switches.keys().isdisjoint(batch)
            has_met_all = not (
                is_switched or own.suite.runs_single_tests or own.suite.keeps_modules
            )
            if standing is own and has_met_all and self._is_all_known(own):
                passed += len(own.results.passed)
                continue
            selection = Selection(without=frozenset(standing.left_out))
            if standing is own and self._is_all_known(own):
                selection = own.selection_of(own.results.passed)._replace(units=None)
            results = self._run_all(batch, standing, selection)
            standing.confirming_units |= {case.unit for case in results.cases.values()}
            if results.ending == "cut":
                return
            if standing.has_crashed:  # it may now have done so before its first test
                results = results._replace(
                    unloaded={u: s for u, s in results.unloaded.items() if u}
                )
            if unknown := {
                t: u
                for t, u in standing.news_in(results).items()
                if t not in standing.results.cases
            }:
                units = tuple(dict.fromkeys(unknown.values()))
                standing.take_in(Selection(units if all(units) else None))
            if results.ending == "hung" or standing.news_in(results):
                units = tuple(dict.fromkeys(standing.news_in(results).values()))
                outcome = (
                    self._search.judge(batch[0], results, standing) if len(batch) == 1 else None
                )
                self._blame(batch, own, standing, units, outcome)
                return
            passed += len(results.passed)
        self.passing |= dict.fromkeys(batch, passed)

    def _run_all(self, batch: list[Edit], standing: Standing, selection: Selection) -> Results:
        suite, files = standing.suite, self._search.files_with(batch)
        if known := self._known(batch, standing):
            rest = selection._replace(other_units=frozenset(case.unit for case in known))
            results = self._copies.run_on_all_cores(suite, rest, files)
            # Otherwise a test may only have missed one of the units that were left out.
            if not standing.news_in(results):
                return joined([results_of(known, {}), results])
        return self._copies.run_on_all_cores(suite, selection, files)

    def _known(self, batch: list[Edit], standing: Standing) -> list[Case]:
        """The tests of the units that have passed with each edit, whole and in their order."""
        units: dict[str, list[Case]] = defaultdict(list)
        for case in standing.results.passed:
            units[case.unit] += [case] * (case.id not in standing.left_out)
        runs = [
            self._copies.passed_with(standing.suite, self._search.files_with([edit]))
            for edit in batch
        ]

        def is_known(unit: str) -> bool:
            ids, seconds = [c.id for c in units[unit]], sum(c.seconds for c in units[unit])
            if standing.suite.runs_single_tests and seconds < _SLOW_UNIT_SECONDS:
                return False
            return all(any(run.get(unit) == ids for run in own) for own in runs)

        return [case for unit in filter(is_known, units) for case in units[unit]]

    def _blame(
        self,
        batch: list[Edit],
        own: Standing,
        standing: Standing,
        units: tuple[str, ...],
        outcome: Outcome | None,
    ) -> None:
        """Find the edits that these units have noticed."""
        search = self._search
        selection = standing.selection_of([c for c in standing.results.passed if c.unit in units])

        def alone(edit: Edit) -> Outcome | None:
            results = self._copies.run(standing.suite, selection, search.files_with([edit]))
            return search.judge(edit, results, standing)

        outcomes = [outcome] if len(batch) == 1 else self._copies.map(alone, batch)
        noticed = {e: o for e, o in zip(batch, outcomes, strict=True) if o in ("caught", "invalid")}
        for edit, found in noticed.items():
            search.settle(edit, found)
            own.unnarrowed |= {edit.scope.path} if found == "caught" else set()
        if not noticed and len(batch) > 1:
            self._confirm_together(batch[: len(batch) // 2], own)
            self._confirm_together(batch[len(batch) // 2 :], own)

    def _is_all_known(self, standing: Standing) -> bool:
        """Whether every file that is named like one of its tests has been run."""
        suite, results = standing.suite, standing.results
        inside = (p for p in self._paths if suite.folder == "." or p.startswith(f"{suite.folder}/"))
        known = {None, *standing.known_units}
        return (
            bool(results.cases) and not standing.is_cut and set(map(suite.unit_of, inside)) <= known
        )

    def _check_killers(self) -> bool:
        """A test that needs another to run before it fails with any edit, and with none."""
        search = self._search
        new = {edit: test for edit, test in search.killers.items() if test not in self._trusted}
        for standing in {search.standing_of(edit.scope.path) for edit in new}:
            # Last first, so that none of them gets what it needs from another.
            cases = [case for case in standing.results.passed if case.id in new.values()][::-1]
            selection = standing.selection_of(cases)._replace(
                tests=tuple(case.id for case in cases), limit=None
            )
            failing = (
                standing.news_in(self._copies.run(standing.suite, selection, {})) if cases else {}
            )
            for edit in (edit for edit, test in new.items() if test in failing):
                standing.unnarrowed.add(edit.scope.path)
                del search.killers[edit]
                search.settle(edit, None)
        self._trusted |= set(new.values()) & set(search.killers.values())
        return bool(new)

    def _check_types(self) -> bool:
        """Last, as it may take long. A broken line stands for any fault, and so is spared."""
        search = self._search
        new = [e for e, _ in search.survivors() if e.kind == "undone" and e not in self._typed]
        self._typed |= set(new)
        for edit in new:
            ways = dict.fromkeys([(edit,), (edit, *edit.imports)])
            if all(self._types.refuses(edit.scope.path, search.files_with(way)) for way in ways):
                search.settle(edit, "invalid")
        return bool(new)
