"""A file's tests, hooks and helpers: what each is, and on request what its body does."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax import UnreadableError
from mihenk.syntax.assertions.listing import Assertion, assertions_of
from mihenk.syntax.assertions.stubs import uses_only_itself
from mihenk.syntax.bindings import bindings_in
from mihenk.syntax.facts.marked_tests import Marks
from mihenk.syntax.facts.tables import (
    Rounds,
    Row,
    Unpacking,
    shared_tables,
)
from mihenk.syntax.node import Block, Scope
from mihenk.syntax.source import source_of
from mihenk.syntax.suites import Test, tests_in

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from mihenk.changes import Tree
    from mihenk.syntax.assertions.claims import Claim
    from mihenk.syntax.facts.case_filters import Filter
    from mihenk.syntax.facts.marks import Mark
    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source


class Declaration(NamedTuple):
    role: str  # `case` or `hook`; nothing for a helper
    name: str
    qualified_name: str
    suite_name: str
    lines: tuple[int, int]
    span: slice
    body_span: slice | None
    parent: int | None  # the index of the one around it
    marks: tuple[Mark, ...]
    is_collected: bool
    # A benchmark, or an example that is only compiled.
    checks_nothing_by_design: bool
    # The comment that an example's output is compared with.
    expected_output: str = ""


class Call(NamedTuple):
    name: str
    arguments: tuple[str, ...]  # as they are written
    # It is a statement that may do the checking, and its definition is out of reach.
    may_check: bool
    is_named_as_a_check: bool
    # It is a step of one, and no call of the code under test.
    is_an_assertion: bool = False


class Tolerance(NamedTuple):
    """A number that is named as one, outside the comparison that it is for."""

    name: str
    amount: float
    line: int


class Write(NamedTuple):
    """To a part of a value, or to a file. Both target and value are in plain code."""

    target: str
    value: str
    line: int
    is_to_a_file: bool = False


class Body(NamedTuple):
    assertions: tuple[Assertion, ...] = ()
    rows: tuple[Row, ...] = ()
    calls: tuple[Call, ...] = ()
    # What it waits for, in plain code: the calls that do, and the conditions of its loops.
    waits: tuple[str, ...] = ()
    tolerances: tuple[Tolerance, ...] = ()
    # It has a statement that may throw, and that no handler keeps from failing the test.
    may_throw: bool = False
    writes: tuple[Write, ...] = ()
    # It is written for the type checker, which can fail it.
    checks_types: bool = False
    unpackings: tuple[Unpacking, ...] = ()
    rounds: tuple[Rounds, ...] = ()
    # The line of an `if` that compares a result with a value, and at most logs a mismatch.
    ignored_mismatch: int = 0
    uses_only_itself: bool = False
    # It writes out a value of a named type, which the compiler checks.
    has_typed_value: bool = False
    gives_a_value: bool = False

    @property
    def claims(self) -> list[Claim]:
        return [claim for each in self.assertions for claim in each.claims]


class Declarations:
    """A function inside a test is part of that test."""

    def __init__(self, source: Source) -> None:
        self._source, self._every_test = source, tests_in(source)
        self._tests = [
            each for each in self._every_test if each.role != "suite" and not _is_plan(each)
        ]
        if not any(each.role == "case" for each in self._tests):
            self._tests += shared_tables(source)
        index_of = {test.node: index for index, test in enumerate(self._tests)}
        self._parents = [
            next((index_of[n] for n in test.node.ancestors() if n in index_of), None)
            for test in self._tests
        ]
        self._inner: dict[int, list[Node]] = {}
        for test, parent in zip(self._tests, self._parents, strict=True):
            self._inner.setdefault(-1 if parent is None else parent, []).append(test.node)

    def listed(self, is_changed: Callable[[int, int], bool]) -> list[Declaration]:
        """Outer before inner. An early exit is looked for only in tests whose lines are changed."""
        source, marks = self._source, Marks(self._source, self._every_test)
        for test in self._tests:
            has_exit = any(source.offsets(word, test.node) for word in ("return", "next", "break"))
            if has_exit and is_changed(*test.node.lines):
                marks.add_exits(test)
        return [
            _declaration(test, parent, marks.on(test) if test.role else ())
            for test, parent in zip(self._tests, self._parents, strict=True)
        ]

    def assertions(self, index: int) -> Iterator[Assertion]:
        """Those of `body`, one at a time, for a reader who may need only the first."""
        scope = self._tests[index].scope
        yield from assertions_of(scope, self._inner.get(index, [])) if scope else ()

    def uses_only_itself(self, index: int) -> bool:
        scope = self._tests[index].scope
        return scope is not None and uses_only_itself(scope)

    def filters(self, index: int) -> list[Filter]:
        from mihenk.syntax.facts.case_filters import filters_of

        filters = list(filters_of(self._tests[index]))
        self.forget(index)
        return filters

    def forget(self, index: int) -> None:
        """Gives back the memory of a test that has been read."""
        scope = self._tests[index].scope
        if scope and index not in self._inner:
            scope.body.forget()

    def body(self, index: int) -> Body:
        from mihenk.syntax.facts.bodies import body_of

        body = body_of(self._tests[index], self.assertions(index))
        self.forget(index)
        return body

    def set_outside_tests(self, is_changed: Callable[[int, int], bool]) -> Iterator[str]:
        from mihenk.syntax.facts.changed_values import changed_names

        return changed_names(self._source, self._every_test, is_changed)


def declarations_of(path: str, text: str, project: Tree) -> Declarations:
    """Ask again rather than keep the result, which holds the tree. May raise UnreadableError."""
    source = source_of(path, text, project)
    if source is None:
        raise UnreadableError("not in a language that the rules read")
    return source.once(Declarations)


def _is_replaced(function: Scope) -> bool:
    """Whether a later one of the same name takes its place, so that it never runs."""
    block = function.statement.parent
    if not (
        isinstance(block, Block)
        and block.parent is function.scope
        and function.source.grammar.assigning_declares
    ):
        return False
    namesakes = (each.node for each in bindings_in(block).get(function.name, []))
    return any(each.parent is block and each.start > function.start for each in namesakes)


def _declaration(test: Test, parent: int | None, marks: tuple[Mark, ...]) -> Declaration:
    node, scope, grammar = test.node, test.scope, test.node.source.grammar
    output = node.text.partition("utput:")[2] if test.name.startswith("Example") else None
    is_example = output == ""
    return Declaration(
        test.role,
        test.name,
        test.qualified_name,
        test.parent.name if test.parent else "",
        node.lines,
        slice(node.start, node.end),
        slice(scope.body.start, scope.body.end) if scope else None,
        parent,
        marks,
        is_collected=not test.role
        or scope is not node
        or not scope
        or (grammar.is_collected(scope) and not _is_replaced(scope)),
        checks_nothing_by_design=node is scope
        and (is_example or test.name.startswith("Benchmark")),
        expected_output=(output or "").replace("//", "").rstrip("}").strip(),
    )


def _is_plan(test: Test) -> bool:
    """A title with no code, such as `it.todo("refunds")`."""
    return test.scope is None and len(test.node.inputs) == 1
