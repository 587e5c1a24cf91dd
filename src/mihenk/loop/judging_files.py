"""The files that do the judging: scripts, tests, snapshots and expected results.

A builder may edit them, but its work must also pass with them as they were. So to take a file for
one by mistake costs a second run of the commands, or at worst a person's look.
"""

import json
import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from mihenk.audit.rubric import Rubric
from mihenk.changes import Tree
from mihenk.git.run_branch import Blob
from mihenk.loop import inline_tests
from mihenk.loop.command_files import CommandFiles, is_named_as_expected
from mihenk.patterns import PathTest

_TEST_PATH = (
    r"(?i:(?:^|/)_{0,2}(?:tests?|specs?|e2e|t|cypress|test[-_]?(?:data|cases|suite|utils)|"
    r"fixtures?|mocks|cassettes)_{0,2}/)|(?i:(?:^|[/_.-])(?:tests?|spec)[_.-][^/]*$)|"
    r"(?:^|/)\w+Tests?[./]|\.(?:bats|t|feature|robot|hurl|ambr|out|stdout|stderr|exp|ans)$"
)
# For tests that a command names itself, such as `pytest checks.py`.
_TEST_CODE = (
    r"(?m)^(?:import|from) (?:unittest|pytest)\b|^def test_|^\s*@Test\b|"
    r"""^(?:describe|it|test)\(\s*["'`]|["'](?:node:test|@playwright/test)["']"""
)
_DATA = r"(?i)\.(?:txt|jsonl?|ndjson|[ct]sv|ya?ml|xml|dat|log|png|sha256)$"
_NOT_CODE = rf"{_DATA}|\.(?:md|rst|toml|cfg|ini|lock)$|(?:^|/)\.[^/]*$"


class JudgingFiles:
    """As the rubric and the starting commit define them. No later commit has a say."""

    def __init__(
        self, rubric: Rubric, start: Tree, files: Mapping[str, Blob], is_test: PathTest
    ) -> None:
        self._start, self._files, self._is_listed_test = start, files, is_test
        self._is_released = rubric.is_released
        self._commands = CommandFiles(start, files, rubric.is_released)
        folder = rubric.folder.relative_to(rubric.root).as_posix()
        for command in rubric.commands:
            self._commands.follow(command.text, folder)

    def why(self, path: str) -> str | None:
        """What a whole file is, if it judges. A new one is free, unless it is a makefile."""
        if self._is_released(path):
            return None
        if path in self._commands.task_files:
            return "tasks that the rubric runs"
        if path not in self._files:
            return None
        if path in self._commands.scripts:
            return "a script that the rubric runs"
        if path in self._commands.compared or is_named_as_expected(path):
            return "an expected result"
        if self.is_test(path):
            return "part of the tests"
        return "data that only tests and checks read" if self._is_test_data(path) else None

    def with_old_parts(self, path: str, new: str) -> tuple[str, str] | None:
        """For a file of which only a part judges: what that is, and the text with it as it was."""
        if self._is_released(path) or (old := self._start.read(path)) is None:
            return None
        if names := self._commands.package_scripts.get(path):
            why, text = "scripts that the rubric runs", _with_old_scripts(old, new, names)
        else:
            why, text = "tests inside a source file", inline_tests.with_old_tests(path, old, new)
        return None if text == new else (why, text)

    def is_test(self, path: str) -> bool:
        if self._is_listed_test(path) or re.search(_TEST_PATH, path):
            return True
        is_code = not re.search(_NOT_CODE, path)
        return is_code and bool(re.search(_TEST_CODE, self._start.read(path) or ""))

    def _is_test_data(self, path: str) -> bool:
        """A judge that reads it and uses none of the project's code is judging that very file."""
        if not re.search(_DATA, path):
            return False
        folder, name = posixpath.split(path)
        for word in filter(None, (name, posixpath.basename(folder))):
            readers = [each for each in self._start.grep(word) if not re.search(_NOT_CODE, each)]
            if not all(each in self._commands.scripts or self.is_test(each) for each in readers):
                return False
            texts = [self._start.read(each) or "" for each in readers if not each.endswith(".sh")]
            if texts := texts + [text for text in self._commands.programs if word in text]:
                return any(self._modules & set(re.findall(r"[\w-]+", text)) for text in texts)
        return False

    @cached_property
    def _modules(self) -> set[str]:
        """The names by which the project's own code may be imported or started."""
        return {
            part.partition(".")[0]
            for path in self._files
            if not (re.search(_NOT_CODE, path) or re.search(_TEST_PATH, path))
            and path not in self._commands.scripts
            for part in path.split("/")[-2:]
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
