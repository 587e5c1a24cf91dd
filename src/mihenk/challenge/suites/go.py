"""`go test`, on the packages whose tests depend on a changed one."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

from mihenk import process
from mihenk.challenge.model import Edit, Files
from mihenk.challenge.suites import go_switches
from mihenk.challenge.suites.suite import Case, Choice, Results, Selection, Suite, results_of
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.runners import base, go_tags
from mihenk.text import decode

_LISTING = '{{.ImportPath}}|{{join .Deps ","}}|{{join .IgnoredGoFiles ","}}'
_STATUSES = {"pass": "passed", "fail": "failed", "skip": "skipped"}


class GoSuite(Suite):
    name, is_parallel, stops_at_errors, build_seconds = "go test", True, True, 60
    built_families = ("go",)

    def __init__(self, file: str, space: WorkingCopy) -> None:
        module = base.nearest(space.root, file, "go.mod")
        if module is None:
            raise MihenkError("it is in no Go module", "Name its tests with --command.")
        if process.find_program("go") is None:
            raise MihenkError("go is not installed", "Put it on PATH.")
        self.folder = module.relative_to(space.root).as_posix()
        named = re.search(r'(?m)^module\s+"?([^\s"]+)', decode((module / "go.mod").read_bytes()))
        self._module = named[1] if named else ""
        self._tags: list[str] = []

    def choose(self, changed: Sequence[str], space: WorkingCopy, deadline: float) -> Choice:
        choice = self._choose(changed, space, deadline)
        # A changed test that a build tag leaves out is the very one that has to run.
        for path in [path for path in changed if path in choice.unbuilt and self.unit_of(path)][:1]:
            listing = base.Launch(["go", "tool", "dist", "list"], space.root / self.folder, {})
            platforms = re.split(r"[/\s]", base.prepare(listing, space, deadline).stdout)
            for tags in go_tags.choices(decode((space.root / path).read_bytes()), platforms):
                self._tags = [f"-tags={','.join(tags)}"]
                if path not in (tagged := self._choose(changed, space, deadline)).unbuilt:
                    return tagged
        self._tags = []
        return choice

    def _choose(self, changed: Sequence[str], space: WorkingCopy, deadline: float) -> Choice:
        command = ["go", "list", *self._tags, "-e", "-test", "-f", _LISTING, "./..."]
        done = base.prepare(base.Launch(command, space.root / self.folder, {}), space, deadline)
        folders = {posixpath.dirname(path) or "." for path in changed}
        units, unbuilt = [], set()
        for package, needed, ignored in re.findall(r"(?m)^(\S+)\|(.*)\|(.*)$", done.stdout):
            unit = self._folder_of(package.removesuffix(".test"))
            unbuilt |= {posixpath.normpath(f"{unit}/{name}") for name in ignored.split(",")}
            reached = {unit, *(self._folder_of(each.split(" ")[0]) for each in needed.split(","))}
            if package.endswith(".test") and reached & folders:
                units.append(unit)
        units.sort(key=lambda unit: unit not in folders)
        return Choice(Selection(None if done.code else tuple(units)), frozenset(unbuilt))

    def unit_of(self, path: str) -> str | None:
        return posixpath.dirname(path) or "." if path.endswith("_test.go") else None

    def switched(self, edits: Sequence[Edit], sources: Files) -> tuple[Files, dict[Edit, str]]:
        return go_switches.switched(edits, sources)

    def launch(self, selection: Selection, space: WorkingCopy) -> base.Launch:
        command = ["go", "test", "-json", "-vet=off", "-count=1", *self._tags]
        if selection.limit:
            command += [
                f"-timeout={selection.limit:.1f}s",
                *["-failfast"] * (not selection.goes_on),
            ]
        # A test that panics takes the rest of its package with it.
        names = {test.partition("::")[2] for test in selection.without} - {""}
        patterns = ("/".join(f"^{base.escaped(part)}$" for part in n.split("/")) for n in names)
        command += [f"-skip={'|'.join(sorted(patterns))}"] if names else []
        there = [unit for unit in selection.units or () if any((space.root / unit).glob("*.go"))]
        # Go links a package's tests anew for each run, unless their program is kept.
        command += [f"-o={space.home / 'package.test'}"] * (len(there) == 1)
        command += [f"./{posixpath.relpath(unit, self.folder)}" for unit in there] or ["./..."]
        env = {go_switches.VARIABLE: selection.switch}
        return base.Launch(command, space.root / self.folder, env)

    def read(self, done: process.Finished, space: WorkingCopy) -> Results:
        said: dict[tuple[str, str], str] = defaultdict(str)
        ends, running = {}, {}
        for event in map(json.loads, re.findall(r'(?m)^\{".*\}$', done.stdout)):
            key = event.get("Package", ""), event.get("Test", "")
            said[key] += re.sub(r"(?m)^=== .*\n", "", event.get("Output", ""))
            if event.get("Action") in _STATUSES:
                ends[key] = event
            elif event.get("Action") == "run":
                running[key[0]] = key[1]
        # Before Go 1.24 the compiler's messages are not events.
        built = said["", ""] + re.sub(r'(?m)^\{".*\n', "", done.stdout)
        broken = re.findall(r"FAIL(?:\\t|\s)(\S+) \[(?:build|setup) failed", done.stdout)
        unloaded = {self._folder_of(package): built for package in broken}
        failed = {key for key, event in ends.items() if event["Action"] == "fail"}
        for package in {package for package, name in failed if not name} - set(broken):
            if package not in running:
                unloaded[self._folder_of(package)] = said[package, ""]
            elif not any(
                name for other, name in failed if other == package
            ):  # it timed out or left
                ends[package, running[package]] = {"Action": "fail"}
                said[package, running[package]] += said[package, ""]
        # A failed subtest speaks for its parents.
        parents = {(p, name[:i]) for p, name in failed for i, c in enumerate(name) if c == "/"}
        places = {package: self._places(package, space) for package in running}
        cases = []
        for (package, name), event in ends.items():
            if name and (package, name) not in parents:
                top, unit = name.partition("/")[0], self._folder_of(package)
                file, line = places[package].get(top, (unit, None))
                case = Case(unit, file, name, _STATUSES[event["Action"]], line=line)  # type: ignore[arg-type]
                if case.status == "failed":
                    output = said[package, name] + said[package, top] * (top != name)
                    case = case._replace(
                        output=output, cause="error" if "panic: " in output else "assertion"
                    )
                cases.append(case._replace(seconds=event.get("Elapsed", 0) * (top == name)))
        return results_of(cases, unloaded)

    def _folder_of(self, package: str) -> str:
        if not f"{package}/".startswith(f"{self._module}/"):
            return ""
        return posixpath.normpath(self.folder + package.removeprefix(self._module))

    def _places(self, package: str, space: WorkingCopy) -> dict[str, tuple[str, int | None]]:
        """The file and line of each of its tests."""
        return {
            found[1]: (file.relative_to(space.root).as_posix(), number)
            for file in (space.root / self._folder_of(package)).glob("*_test.go")
            for number, line in enumerate(decode(file.read_bytes()).split("\n"), 1)
            if (found := re.match(r"func (\w+)\(", line))
        }
