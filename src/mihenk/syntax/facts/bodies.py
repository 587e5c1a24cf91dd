"""Reads all that the body of a test, a hook or a helper does. Most commits never ask."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.syntax.assertions.finding import is_assertion
from mihenk.syntax.assertions.outcomes import gives_an_unread_verdict, only_logs_a_mismatch
from mihenk.syntax.assertions.stubs import uses_only_itself
from mihenk.syntax.bindings import SELF
from mihenk.syntax.callees import means
from mihenk.syntax.expansion import expanded, plain
from mihenk.syntax.facts.declarations import Body, Call, Tolerance, Write
from mihenk.syntax.facts.tables import rounds_of, rows_of, unpackings_in
from mihenk.syntax.flow import branches_around, is_counted, only_tries_again
from mihenk.syntax.helpers import definition_of
from mihenk.syntax.node import Scope
from mihenk.syntax.values import number_of, quantity_of

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from mihenk.syntax.assertions.listing import Assertion
    from mihenk.syntax.node import Node
    from mihenk.syntax.suites import Test


def body_of(test: Test, assertions: Iterable[Assertion]) -> Body:
    if test.scope is None:
        return Body(rows=tuple(rows_of(test)))
    nodes = list(test.scope.body.walk())
    calls = [node for node in nodes if node.kind == "call"]
    return Body(
        tuple(assertions),
        tuple(rows_of(test)),
        tuple(map(_call, calls)),
        tuple(plain(expanded(each)) for each in _waits(nodes)),
        tuple(_tolerances(nodes)),
        any(map(_may_throw, nodes)),
        tuple(_writes(nodes)),
        any(re.search(sign, test.node.text) for sign in test.node.source.listed("type-test-signs")),
        tuple(unpackings_in(nodes)),
        tuple(rounds_of(test, nodes)),
        next((each.lines[0] for each in nodes if _ignores_a_mismatch(each, test.scope)), 0),
        test.role == "case" and uses_only_itself(test.scope),
        any(re.search(sign, test.node.text) for sign in test.node.source.listed("typed-values")),
        any(map(_gives_a_variable, test.scope.body.parts[-1:])),
    )


def _ignores_a_mismatch(node: Node, test: Scope) -> bool:
    return only_logs_a_mismatch(node) or gives_an_unread_verdict(node, test)


def _gives_a_variable(last: Node) -> bool:
    is_a_return = (last.kind, last.name) == ("exit", "return")
    return is_a_return and any(each.kind == "name" for each in last.parts)


def _call(call: Node) -> Call:
    is_own = call.owner is None or call.owner.name in (*SELF, "s", "cy")
    is_named_so = call.source.has_word(call.name, "helper-words", slice(1)) or call.name.startswith(
        ("expect", "assert")
    )
    is_named_so = is_named_so or means(call, "case")  # a subtest whose function stands elsewhere
    is_stored = is_named_so and call.parent is call.statement and call.statement.kind == "assign"
    is_a_step = call is call.statement and (is_own or is_named_so)
    may_check = (is_a_step or is_stored) and not means(call, "logs")
    may_check = may_check and not is_assertion(call) and definition_of(call) is None
    return Call(
        call.name,
        tuple(plain(each) for each in call.inputs) if may_check else (),
        may_check,
        is_named_so,
        is_assertion(call.outermost),
    )


def _waits(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        if (node.kind, node.name) == ("loop", "while") and not only_tries_again(node):
            yield from () if is_counted(node) else node.parts[:1]
            yield from (each.parts[0] for each in node.parts[-1].parts if each.kind == "if")
        elif node.kind == "call" and node.source.has_word(node.name, "polling-words"):
            yield node
        elif node.kind == "call" and _checks_for_a_time(node):
            yield from filter(None, map(_error_condition, node.args[-1].walk()))


def _checks_for_a_time(call: Node) -> bool:
    """`checkFor(t, 5*time.Second, func() error { ... })`."""
    if not (call.args and isinstance(call.args[-1], Scope)):
        return False
    is_timed = any((found := quantity_of(each)) and found.in_seconds for each in call.args[:-1])
    return is_timed and call.source.has_word(call.name, "helper-words", slice(1))


def _error_condition(node: Node) -> Node | None:
    """That of an `if` which ends by giving back a new error."""
    steps = node.parts[1].parts[-1:] if node.kind == "if" else ()
    results = (each for step in steps if step.kind == "exit" for each in step.parts)
    return node.parts[0] if any(each.kind == "call" for each in results) else None


def _writes(nodes: list[Node]) -> Iterator[Write]:
    for node in nodes:
        if node.kind == "assign" or (node.kind, node.name) == ("op", "delete"):
            if node.parts[0].kind in ("member", "index"):
                value = "".join(plain(expanded(each)) for each in node.parts[1:])
                yield Write(plain(node.parts[0]), value, node.lines[0])
        elif node.kind == "call" and node is node.statement and means(node, "changes-in-place"):
            changed = node.args[0] if node.args and node.chain[0].name == "sort" else node.owner
            yield Write(f"{plain(changed or node)}.{node.name}", "", node.lines[0])
        elif node.kind == "call" and node.args and means(node, "writes-file"):
            path, *values = node.args if node.args[1:] else (node.owner or node, *node.args)
            # Under any other condition, it updates an expected file on request.
            conditions = (each.condition for each in branches_around(node, node.scope))
            value = plain(expanded(values[0]))
            if all(value in plain(expanded(each)) for each in conditions if each):
                yield Write(plain(expanded(path)), value, node.lines[0], True)


def _tolerances(nodes: list[Node]) -> Iterator[Tolerance]:
    for node in nodes:
        if node.kind == "pair":
            name, value = node.name, node.parts[0]
            is_one = name in node.source.listed("tolerance-options")
        elif node.kind == "call" and node.inputs:
            name, value = node.name, node.inputs[-1]
            is_nested = any(
                each.kind in ("map", "list", "pair")
                for each in list(node.outermost.ancestors())[:2]
            )
            is_one = is_nested and (
                name.endswith("within") or (name == "approx" and len(node.inputs) > 1)
            )
        else:
            continue
        if is_one and (amount := number_of(value)) is not None:
            yield Tolerance(name, amount, value.lines[0])


def _may_throw(node: Node) -> bool:
    if isinstance(node, Scope):
        return bool(node.decorators)  # they run where it is defined
    if node.kind not in ("call", "index", "with", "other", "module") and node.name != "throw":
        return node.kind in ("member", "name") and (
            node is node.statement or node.source.is_call(node)
        )
    if node.kind == "call" and (means(node, "logs") or is_assertion(node.outermost)):
        return False
    attempts = (each for each in node.ancestors(node.scope) if each.kind == "try")
    handlers = (
        h for each in attempts if each.parts[0].holds(node) for h in each.parts if h.kind == "catch"
    )
    any_error = node.source.listed("any-error")
    return not any(
        all(name in any_error for name in h.name.split())
        and all(means(step, "logs") for step in h.parts[0].parts)
        for h in handlers
    )
