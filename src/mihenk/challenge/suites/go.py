"""`go test`, on the packages whose tests depend on a changed one."""

import contextlib
import json
import os
import posixpath
import re
import time
import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from mihenk import process
from mihenk.challenge.model import Edit, Files
from mihenk.challenge.suites import go_switches
from mihenk.challenge.suites.suite import Case, Choice, Results, Selection, Suite, results_of
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.runners import base, go_tags
from mihenk.text import decode

_LISTING = '{{.ImportPath}}|{{join .Deps ","}}|{{join .IgnoredGoFiles ","}}'
# `go test` leaves out what a debugger needs, but not from a program that is kept.
_NO_DEBUGGING = ("-ldflags=-s -w", "-gcflags=./...=-dwarf=false")
# Any other flag of the user's may clash with those, or be meant for the test program.
_PLAIN_FLAGS = r"(\s*--?(mod|modcacherw|tags|trimpath|buildvcs|count|p|vet)(=\S*)?)*\s*"
_STATUSES = {"pass": "passed", "fail": "failed", "skip": "skipped"}


class GoSuite(Suite):
    name, is_parallel, stops_at_errors, build_seconds = "go test", True, True, 60
    built_families, is_quicker_alone = ("go",), True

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
        self._is_plain = False
        self._switched: Files = {}
        self._converter = ""  # the program that turns a test program's output into events

    def choose(self, changed: Sequence[str], space: WorkingCopy, deadline: float) -> Choice:
        flags = self._ask(space, deadline, "env", "GOFLAGS").stdout
        self._is_plain = bool(re.fullmatch(_PLAIN_FLAGS, flags))
        choice = self._choose(changed, space, deadline)
        # A changed test that a build tag leaves out is the very one that has to run.
        for path in [path for path in changed if path in choice.unbuilt and self.unit_of(path)][:1]:
            platforms = re.split(
                r"[/\s]", self._ask(space, deadline, "tool", "dist", "list").stdout
            )
            for tags in go_tags.choices(decode((space.root / path).read_bytes()), platforms):
                self._tags = [f"-tags={','.join(tags)}"]
                if path not in (tagged := self._choose(changed, space, deadline)).unbuilt:
                    return tagged
        self._tags = []
        return choice

    def _choose(self, changed: Sequence[str], space: WorkingCopy, deadline: float) -> Choice:
        done = self._ask(
            space, deadline, "list", *self._tags, "-e", "-test", "-f", _LISTING, "./..."
        )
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

    def _ask(self, space: WorkingCopy, deadline: float, *words: str) -> process.Finished:
        return base.prepare(
            base.Launch(["go", *words], space.root / self.folder, {}), space, deadline
        )

    def unit_of(self, path: str) -> str | None:
        return posixpath.dirname(path) or "." if path.endswith("_test.go") else None

    def switched(self, edits: Sequence[Edit], sources: Files) -> tuple[Files, dict[Edit, str]]:
        self._switched, values = go_switches.switched(edits, sources)
        return self._switched, values

    def build_step(self, space: WorkingCopy) -> base.Launch | None:
        if not (self._switched and self._is_plain):
            return None
        return self._go_test(["-c"], [posixpath.dirname(next(iter(self._switched))) or "."], space)

    def launch(self, selection: Selection, space: WorkingCopy) -> base.Launch:
        flags = ["count=1", *([f"timeout={selection.limit:.1f}s"] if selection.limit else [])]
        flags += ["failfast"] * bool(selection.limit and not selection.goes_on)
        # A test that panics takes the rest of its package with it.
        names = {test.partition("::")[2] for test in selection.without} - {""}
        patterns = ("/".join(f"^{base.escaped(part)}$" for part in n.split("/")) for n in names)
        flags += [f"skip={'|'.join(sorted(patterns))}"] if names else []
        there = [unit for unit in selection.units or () if any((space.root / unit).glob("*.go"))]
        launch = self._kept_program(flags, there[0], space) if len(there) == 1 else None
        launch = launch or self._go_test(["-json", *(f"-{flag}" for flag in flags)], there, space)
        return launch._replace(env={**launch.env, go_switches.VARIABLE: selection.switch})

    def _go_test(self, flags: list[str], units: list[str], space: WorkingCopy) -> base.Launch:
        command = ["go", "test", "-vet=off", *self._tags, *_NO_DEBUGGING * self._is_plain, *flags]
        # Go links a package's tests anew for each run, unless their program is kept.
        if len(units) == 1:
            command.append(f"-o={self._switched_program(units[0], space) or space.home / 'a.test'}")
        command += [f"./{posixpath.relpath(unit, self.folder)}" for unit in units] or ["./..."]
        return base.Launch(command, space.root / self.folder, {})

    def _switched_program(self, unit: str, space: WorkingCopy) -> Path | None:
        """Where it is kept, if the copy holds the edits that are behind switches."""
        files = {space.root / path: data for path, data in self._switched.items()}
        if files and all(f.is_file() and f.read_bytes() == data for f, data in files.items()):
            return space.home / f"{zlib.crc32(repr((unit, files)).encode())}.test"
        return None

    def _kept_program(self, flags: list[str], unit: str, space: WorkingCopy) -> base.Launch | None:
        """For `go test` to see that nothing needs building takes longer than most tests do."""
        program = self._switched_program(unit, space)
        if not (self._is_plain and program and program.exists()):
            return None
        if not self._converter:
            with contextlib.suppress(base.SlowLoadError):
                deadline = time.monotonic() + self.build_seconds
                said = self._ask(space, deadline, "tool", "-n", "test2json").stdout
                self._converter = said.strip().split("\n")[-1]
        if not os.path.isfile(self._converter):
            return None
        package = posixpath.normpath(f"{self._module}/{posixpath.relpath(unit, self.folder)}")
        own = (f"-test.{flag}" for flag in ("v=test2json", "paniconexit0", *flags))
        command = [self._converter, "-t", "-p", package, str(program), *own]
        return base.Launch(command, space.root / unit, {"PWD": str(space.root / unit)})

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
