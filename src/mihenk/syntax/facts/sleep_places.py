"""Where a sleep runs: in a test, in a helper that it waits for, or in code that is handed on."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from mihenk.syntax.assertions.finding import asserts, is_assertion, is_failure
from mihenk.syntax.bindings import uses_of
from mihenk.syntax.callees import means
from mihenk.syntax.flow import (
    asserts_after,
    beside,
    is_polling,
    preceding,
    runner_of,
)
from mihenk.syntax.helpers import callers_of, name_of
from mihenk.syntax.node import Scope
from mihenk.syntax.suites import case_around, role_of

if TYPE_CHECKING:
    from mihenk.syntax.node import Node

# In a test's own course, in a helper that tests call for a step, or in code that is handed on.
Runs = Literal["test", "helper", "elsewhere"]
_MOST_CALLERS = 10


def where_it_runs(node: Node) -> Runs:
    runner = runner_of(node)
    if runner is None:
        return "test" if asserts_after(node, None) else "elsewhere"
    if role_of(runner) in ("case", "hook"):
        return "test"
    after = beside(node, 1)
    if runner.kind == "function" and after and is_assertion(after) and not is_failure(after):
        return "helper"  # wherever it runs, a check relies on it
    if runner.kind == "class" or not name_of(runner):
        return "elsewhere"
    if _is_a_page_object(runner.scope):
        return "helper"
    checks = asserts_after(node, runner)
    # One that is given the test object is a part of its test, and no fake.
    is_nested = runner.scope is not None and runner.scope.kind == "function"
    is_nested = is_nested and "t" not in runner.parameters
    if is_nested and _answers_late(runner, node):
        return "elsewhere"
    if (checks and is_nested and runner.is_async) or _is_called_by_a_test(runner, depth=2):
        return "helper" if checks or (not is_nested and follows_a_call(node)) else "elsewhere"
    # With no caller here, it is a step for the tests of other files, or else a fake's method.
    is_handed_on = (
        len(node.source.offsets(name_of(runner))) > 1 + len(callers_of(runner)) and not checks
    )
    owner = runner.scope
    is_support = owner is None or (
        owner.kind == "class" and node.source.has_word(owner.name, "support-words")
    )
    if is_handed_on or not is_support or runner.decorators or runner.name == "main":
        return "elsewhere"
    return "helper" if checks or follows_a_call(node, "starting-words") else "elsewhere"


def _answers_late(function: Scope, sleep: Node) -> bool:
    """It starts with the sleep, ends with a result, and is only handed on, as a fake is."""
    first, last = function.body.parts[0], function.body.parts[-1]
    gives_a_result = (last.kind, last.name) == ("exit", "return") and bool(last.parts)
    return first is sleep.statement and gives_a_result and not callers_of(function)


def _is_a_page_object(owner: Scope | None) -> bool:
    if owner is None or owner.kind != "class":
        return False
    has_word = owner.source.has_word
    is_named_so = has_word(owner.name, "page-object-words", slice(-1, None))
    return is_named_so and not has_word(owner.name, "stand-in-words")


def is_among_steps(node: Node) -> bool:
    callback, source = runner_of(node), node.source
    if callback is None or callback.kind == "class":
        return False
    taker, before = callback.taker, beside(node, -1)
    if before and (
        before.name == "go"
        or means(before.parts[-1] if before.kind == "assign" else before, "launches")
    ):
        return True  # it gives the work that it has just started time to get going
    if taker and means(taker, "awaits-all"):
        return beside(node, 1) is not None  # it puts its next step after one of another branch
    if taker and source.has_word(taker.name, "helper-words", slice(1)):
        return True  # `assertRequestMade(page, async () => { ... })`
    if not (case_around(node) and follows_a_call(node) and asserts_after(node, callback)):
        return False
    is_launched = callback.outermost.statement.kind == "later"
    runs_later = is_launched or (taker and source.has_word(taker.name, "runs-later-words"))
    return not runs_later or (not is_launched and any(map(asserts, preceding(node, callback))))


def follows_a_call(node: Node, named: str = "") -> bool:
    earlier = next(preceding(node, runner_of(node)), None)
    calls = (
        (each for each in earlier.walk() if each.kind == "call" and not means(each, "logs"))
        if earlier
        else ()
    )
    return any(not named or node.source.has_word(each.name, named) for each in calls)


def _is_called_by_a_test(function: Scope, depth: int) -> bool:
    for call in callers_of(function)[:_MOST_CALLERS]:
        if is_waited_for(call) and not is_polling(call) and (runner := runner_of(call)):
            if role_of(runner) in ("case", "hook"):
                return True
            if name_of(runner) and depth and _is_called_by_a_test(runner, depth - 1):
                return True
        elif call.parent and call.parent.kind == "assign" and not function.is_async:
            return True
    return False


def is_waited_for(node: Node) -> bool:
    """Not so for a promise or task that is stored or handed on, as to a race."""
    whole = node.outermost
    if node.is_awaited or whole.is_awaited:
        return True
    for outer in whole.ancestors():
        if (outer.kind, outer.name) == ("op", "void"):
            return False
        if outer.kind == "call":
            return means(outer, "runs-now")
        if outer.kind == "assign":  # it may be awaited straight away
            return any(use.is_awaited and use is beside(outer, 1) for use in uses_of(outer))
        if outer.kind in ("arm", "later"):
            return False
        if outer.kind == "block" or outer.name == "yield":
            arm = outer.parent
            is_a_default = arm and arm.kind == "arm" and len(arm.parts) == 1
            return not (is_a_default and arm and arm.parent and arm.parent.name == "select")
    return True
