"""The tests and helpers of a file, as syntax. They last as long as the file stays parsed."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from mihenk.languages.tree import contains, end, start

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from mihenk.languages.model import Test
    from mihenk.languages.source import Source


class Declaration(NamedTuple):
    name: str
    node: SgNode
    body: SgNode | None
    test: Test | None  # None for a helper
    parent: int | None = None  # the index of the one around it


_found: WeakKeyDictionary[Source, list[Declaration]] = WeakKeyDictionary()


def declarations_of(source: Source) -> list[Declaration]:
    """Outer before inner. A function inside a test is part of that test."""
    if source not in _found:
        _found[source] = _nested(_cases_and_hooks(source) + _helpers(source))
    return _found[source]


def _cases_and_hooks(source: Source) -> list[Declaration]:
    tests = (test for test in source.tests if test.role != "suite" and not _is_plan(test))
    return [Declaration(test.name, test.node, test.body, test) for test in tests]


def _helpers(source: Source) -> list[Declaration]:
    declared = {test.scope for test in source.tests}
    return [
        Declaration(scope.name, source.language.declaration(scope.node), scope.body, None)
        for scope in source.functions
        if scope.name and scope not in declared
    ]


def _nested(found: list[Declaration]) -> list[Declaration]:
    kept: list[Declaration] = []
    for each in sorted(found, key=lambda each: (start(each.node), -end(each.node))):
        parent = len(kept) - 1 if kept else None
        while parent is not None and not contains(kept[parent].node, each.node):
            parent = kept[parent].parent
        if each.test or parent is None:
            kept.append(each._replace(parent=parent))
    return kept


def _is_plan(test: Test) -> bool:
    """A title with no code, such as `it.todo("refunds")`."""
    return test.call is not None and len(test.call.inputs) == 1 and test.body is None
