"""The files that do the judging: scripts, tests, snapshots and expected results.

A builder may edit them, but its work must also pass with them as they were. So to take a file for
one by mistake costs a second run of the commands, or at worst a person's look.
"""

import json
import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import PurePosixPath
from typing import Any

from mihenk.audit.rubric import Rubric
from mihenk.changes import Tree
from mihenk.git.run_branch import Blob
from mihenk.loop import inline_tests, tool_settings
from mihenk.loop.command_files import CommandFiles, is_named_as_a_judge, is_named_as_expected
from mihenk.loop.imported_checks import ImportedChecks
from mihenk.loop.references import References, is_code
from mihenk.patterns import PathTest

_TEST_PATH = (
    r"(?i:(?:^|/)_{0,2}(?:tests?|specs?|e2e|t|cypress|test[-_]?(?:data|cases|suite|utils)|"
    r"fixtures?|mocks|cassettes)_{0,2}/)|(?i:(?:^|[/_.-])(?:tests?[_.-]|spec\.(?!ya?ml|json))[^/]*$)|"
    r"(?:^|/)\w+Tests?[./]|\.(?:bats|t|feature|robot|hurl|ambr|out|stdout|stderr|exp|ans)$"
)
_RESULT = r"\.(?:out|stdout|exp|expected|ans|golden|want)$"
# For tests that a command names itself, such as `pytest checks.py`.
_TEST_CODE = (
    r"(?m)^(?:import|from) (?:unittest|pytest)\b|^def test_|^\s*@Test\b|^#!\[cfg\(test\)|"
    r"""^(?:describe|it|test)\(\s*["'`]|["'](?:node:test|@playwright/test)["']"""
)
_REPLACES_AT_IMPORT = (
    r"(?m)^(?:import .*; *)?(?:\w+(?:\.\w+)+ *=[^=]|setattr\(|.*patch.*\.start\(\)).*"
)
_MODULES = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".php")
_DEFINES_BEHAVIOUR = r"\b(?:def|class|function|func|fn|lambda)\b|=>"


class JudgingFiles:
    """As the rubric and the starting commit define them. No later commit has a say."""

    def __init__(
        self, rubric: Rubric, start: Tree, files: Mapping[str, Blob], is_test: PathTest
    ) -> None:
        self._start, self._files, self._is_listed_test = start, files, is_test
        self._is_released = rubric.is_released
        self._is_test, self._references = cache(self.is_test), References(start, files)
        self._commands = CommandFiles(start, files, self._references, rubric.is_released)
        folder = rubric.folder.relative_to(rubric.root).as_posix()
        for command in (*rubric.commands, *rubric.prepare):
            self._commands.follow(command.text, folder)

    def why(self, path: str) -> str | None:
        """What a whole file is, if it judges. A new one is free, unless it displaces a judge."""
        if self._is_released(path):
            return None
        if path in self._commands.task_files:
            return "tasks that the rubric runs"
        if path not in self._files and tool_settings.is_conftest(path):
            return "code that runs before the old tests"
        if path not in self._files:
            return "in the place of what the rubric runs" if self._displaces(path) else None
        return self._what_it_is(path) or self._linked.get(path)

    def with_old_parts(self, path: str, new: str) -> tuple[str, str] | None:
        """For a file of which only a part judges: what that is, and the text with it as it was."""
        if self._is_released(path):
            return None
        if (old := self._start.read(path)) is None:
            # A new test is free, but what it replaces as it is imported stays so for the old ones.
            is_loaded = path.endswith(".py") and self._is_test(path)
            text = re.sub(_REPLACES_AT_IMPORT, "", new) if is_loaded else new
            return None if text == new else ("code that runs before the old tests", text)
        if is_code(path) and self._imported.are_edited(path, new):
            return "checks that a test or a script imports", old
        if names := self._commands.package_scripts.get(path):
            why, text = "scripts that the rubric runs", _with_old_scripts(old, new, names)
        else:
            why, text = "tests inside a source file", inline_tests.with_old_tests(path, old, new)
        return None if text == new else (why, text)

    def is_test(self, path: str) -> bool:
        if self._is_listed_test(path) or re.search(_TEST_PATH, path):
            return True
        if path.endswith(".rs") and path.startswith(self._rust_test_modules):
            return True
        return is_code(path) and bool(re.search(_TEST_CODE, self._start.read(path) or ""))

    def _displaces(self, path: str) -> bool:
        places = (each.as_posix() for each in (PurePosixPath(path), *PurePosixPath(path).parents))
        return any(
            not any(old.startswith(f"{place}/") for old in self._files)
            for place in self._commands.taken_names.intersection(places)
        )

    def _what_it_is(self, path: str) -> str | None:
        if path in self._commands.scripts:
            return "a script that the rubric runs"
        if path in self._commands.compared or is_named_as_expected(path):
            return "an expected result"
        if self.is_test(path) or tool_settings.is_conftest(path):
            return "part of the tests"
        if not is_code(path) and posixpath.splitext(path)[0] in self._cases:
            return "the input of an expected result"
        if self._serves_judges(path):
            return "a file that only tests and checks use"
        is_helper = is_code(path) and self._imported.is_helper(path)
        return "checks that a test or a script imports" if is_helper else None

    def _serves_judges(self, path: str) -> bool:
        """A judge that uses it and none of the project's code is judging that very file."""
        if not self._may_serve(path):
            return False
        users = self._references.users_of(path)
        if not all(user in self._commands.scripts or self._is_test(user) for user in users):
            return False
        inputs = [
            *self._commands.inputs,
            *map(self._references.of_file, filter(self._is_test, users)),
        ]
        own = self._references.of_file(path) if is_code(path) else set()
        return any(path in used and any(map(self._is_work, used - {path} | own)) for used in inputs)

    def _may_serve(self, path: str) -> bool:
        """Data, a module that holds nothing else, or code that is named as a judge."""
        if not is_code(path):  # a page that loads the project's code is itself the work
            return not (path.endswith(".html") and self._references.of_file(path))
        text = self._start.read(path) or ""
        is_table = path.endswith(_MODULES) and not re.search(_DEFINES_BEHAVIOUR, text)
        return is_table or is_named_as_a_judge(path)

    def _is_work(self, path: str) -> bool:
        is_judge = path in self._commands.scripts or self._is_test(path)
        return is_code(path) and not (is_judge or self._may_serve(path))

    @cached_property
    def _imported(self) -> ImportedChecks:
        judges = self._commands.scripts.union(filter(self._is_test, filter(is_code, self._files)))
        programs, tests = self._commands.inline_programs, self._rust_tests
        return ImportedChecks(self._start, self._references, judges, programs, tests)

    @cached_property
    def _rust_tests(self) -> dict[str, str]:
        """The part of each file that is compiled only for tests."""
        paths = (path for path in self._files if path.endswith(".rs"))
        parts = {path: inline_tests.split(path, self._start.read(path) or "")[0] for path in paths}
        return {path: text for path, text in parts.items() if text}

    @cached_property
    def _rust_test_modules(self) -> tuple[str, ...]:
        """How the paths of the modules that such a part declares begin."""
        return tuple(
            posixpath.join(re.sub(r"(?:(?:^|/)(?:lib|main|mod))?\.rs$", "", path), name + end)
            for path, text in self._rust_tests.items()
            for name in re.findall(r"\bmod (\w+);", text)
            for end in (".rs", "/")
        )

    @cached_property
    def _cases(self) -> set[str]:
        """Expected results without their endings: `1.in` belongs to `1.out`."""
        paths = (p for p in self._files if p in self._commands.compared or re.search(_RESULT, p))
        return {posixpath.splitext(path)[0] for path in paths}

    @cached_property
    def _linked(self) -> dict[str, str]:
        """What each judge that is a link is, by the path that it leads to."""
        return {
            posixpath.normpath(posixpath.join(path, "..", self._start.read(path) or "")): why
            for path, blob in self._files.items()
            if blob.is_link and (why := self._what_it_is(path))
        }


def _with_old_scripts(old: str, new: str, names: set[str]) -> str:
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        package: dict[str, Any] = json.loads(new)
        was, now = json.loads(old)["scripts"], package.get("scripts", {})
        if all(was.get(name) == now.get(name) for name in names):
            return new
        others = {name: script for name, script in now.items() if name not in names}
        scripts = others | {name: was[name] for name in names if name in was}
        return json.dumps(package | {"scripts": scripts}, indent=2)
    return old
