"""The course of a test: which code it runs itself, in what order, and where it checks."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cached_property
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from mihenk.languages.names import has_word, starts_with_word
from mihenk.languages.tree import contains, end, parts, start

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.languages.idioms import Idioms
    from mihenk.languages.model import Call, Role, Scope
    from mihenk.languages.source import Source

# Assertions, and the helpers and queries that serve as one. A bare `fail()` is none.
_CHECK = (
    r"\b_?(?:[aA]ssert|[eE]xpect(?!ed)|[sS]hould|[vV]erify|refute|must_|wont_|require\.|check"
    r"|is_expected|raises\(|(?:get|find)(?:All)?By[A-Z]|So\(|(?:t|tb|s|suite)\.(?:Fatal|Error"
    r"|Equal|True|False|No|Nil|Len|is\(|not|true|false|deepEqual|equal|ok|same|strict|match))"
)
# Words in the name of a call whose callback runs elsewhere or later.
_SPAWNS = (
    "thread threads go spawn fork launch async submit execute schedule post future promise task "
    "new lambda proc on once listen subscribe handler handle mock stub answer receive define trap"
)
_WRAPS = "with using run test within in"
_EXITS = r"\b(break|return|continue|raise|throw|next|goto|retry)\b"
_EXPECTS_FAILURE = (
    r"(?i)raise|throw|reject|fail(s|ure|ed)|suppress|move_on|catch|exception|timeouterror"
)
_NO_TIME_OUT = r"(?i)raises\w*\((?![^)]*(time|empty|full|cancel|slow|assert|\b(base)?exception\b))"
_HANDLERS = ("catch_clause", "except_clause", "catch_block", "rescue")
_MOST_LOOKED_AT = 20


class Course:
    def __init__(self, source: Source, idioms: Idioms) -> None:
        self._source, self._language, self._idioms = source, source.language, idioms
        self._polls: dict[SgNode, bool] = {}

    def role(self, scope: Scope) -> Role | None:
        """Also knows a test's callback inside a wrapper, and a project's own `it`."""
        role = self._source.role_of(scope)
        call = None if role or scope.is_class else self._source.taker(scope.node)
        if call is None:
            return role
        if outer := self._source.taker(call.node):
            return (
                self._language.call_role(outer, self._source) if call.args == [scope.node] else None
            )
        is_titled = len(call.args) > 1 and self._source.string(call.args[0]) is not None
        is_own_test = is_titled and has_word(call.chain[0].name, "it test scenario")
        return "case" if is_own_test and "step" not in call.name else None

    def owner(self, node: SgNode) -> Scope | None:
        """The function in whose course this runs: past any callback that is run on the spot."""
        scope = self._source.scope_at(node)
        while scope and not scope.is_class and not self.role(scope):
            call = self._source.taker(scope.node)
            if call is None or not self._runs_on_the_spot(call, scope, node):
                break
            scope = scope.parent
        return scope

    def is_in_a_test(self, node: SgNode) -> bool:
        owner = self.owner(node)
        return owner is not None and self.role(owner) in ("case", "hook")

    def case_around(self, node: SgNode) -> Scope | None:
        scope = self._source.scope_at(node)
        return next((s for s in scope.outward if self.role(s) == "case"), None) if scope else None

    def around(self, node: SgNode) -> Iterator[SgNode]:
        """The nodes that hold this one, innermost first, within the function that owns it."""
        owner = self.owner(node)
        return takewhile(lambda each: not owner or each != owner.node, node.ancestors())

    def statement(self, node: SgNode) -> SgNode:
        for outer in node.ancestors():
            if outer.kind() in self._language.blocks or outer.kind() in self._language.functions:
                break
            node = outer
        return node

    def after(self, node: SgNode) -> SgNode | None:
        """The next statement of the same block."""
        return _beside(self.statement(node), forward=True)

    def before(self, node: SgNode) -> SgNode | None:
        return _beside(self.statement(node), forward=False)

    def checks(self, first: int, last: int) -> bool:
        """Whether an assertion stands between these offsets."""
        index = bisect_left(self._likely_checks, first)
        later = self._likely_checks[index : index + _MOST_LOOKED_AT]
        return any(map(self._source.finder.is_code, takewhile(lambda at: at < last, later)))

    def checks_in(self, node: SgNode) -> bool:
        return self.checks(start(node), end(node))

    def checks_after(self, node: SgNode, scope: Scope | None) -> bool:
        return self.checks(end(node), end(scope.node if scope else self._source.root))

    def loops(self, node: SgNode) -> Iterator[SgNode]:
        """Those that repeat this node, innermost first."""
        for outer in self.around(node):
            if outer.kind() in self._language.loops:
                yield outer
            elif outer.kind() in self._language.functions:
                call = self._source.taker(outer)
                if call and call in self._idioms.repeaters:
                    yield call.node

    def is_polling(self, node: SgNode) -> bool:
        """Whether the nearest loop goes on until something holds, not a set number of times."""
        loop = next(self.loops(node), None)
        if loop and loop not in self._polls:
            self._polls[loop] = self._is_open_ended(loop)
        return loop is not None and self._polls[loop]

    def may_fail(self, node: SgNode) -> bool:
        """Whether the test expects an error here that may be a time-out, or catches one."""
        inner, case = node, self.case_around(node)
        within = takewhile(lambda each: not case or each != case.node, node.ancestors())
        for outer in islice(within, _MOST_LOOKED_AT):
            kind = outer.kind()
            if kind in self._language.calls:
                whole = self._source.outermost(self._source.read(outer))
                matchers = [each.text()[:20] for each in whole.args if not contains(each, node)]
                if re.search(_EXPECTS_FAILURE, " ".join([*whole.names, *matchers[:1]])):
                    return not re.search(r"(?i)not_?(to|throw)", whole.callee)
            elif kind == "with_statement":
                head = re.sub(r"""(["']).*?\1""", "", parts(outer)[0].text())
                if re.search(_EXPECTS_FAILURE, head) and not re.search(_NO_TIME_OUT, head):
                    return True
            elif kind.startswith(("try", "begin", "body_statement")):
                if any(self._absorbs(each, inner) for each in parts(outer)[-3:]):
                    return True
            elif kind in self._language.functions and self._source.taker(outer) is None:
                break
            inner = outer
        return False

    def _absorbs(self, handler: SgNode, body: SgNode) -> bool:
        if handler.kind() not in _HANDLERS or start(handler) < end(body):
            return False
        return not re.search(r"(?i)\b(fail|flunk|throw|raise)\b", handler.text()[:300])

    def _runs_on_the_spot(self, call: Call, callback: Scope, node: SgNode) -> bool:
        if call in self._idioms.runners or call in self._idioms.repeaters:
            return True
        if has_word(call.name, _SPAWNS) or not self.checks_after(node, callback):
            return False
        if self._language.has_bare_calls or starts_with_word(call.name, _WRAPS):
            return True
        # The callback of an unknown call is the test's body if it has the test's last word.
        return not self.checks_after(call.node, callback.parent) and not self.after(call.node)

    def _is_open_ended(self, loop: SgNode) -> bool:
        text = loop.text()
        head = text.partition("\n")[0]
        if re.search(_EXITS, text) or re.match(r"loop\b|for *(\{|\( *;;)", head):
            return True
        if loop.kind().startswith(("while", "until", "do")):
            return True
        condition = self._language.condition(loop) if loop.kind() in self._language.loops else None
        is_counted = r"[\w$]+ *(<|<=|>|>=|!=) *(len\()?[\w$.]+\)?;?"
        if condition and (";" not in head or not re.fullmatch(is_counted, condition.text())):
            return True
        return re.search(r"(?i)retr|attempt|tries|deadline|timeout", head) is not None

    @cached_property
    def _likely_checks(self) -> list[int]:
        return [match.start() for match in re.finditer(_CHECK, self._source.text)]


def _beside(statement: SgNode, *, forward: bool) -> SgNode | None:
    parent = statement.parent()
    node = statement.next() if forward else statement.prev()
    while node and (not node.is_named() or node.kind().endswith("comment")):
        node = node.next() if forward else node.prev()
    is_in_block = parent is not None and not parent.kind().endswith(("function", "_expression"))
    return node if is_in_block and node and node.kind() not in _HANDLERS else None
