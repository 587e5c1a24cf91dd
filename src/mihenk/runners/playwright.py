"""Playwright Test. A test of a named project is called `[project] > suite > title`."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from mihenk import process
from mihenk.runners import base
from mihenk.runners.base import Circle
from mihenk.runners.model import Test, Verdict
from mihenk.runners.node import SEPARATOR, Case, NodeRunner
from mihenk.runners.scripts import Flags


class Playwright(NodeRunner):
    module, flags = "@playwright/test", Flags(with_a_value=("--config", "--timeout"))

    def neighbours(self, test: Test) -> list[Circle]:
        def same_project(deadline: float) -> list[Test]:
            tests, project = self.tests_in(test.file, deadline), _split(test.name)[0]
            tests = tests if self._can_shuffle else tests[: tests.index(test)]
            return [each for each in tests if _split(each.name)[0] == project]

        return [same_project]

    @cached_property
    def _can_shuffle(self) -> bool:
        """Newer versions can, and then only tests in parallel mode; others keep their order."""
        command = ["node", str(self.program), "test", "--help"]
        done = process.run(command, env=process.project_environment(), timeout=30)
        return "--shuffle" in done.stdout

    def arguments(
        self, file: Path, names: Sequence[str], shuffle: int | None, report: Path
    ) -> list[str]:
        common = ["test", f"{base.escaped(str(file))}$", "--reporter=json"]
        if not names:
            return [*common, "--list"]
        projects = dict.fromkeys(_split(name)[0] for name in names)
        # What is matched is the file's name and the titles, each followed by its tags.
        tags = r"(?: @\S+)*"
        titles = (
            base.escaped(_split(name)[1]).replace(SEPARATOR, f"{tags} (?:> )?") for name in names
        )
        return [
            *common,
            f"--grep=/{base.escaped(file.name)}{tags} +(?:{'|'.join(titles)}){tags}$/",
            *(f"--project={project}" for project in projects if project),
            *([f"--shuffle={shuffle}"] if shuffle is not None and self._can_shuffle else []),
            *("--retries=0", "--repeat-each=1", "--workers=1", "--max-failures=0", "--trace=off"),
        ]

    def plain_arguments(self, file: str, names: Sequence[str], shuffle: int | None) -> list[str]:
        ours = ("--reporter=json", "--repeat-each=1", "--max-failures=0", "--trace=off")
        return [
            each for each in self.arguments(Path(file), names, shuffle, Path()) if each not in ours
        ]

    def report_variables(self, report: Path) -> dict[str, str]:
        return {f"PLAYWRIGHT_JSON_OUTPUT_{word}": str(report) for word in ("FILE", "NAME")}

    def cases(self, report: Any) -> Iterator[Case]:
        for error in report["errors"]:
            yield Case("", None, Verdict("not run", error.get("message", "")))
        # Other files are there when a set-up project ran first.
        files = [each for each in report["suites"] if self.file.endswith(each["file"])]
        for file in files:
            yield from sorted(_cases(file, []), key=lambda case: case.line or 0)


def _cases(suite: Any, titles: list[str]) -> Iterator[Case]:
    for spec in suite["specs"]:
        for test in spec["tests"]:
            project = [f"[{test['projectName']}]"] if test["projectName"] else []
            name = SEPARATOR.join([*project, *titles, spec["title"]])
            yield Case(name, spec["line"], _verdict(test))
    for inner in suite.get("suites", ()):
        yield from _cases(inner, [*titles, inner["title"]])


def _verdict(test: Any) -> Verdict:
    # Only the first attempt counts: a file's own `retries` is stronger than the flag.
    if not test["results"] or test["results"][0]["status"] in ("skipped", "interrupted"):
        return Verdict("not run", "it is skipped")
    first = test["results"][0]
    if first["status"] == test["expectedStatus"]:
        return Verdict("passed")
    output = "\n".join(error["message"] for error in first["errors"])
    not_ready = re.search(r"A snapshot doesn't exist|browserType\.launch", output)
    return Verdict("not run" if not_ready else "failed", output, explains_exit=True)


def _split(name: str) -> tuple[str, str]:
    """A test's project, and its titles."""
    match = re.fullmatch(rf"\[(.+?)\]{SEPARATOR}(.*)", name, re.DOTALL)
    return (match[1], match[2]) if match else ("", name)
