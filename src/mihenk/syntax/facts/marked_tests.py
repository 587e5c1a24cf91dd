"""Finds the skips, focus marks and retries of a file, and the tests that each one covers."""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from itertools import takewhile
from typing import TYPE_CHECKING

from mihenk.syntax.assertions.guards import leaves
from mihenk.syntax.bindings import assignment_of
from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.facts.marks import (
    MEANINGS,
    Kind,
    Mark,
    declared_on,
    mark_arguments,
    marks_of,
    of_options,
)
from mihenk.syntax.facts.skip_conditions import When, when_it_holds, when_reached
from mihenk.syntax.flow import branches_around, only_tries_again, runner_of
from mihenk.syntax.helpers import callers_of
from mihenk.syntax.suites import fixture_name, fixtures_named_by, role_of, runs_on_request
from mihenk.syntax.values import string_of

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source
    from mihenk.syntax.suites import Test

_WORDS_OF_A_REASON = 5
_LINES_ABOVE = 10
_ISSUE = r"#\d|/issues/\d|\b[A-Z]{2,}-\d{2}"


class Marks:
    """A skip with a real condition is not among them."""

    def __init__(self, source: Source, tests: Sequence[Test]) -> None:
        self._source, self._tests = source, [each for each in tests if each.role]
        self._starts = [each.node.start for each in self._tests]
        self._by_node: dict[Node | None, dict[tuple[Kind, int], Mark]] = {}
        for test in self._tests:
            self._add(test, declared_on(test) if test.role != "hook" else ())
        self._add_calls()
        self._add_hidden()
        self._add_short_runs()
        self._add_imports()

    def on(self, test: Test | None) -> tuple[Mark, ...]:
        """Those of the file, its own, and those of the suites around it."""
        marks = [*self._by_node.get(None, {}).values()]
        while test and self._by_node:
            marks += self._by_node.get(test.node, {}).values()
            test = test.parent
        return tuple(marks)

    def add_exits(self, test: Test) -> None:
        """The ways in which a test leaves before its end, which means reading its body."""
        self._add(test, _exits(test))

    def _add(self, test: Test | None, marks: Iterable[Mark]) -> None:
        # What a hook says holds for the tests beside it.
        covered = test.parent if test and test.role == "hook" else test
        for mark in marks:
            mark = mark._replace(is_accounted_for=_is_accounted_for(mark, test, self._source))
            if test:
                mark = mark._replace(owner=test.qualified_name, is_on_a_case=test.role == "case")
            own = self._by_node.setdefault(covered.node if covered else None, {})
            own.setdefault((mark.kind, mark.first), mark)

    def _test_at(self, offset: int) -> Test | None:
        index = bisect_right(self._starts, offset)
        test = self._tests[index - 1] if index else None
        while test and test.node.end <= offset:
            test = test.parent
        return test

    def _add_calls(self) -> None:
        for call in self._source.calls("configures"):
            self._add(self._test_at(call.start), of_options(call, call.args))
        for meaning in MEANINGS:
            for node in self._source.uses(meaning):
                test = self._test_at(node.start)
                if _takes_effect(node, meaning) and not (test and node in test.marks):
                    self._add_call(node, node, meaning, When(), depth=2)

    def _add_call(self, node: Node, place: Node, meaning: str, inner: When, depth: int) -> None:
        """`place` is the mark, or a call of a helper that reaches it in the case `inner`."""
        test, runner = self._test_at(place.start), runner_of(place)
        when = when_reached(place, test) if meaning != "retry" else When()
        if when is None:
            return
        when = when if when.how else inner
        if runner and runner.kind == "function" and not role_of(runner):
            for call in callers_of(runner) if depth and when.how != "result" else ():
                if not _is_caught(call, node):
                    self._add_call(node, call, meaning, when, depth - 1)
        elif runner and runs_on_request(runner):
            name = fixture_name(runner)
            askers = (t for t in self._tests if t.scope and name in fixtures_named_by(t.scope))
            for asker in askers if when.how == "variable" else ():
                marks = marks_of(meaning, place.lines, mark_arguments(node), place)
                self._add(asker, (_under(mark, when, False) for mark in marks))
        else:
            is_one_case = any(each.kind == "pair" for each in list(node.ancestors())[:2])
            marks = marks_of(meaning, place.lines, mark_arguments(node), place)
            self._add(test, (_under(mark, when, is_one_case) for mark in marks))

    def _add_short_runs(self) -> None:
        """`if testing.Short() { t.Skip() }` is a label by another name."""
        for call in self._source.calls("asks-for-a-short-run"):
            holder = call.parent
            if holder and holder.kind == "if" and any(means(n, "skip") for n in holder.walk()):
                mark = Mark("label", "label", *call.lines, amount=1, variable="-short")
                self._add(self._test_at(call.start), [mark])

    def _add_imports(self) -> None:
        for call in self._source.calls("skips-without-a-module"):
            path = (string_of(call.args[0]) or "").split(".") if call.args else [""]
            if path[0] and path[0] not in sys.stdlib_module_names:
                mark = Mark("skip", "module", *call.lines, variable=path[-1])
                self._add(self._test_at(call.start), [mark])

    def _add_hidden(self) -> None:
        source = self._source
        for test in self._tests if source.vocabulary.holds("if") else ():
            for branch in branches_around(test.node, None):
                asked = branch.condition if branch.is_dead or not branch.has_other_arm else None
                if asked and (when := when_it_holds(asked, not branch.when, None)):
                    self._add(test, [_under(Mark("skip", "hidden", *asked.lines), when, False)])
        for pattern in source.listed("hiding-lines"):
            for found in (
                re.finditer(pattern, source.text)
                if source.vocabulary.holds(pattern.partition(" ")[0].partition("\\")[0])
                else ()
            ):
                line, variable = source.line_at(found.start()), found.groupdict().get("variable")
                mark = Mark(
                    "skip",
                    "variable" if variable else "hidden",
                    line,
                    line,
                    variable=variable or "",
                )
                # Inside a class that holds no tests, it hides none.
                hidden = self._test_at(found.start())
                if hidden or source.at(found.start()).scope is None:
                    self._add(hidden, [mark])


def _is_accounted_for(mark: Mark, test: Test | None, source: Source) -> bool:
    above, own, end = map(source.offset_of, (max(mark.first - 1, 1), mark.first, mark.last + 1))
    is_comment = source.text[above:own].lstrip().startswith(("# ", "//"))
    said = source.text[above if is_comment else own : end]
    is_a_title = test is not None and test.node.kind == "call" and test.node.lines[0] == mark.first
    reason = source.text[above if is_comment else own : own if is_a_title else end]
    said += _comment_above(mark.first, source)
    is_explained = len(reason.split()) >= _WORDS_OF_A_REASON
    return (
        is_explained or bool(re.search(_ISSUE, said)) or source.has_word(said, "on-request-words")
    )


def _comment_above(line: int, source: Source) -> str:
    """All of it, past any other attributes of the same test."""
    above = source.text[source.offset_of(max(line - _LINES_ABOVE, 1)) : source.offset_of(line)]
    lines = (each.strip() for each in above.splitlines()[::-1])
    run = takewhile(lambda each: each.startswith(("#", "//", "@", "[")), lines)
    return "\n".join(each for each in run if each.startswith(("# ", "//")))


def _is_caught(call: Node, mark: Node) -> bool:
    """`with pytest.raises(pytest.skip.Exception):`, around a helper that skips."""
    heads = (head for each in call.ancestors() if each.kind == "with" for head in each.parts[:-1])
    return any(each.name == mark.name for head in heads for each in head.walk())


def _under(mark: Mark, when: When, is_one_case: bool) -> Mark:
    mark = mark._replace(how=when.how, variable=when.variable) if when.how else mark
    return mark._replace(amount=1) if is_one_case and mark.kind == "skip" else mark


def _takes_effect(node: Node, meaning: str) -> bool:
    """Not so a mark that is only given a name, nor a variable that is called `pending`."""
    entry, assignment = entry_for(node, meaning) or {}, assignment_of(node)
    if entry.get("decorates"):
        is_applied = assignment is not None and assignment.parts[0].name in node.source.listed(
            "holds-marks"
        )
        is_applied = is_applied or (node.taker is not None and means(node.taker, "applies-a-mark"))
        return is_applied or any(each.kind == "pair" for each in list(node.ancestors())[:2])
    is_thrown = node.parent is not None and node.parent.kind == "exit"
    return (
        node.outermost is node
        and (node is node.statement or is_thrown)
        and (node.kind == "call" or is_thrown or node.source.is_call(node))
    )


def _exits(test: Test) -> Iterator[Mark]:
    statements = (
        [each for each in test.scope.body.parts if each.kind != "function"] if test.scope else []
    )
    for statement in statements[:-1] if test.role == "case" else ():
        if only_tries_again(statement):
            yield Mark("retry", "loop", statement.lines[0], statement.lines[0], amount=1)
        leaving = statement if statement.kind == "exit" else leaves(statement)
        if leaving and leaving.name in ("return", "continue"):
            when = When() if leaving is statement else when_it_holds(statement.parts[0], True, None)
            if when is not None:
                yield Mark("skip", when.how or "return", *statement.lines, variable=when.variable)
