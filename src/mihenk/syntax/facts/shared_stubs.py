"""Stubs that a set-up file makes for every test, and that give some test what it expects."""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from mihenk.syntax import UnreadableError
from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.assertions.stubs import checks_its_stub, is_a_stub
from mihenk.syntax.callees import means
from mihenk.syntax.paths import is_test_path
from mihenk.syntax.source import source_of
from mihenk.syntax.suites import case_around, role_of, runs_on_request, titles

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.changes import FileChange, Tree
    from mihenk.syntax.node import Node

# Each name is searched for in the whole project.
_MOST_NAMES = 3
_MOST_FILES = 5


def answering_stubs(file: FileChange, project: Tree) -> Iterator[tuple[int, str]]:
    """The line of each new one, and the name of such a test."""
    source = source_of(file.path, file.new_text or "", project)
    with suppress(UnreadableError):
        calls = [*source.calls("patch"), *source.calls("mocks-module")] if source else []
        calls += filter(_is_set_by_hand, source.root.parts) if source else ()
        new = (each for each in calls if file.adds_within(*each.lines) and _is_for_all(each))
        for call, name in [(each, name) for each in new for name in _replaced(each)][:_MOST_NAMES]:
            if test := next(_answered(call, name, project), ""):
                yield call.lines[0], test


def _is_set_by_hand(statement: Node) -> bool:
    return (
        statement.kind == "assign" and statement.parts[0].kind == "member" and is_a_stub(statement)
    )


def _is_for_all(call: Node) -> bool:
    return all(role_of(each) == "hook" and not runs_on_request(each) for each in call.scopes)


def _replaced(call: Node) -> list[str]:
    if call.kind == "assign":
        return [call.parts[0].name]
    if means(call, "mocks-module"):
        return [each.name for each in call.walk() if each.kind == "pair"][:_MOST_NAMES]
    texts = (each.name for each in call.args[:2] if each.kind == "string")
    return re.findall(r"\w+", " ".join(texts))[-1:]


def _answered(stub: Node, name: str, project: Tree) -> Iterator[str]:
    folder = (
        posixpath.dirname(stub.source.path) if "set-up-files" in stub.source.packs.lists else ""
    )
    paths = [path for path in project.grep(name) if path.startswith(folder) and is_test_path(path)]
    for path in paths[:_MOST_FILES]:
        source = source_of(path, project.read(path) or "", project)
        tests = dict.fromkeys(map(case_around, source.named([name]))) if source else {}
        for found in (each for test in tests if test for each in found_in(test.body)):
            for each in found.comparisons:
                is_answered = checks_its_stub(each, found.node, [stub.statement])
                if is_answered and not checks_its_stub(each, found.node):
                    yield " > ".join(titles(found.place))
