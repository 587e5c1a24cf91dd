"""`cargo test`, on a whole workspace: cargo itself builds only what a change concerns."""

import os
import posixpath
import re
import shlex
from collections.abc import Sequence

from mihenk import process
from mihenk.challenge.model import Files
from mihenk.challenge.suites.suite import Case, Choice, Results, Selection, Suite, results_of
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.git.repository import git_environment, run_git
from mihenk.runners import base
from mihenk.text import decode

_PROGRAM = r"(?m)^ +(?:Running (?:unittests )?(\S+) \(.*/(\w+)-\w+\)|(Doc-tests) (\w+))$"
_RESULT = r"(?m)^test (.+?)(?: \(line \d+\))?(?: - should panic)? \.\.\. (ok|FAILED|ignored)"
_TARGET = r'target/(debug|release)|"target"'
_STATUSES = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}


class CargoSuite(Suite):
    name, may_crash = "cargo test", True

    def __init__(self, file: str, paths: Sequence[str], space: WorkingCopy) -> None:
        above = base.folders_up(space.root, (space.root / file).parent)
        manifests = [path for each in above if (path := each / "Cargo.toml").is_file()]
        if not manifests:
            raise MihenkError("it is in no Cargo package", "Name its tests with --command.")
        if process.find_program("cargo") is None:
            raise MihenkError("cargo is not installed", "Put it on PATH.")
        workspaces = (each for each in manifests if b"[workspace" in each.read_bytes())
        self.folder = next(workspaces, manifests[0]).parent.relative_to(space.root).as_posix()
        self._sources = [path for path in paths if path.endswith(".rs")]
        self.stand_ins = self._programs(paths, space)

    def _programs(self, paths: Sequence[str], space: WorkingCopy) -> Files:
        """For a test that starts `target/debug/shop`, since cargo builds outside the copy."""
        search = ("grep", "--no-index", "--exclude-standard", "-l", "-E", _TARGET)
        env = git_environment(keep_location=False)
        if not run_git(*search, "--", "*.rs", "*Cargo.toml", cwd=space.root, env=env, ok=(0, 1)):
            return {}
        files = (space.root / path for path in paths if path.endswith("Cargo.toml"))
        manifests = "\n".join(decode(file.read_bytes()) for file in files if file.is_file())
        names = re.findall(r'(?m)^name\s*=\s*"([\w-]+)"', manifests)
        names += re.findall(r"src/bin/([\w-]+)", "\n".join(self._sources))
        built = os.path.relpath(space.home / "target/debug", space.root / self.folder / "a/b")
        script = '#!/bin/sh\nexec "${0%/*}"/PROGRAM "$@"\n'
        return {
            posixpath.normpath(f"{self.folder}/target/{profile}/{name}"): script.replace(
                "PROGRAM", shlex.quote(f"{built}/{name}")
            ).encode()
            for profile in ("debug", "release")
            for name in names
        }

    def choose(self, changed: Sequence[str], space: WorkingCopy, deadline: float) -> Choice:
        return Choice(Selection((self.folder,)))

    def unit_of(self, path: str) -> str | None:
        return self.folder if path.endswith(".rs") else None

    def launch(self, selection: Selection, space: WorkingCopy) -> base.Launch:
        command = [
            "cargo",
            "test",
            "--workspace",
            *([] if selection.stops_early else ["--no-fail-fast"]),
        ]
        # Cargo goes by the time of a file, so no build of an edit may outlast its copy.
        env = dict.fromkeys(
            ("CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"), str(space.home / "target")
        )
        env |= {"CARGO_TERM_COLOR": "never"}
        env |= {"CARGO_PROFILE_DEV_DEBUG": "0", "RUST_BACKTRACE": "0", "CARGO_TERM_QUIET": "false"}
        return base.Launch(command, space.root / self.folder, env)

    def read(self, done: process.Finished, space: WorkingCopy) -> Results:
        _, *pieces = re.split(_PROGRAM, done.stdout)
        if done.code and not pieces:
            errors = done.stdout[max(0, done.stdout.find("\nerror")) :]
            return Results({}, {self.folder: errors})
        cases = []
        for start in range(0, len(pieces), 5):
            *names, output = pieces[start : start + 5]
            program = " ".join(filter(None, names))
            for name, end in re.findall(_RESULT, output):
                case = Case(self.folder, "", f"{name} ({program})", _STATUSES[end])  # type: ignore[arg-type]
                cases.append(self._failure(case, name, output, space) if end == "FAILED" else case)
        return results_of(cases, {})

    def _failure(self, case: Case, name: str, output: str, space: WorkingCopy) -> Case:
        block = (
            rf"(?s)---- {re.escape(name)}(?: \(line \d+\))? stdout ----\n(.*?)\n(?:---- |failures:)"
        )
        said = "".join(re.findall(block, output)[:1])
        is_assertion = re.search(r"(?m)^assertion|did not panic|did not contain", said)
        case = case._replace(output=said, cause="assertion" if is_assertion else "error")
        declared = rf"\bfn {re.escape(name.rpartition('::')[2])}\s*\("
        for path in sorted(self._sources, key=lambda path: path.rpartition("/")[2] not in said):
            text = decode(file.read_bytes()) if (file := space.root / path).is_file() else ""
            if found := re.search(declared, text):
                line = text.count("\n", 0, found.start()) + 1
                # `assert!` with a message of its own does not say that it is one.
                at = re.search(rf"panicked at \S*{re.escape(file.name)}:(\d+)", said)
                if at and "assert" in "".join(text.split("\n")[int(at[1]) - 1 : int(at[1])]):
                    case = case._replace(cause="assertion")
                return case._replace(file=path, line=line)
        return case
