"""What can be told without a build: which output is in doubt, and which failures point to it."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from mihenk.challenge.builds.packages import Package, in_order, owner_of
from mihenk.challenge.sides import Sides
from mihenk.challenge.suites import family_of
from mihenk.challenge.suites.suite import NO_MODULE, Suite
from mihenk.text import decode

_MISSING = rf"{NO_MODULE}|ENOENT|no such file|: not found|Jest encountered an unexpected token"
# Such a test may fail without saying that a file is missing.
_RUNS_PROGRAMS = r"child_process|worker_threads|execa|tinyexec|cross-spawn|\bzx\b|os/exec"


class Signs:
    """For the packages that one suite's tests may run."""

    def __init__(
        self,
        suite: Suite,
        packages: list[Package],
        root: Path,
        sides: Sides,
        is_test: Callable[[str], bool],
    ) -> None:
        self._packages, self._root, self._sides, self._is_test = packages, root, sides, is_test
        self._suite = suite
        self._touched = {owner_of(path, packages) for path in sides.after if not is_test(path)}
        self._changed = {owner_of(path, packages) for path in sides.before}
        self.doubted = list(filter(self._is_doubted, packages))

    def needs_a_changed_package(self, folder: str) -> bool:
        own = owner_of(f"{folder}/", self._packages)
        changed = (path for path in self._sides.before if not self._is_test(path))
        sources = {owner_of(path, self._packages) for path in changed if family_of(path)}
        return bool(own and sources.intersection(in_order(own.needs)))

    def is_suspect(self, place: str, said: str) -> bool:
        """Whether a unit may have failed for lack of a build; with nothing `said`, skipped."""
        if not (self.doubted and (own := owner_of(f"{place}/", self._packages))):
            return False
        if not said:
            return _names_output(self._tests_in(place), own)
        if re.search(_MISSING, said):
            return True
        tests = self._tests_in(place, with_helpers=True)
        return bool(re.search(_RUNS_PROGRAMS, tests)) or _names_output(tests, own)

    def stages(self, places: Iterable[str]) -> list[list[Package]]:
        """What to build: what these tests' packages need, then what has changed, last their own."""
        own = list(filter(None, (owner_of(f"{place}/", self._packages) for place in places)))
        needed = [need for each in own for need in each.needs]
        touched = [each for each in self._packages if each in self._touched and each not in own]
        stages = [
            [each for each in in_order(stage) if each in self.doubted and self._has_output(each)]
            for stage in (needed, touched, own)
        ]
        scriptless = [each for stage in stages for each in stage if not each.script]
        return [*([each for each in stage if each.script] for stage in stages), scriptless]

    def lacks(self, place: str, said: str, package: Package, *, is_built: bool) -> bool:
        """Whether a unit that bears on the change cannot do without the package's output."""
        own = filter(None, [owner_of(f"{place}/", self._packages), package])
        if self._changed.isdisjoint(in_order(own)):
            return False
        name = rf"""["'](?:{re.escape(package.name)}[/"']|\.\./?["'])"""
        if re.search(_MISSING, said) and (_names_output(said, package) or re.search(name, said)):
            return True
        tests = self._tests_in(place, with_helpers=bool(said))
        # Any other test that lacks the output says so, and a word such as "dist" may be its data.
        is_silent = not said or bool(re.search(_RUNS_PROGRAMS, tests))
        return not is_built and is_silent and _names_output(tests, package)

    def _is_doubted(self, package: Package) -> bool:
        """Whether its output is missing, or may not be that of its source in each state."""
        if not (package.outputs and self._touched.isdisjoint(in_order([package]))):
            return True
        written, built = map(self._newest, (package.sources, package.outputs))
        return bool(package.script) and written > built

    def _newest(self, paths: list[str]) -> float:
        files = (self._root / path for path in paths)
        return max((file.stat().st_mtime for file in files if file.exists()), default=0)

    def _has_output(self, package: Package) -> bool:
        if package.outputs or package.entries:
            return True
        return bool(package.script) and _names_output(self._tests_in(package.folder), package)

    def _tests_in(self, place: str, *, with_helpers: bool = False) -> str:
        """Their text. Any file on the tests' side that the runner does not run may be a helper."""
        after, families = self._sides.after, {each.family for each in self._packages}
        inside = (
            p
            for p in self._sides.paths
            if place == "." or p.startswith(place) or (with_helpers and not self._suite.unit_of(p))
        )
        files = {p: self._root / p for p in inside if family_of(p) in families and self._is_test(p)}
        there = (path for path, file in files.items() if after.get(path) or file.is_file())
        return "\n".join(decode(after.get(path) or files[path].read_bytes()) for path in there)


def _names_output(text: str, package: Package) -> bool:
    files = (path.removeprefix(package.folder) for path in package.entries + package.outputs)
    words = {"dist", "build", *package.programs, *(file.partition("/")[0] for file in files)}
    return bool(re.search(rf"""[/"'`](?:{"|".join(map(re.escape, words))})[/"'`]""", text))
