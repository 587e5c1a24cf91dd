"""Telling a folder of sample tests, such as a test framework keeps, from a project's own tests."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from glob import escape
from itertools import islice
from typing import TYPE_CHECKING

from mihenk.syntax import UnreadableError
from mihenk.syntax.facts.declarations import declarations_of
from mihenk.syntax.paths import folders_above

if TYPE_CHECKING:
    from mihenk.rules.rule import Project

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
    with suppress(UnreadableError, RecursionError):
        found = declarations_of(path, project.tree.read(path) or "", project.tree)
        listed = enumerate(found.listed(lambda *_: False))
        cases = (index for index, test in listed if test.role == "case" and not test.marks)
        for body in map(found.body, islice(cases, _TESTS_OF_A_FILE)):
            flaws = {each.flaw for each in body.assertions}
            if flaws == {"constant"} or not (flaws or body.may_throw):
                return True
    return False
