"""What can keep an assertion from failing: a handler, a retry, a condition or dead code."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import TYPE_CHECKING, Literal, NamedTuple

from mihenk.syntax.assertions.claims import claim_of
from mihenk.syntax.assertions.conditions import of_condition
from mihenk.syntax.assertions.finding import asserts, is_assertion, stands_alone
from mihenk.syntax.assertions.matchers import matcher
from mihenk.syntax.assertions.reading import checked_by
from mihenk.syntax.bindings import SELF, binding_of, value_of, variable_name
from mihenk.syntax.callees import means
from mihenk.syntax.expansion import expanded, plain
from mihenk.syntax.flow import beside, branches_around, is_counted, loops_around, preceding
from mihenk.syntax.helpers import name_of
from mihenk.syntax.node import Scope
from mihenk.syntax.values import number_of, truth_of

if TYPE_CHECKING:
    from collections.abc import Sequence

    from mihenk.syntax.assertions.claims import Claim
    from mihenk.syntax.flow import Branch
    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

_PLANS = ("expect.assertions(", "t.plan(")
Kind = Literal["some", "swallowed", "retried", "unreachable", "left", "conditional"]


class Guard(NamedTuple):
    kind: Kind
    line: int
    is_in_a_helper: bool = False


def guard_of(assertion: Node, claims: Sequence[Claim], test: Scope) -> Guard | None:
    if dead := _dead_code_around(assertion, test):
        return Guard("unreachable", dead.lines[0])
    handler = None
    for outer in (assertion, *assertion.ancestors(test)):
        handler = handler or _taker_of_failure(outer, assertion)
        if handler and _polls_until_a_deadline(outer, handler):
            return None
        if (handler and _counts_tries(outer)) or (outer.kind == "call" and means(outer, "retries")):
            return Guard("retried", outer.lines[0])
        if outer.kind == "call" and means(outer, "needs-only-some"):
            return Guard("some", outer.lines[0])
    if handler and any((each.kind, each.name) == ("exit", "retry") for each in handler.walk()):
        return Guard("retried", handler.lines[0])
    # In `try { pay(); fail(); } catch (Declined e) {}` the handler is the point.
    if handler and _is_silent(handler) and claims[0].kind != "fail":
        return Guard("swallowed", handler.lines[0])
    if claims[0].kind != "fail" and (handler := _handler_that_need_not_run(assertion, test)):
        return Guard("conditional", handler.lines[0])
    guard = _condition_on_itself(assertion, claims, test)
    is_counted_on = guard and guard.kind == "conditional" and test.source.once(_counts_all, test)
    return None if is_counted_on else guard


def _counts_all(_source: Source, test: Scope) -> bool:
    """Under `expect.assertions(2)` or `t.plan(2)`, one that does not run fails the test."""
    plans = (each for each in test.body.parts if each.text.startswith(_PLANS) and each.args)
    if (plan := next(plans, None)) is None:
        return False
    written = {each.statement for each in test.body.walk() if is_assertion(each)} - {plan}
    is_repeated = any(next(loops_around(each), None) for each in written)
    return not is_repeated and number_of(plan.args[0]) == len(written)


def leaves(statement: Node) -> Node | None:
    """Of an `if` that only leaves, and may log first, the statement that does."""
    if statement.kind != "if" or len(statement.parts) != 2:
        return None
    steps = [each for each in statement.parts[1].parts if not means(each, "logs")]
    is_exit = len(steps) == 1 and steps[0].kind == "exit" and steps[0].name != "throw"
    return (
        steps[0]
        if is_exit and all(each.kind != "call" or each.name == "Ok" for each in steps[0].parts)
        else None
    )


def is_about(condition: Node, claims: Sequence[Claim]) -> bool:
    """Whether a condition asks about the result that these claims are on."""
    roots = {_root(subject) for claim in claims for subject in claim.written[:2]}
    subjects = {subject for claim in claims for subject in (*claim.subjects[:2], *claim.blurs)}
    if condition.text == "err != nil" and any("err.Error()" in each.written for each in claims):
        return False  # to read an error that is not there would panic
    asked = condition.parts[0] if (condition.kind, condition.name) == ("op", "not") else condition
    if asked.kind == "assign" and not roots.isdisjoint(n.name for n in asked.parts[0].walk()):
        return True  # `if let Some(order) = ...`
    for node in expanded(condition).walk(into_functions=False):
        if node.kind == "call" and plain(node) in subjects and not means(node, "clock"):
            return True
        written = node.alias or (node.name if node.kind == "name" else "")
        # One name, such as `err`, may hold the results of several calls in turn.
        is_reused = node.kind == "call" and not any(
            node.name in each or _root(each) == written for each in subjects
        )
        if written in roots and not is_reused and _is_a_result(node, written):
            return True
        is_named = node.kind in ("name", "member", "string") and node.name.isidentifier()
        if is_named and any(node.name in subject for subject in subjects):
            from mihenk.syntax.assertions.ways_round import asks_for_the_unit

            if asks_for_the_unit(node.origin, claims):
                return True
    return False


def _is_a_result(node: Node, written: str) -> bool:
    """Not so a case of a table."""
    if written in (*SELF, *node.source.listed("not-results")):
        return False
    binding = None if node.alias else binding_of(node.origin)
    if binding and binding.node.kind == "loop":
        table = binding.node.parts[1].chain[0]
        return table.name not in node.source.listed("not-results")
    is_imported = (
        binding is not None and binding.value is not None and binding.value.kind == "module"
    )
    return bool(node.alias) or (
        binding is not None and not binding.is_parameter and not is_imported
    )


def _root(subject: str) -> str:
    return "".join(takewhile(lambda c: c.isalnum() or c in "_$@", subject))


def _dead_code_around(assertion: Node, test: Scope) -> Node | None:
    for branch in branches_around(assertion, test):
        if branch.is_dead:
            return branch.condition
    for branch in branches_around(assertion, None):  # a subtest stands inside its loop
        if branch.node.kind == "loop" and _is_empty(branch.node):
            return branch.node
    for scope in takewhile(lambda each: each is not test, assertion.scopes):
        statement = scope.statement
        is_stored = statement is scope.parent and variable_name(statement.parts[0]) == name_of(
            scope
        )
        is_defined = (statement is scope or is_stored) and not scope.decorators
        name = (
            name_of(scope)
            if is_defined and scope.kind == "function" and scope.scope is test
            else ""
        )
        if name and len(scope.source.offsets(name, test)) == 1:
            return scope  # and never called
    return None


def _is_empty(loop: Node) -> bool:
    if loop.name != "each":
        return truth_of(loop.parts[0]) is False
    values = loop.parts[1]
    if values.name == "range" and len(values.args) == 1:
        return number_of(values.args[0]) == 0
    binding = binding_of(values)
    is_only_use = binding is None or len(loop.source.offsets(binding.name, loop.scope)) == 2
    return is_only_use and value_of(values).kind == "list" and not value_of(values).parts


def _taker_of_failure(outer: Node, assertion: Node) -> Node | None:
    """The part of `outer` that takes the assertion's failure."""
    source = outer.source
    if outer.kind == "try" and outer.parts[0].holds(assertion):
        scope = assertion.scope
        if scope and outer.holds(scope) and name_of(scope):
            return None  # in a function that is only defined here
        handlers = (each for each in outer.parts if each.kind == "catch")
        takers = (h for h in handlers if not h.name or take_a_failure(h.name.split(), source))
        return next(takers, None)
    if outer.kind == "with" and outer.parts[-1].holds(assertion):
        heads = (each for each in outer.parts[:-1] if means(each, "suppresses"))
        return next((h for h in heads if take_a_failure([a.name for a in h.args], source)), None)
    if outer.kind != "call" or not means(outer, "catches") or not stands_alone(outer.outermost):
        return None
    # `.catch(handler)`, or `runCatching { ... }.onFailure(handler)`
    last = outer.outermost
    handler = (
        last.parts[-1]
        if not last.parts[-1].holds(assertion) or last is not outer
        else outer.parts[0]
    )
    return (
        handler
        if handler.kind == "function"
        or (handler is outer.parts[0] and last is outer and not outer.owner)
        else None
    )


def take_a_failure(types: Sequence[str], source: Source) -> bool:
    """Whether a handler of these errors gets a failed assertion."""
    taken = source.listed("takes-failed-assertions")
    names = (each.rpartition(".")[2] for each in types)
    return any(name in taken or "Assert" in name or "Expectation" in name for name in names)


def _counts_tries(node: Node) -> bool:
    """Whether it is a loop that a pass leaves. One over cases would go on."""
    if not (node.kind == "loop" or (node.kind == "call" and means(node, "repeats"))):
        return False
    is_over_cases = node.name == "each" and not (node.kind == "loop" and is_counted(node))
    exits = (each for each in node.walk() if each.kind == "exit")
    return not is_over_cases and any(each.name in ("break", "return") for each in exits)


def _polls_until_a_deadline(loop: Node, handler: Node) -> bool:
    """Whether it tries nothing again but its checks, and gives up by the clock."""
    attempt = handler.parent if (loop.kind, loop.name) == ("loop", "while") else None
    steps = attempt.parts[0].parts if attempt and attempt.kind == "try" else ()
    only_checks = bool(steps) and all(each.kind == "exit" or is_assertion(each) for each in steps)
    return only_checks and any(n.kind == "call" and means(n, "clock") for n in loop.walk())


def _is_silent(handler: Node) -> bool:
    """Whether it neither fails the test nor keeps the error for later."""
    if handler.kind not in ("catch", "function"):
        return True
    for node in handler.parts[-1].walk():
        if (
            node.kind == "assign"
            or (node.kind, node.name) == ("exit", "throw")
            or node.name == "<<"
        ):
            return False
        if node.source.is_call(node) and node.source.has_word(node.name, "passes-on-words"):
            return False
        # That the error is there says nothing about it.
        is_telling = is_assertion(node) and (matcher(node.name) != ("exists", False) or node.args)
        if is_telling or node.name == "raise":
            return False
    return True


def _handler_that_need_not_run(assertion: Node, test: Scope) -> Node | None:
    """One that checks the error, in a test that passes just as well when there is none."""
    handler = next((each for each in assertion.ancestors(test) if each.kind == "catch"), None)
    if handler is None or handler.scope is not test:
        return None
    for node in test.body.walk():
        is_outside = not handler.holds(node)
        if (node.kind, node.name) == ("exit", "throw") or node.name == "raise":
            return None
        if is_outside and (
            is_assertion(node) or node.name in ("assertions", "hasAssertions", "plan")
        ):
            return None
    return handler


def _condition_on_itself(assertion: Node, claims: Sequence[Claim], test: Scope) -> Guard | None:
    """It is checked only when it is likely to pass, or a way out stands before it."""
    for branch in branches_around(assertion, test):
        condition = branch.condition
        is_its_own = condition is checked_by(assertion)
        is_free = not (is_its_own or _has_a_busy_other_arm(branch) or _only_narrows(branch.node))
        if condition and is_free and is_about(condition, claims) and not _fails_in(branch, claims):
            return Guard("conditional", condition.lines[0])
    choices = [each for each in assertion.ancestors(test) if _has_ways(each)]
    for statement in preceding(assertion, assertion.scope):
        value = statement.parts[-1] if statement.kind == "assign" else statement
        choices += [value] if _has_ways(value) else []
        if (
            statement.kind == "exit"
            and statement.name != "throw"
            and statement.parent is not test.body
        ):
            return Guard("left", statement.lines[0])
        if leaves(statement) and not asserts(statement):
            if truth_of(statement.parts[0]) and statement.parent is not test.body:
                return Guard("left", statement.lines[0])
            if is_about(statement.parts[0], claims) and not _only_narrows(statement):
                return Guard("conditional", statement.lines[0])
    if not choices or claims[0].kind == "fail":
        return None
    from mihenk.syntax.assertions.ways_round import way_round

    ways = filter(None, (way_round(each, assertion, claims) for each in choices))
    return next((Guard("conditional", way.lines[0]) for way in ways), None)


def _has_a_busy_other_arm(branch: Branch) -> bool:
    """Not so one that only logs, or asserts that true is true."""
    steps = branch.node.parts[2 if branch.when else 1].parts if branch.has_other_arm else ()
    return not all(means(step, "logs") or _asserts_a_truth(step) for step in steps)


def _asserts_a_truth(step: Node) -> bool:
    given = step.parts[:1] if step.kind == "assert" else [a for s in step.chain for a in s.args]
    is_plain = not re.search(r"(?i)not|fals|refute|_ne\b|!=", step.text)
    return is_assertion(step) and {each.name for each in given} == {"true"} and is_plain


def _fails_in(branch: Branch, claims: Sequence[Claim]) -> bool:
    """`if missing: assert not missing, report()` is left out only where it would pass."""
    condition = branch.condition
    otherwise = of_condition(expanded(condition), holds=not branch.when) if condition else ()
    return {each.meaning for each in claims} == {claim_of(each).meaning for each in otherwise}


def _has_ways(node: Node) -> bool:
    return node.kind in ("try", "switch") and any(n.kind in ("catch", "arm") for n in node.parts)


def _only_narrows(branch: Node) -> bool:
    """`expect(user).not.toBeNull(); if (!user) return;` is there for the type checker."""
    before = beside(branch, -1) if branch.kind == "if" else None
    if before is None or not is_assertion(before):
        return False
    asked = branch.parts[0]
    if asked.kind == "op" and (asked.name == "not" or asked.parts[-1].name == "null"):
        asked = asked.parts[0]
    given = (each for step in before.chain for each in step.args[:1] or step.parts[:1])
    return asked.kind in ("name", "member") and any(each.text == asked.text for each in given)
