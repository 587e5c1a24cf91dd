"""Finding a file's tests and assertions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.languages.model import Assertion, Test
from mihenk.languages.tree import contains, end, find, parts, start

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Role, Scope
    from mihenk.languages.source import Source


def find_tests(source: Source) -> list[Test]:
    found = [*_declared(source), *_called(source)]
    tests: list[Test] = []
    for test in sorted(found, key=lambda each: (start(each.node), -end(each.node))):
        parent = tests[-1] if tests else None
        while parent and not contains(parent.node, test.node):
            parent = parent.parent
        name = f"{parent.qualified_name} > {test.name}" if parent else test.name
        tests.append(test._replace(qualified_name=name, parent=parent))
    return tests


def find_assertions(source: Source, within: SgNode) -> list[Assertion]:
    language = source.language
    statements = find(within, language.assert_statements) if language.assert_statements else []
    found = {node: Assertion(node, None, next(iter(parts(node)), None)) for node in statements}
    for call in source.calls_in(within):
        if language.is_assertion(call):
            whole = source.outermost(call)
            guard = _guard(source, whole.node) if language.is_failure(call) else None
            found[whole.node] = Assertion(whole.node, whole, guard)
    return sorted(found.values(), key=lambda each: (start(each.node), -end(each.node)))


def role_of(source: Source, scope: Scope) -> Role | None:
    language = source.language
    call = source.taker(scope.node) if language.call_roles and not scope.is_class else None
    if call:
        return language.call_role(call, source)
    return language.role(scope, source.decorators(scope), source) if scope.name else None


def _declared(source: Source) -> Iterator[Test]:
    language = source.language
    suites: set[Scope] = set()
    for scope in reversed(source.scopes):
        if not scope.name:
            continue
        decorators = source.decorators(scope)
        role: Role | None = language.role(scope, decorators, source)
        if scope.is_class and scope in suites:
            role = "suite"
        if role:
            if scope.parent:
                suites.add(scope.parent)
            node = language.declaration(scope.node)
            yield Test(role, scope.name, "", node, scope.body, decorators, None, scope, None)


def _called(source: Source) -> Iterator[Test]:
    language = source.language
    if not language.call_roles:
        return
    nodes = source.finder.nodes_around(language.declaring_places(source), language.kinds_for_calls)
    for call in source.calls_among(nodes):
        if role := language.call_role(call, source):
            callbacks = [each for each in call.inputs if each.kind() in language.functions]
            scope = source.scope_at(callbacks[-1]) if callbacks else None
            body = scope.body if scope else None
            yield Test(role, title_of(source, call), "", call.node, body, (), call, scope, None)


def title_of(source: Source, call: Call) -> str:
    first = call.chain[0]
    titles = [*call.args[:1], *first.args[:1], *([] if first.name else [first.node])]
    for node in titles:
        if node.kind() not in source.language.functions:
            return " ".join((source.string(node) or node.text()).split())
    return call.name


def _guard(source: Source, failure: SgNode) -> SgNode | None:
    language = source.language
    for node in failure.ancestors():
        if node.kind() in language.conditionals:
            return language.condition(node)
        if node.kind() in (*language.functions, *language.loops) or node.kind().endswith("_case"):
            break
    return None
