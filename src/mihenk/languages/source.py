"""One parsed file. Everything is worked out on first use, and once."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property
from typing import TYPE_CHECKING

from mihenk.languages import suites
from mihenk.languages.finder import Finder
from mihenk.languages.gaps import best_parse
from mihenk.languages.model import Assertion, Assignment, Call, Comment, Import, Scope, Test
from mihenk.languages.tree import contains, end, find, lines, parts, start

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from ast_grep_py import SgNode

    from mihenk.languages.language import Language, Step
    from mihenk.languages.model import Role

# Past this many, calls are read again when needed, so that a pass over a huge file holds few.
_MOST_CALLS_KEPT = 5_000


class Source:
    def __init__(self, path: str, text: str, language: Language) -> None:
        self.path = path
        self.text = text
        self.language = language
        self.root, self.gaps = best_parse(path, text, language)
        self.finder = Finder(self.root, text, language)
        self._read: dict[SgNode, Call] = {}
        self._calls_in: dict[SgNode, list[Call]] = {}
        self._scopes: dict[SgNode, Scope] = {}
        self._roles: dict[Scope, Role | None] = {}
        self._scope_kinds = {*language.functions, *language.classes}

    def comments(self) -> list[Comment]:
        found = []
        for node in find(self.root, self.language.comments):
            text = node.text().rstrip("\n")
            first, last = start(node), start(node) + len(text)
            before = self.text[self.text.rfind("\n", 0, first) + 1 : first]
            after = self.text[last : max(self.text.find("\n", last), last)]
            # In JSX a comment stands between braces.
            alone = (before.strip(), after.strip()) in (("", ""), ("{", "}"))
            found.append(Comment(*lines(node), text, alone))
        return found

    def statement_lines(self, line: int) -> tuple[int, int]:
        """Those of the innermost statement at this line; the line itself where there is none."""
        return self._statement_lines.get(line, (line, line))

    def function_lines(self, line: int) -> tuple[int, int] | None:
        """Those of the innermost named function or test, or else of the outermost callback."""
        return self._function_lines.get(line)

    @cached_property
    def imports(self) -> list[Import]:
        statements = self.finder.import_statements()
        return [each for node in statements for each in self.language.imports(node)]

    @cached_property
    def imported(self) -> dict[str, Import]:
        """By local name."""
        return {each.local: each for each in self.imports}

    @cached_property
    def assignments(self) -> list[Assignment]:
        nodes = find(self.root, self.language.assignments)
        return [each for node in nodes for each in self.language.assigned(node)]

    @cached_property
    def variables(self) -> set[str]:
        """Every name that is assigned to, or is a parameter, anywhere in the file."""
        parameters = (self.language.parameters(scope.node) for scope in self.functions)
        return {each.target.text() for each in self.assignments}.union(*parameters)

    def calls_in(self, node: SgNode) -> list[Call]:
        """In the order of the text; in a chain, the last step comes first."""
        if node not in self._calls_in:
            if len(self._read) + len(self._calls_in) > _MOST_CALLS_KEPT:
                self._read, self._calls_in = {}, {}
            self._calls_in[node] = self.calls_among(find(node, self.language.kinds_for_calls))
        return self._calls_in[node]

    def calls_among(self, nodes: list[SgNode]) -> list[Call]:
        return [self.read(node) for node in self.language.call_nodes(self, nodes)]

    def places_of_imported(self, is_wanted: Callable[[str], bool]) -> list[int]:
        """Where the file uses an import, under any local name, whose own name is wanted."""
        names = (local for local, origin in self.imported.items() if is_wanted(_own_name(origin)))
        return [offset for name in names for offset in self.finder.vocabulary.offsets(name)]

    def read(self, node: SgNode) -> Call:
        """Any expression as the last step of a chain."""
        pending: list[tuple[SgNode, Step]] = []
        inner: SgNode | None = node
        call = None
        while inner is not None:
            inner = self.language.unwrap(inner)
            if call := self._read.get(inner):
                break
            step = self.language.step(inner)
            if step is None:
                call = self._read[inner] = Call(inner, "", "", None)
                break
            pending.append((inner, step))
            inner = step.inner
        for each, step in reversed(pending):
            call = self._read[each] = self._extend(call, each, step)
        assert call is not None
        return call

    def outermost(self, call: Call) -> Call:
        """The last step of the chain that this is part of."""
        for node in call.node.ancestors():
            if node.kind() in self.language.wrappers:
                continue
            step = self.language.step(node)
            if not step or not step.inner or self.language.unwrap(step.inner) != call.node:
                break
            call = self.read(node)
        return call

    def string(self, node: SgNode) -> str | None:
        """What stands between a string's quotes, as written."""
        node = self.language.unwrap(node)
        if node.kind() not in self.language.strings:
            return None
        text = node.text().lstrip("rRbBfFuU@$")
        quotes = 3 if text.startswith(('"""', "'''")) else 1
        return text[quotes:-quotes]

    @cached_property
    def scopes(self) -> list[Scope]:
        """Every function and class, outer before inner."""
        scopes: list[Scope] = []
        for node in find(self.root, self._scope_kinds):
            parent = scopes[-1] if scopes else None
            while parent and end(parent.node) <= start(node):
                parent = parent.parent
            scopes.append(self._scope(node, parent))
        return scopes

    @cached_property
    def functions(self) -> list[Scope]:
        return [scope for scope in self.scopes if not scope.is_class]

    def scope_at(self, node: SgNode) -> Scope | None:
        """The innermost function or class that is, or holds, this node."""
        scope = None
        for each in (*reversed(node.ancestors()), node):
            if each.kind() in self._scope_kinds:
                scope = self._scope(each, scope)
        return scope

    def decorators(self, scope: Scope) -> list[Call]:
        return [self.read(node) for node in self.language.decorators(scope.node)]

    def role_of(self, scope: Scope) -> Role | None:
        """What one function is, without reading the rest of the file."""
        if scope not in self._roles:
            self._roles[scope] = suites.role_of(self, scope)
        return self._roles[scope]

    def taker(self, argument: SgNode) -> Call | None:
        """The call that is given this expression, or callback."""
        language = self.language
        for node in argument.ancestors()[:5]:
            if node.kind() in language.calls:
                call = self.read(node)
                given = (language.unwrap(each) for each in call.inputs)
                return call if language.unwrap(argument) in given else None
        return None

    @cached_property
    def tests(self) -> list[Test]:
        """Every case, suite and hook, outer before inner."""
        return suites.find_tests(self)

    def test_at(self, node: SgNode) -> Test | None:
        """The innermost case, suite or hook that holds this node."""
        index = bisect_right(self._test_starts, start(node))
        test = self.tests[index - 1] if index else None
        while test and not contains(test.node, node):
            test = test.parent
        return test

    def assertions_in(self, node: SgNode) -> list[Assertion]:
        """One for each `assert` statement and each chain that asserts, in order."""
        return suites.find_assertions(self, node)

    def _scope(self, node: SgNode, parent: Scope | None) -> Scope:
        if node not in self._scopes:
            language = self.language
            name, is_class = language.scope_name(node), node.kind() in language.classes
            self._scopes[node] = Scope(node, name, language.body(node), is_class, parent)
        return self._scopes[node]

    def _extend(self, inner: Call | None, node: SgNode, step: Step) -> Call:
        if step.name is None and inner and inner.name and not inner.called:
            call = Call(node, inner.name, inner.callee, inner.receiver)
        elif inner:
            callee = f"{inner.callee}.{step.name}" if step.name else inner.callee
            call = Call(node, step.name or "", callee, inner)
        elif origin := self.imported.get(step.name or ""):
            call = Call(node, _own_name(origin), origin.qualified, None)
        else:
            call = Call(node, (step.name or "").rpartition(".")[2], step.name or "", None)
        if step.arguments is not None:
            arguments = [self.language.argument(each) for each in step.arguments]
            call.called, call.block = True, step.block
            call.args = [value for name, value in arguments if not name]
            call.keywords = {name: value for name, value in arguments if name}
        return call

    @cached_property
    def _test_starts(self) -> list[int]:
        return [start(test.node) for test in self.tests]

    @cached_property
    def _statement_lines(self) -> dict[int, tuple[int, int]]:
        blocks = find(self.root, self.language.blocks)
        return _by_line(statement for block in blocks for statement in parts(block))

    @cached_property
    def _function_lines(self) -> dict[int, tuple[int, int]]:
        tests = {test.scope: test.node for test in self.tests}
        return _by_line(
            tests.get(scope) or self.language.declaration(scope.node)
            for scope in self.functions
            if scope.name or scope in tests or not scope.parent or scope.parent.is_class
        )


def _own_name(origin: Import) -> str:
    """What an import is called at home: `numpy` for `np`, but a file keeps its local name."""
    last = origin.module.rpartition("/")[2].rpartition(".")[2]
    is_package = last.isidentifier() and not origin.module.startswith(".")
    return origin.name or (last if is_package else origin.local)


def _by_line(nodes: Iterable[SgNode]) -> dict[int, tuple[int, int]]:
    """For each line, the lines of the last of these nodes that covers it."""
    table: dict[int, tuple[int, int]] = {}
    for first, last in map(lines, nodes):
        table.update(dict.fromkeys(range(first, last + 1), (first, last)))
    return table
