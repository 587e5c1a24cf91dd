"""`cargo test`. The tests are built once, and their program is run as Cargo would run it."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mihenk import process
from mihenk.checkout.temporary import shared_folder
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.git.listing import files_under
from mihenk.runners import base
from mihenk.runners.base import Circle, Launch, Runner
from mihenk.runners.environment import INJECTED, environment
from mihenk.runners.model import PLAIN, Conditions, Status, Test, Verdict
from mihenk.storage import write_atomically
from mihenk.text import decode

_STARTED = r"(?m)^test (\S+)(?: - should panic)? \.\.\. "
_OTHER_KINDS = ("bin", "test", "example", "bench")


class Program(NamedTuple):
    """The tests of one target: a library, a binary or a file in `tests/`."""

    path: str
    options: list[str]  # those that make Cargo choose it
    env: dict[str, str]  # what Cargo adds
    tests: dict[str, Test]  # by name, in the order in which they run


class CargoTest(Runner):
    reshuffles = True

    def __init__(self, file: str, space: WorkingCopy) -> None:
        package = base.nearest(space.project, file, "Cargo.toml")
        if package is None:
            raise MihenkError(f"{file} has no Cargo.toml above it", "Run mihenk in its package.")
        self._space, self._file, self._folder = space, file, package.relative_to(space.project)
        # Outside the copy, which is often put back, and kept, since dependencies are slow to build.
        slot = hashlib.sha256(os.fsencode(space.root)).hexdigest()[:16]
        self._builds = shared_folder() / "cargo" / slot
        self._programs: list[Program] | None = None
        self._last: dict[Path, Program] = {}  # by the copy in which it ran

    def suite_of(self, test: Test) -> object:
        return self._program_of(test).path

    def tests_in(self, file: str, deadline: float) -> list[Test]:
        if self._programs is None:
            self._touch_what_changed()
            self._programs = [self._build(each, deadline) for each in self._targets(deadline)]
        listed = (test for program in self._programs for test in program.tests.values())
        return list(dict.fromkeys(test for test in listed if test.file == file))

    def neighbours(self, test: Test) -> list[Circle]:
        return [lambda _deadline: list(self._program_of(test).tests.values())]

    def launch(self, test: Test, conditions: Conditions, space: WorkingCopy) -> Launch:
        return self.launch_many(
            [test, *map(Test.from_id, conditions.neighbours)], conditions, space
        )

    def launch_many(
        self, tests: Sequence[Test], conditions: Conditions, space: WorkingCopy
    ) -> Launch:
        program = self._last[space.home] = self._program_of(tests[0])
        arguments, own = _arguments(tests, conditions)
        built_in, runs_in = str(self._space.root), str(space.root)
        env = {name: value.replace(built_in, runs_in) for name, value in program.env.items()}
        return Launch([program.path, *arguments], space.root / self._folder, env | own)

    def plain(self, test: Test, conditions: Conditions) -> Launch | None:
        arguments, env = _arguments([*map(Test.from_id, conditions.neighbours), test], conditions)
        command = ["cargo", "test", *self._program_of(test).options, "--", *arguments]
        return Launch(command, self._folder, env)

    def variables(self) -> dict[str, str]:
        return {"CARGO_TARGET_DIR": str(self._builds), "CARGO_BUILD_BUILD_DIR": str(self._builds)}

    def progress(self, output: str, space: WorkingCopy) -> object:
        return re.findall(_STARTED, output)[-1:]

    def verdict(
        self, test: Test, conditions: Conditions, done: process.Finished, space: WorkingCopy
    ) -> Verdict:
        return base.verdict_among(self.verdicts(done, space), test, done)

    def verdicts(self, done: process.Finished, space: WorkingCopy) -> list[tuple[Test, Verdict]]:
        tests = self._last[space.home].tests
        running, *summary = re.split(r"(?m)^(?=failures:$|test result: )", done.stdout, maxsplit=1)
        parts = re.split(_STARTED, running)
        found = []
        for name, said in zip(parts[1::2], parts[2::2], strict=True):
            # A test that has started and has no result is the one in which the program died.
            status: Status = "failed"
            is_ok = said.startswith("ok\n") or said.rstrip().endswith("ok")
            if is_ok and f"\n    {name}\n" not in "".join(summary):
                status = "passed"
            elif said.startswith("ignored"):
                status = "not run"
            own = rf"(?ms)^---- {re.escape(name)} stdout ----$(.*?)^(?:---- |failures:$)"
            printed = re.search(own, "".join(summary)) if status == "failed" else None
            output = printed[1] if printed else said * (status != "passed")
            if name in tests:
                found.append((tests[name], Verdict(status, output.strip(), status == "not run")))
        return found

    def _program_of(self, test: Test) -> Program:
        for program in self._programs or ():
            if test.name in program.tests:
                return program
        raise MihenkError(f"cargo test does not list {test.name}", "Check its name.")

    def _targets(self, deadline: float) -> list[dict[str, Any]]:
        """Those whose modules the file can be among."""
        said = self._run(deadline, "cargo", "metadata", "--no-deps", "--format-version=1")
        metadata = json.loads(re.findall(r"(?m)^\{.*\}$", said)[-1])
        file, manifest = self._space.root / self._file, self._space.root / self._folder
        targets = [
            target
            for package in metadata["packages"]
            if Path(package["manifest_path"]).parent == manifest
            for target in package["targets"]
            if "custom-build" not in target["kind"]
        ]
        if own := [each for each in targets if Path(each["src_path"]) == file]:
            return own
        for folder in file.parents:
            if found := [each for each in targets if Path(each["src_path"]).parent == folder]:
                module = (
                    rf"\bmod\s+(r#)?{re.escape(Path(file.relative_to(folder).parts[0]).stem)}\b"
                )
                return [e for e in found if re.search(module, _text(Path(e["src_path"])))] or found
        return []

    def _build(self, target: dict[str, Any], deadline: float) -> Program:
        kind = target["kind"][0]
        options = [f"--{kind}", target["name"]] if kind in _OTHER_KINDS else ["--lib"]
        if features := target.get("required-features"):
            options.append(f"--features={','.join(features)}")
        # Cargo starts this in the program's place, and so tells what it would run, and how.
        record = self._space.home / "cargo.json"
        record.unlink(missing_ok=True)
        stand_in = [sys.executable, "-I", "-S", str(INJECTED / "cargo_runner.py"), str(record)]
        setting = f"target.'cfg(all())'.runner={json.dumps(stand_in, ensure_ascii=False)}"
        listing = ("--", "--list", "--format=terse")
        said = self._run(deadline, "cargo", "test", *options, "--config", setting, *listing)
        if not record.exists():
            raise MihenkError(
                f"Cargo's settings run {self._file} through another program",
                "Name that runner with --command.",
            )
        path, env = json.loads(record.read_text())
        given = environment(self._space, PLAIN, self.variables())
        added = {k: v for k, v in env.items() if given.get(k) != v and not k.startswith("_MIHENK")}
        names = re.findall(r"(?m)^(\S+): test$", said)
        sources: dict[Path, str] = {}
        tests = {name: self._place(name, Path(target["src_path"]), sources) for name in names}
        return Program(path, options, added | self.variables(), tests)

    def _place(self, name: str, top: Path, sources: dict[Path, str]) -> Test:
        """The test, in the file of its innermost module that has one."""

        def text(file: Path) -> str:
            return sources[file] if file in sources else sources.setdefault(file, _text(file))

        file, folder, parts = top, top.parent, name.replace("r#", "").split("::")
        for part in parts[:-1]:
            folder = folder / part
            if not re.search(rf"\bmod\s+(r#)?{part}\s*\{{", text(file)):
                own = (folder.with_suffix(".rs"), folder / "mod.rs")
                file = next(filter(Path.is_file, own), file)
        # A macro may make a module of one function's cases.
        starts = (re.search(rf"\bfn\s+(r#)?{part}\b", text(file)) for part in parts[:-3:-1])
        start = next(filter(None, starts), None)
        line = text(file).count("\n", 0, start.start()) + 1 if start else None
        return Test(Path(os.path.relpath(file, self._space.root)).as_posix(), name, line)

    def _touch_what_changed(self) -> None:
        """Cargo rebuilds only for a newer file, and one that was put back is older."""
        record, root = self._builds / "sources.json", self._space.root
        then = json.loads(record.read_text()) if record.exists() else {}
        found = {name: (root / name).lstat() for name in files_under(root)}
        now = {name: f"{each.st_size} {each.st_mtime_ns}" for name, each in found.items()}
        for name in now:
            if then and then.get(name) != now[name] and not (root / name).is_symlink():
                os.utime(root / name)
        write_atomically(record, json.dumps(now))

    def _run(self, deadline: float, *command: str) -> str:
        launch = Launch(command, self._space.root / self._folder, self.variables())
        done = base.prepare(launch, self._space, deadline)
        if done.code:
            errors = done.stdout[max(0, done.stdout.find("error")) :]
            raise base.load_error("cargo test", self._file, errors, self._space)
        return done.stdout


def _arguments(tests: Sequence[Test], conditions: Conditions) -> tuple[list[str], dict[str, str]]:
    arguments = ["--exact", *(test.name for test in tests), "--test-threads=1"]
    if conditions.shuffle is None:
        return arguments, {}
    # The harness has a shuffle, which a stable toolchain allows only with this variable.
    shuffle = ["-Zunstable-options", f"--shuffle-seed={conditions.shuffle}"]
    return [*arguments, *shuffle], {"RUSTC_BOOTSTRAP": "1"}


def _text(file: Path) -> str:
    return decode(file.read_bytes())
