"""The user's own command: once for all the tests, or with `{test}` once for each file of them."""

import posixpath
import re
import zlib
from collections.abc import Sequence

from mihenk import process
from mihenk.challenge.suites.suite import Case, Choice, Results, Selection, Suite, results_of
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.runners import base, junit
from mihenk.runners.command import Command
from mihenk.runners.model import PLAIN, Test
from mihenk.text import shorten

_TEST_FILE = r"(^|/)test[_-][^/]*$|[._-](test|spec)s?\.\w+$|[a-z]Tests?\.\w+$|\.(bats|t)$"
_ENDED = "mihenk: the command ended with"
_SHELL_COULD_NOT_RUN_IT = ("126", "127")
# What compilers and interpreters say of code that never got as far as an assertion.
_NOT_BUILT = (
    r"(?i:syntax ?error|parse error|compilation (?:error|fail)|could not compile|build failed\])"
    r"|cannot find symbol|undefined reference|error (?:CS|TS)\d+|\.[ch](?:pp)?:\d+:\d+: error"
    r"|\b(?:Indentation|Import|ModuleNotFound|Name|Reference|Load)Error\b|Call to undefined"
    r"|Undefined subroutine|: (?:command )?not found"
)
_ERROR = r"\b(?:Type|Attribute|NoMethod|Argument)Error\b"


class CommandSuite(Suite):
    name, built_families = "the command", ("node", "go")

    def __init__(self, template: str, folder: str, tests: Sequence[str]) -> None:
        """`tests` are the project's tests and their helpers."""
        if named := re.search(r"(?<!\$)\{(class|name)\}", template):
            raise MihenkError(
                f"a challenge runs whole files of tests, so there is nothing to put for {named[0]}",
                "Give a command that runs all the tests, without the placeholder.",
            )
        self._template, self.folder = template, folder or "."
        self._is_by_file = bool(re.search(r"(?<!\$)\{test\}", template))
        is_filled = self._is_by_file or re.search(r"(?<!\$)\{junit\}", template)
        self._command = Command(template, folder) if is_filled else None
        self._tests = tests
        self._units = [path for path in tests if re.search(_TEST_FILE, path)]
        if self._is_by_file and not self._units:
            raise MihenkError(
                "no file is named like a test, so there is nothing to put for {test}",
                "Give a command that runs all the tests, without the placeholder.",
            )

    def choose(self, changed: Sequence[str], space: WorkingCopy, deadline: float) -> Choice:
        return Choice(Selection(tuple(self._units) if self._is_by_file else ("",)))

    def unit_of(self, path: str) -> str | None:
        if not self._is_by_file:
            return ""
        return path if re.search(_TEST_FILE, path) else None

    def launch(self, selection: Selection, space: WorkingCopy) -> base.Launch:
        script = []
        units = (
            self.choose((), space, 0).selection.units
            if selection.units is None
            else selection.units
        )
        for unit in units or ():
            if unit in selection.without or not (space.root / unit).exists():
                continue
            command = space.to_copy(self._template)
            if self._command:
                test = Test("", posixpath.relpath(unit or ".", self.folder))
                command = str(self._command.launch(test, PLAIN, space, _report_of(unit)).command)
            script.append(
                f"(\n{command}\n)\ncode=$?; echo; echo {_ENDED} $code {unit.encode().hex()}"
            )
            script += ['[ "$code" = 0 ] || exit 1'] * bool(
                selection.limit and not selection.goes_on
            )
        # From a file, since a script for many tests is too long for an argument.
        (space.home / "command.sh").write_text("\n".join(script), errors="surrogateescape")
        return base.Launch(
            ["/bin/sh", str(space.home / "command.sh")], space.root / self.folder, {}
        )

    def read(self, done: process.Finished, space: WorkingCopy) -> Results:
        is_reported = self._command and self._command.runs_all and done.code is not None
        if self._command and is_reported and (found := self._command.cases(space, _report_of(""))):
            return results_of([self._reported(each, space) for each in found], {})
        cases, unloaded = [], {}
        *pieces, _ = re.split(rf"\n{_ENDED} (\d+) ?(\w*)\n", done.stdout)
        for output, code, name in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            unit = bytes.fromhex(name).decode()
            case = Case(unit, unit, "" if unit else shorten(self._template, 80), "passed")
            if self._command and self._command.has_report:
                # Its exit code may be only that of the step that moved the report.
                found = self._command.cases(space, _report_of(unit))
                failures = [each.output for each in found if each.status == "failed"]
                if not found:
                    unloaded[unit] = output
                    continue
                if failures:
                    code, output = "1", "\n".join(failures).strip() or output
            is_unbuilt = code != "0" and re.search(_NOT_BUILT, output)
            if is_unbuilt or code in _SHELL_COULD_NOT_RUN_IT:
                unloaded[unit] = output
            elif code == "0":
                cases.append(case)
            else:
                case = case._replace(status="failed", output=output)
                cases.append(case._replace(cause="error") if re.search(_ERROR, output) else case)
        return results_of(cases, unloaded)

    def _reported(self, found: junit.Case, space: WorkingCopy) -> Case:
        """A report may name the test's file, or only a class that is named like it."""
        named = space.from_copy(found.file).removeprefix(f"{space.project}/").removeprefix("./")
        stems = {f"/{part}." for part in re.split(r"[.\\/]", found.suite)[-2:]}
        files = (
            p for p in self._tests if p.endswith(named or "\0") or any(s in f"/{p}" for s in stems)
        )
        case = Case("", next(files, ""), found.id, "skipped", line=found.line)
        if found.status != "failed":
            return case._replace(status="passed") if found.status == "passed" else case
        is_error = re.search(f"{_ERROR}|{_NOT_BUILT}", found.output)
        return case._replace(
            status="failed", output=found.output, cause="error" if is_error else "assertion"
        )


def _report_of(unit: str) -> str:
    return f"junit-{zlib.crc32(unit.encode())}.xml"
