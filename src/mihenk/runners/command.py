"""Any other runner, through the user's own command.

Its exit code is all that is known, unless it writes a JUnit report to `{junit}`.
"""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from mihenk import process
from mihenk.checkout import folders
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.runners import junit
from mihenk.runners.base import Circle, Launch, Runner
from mihenk.runners.causes import around_cause
from mihenk.runners.model import Conditions, Test, Verdict

_SHELL_COULD_NOT_RUN_IT = (126, 127)
_PLACEHOLDER = r"(?<!\$)\{(test|class|name|junit)\}"
# A quoted stretch of the template, or else an escaped character or a bare placeholder.
_PIECE = rf"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|{_PLACEHOLDER}"""
# Such as Gradle's `sums()`, Maven's `sums(int)[1]` and xUnit's `Sums(a: 1)`.
_METHOD_CALL = r"([\w$]+)\(.*\)(\[.*\])?"
_REPORT = "junit.xml"
_CLOCK_SLACK = 2  # seconds, for file systems that round a file's time


class Command(Runner):
    def __init__(self, template: str, folder: str) -> None:
        found = set(re.findall(_PLACEHOLDER, template))
        self.has_report, self.runs_all = "junit" in found, found == {"junit"}
        if not found:
            raise MihenkError(
                "--command has no {test} placeholder",
                "Put it where the test's name goes, such as --command 'bundle exec rspec {test}'.",
            )
        self._template, self._folder = template, folder

    def tests_in(self, file: str, deadline: float) -> list[Test]:
        return [Test("", file)]

    def test_of(self, case: junit.Case) -> Test:
        """As a runner's filter takes it, which is without the signature that its report adds."""
        method = None if self.runs_all else re.fullmatch(_METHOD_CALL, case.name, re.DOTALL)
        return Test("", case._replace(name=method[1]).id if method else case.id)

    def neighbours(self, test: Test) -> list[Circle]:
        raise MihenkError("--command chooses the order itself")

    def launch(
        self, test: Test, conditions: Conditions, space: WorkingCopy, report: str = _REPORT
    ) -> Launch:
        folders.remove(space.home / report)
        _stamp(space).touch()
        suite, _, name = test.name.partition("#") if "#" in test.name else ("", "", test.name)
        values = {
            "test": test.name,
            "class": suite,
            "name": name,
            "junit": str(space.home / report),
        }

        def fill(piece: re.Match[str]) -> str:
            # Quotes around a placeholder are closed and opened again, so its value stays text.
            quote = piece[0][0] if piece[0][0] in "'\"" else ""
            return re.sub(
                _PLACEHOLDER, lambda key: f"{quote}{shlex.quote(values[key[1]])}{quote}", piece[0]
            )

        command = re.sub(_PIECE, fill, self._template)
        return Launch(space.to_copy(command), space.root / self._folder, {})

    def launch_many(
        self, tests: Sequence[Test], conditions: Conditions, space: WorkingCopy
    ) -> Launch:
        return self.launch(Test("", ""), conditions, space)

    def verdict(
        self, test: Test, conditions: Conditions, done: process.Finished, space: WorkingCopy
    ) -> Verdict:
        if done.code in _SHELL_COULD_NOT_RUN_IT:
            return Verdict("not run", done.stdout, explains_exit=True)
        if not self.has_report or (done.code is None and not self.runs_all):
            return Verdict("passed") if done.code == 0 else Verdict("failed", done.stdout)
        try:
            cases = self.cases(space)
        except MihenkError as error:
            return Verdict("not run", error.message, explains_exit=True)
        own = _named(cases, test.name) or ([] if self.runs_all else cases)
        for status in ("failed", "passed"):
            if found := [case.output for case in own if case.status == status]:
                output = "\n".join(found).strip() or (done.stdout if status == "failed" else "")
                return Verdict(status, output, any(case.status == "failed" for case in cases))
        if own:
            return Verdict("not run", own[0].output or "it is skipped", explains_exit=True)
        lack = "the report does not name it" if cases else "the command reported no test to {junit}"
        return Verdict("not run", f"{lack}.\n{around_cause(done.stdout)}", explains_exit=True)

    def verdicts(self, done: process.Finished, space: WorkingCopy) -> list[tuple[Test, Verdict]]:
        # Tests that share a name cannot be told apart, so a failure of any counts.
        cases = sorted(
            self.cases(space), key=lambda c: (c.status == "failed", c.status == "passed")
        )
        return list({Test("", c.id): Verdict(c.status, c.output) for c in cases}.items())

    def cases(self, space: WorkingCopy, report: str = _REPORT) -> list[junit.Case]:
        """Those of the last run. After a build error, an earlier run's report may be there."""
        began = _stamp(space).stat().st_mtime
        files = junit.files_at(path) if (path := space.home / report).exists() else []
        fresh = (each for each in files if each.stat().st_mtime >= _rounded(began, each))
        return [case for each in map(junit.read, fresh) if each for case in each.cases]


def _stamp(space: WorkingCopy) -> Path:
    return space.home / "junit.began"


def _rounded(began: float, file: Path) -> float:
    return began - _CLOCK_SLACK if file.stat().st_mtime.is_integer() else began


def _named(cases: list[junit.Case], name: str) -> list[junit.Case]:
    """The cases that a name such as `Class#method` or `Class.method` picks out, if any."""

    def spellings(case: junit.Case) -> set[str]:
        suites = (case.suite, re.split(r"[.\\]", case.suite)[-1], case.file.removeprefix("./"))
        names = (case.name, re.sub(r"[([].*| with data set .*", "", case.name))
        joined = (f"{s}{mark}{n}" for s in suites for mark in ("#", ".", "::") for n in names)
        return {*names, *joined}

    exact = [case for case in cases if case.id == name]
    return exact or [case for case in cases if name in spellings(case)]
