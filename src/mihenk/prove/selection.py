"""From the names that users and runners give tests, to the tests."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.git.listing import files_under
from mihenk.prove.outline import Outline, within
from mihenk.rules.rule import Project
from mihenk.runners import names, runner_for
from mihenk.runners.base import Runner
from mihenk.runners.model import Test
from mihenk.syntax import language_name
from mihenk.text import suggest

_SEPARATORS = r"::| [>\u203a] "
# Such as `a.py::T::test_b`, `a.test.ts > suite > b` or, from Playwright, with a project and place.
_NAME = (
    rf"(?:(?P<project>\[[^]]+\])(?:{_SEPARATORS}))?"
    rf"(?P<path>.+?)(?::(?P<line>\d+)(?::\d+)?)?(?:(?:{_SEPARATORS})(?P<title>.+))?"
)
_HOW_TO_NAME = "Name a test as FILE, FILE:LINE or FILE::NAME."


class NoSuchTestError(MihenkError):
    pass


class Selection:
    def __init__(self, project: Project, space: WorkingCopy, folder: str) -> None:
        self._project, self._space, self._folder = project, space, folder
        self._runners: dict[str, Runner] = {}

    def runner(self, file: str) -> Runner:
        if file not in self._runners:
            self._runners[file] = runner_for(file, self._space)
        return self._runners[file]

    def tests(self, name: str, deadline: float) -> list[Test]:
        parts = re.fullmatch(_NAME, name, re.DOTALL)
        files = self._files(parts["path"]) if parts else []
        if parts and files:
            title, line = parts["title"], parts["line"]
        else:
            title, line, files = name, None, self.test_files
        return self.among(files, title, deadline, line, parts["project"] if parts else None)

    def among(
        self,
        files: list[str],
        title: str | None,
        deadline: float,
        line: str | None = None,
        project: str | None = None,
    ) -> list[Test]:
        if title and len(files) > 1:
            files = [file for file in files if self._mentions(file, title)]
        listed = [test for file in files for test in self.runner(file).tests_in(file, deadline)]
        listed = [test for test in listed if test.name.startswith(project or "")]
        if title:
            tests = _titled(listed, title) or self._renamed(listed, title, deadline)
        elif line:
            cases = self._outline(files[0]).cases_at(int(line))
            tests = [each for each in listed if each.line == int(line) or within(each.line, cases)]
        else:
            tests = listed
        if not tests:
            known = [test.name for test in listed]
            raise NoSuchTestError(
                "there is no such test", suggest(title or "", known) or _HOW_TO_NAME
            )
        return tests

    def files_with_tests(self, paths: Sequence[str]) -> list[str]:
        """Those that these files and folders hold, or else all of the project's."""
        if not paths:
            return list(filter(self._has_tests, self.test_files))
        for path in paths:
            if not self._files(path):
                raise MihenkError(f"{path} holds no test", "With --all, name files or folders.")
        return sorted({file for path in paths for file in self._files(path)})

    def _renamed(self, listed: list[Test], title: str, deadline: float) -> list[Test]:
        """The tests whose names change at each run, of which this could be an earlier one."""
        found = []
        for file in dict.fromkeys(test.file for test in listed):
            first = [test for test in listed if test.file == file]
            if file.endswith((".go", ".rs")) or (file.endswith(".py") and "[" not in title):
                continue
            second = runner_for(file, self._space).tests_in(file, deadline)
            for one, other in zip(first, second, strict=False):
                pattern = names.common(one.name, other.name)
                if one.name != other.name and names.matches(pattern, title):
                    found.append(one)
        return found

    @cached_property
    def test_files(self) -> list[str]:
        files = files_under(self._space.project)
        return [file for file in files if self._project.is_test(file) or self._has_rust_test(file)]

    def _has_rust_test(self, file: str) -> bool:
        text = self._project.tree.read(file) if file.endswith(".rs") else None
        return bool(text and re.search(r"#\[[\w:]*test(_case)?\b", text))

    def _files(self, path: str) -> list[str]:
        """The file, or a folder's test files, from the user's folder or else from the root."""
        root = self._space.project
        for base in (root / self._folder, root):
            place = Path(os.path.realpath(base / path.removesuffix("/...")))
            if not os.path.exists(place):
                continue
            if not place.is_relative_to(root):
                raise MihenkError(f"it is outside {root}", "Run mihenk in the test's own project.")
            if place.is_file():
                return [place.relative_to(root).as_posix()]
            inside = (file for file in self.test_files if (root / file).is_relative_to(place))
            return [file for file in inside if self._has_tests(file)]
        # Runners name a file from their own package or test folder.
        return [file for file in self.test_files if file.endswith(f"/{path}")]

    def _has_tests(self, file: str) -> bool:
        return self._has_rust_test(file) or bool(self._outline(file).titles)

    def _outline(self, file: str) -> Outline:
        return Outline(file, self._project.tree.read(file) or "")

    def _mentions(self, file: str, title: str) -> bool:
        """Whether the file seems to hold the test, which spares starting a runner for each file."""
        if language_name(file) in ("go", "python"):
            title = re.split(r"[/[]", title)[0]  # less its subtest or parameters
        if not any(word in (self._project.tree.read(file) or "") for word in _words(title)[-1:]):
            return False
        titles = self._outline(file).titles
        return file.endswith(".rs") or any(_is_part(title, each) for each in titles)


def _titled(tests: list[Test], title: str) -> list[Test]:
    """The test with this very name, or else those of which it names a suite, function or title."""
    if exact := [test for test in tests if _words(test.name) == _words(title)]:
        return [test for test in exact if test.name == title] or exact
    if place := re.fullmatch(r"(.+)\[#([1-9]\d{0,8})\]", title, re.DOTALL):
        same = [test for test in tests if test.name.startswith(f"{place[1]}[")]
        return same[int(place[2]) - 1 : int(place[2])]
    if names.WILDCARD in title:
        return [test for test in tests if names.matches(title, test.name)]
    parent, _, subtest = title.partition("/")
    go_tests = [test for test in tests if test.name == parent and test.file.endswith(".go")]
    if go_tests and subtest:
        return [test._replace(name=title) for test in go_tests]
    return [test for test in tests if _is_part(title, test.name)]


def _is_part(title: str, name: str) -> bool:
    """Whether the title is one or more whole parts of the name, with or without parameters."""
    for whole in (name, re.sub(r"(?<=\w)\[.*\]$", "", name)):
        parts = re.split(_SEPARATORS, whole)
        runs = (parts[first:last] for last in range(len(parts) + 1) for first in range(last))
        if any(_words(" ".join(run)) == _words(title) for run in runs):
            return True
    return False


def _words(name: str) -> list[str]:
    return re.sub(_SEPARATORS, " ", name).split()
