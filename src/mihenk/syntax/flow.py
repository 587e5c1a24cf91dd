"""The statements that a test runs itself, in order, and what stands between its start and one."""

from __future__ import annotations

from bisect import bisect_left
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.finding import asserts, is_assertion, is_failure
from mihenk.syntax.bindings import binding_of
from mihenk.syntax.callees import means
from mihenk.syntax.suites import case_around, role_of
from mihenk.syntax.values import truth_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.node import Node, Scope

# No more statements than this are looked at beside any one, to keep the cost linear.
MOST_NEARBY = 40
_COUNTING = ("<", "<=", ">", ">=", "!=")


class Branch(NamedTuple):
    """Code that runs only `when` the condition has that value, or in some other choice."""

    node: Node
    condition: Node | None
    when: bool = True

    @property
    def has_other_arm(self) -> bool:
        return self.node.kind == "if" and len(self.node.parts) > 2

    @property
    def is_dead(self) -> bool:
        return self.condition is not None and truth_of(self.condition) == (not self.when)


def branches_around(node: Node, limit: Node | None) -> Iterator[Branch]:
    """Innermost first, up to `limit`."""
    inner = node
    for outer in node.ancestors(limit):
        if outer.kind == "if" or (outer.kind == "op" and outer.name in ("?", "and", "or")):
            if inner is not outer.parts[0]:
                yield Branch(
                    outer, outer.parts[0], (inner is outer.parts[1]) != (outer.name == "or")
                )
        elif outer.kind in ("catch", "arm") or (outer.kind == "loop" and inner.kind == "block"):
            yield Branch(outer, None)
        inner = outer


def runner_of(node: Node) -> Scope | None:
    """The function whose own course this is part of: past any callback that is run on the spot."""
    scope = node.scope
    while scope and scope.kind == "function" and not role_of(scope) and _runs_now(scope, node):
        scope = scope.scope
    return scope


def is_in_a_test(node: Node) -> bool:
    runner = runner_of(node)
    return runner is not None and role_of(runner) in ("case", "hook")


def beside(node: Node, step: int) -> Node | None:
    """The next statement of the same block, or with -1 the one before."""
    return next(_siblings(node.statement, step), None)


def following(node: Node, limit: Node | None) -> Iterator[Node]:
    """The first statements that run after this one, within `limit`."""
    return islice(_outward(node, limit, 1), MOST_NEARBY)


def preceding(node: Node, limit: Node | None) -> Iterator[Node]:
    """The latest first."""
    return islice(_outward(node, limit, -1), MOST_NEARBY)


def asserts_after(node: Node, limit: Node | None) -> bool:
    return any(map(asserts, following(node, limit)))


def loops_around(node: Node) -> Iterator[Node]:
    """Those that repeat this node, innermost first. A call that repeats its callback is one."""
    for outer in node.ancestors(runner_of(node)):
        if outer.kind == "loop":
            yield outer
        elif outer.kind == "function" and outer.taker and means(outer.taker, "repeats"):
            yield outer.taker


def is_polling(node: Node) -> bool:
    """Whether it is repeated until something holds, and not a set number of times."""
    if is_tried_again(node):
        return True
    loop = next(loops_around(node), None)
    return loop is not None and node.source.once(_is_open_ended, loop)


def only_tries_again(loop: Node) -> bool:
    """Whether it is a counted loop that a good result leaves, and that gives nothing time."""
    if loop.kind != "loop" or not (is_counted(loop) and loop.parts[-1].parts):
        return False
    last, after = loop.parts[-1].parts[-1], beside(loop, 1)
    way_out = last.parts[1].parts[-1:] if last.kind == "if" and len(last.parts) == 2 else ()
    pauses = (each.source.has_word(each.name, "time-passing-words") for each in loop.walk())
    leaves = any(each.kind == "exit" and each.name in ("return", "break") for each in way_out)
    return leaves and after is not None and is_assertion(after) and not any(pauses)


def is_counted(loop: Node) -> bool:
    if loop.name == "each":
        return (
            loop.parts[1].name in ("range", "..", "..=", "until") or loop.parts[1].kind == "number"
        )
    test = loop.parts[0]
    counter = binding_of(test.parts[0]) if test.kind == "op" and test.name in _COUNTING else None
    return len(loop.parts) > 2 and counter is not None and counter.node.kind == "assign"


def is_tried_again(node: Node) -> bool:
    """Whether it is in the callback of something that calls that until it passes."""
    takers = filter(None, (scope.taker for scope in node.scopes[:2]))
    return any(means(step, "polls") for taker in takers for step in (taker, taker.outermost))


def may_fail(node: Node, *, in_any_way: bool = False) -> bool:
    """Whether the test catches an error here, or expects one: by default, one like a time-out."""
    inner = node
    for outer in islice((node, *node.ancestors(case_around(node))), MOST_NEARBY):
        if outer.kind == "call" and _expects_failure(outer.outermost, node, in_any_way):
            return True
        if outer.kind == "with" and inner.kind == "block":
            heads = (each.parts[-1] if each.kind == "assign" else each for each in outer.parts[:-1])
            if any(_expects_failure(head, node, in_any_way) for head in heads):
                return True
        if outer.kind == "try" and inner is outer.parts[0] and any(map(_absorbs, outer.parts[1:])):
            return True
        if outer.kind == "function" and outer.taker is None:
            break
        inner = outer
    return False


def _expects_failure(call: Node, node: Node, in_any_way: bool) -> bool:
    source = call.source
    matchers = [
        each for each in call.args if not each.holds(node) and each.kind in ("call", "name")
    ]
    # `raise_for_status()` is named for an error, but insists that there is none.
    insisting = source.listed("success-checks")
    steps = [step for step in (*call.chain, *matchers[:1]) if step.name not in insisting]
    expecting = [step for step in steps if source.has_word(step.name, "failure-words")]
    if not expecting or any(source.has_word(step.name, "negations") for step in steps):
        return False
    # An error of another kind is no time-out.
    types = [each.text for each in expecting[0].args[:1] if each.name[:1].isupper()]
    may_time_out = (
        source.has_word(each, "time-out-errors") or each in source.listed("any-error")
        for each in types
    )
    return in_any_way or all(may_time_out)


def _absorbs(handler: Node) -> bool:
    fails = (n for n in handler.walk() if (n.kind, n.name) == ("exit", "throw") or is_failure(n))
    return handler.kind == "catch" and not any(fails)


def _siblings(statement: Node, step: int) -> Iterator[Node]:
    listed = statement.parent.parts if statement.parent else ()
    index = bisect_left(listed, statement.start, key=lambda each: each.start)
    while index < len(listed) and listed[index] is not statement:
        index += 1
    if index == len(listed):  # one that is taken out of another, as a loop's first step is
        index = next((n for n, each in enumerate(listed) if each is statement), 0)
    return (listed[n] for n in range(index + step, len(listed) if step > 0 else -1, step))


def _outward(node: Node, limit: Node | None, step: int) -> Iterator[Node]:
    for each in (node, *node.ancestors(limit)):
        if each.parent and each.parent.kind == "block":
            yield from _siblings(each, step)


def _runs_now(callback: Scope, node: Node) -> bool:
    call, source = callback.taker, callback.source
    if call is None:
        own = callback.outermost
        if own is callback or own.statement.kind == "later":
            return callback.is_awaited
        return own.is_awaited or not callback.is_async  # it is called where it is written
    if means(call, "runs-now") or means(call, "repeats"):
        return True
    if source.has_word(call.name, "runs-later-words"):
        return False
    is_wrapper = source.has_word(call.name, "wrapper-words", slice(1))
    if not asserts_after(node, callback):
        # `with_logging { worker.start; sleep 1 }`, whose checks come after it.
        before = beside(node, -1)
        has_started = before is not None and source.has_word(before.name, "launching-words")
        return has_started and (is_wrapper or source.grammar.has_bare_calls)
    if source.grammar.has_bare_calls or is_wrapper:
        return True
    # The callback of an unknown call is the test's body if it has the test's last word.
    return beside(call, 1) is None and not asserts_after(call, callback.scope)


def _is_open_ended(_source: object, loop: Node) -> bool:
    body = loop.parts[-1]
    block = body.parts[-1] if body.kind == "function" else body
    exits = (each for each in block.walk(into_functions=False) if each.kind == "exit")
    if any(each.parent is not block or loop.kind == "loop" for each in exits):
        return True
    if loop.kind == "call":
        return loop.name == "loop"
    return loop.name != "each" and not is_counted(loop)
