"""Which suite answers for each changed file, and the first run of the tests that it chooses."""

import contextlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from mihenk.challenge.builds.building import BuildingCopies
from mihenk.challenge.changed import Changed
from mihenk.challenge.model import Hunk, Options, out_of_time, without_its_tests
from mihenk.challenge.own_tests import OwnTests
from mihenk.challenge.paths import is_shipped
from mihenk.challenge.sides import Sides
from mihenk.challenge.standing import Standing
from mihenk.challenge.suites import family_of, suites_for
from mihenk.challenge.suites.command import CommandSuite
from mihenk.challenge.suites.suite import Selection, Suite
from mihenk.changes import Skipped
from mihenk.errors import MihenkError
from mihenk.runners import python_files
from mihenk.runners.base import SlowLoadError
from mihenk.runners.causes import cause_in

_SAMPLE_PROJECTS = r"(^|/)((__)?fixtures?(__)?|testdata|templates?|vendor|node_modules)/"


class Suites:
    def __init__(
        self,
        copies: BuildingCopies,
        sides: Sides,
        is_test: Callable[[str], bool],
        written: Sequence[Changed],
        options: Options,
    ) -> None:
        self._copies, self._sides, self._is_test = copies, sides, is_test
        self._standings: dict[object, Standing] = {}
        self._by_path: dict[str, list[Standing]] = {}  # the one that tries its edits first
        self._by_family: dict[str | None, list[Standing]] = {}
        self._untriable: set[str] = set()
        self._tests = [path for path in sides.paths if is_test(path) and is_shipped(path)]
        self._tests = [path for path in self._tests if not re.search(_SAMPLE_PROJECTS, path)]
        self._command: Standing | None = None
        if options.template:
            self.own_tests = OwnTests(copies, [], [])  # a command's tests are its user's choice
            self._command = self._standing(
                CommandSuite(options.template, options.folder, self._tests)
            )
        else:
            self.own_tests = OwnTests(copies, self._tests, written)
        self.skipped: list[Skipped] = []
        self.hunks_left = 0  # those for which there is no suite that runs

    @property
    def chosen(self) -> list[Standing]:
        return list(dict.fromkeys(each for own in self._by_path.values() for each in own))

    @property
    def all(self) -> list[Standing]:
        return list(self._standings.values())

    def of(self, path: str) -> Standing:
        return self._by_path[path][0]

    def holds(self, standing: Standing, path: str) -> bool:
        return standing in self._by_path.get(path, ())

    def can_try(self, path: str) -> bool:
        return path in self._by_path and path not in self._untriable

    def like(self, standing: Standing) -> list[Standing]:
        """It, and the project's other suites in the same language."""
        path = next(path for path, own in self._by_path.items() if standing in own)
        return list(dict.fromkeys([standing, *([] if self._command else self._of_family(path))]))

    def why_unbuilt(self, standing: Standing) -> str:
        """Why some tests in its language could not be run, if that is so."""
        return max(self._copies.why_unbuilt(each.suite) for each in self.like(standing))

    def finds_none_of_the_tests(self, path: str) -> bool:
        """As when they are for another runner. Skipped tests were at least found."""
        has_tests = any(family_of(test) == family_of(path) for test in self._tests)
        results = self.of(path).results
        return has_tests and not any(case.status == "skipped" for case in results.cases.values())

    def run_chosen(self, changed: Sequence[Changed], hunks: Sequence[Hunk], until: float) -> None:
        files = {each.file.path: each for each in changed}
        for path in files:
            try:
                self._by_path[path] = [self._command] if self._command else self._find(path)
            except MihenkError as error:
                # A test for another runner, such as a browser's, has nothing to challenge.
                skip = without_its_tests(path, str(error).rstrip("."))
                self.skipped.append(skip._replace(unchecked=bool(files[path].source_hunks)))
        sources = [p for p, each in files.items() if each.source_hunks and p in self._by_path]
        self._add_python_dependents([p for p in sources if family_of(p) == "python"], until)
        for standing in self.chosen:
            own = [each for path, each in files.items() if self.holds(standing, path)]
            own.sort(key=lambda each: not each.test_hunks)
            standing.written = {e.file.path: set(e.file.added) for e in own if e.test_hunks}
            self._run(standing, own, [h for h in hunks if self.holds(standing, h.path)], until)
        for path, standings in self._by_path.items():
            standings.sort(key=partial(_fit, path), reverse=True)
        for standing in self.chosen:
            self._check(standing, [path for path in self._by_path if self.of(path) is standing])
        self._run_node_dependents(
            [p for p in sources if family_of(p) == "node" and self.can_try(p)], until
        )
        lost = {skip.file for skip in self.skipped if skip.unchecked} | set(self.cut_short())
        self.hunks_left = sum(hunk.path in lost and not self.can_try(hunk.path) for hunk in hunks)

    def _run(self, standing: Standing, own: list[Changed], hunks: list[Hunk], until: float) -> None:
        paths = [each.file.path for each in own]
        # Such a test may start its file as a program, which no import shows.
        named = [test for path in paths for test in self.own_tests.named_after(path)]
        named = [test for test in named if Path(test).is_relative_to(standing.suite.folder)]
        names = list(dict.fromkeys([*paths, *(each.file.old_path for each in own), *named]))
        try:
            with self._copies.holding({}) as space:
                choice = standing.suite.choose(names, space, until)
        except SlowLoadError:
            standing.is_cut = True
        else:
            self._give_up([path for path in paths if path in choice.unbuilt], "not built here")
            if choice.selection.units != ():
                self._run_first(standing, choice.selection, hunks, until)

    def _check(self, standing: Standing, paths: list[str]) -> None:
        """Give up on these files if the suite cannot try their edits."""
        if reason := self._copies.why_unbuilt(standing.suite):
            self._give_up(paths, reason, unchecked=True)
        if reason or standing.units:
            return
        if standing.newly_failing:
            self._give_up(paths, "not challenged while its tests fail")
        elif standing.left_out:
            results = standing.results
            said = [*results.unloaded.values(), *(case.output for case in results.failed)][0]
            reason = f"{standing.suite.name} failed before the change too: {cause_in(said)}"
            self._give_up(paths, reason, unchecked=True)
        elif standing.is_cut:
            self._untriable |= set(paths)

    def _run_first(
        self, standing: Standing, selection: Selection, hunks: list[Hunk], until: float
    ) -> None:
        """Meanwhile another copy is made ready for the edits."""
        watched: dict[str, set[int]] = defaultdict(set)
        for hunk in hunks:
            watched[hunk.path] |= {edit.entry for edit in hunk.edits if edit.entry}
        steps = [partial(standing.take_in, selection._replace(watched=watched), until)]
        if self._copies.cores > 1 and sum(len(hunk.edits) for hunk in hunks) > 1:
            breaks = [edit for hunk in hunks for edit in hunk.breaks]
            files, _ = standing.suite.switched(breaks, self._sides.after)
            steps.append(partial(self._copies.warm_up, standing.suite, files, until))
        self._copies.map(lambda step: step(), steps)

    def _of_other_packages(self, sources: list[str], *manifests: str) -> list[Standing]:
        """The suites that do not answer for all of these files yet."""
        found = (each for each in self._sides.paths if posixpath.basename(each) in manifests)
        if not sources or len(set(map(posixpath.dirname, found))) < 2:
            return []
        alike = self.like(self.of(sources[0]))
        return [each for each in alike if not all(self.holds(each, path) for path in sources)]

    def _add_python_dependents(self, sources: list[str], until: float) -> None:
        """A package's tests may be in the workspace around it, or in a package that uses it."""
        for standing in self._of_other_packages(sources, *python_files.MANIFESTS):
            suite = standing.suite
            with self._copies.holding({}) as space:
                reached = suite.choose(sources, space, until).selection.units or ()
            if any(suite.unit_of(u) and Path(u).is_relative_to(suite.folder) for u in reached):
                for path in (path for path in sources if not self.holds(standing, path)):
                    self._by_path[path].append(standing)

    def _run_node_dependents(self, sources: list[str], until: float) -> None:
        """The tests of the repository's other packages that need a changed one."""
        for standing in self._of_other_packages(sources, "package.json"):
            suite = standing.suite
            if standing in self.chosen:
                continue
            if self._copies.needs_a_changed_package(suite):
                standing.take_in(Selection(), until)
            if standing.is_cut:
                self.skipped.append(out_of_time(sources[0], f"the tests in {suite.folder} had run"))
            elif reason := self._copies.why_unbuilt(suite):
                self.skipped.append(without_its_tests(sources[0], reason))

    def cut_short(self) -> list[str]:
        return [path for path, own in self._by_path.items() if any(each.is_cut for each in own)]

    def _give_up(self, paths: list[str], reason: str, *, unchecked: bool = False) -> None:
        self._untriable |= set(paths)
        skip = without_its_tests if unchecked else Skipped
        self.skipped += [skip(path, reason) for path in paths]

    def _find(self, path: str) -> list[Standing]:
        try:
            return self._standings_for(path)
        except MihenkError:
            # In a monorepo, a package's tests may all be in another.
            if not self._is_test(path) and (others := self._of_family(path)):
                return others[:1]
            raise

    def _of_family(self, path: str) -> list[Standing]:
        family = family_of(path)
        if family not in self._by_family:
            samples = {posixpath.dirname(t): t for t in self._tests if family_of(t) == family}
            found = []
            for test in samples.values() if family else ():
                with contextlib.suppress(MihenkError):
                    found += self._standings_for(test)
            self._by_family[family] = list(dict.fromkeys(found))
        return self._by_family[family]

    def _standings_for(self, path: str) -> list[Standing]:
        with self._copies.holding({}) as space:
            return list(map(self._standing, suites_for(path, self._sides.paths, space)))

    def _standing(self, suite: Suite) -> Standing:
        fresh = Standing(suite, self._copies, self._sides)
        return self._standings.setdefault((suite.name, suite.folder, suite.variant), fresh)


def _fit(path: str, standing: Standing) -> tuple[int, ...]:
    """How likely the suite is to be the one that is meant for the file."""
    has_changed_tests = any(map(standing.has_run, standing.written))
    return standing.has_run(path), has_changed_tests and bool(standing.units), len(standing.units)
