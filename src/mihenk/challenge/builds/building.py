"""Runs of tests, each after the builds that its suite has been seen to need.

Output that may be out of date is taken out of the copy, which costs tests of the source nothing.
Where a test then fails, and a build changes that, each state of the source is built for its suite.
"""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from mihenk import process
from mihenk.challenge.builds.packages import Package, in_order, owner_of, packages_of
from mihenk.challenge.builds.signs import Signs
from mihenk.challenge.copies import Copies
from mihenk.challenge.model import Files
from mihenk.challenge.sides import Sides
from mihenk.challenge.suites import family_of
from mihenk.challenge.suites.suite import Results, Selection, Suite
from mihenk.checkout import folders
from mihenk.checkout.layout import Layout
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.runners import base
from mihenk.runners.causes import cause_in
from mihenk.runners.environment import environment
from mihenk.runners.model import PLAIN

# No package manager may install anything, and no build tool may outlast its run.
_VARIABLES = {
    "npm_config_verify_deps_before_run": "false",
    "pnpm_config_verify_deps_before_run": "false",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
    "TURBO_DAEMON": "false",
    "NX_DAEMON": "false",
}
_COMMANDS = {"jest": "npx jest", "vitest": "npx vitest run", "go test": "go test ./..."}
_KEPT_EDITS = 8


class _UnbuiltError(Exception):
    def __init__(self, package: Package, why: str) -> None:
        self.package, self.why = package, why


@dataclass
class _Needs:
    """What is known so far of one suite."""

    suite: Suite
    signs: Signs
    built: list[Package] = field(default_factory=list)
    settled: set[str] = field(default_factory=set)  # the units for which no more need be built
    lost: dict[str, str] = field(default_factory=dict)  # those that cannot run, with the reason

    def suspects(self, results: Results) -> dict[str, str]:
        """By unit, what its failures said. That is nothing for one that only skips tests."""
        said = {case.unit: "" for case in results.cases.values() if case.status != "passed"}
        for case in results.failed:
            said[case.unit] += f"{case.output}\n"
        said |= {unit: f"{output}\n" for unit, output in results.unloaded.items()}
        new = (unit for unit in sorted(said) if unit not in self.settled)
        return {u: said[u] for u in new if self.signs.is_suspect(u or self.suite.folder, said[u])}

    def give_up(
        self, said: dict[str, str], packages: list[Package], error: _UnbuiltError, *, is_built: bool
    ) -> None:
        """On the units that need these packages' output. Others fail for their own reasons."""
        tests = _COMMANDS.get(self.suite.name, "TEST")
        reason = (
            f"tests run the built output of {error.package.name}, and {error.why.rstrip('.')}; "
            f"name what builds it with --command 'BUILD && {tests}'"
        )
        for unit, text in said.items():
            place = unit or self.suite.folder
            if any(self.signs.lacks(place, text, each, is_built=is_built) for each in packages):
                self.lost.setdefault(unit, reason)


class BuildingCopies(Copies):
    def __init__(
        self, root: Path, layout: Layout, sides: Sides, is_test: Callable[[str], bool], end: float
    ) -> None:
        super().__init__(root, layout, sides.after, end)
        self._sides, self._is_test = sides, is_test
        self._needs: dict[Suite, _Needs] = {}
        self._builds: dict[tuple[str, frozenset[object]], Files] = {}
        self._looking, self._keeping = threading.Lock(), threading.Lock()
        self._packages = [
            package
            for family in sorted({family_of(path) or "" for path in sides.before})
            for package in packages_of(family, root, layout, sides, is_test)
        ]

    def why_unbuilt(self, suite: Suite) -> str:
        """Why some of its tests cannot be run, if that is so."""
        return next(iter(self._needs_of(suite).lost.values()), "")

    def needs_a_changed_package(self, suite: Suite) -> bool:
        return self._needs_of(suite).signs.needs_a_changed_package(suite.folder)

    def run(
        self, suite: Suite, selection: Selection, files: Files, until: float | None = None
    ) -> Results:
        needs, until = self._needs_of(suite), until or self.deadline
        built = needs.built
        try:
            results = self._run_with(built, needs, selection, files, until)
        except _UnbuiltError as error:
            return Results({}, {}, "cut") if self.is_over(until) else Results({}, {"": error.why})
        if needs.suspects(results):
            with self._looking:
                if needs.built is built:
                    self._look(needs, selection, results, files, until)
            if self.is_over(until):
                return Results({}, {}, "cut")
            if needs.built is not built:
                return self.run(suite, selection, files, until)
        elif not files:
            needs.settled |= {case.unit for case in results.cases.values()} - {""}
        return results._replace(
            cases={t: case for t, case in results.cases.items() if case.unit not in needs.lost},
            unloaded={u: said for u, said in results.unloaded.items() if u not in needs.lost},
        )

    def _needs_of(self, suite: Suite) -> _Needs:
        with self._keeping:
            if suite not in self._needs:
                own = [each for each in self._packages if each.family in suite.built_families]
                signs = Signs(suite, own, self._project, self._sides, self._is_test)
                self._needs[suite] = _Needs(suite, signs)
            return self._needs[suite]

    def _run_with(
        self, built: list[Package], needs: _Needs, selection: Selection, files: Files, until: float
    ) -> Results:
        output: Files = dict.fromkeys(p for each in needs.signs.doubted for p in each.outputs)
        for package in (each for each in in_order(built) if each in built):
            output = {**output, **self._build(package, files, output, until)}
        if built and selection.is_by_imports:  # no import leads from the output to its source
            selection = selection._replace(units=None, is_by_imports=False)
        return super().run(needs.suite, selection, {**files, **output}, until)

    def _look(
        self, needs: _Needs, selection: Selection, last: Results, files: Files, until: float
    ) -> None:
        """Find out, on the change as it is, which builds make a difference to the suspects."""
        units, built = tuple(needs.suspects(last)), needs.built
        stages = needs.signs.stages(unit or needs.suite.folder for unit in units)
        again = Selection(units) if all(units) else selection._replace(limit=None, switch="")
        if files and any(stages):
            last = self._run_with(built, needs, again, {}, until)
        for stage in stages:
            more, said = [each for each in stage if each not in built], needs.suspects(last)
            if not (more and said):
                continue
            try:
                results = self._run_with([*built, *more], needs, again, {}, until)
            except _UnbuiltError as error:
                if not self.is_over(until):
                    needs.give_up(said, more, error, is_built=False)
                continue
            built = [*built, *more]
            if results.ending != "cut" and _outline(results, units) != _outline(last, units):
                needs.built = built
            last = results
        if not self.is_over(until):
            said = needs.suspects(last)
            needs.lost = {u: why for u, why in needs.lost.items() if u in said or u not in units}
            for package in built:
                lack = _UnbuiltError(package, "its build does not write all that they need")
                needs.give_up(said, [package], lack, is_built=True)
            needs.settled |= set(units)

    def _build(self, package: Package, files: Files, output: Files, until: float) -> Files:
        """What its script writes, on top of these files and the other packages' `output`."""
        if not package.script:
            raise _UnbuiltError(package, package.refusal)
        read = in_order([package])
        state = frozenset(
            (path, data)
            for path, data in files.items()
            if not self._is_test(path) and data != self._after.get(path)
            if path.startswith(package.home) or owner_of(path, self._packages) in read
        )
        key = f"{package.home} {package.script}", state
        if (written := self._builds.get(key)) is None:
            with self.holding({**(files if state else {}), **output}) as space:
                written = self._run_script(package, space, until)
            with self._keeping:
                self._builds[key] = written
                for old in [each for each in self._builds if each[1]][:-_KEPT_EDITS]:
                    del self._builds[old]
        return written

    def _run_script(self, package: Package, space: WorkingCopy, until: float) -> Files:
        folder, before = space.root / package.home, folders.stamps(space.root, (".git",))
        bins = [str(each / "node_modules/.bin") for each in base.folders_up(space.root, folder)]
        own = {"PATH": os.pathsep.join([*bins, *os.get_exec_path()])}
        env = environment(space, PLAIN, _VARIABLES | package.variables | own)
        command = ["/bin/sh", "-c", package.script]
        with process.started(command, cwd=folder, env=env, merge_output=True) as job:
            if (code := self._wait(job, until, is_weighed=False)) != 0:
                said = cause_in(base.readable(job.stdout(), space)) or f"exit code {code}"
                raise _UnbuiltError(package, f"its build fails: {said}")
        changes = folders.stamps(space.root, (".git",)).items() ^ before.items()
        return {
            name: file.read_bytes() if file.is_file() else None
            for name in sorted({name for name, _ in changes})
            if "node_modules/" not in name and not (file := space.root / name).is_dir()
        }


def _outline(results: Results, units: tuple[str, ...]) -> set[tuple[str, str, str]]:
    """What is the same in two runs that went alike."""
    cases = (case for case in results.cases.values() if case.unit in units or "" in units)
    return {
        *((case.id, case.status, cause_in(case.output)) for case in cases),
        *((unit, "", cause_in(said)) for unit, said in results.unloaded.items() if unit in units),
    }
