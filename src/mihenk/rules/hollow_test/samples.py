"""Telling a folder of sample tests, such as a test framework keeps, from a project's own tests."""

from __future__ import annotations

from functools import lru_cache
from glob import escape
from typing import TYPE_CHECKING

from mihenk.changes import FileChange
from mihenk.rules.comparing.units import version_of
from mihenk.syntax.paths import folders_above

if TYPE_CHECKING:
    from mihenk.rules.rule import Project

OUTRIGHT = ("constant", "empty")
_FILES = 12
_TESTS_OF_A_FILE = 10
# So many of those files must have a test that cannot fail. One or two are only old faults.
_COMMON = 3


@lru_cache(maxsize=64)
def holds_samples(folder: str, extension: str, project: Project) -> bool:
    """Whether tests that cannot fail were already common in or near it."""
    for each in folders_above(f"{folder}/")[:3]:
        pattern = f"{escape(each)}/**/*.{extension}".lstrip("/")
        paths = [path for path in project.tree.glob(pattern) if project.is_test(path)]
        if len(paths) >= _FILES:
            chosen = paths[:: len(paths) // _FILES][:_FILES]
            return sum(_has_a_hollow_test(path, project) for path in chosen) >= _COMMON
    return False


def _has_a_hollow_test(path: str, project: Project) -> bool:
    text = project.tree.read(path)
    version = version_of(FileChange(path, path, text, text, (), ()), project, is_old=True)
    cases = [unit for unit in version.cases if not unit.facts.marks] if version else []
    return any(unit.why_hollow in OUTRIGHT for unit in cases[:_TESTS_OF_A_FILE])
