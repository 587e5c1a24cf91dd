"""The assertions that a test makes, itself or through the helpers that it calls, as plain data."""

from __future__ import annotations

from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.claims import Claim, claim_of
from mihenk.syntax.assertions.conditions import ALWAYS_HOLDS, OPERATORS, Comparison, of_condition
from mihenk.syntax.assertions.finding import (
    asserts,
    is_assertion,
    is_named_as_a_check,
    stands_alone,
)
from mihenk.syntax.assertions.guards import Guard, guard_of
from mihenk.syntax.assertions.matchers import demands_of, has_a_word_of_its_own
from mihenk.syntax.assertions.outcomes import expected_error
from mihenk.syntax.assertions.reading import checked_by, comparisons_of
from mihenk.syntax.assertions.stubs import checks_its_stub
from mihenk.syntax.bindings import assignment_at
from mihenk.syntax.callees import means
from mihenk.syntax.expansion import Expander, expanded, plain
from mihenk.syntax.flow import beside, branches_around, is_tried_again, loops_around, may_fail
from mihenk.syntax.helpers import arguments_of, definition_of
from mihenk.syntax.node import Scope
from mihenk.syntax.suites import role_of, titles

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

# How many helpers deep assertions are followed, and how many one call may stand for.
_DEPTH = 2
_MOST_OF_A_HELPER = 30
_GUARDING = ("null", "true", "exists", "runs", "fail", "false", "helper")


class Assertion(NamedTuple):
    first: int
    last: int
    code: str
    # In plain form: as it is written, and with its variables replaced by their values.
    text: str
    form: str
    claims: tuple[Claim, ...]
    guard: Guard | None = None
    # The conditions around it, in plain form, each with whether it has another arm.
    conditions: tuple[tuple[str, bool], ...] = ()
    # The same for assertions with nothing but assertions between them.
    run: int = 0
    # The lines of the assignments that gave its variables their values.
    values_at: tuple[int, ...] = ()
    # The helper that it stands in. Its lines and code are then those of the call.
    helper: str = ""
    # It only guards the work of a helper that is called for another purpose.
    is_incidental: bool = False
    is_repeated: bool = False  # by a loop
    # What that loop goes over, in plain code, if it lets one list run out before another.
    goes_over: str = ""
    # It is tried again until it holds.
    waits: bool = False
    checks_its_stub: bool = False
    reads_the_clock: bool = False
    # It only says that something exists, such as an import.
    is_beside_the_point: bool = False
    # It only says that preparing, closing or stopping something gave no error.
    guards_clean_up: bool = False
    # It only says that some code throws nothing: by a matcher, or by failing in a handler.
    forbids_errors: bool = False

    @property
    def flaw(self) -> str:
        """What keeps a wrong result from failing it, if anything does."""
        if self.guard and self.guard.kind not in ("retried", "some"):
            return "unreachable" if self.guard.kind == "left" else self.guard.kind
        if self.checks_its_stub:
            return "mock"
        if all(claim.mirrors == "twice" for claim in self.claims):
            return "twice"
        return "" if any(claim.demands for claim in self.claims) else "constant"


class Found(NamedTuple):
    """An assertion that is still code. `place` is where it, or its helper's call, is written."""

    node: Node
    place: Node
    comparisons: Sequence[Comparison]
    expander: Expander
    helper: Scope | None = None


def found_in(
    node: Node,
    left_out: Sequence[Node] = (),
    given: Mapping[str, Node] | None = None,
    depth: int = _DEPTH,
) -> Iterator[Found]:
    pending, has_bare_calls = [node], node.source.grammar.has_bare_calls
    while pending:
        each = pending.pop()
        if each in left_out:
            continue
        if each.kind in ("call", "assert", "exit") or (
            each.kind in ("member", "name", "op") and (has_bare_calls or stands_alone(each))
        ):
            yield from _at(each, given, depth)
        pending += each.parts[::-1]


def assertions_of(test: Scope, left_out: Sequence[Node] = ()) -> Iterator[Assertion]:
    """In the order of the text. `left_out` are the tests inside it."""
    runs: dict[Node, int] = {}
    for found in chain(_declared(test), found_in(test.body, left_out)):
        statement = found.place.statement
        before = beside(statement, -1)
        run = runs.setdefault(
            statement, runs.get(before, statement.start) if before else statement.start
        )
        yield _as_data(found, test, run)


def _at(node: Node, given: Mapping[str, Node] | None, depth: int) -> Iterator[Found]:
    is_alone = stands_alone(node) and node.source.is_call(node)
    if is_alone and depth and (inner := list(_in_helper(node, given, depth))):
        yield from inner
    elif means(node, "repeats") and any(asserts(e.body) for e in node.args if isinstance(e, Scope)):
        return  # `Assert.All` is a loop around the assertions that it is given
    elif is_assertion(node):
        expander = Expander(given)
        yield Found(node, checked_by(node), comparisons_of(node, expander), expander)
    elif idle := _forgotten_check(node):
        yield Found(
            node, node, [ALWAYS_HOLDS._replace(operands=[Expander(given).expand(idle)])], Expander()
        )
    elif is_alone and (condition := _awaited_condition(node)):
        expander = Expander(given)
        yield Found(
            node, node, list(of_condition(expander.expand(condition), holds=True)), expander
        )
    elif is_alone and is_named_as_a_check(node):
        expander = Expander(given)
        operands = expander.expand(node).inputs
        yield Found(node, node, [Comparison("helper", operands)], expander)


def _in_helper(call: Node, given: Mapping[str, Node] | None, depth: int) -> Iterator[Found]:
    owner = call.owner
    is_reachable = owner is None or owner.kind == "name"
    if not is_reachable:
        return
    helper = definition_of(call)
    if helper is None or role_of(helper) or helper.holds(call):
        return
    expander = Expander(given)
    passed = {name: expander.expand(value) for name, value in arguments_of(call, helper).items()}
    for found in islice(found_in(helper.body, (), passed, depth - 1), _MOST_OF_A_HELPER):
        found.expander.used = expander.used
        yield found._replace(place=call, helper=found.helper or helper)


def _forgotten_check(node: Node) -> Node | None:
    """The subject of a statement that looks like a check, and is none: `total == 3`."""
    if node is not node.statement or node.source.grammar.returns_last_value:
        return None
    if node.kind == "op":
        return (
            node.parts[0]
            if node.name in OPERATORS and not may_fail(node, in_any_way=True)
            else None
        )
    is_uncalled = node.kind == "member" and means(node, "assertion")
    return node.owner if is_uncalled or (node.kind == "call" and means(node, "no-check")) else None


def _awaited_condition(call: Node) -> Node | None:
    """That of `wait_until(lambda: job.done)`, which fails the test if it never holds."""
    source = call.source
    is_wait = means(call, "polls") or source.has_word(call.name, "polling-words")
    callbacks = [each for each in call.inputs if isinstance(each, Scope)] if is_wait else []
    result = callbacks[0].result if callbacks else None
    return result if result and not any(map(is_assertion, callbacks[0].walk())) else None


def _declared(test: Scope) -> Iterator[Found]:
    """`@Test(expected = E.class)` and `#[should_panic]`."""
    for mark in test.decorators:
        if means(mark, "expects-error") or (
            means(mark, "case-mark") and "expected" in mark.options
        ):
            yield Found(mark, mark, [expected_error([mark], follows_subject=True)], Expander())


def _as_data(found: Found, test: Scope, run: int) -> Assertion:
    node, place, comparisons, expander, helper = found
    claims = tuple(map(_claim, comparisons, [node] * len(comparisons))) or (
        claim_of(Comparison("unknown")),
    )
    guard = guard_of(place if helper else node, claims, test)
    if helper and not guard and (inner := guard_of(node, claims, helper)):
        guard = inner._replace(line=place.lines[0], is_in_a_helper=True)
    branches = list(branches_around(place if helper else node, test))
    operands = [each for comparison in comparisons for each in comparison.operands]
    checker = checked_by(node)
    own = plain(checker, written=True)
    return Assertion(
        *place.lines,
        code=place.text,
        text=f"{plain(place, written=True)} {own}" if helper else own,
        form=plain(expanded(checker)) if expander.used and not helper else own,
        claims=claims,
        guard=guard,
        conditions=tuple(
            (plain(each.condition), each.has_other_arm)
            for each in branches
            if each.condition and each.condition is not place
        ),
        run=run,
        values_at=tuple(each.lines[0] for each in expander.used if each.source is place.source),
        helper=place.name if helper else "",
        is_incidental=bool(helper)
        and not place.source.has_word(place.name, "helper-words")
        and all(claim.kind in _GUARDING for claim in claims),
        waits=any(
            means(step, "page-wait") or means(step, "polls")
            for step in (*node.chain, *node.args[:1])
        )
        or is_tried_again(node),
        is_repeated=any(each.node.kind == "loop" for each in branches)
        or any(scope.taker and means(scope.taker, "repeats") for scope in place.scopes[:1]),
        goes_over=_gone_over(node),
        checks_its_stub=not helper and all(checks_its_stub(each, node) for each in comparisons),
        forbids_errors=claims[0].kind == "runs"
        or (claims[0].kind == "fail" and any(each.node.kind == "catch" for each in branches[:1])),
        guards_clean_up=all(map(_guards_clean_up, comparisons)),
        is_beside_the_point=not helper
        and all(_only_exists(each, node.text, test) for each in comparisons),
        reads_the_clock=place.source.once(_has_clocks) and any(map(_is_a_time, operands)),
    )


def _gone_over(node: Node) -> str:
    loop = next(loops_around(node), None)
    values = loop and (loop.owner or (loop.parts[1] if loop.name == "each" else loop.parts[0]))
    code = plain(expanded(values)) if values else ""
    return "" if node.source.has_word(code, "whole-length-words") else code


def _claim(found: Comparison, node: Node) -> Claim:
    claim = None if found.kind == "helper" else claim_of(found)
    # A project's own assertion may run its code on the constants that it is given.
    if claim and (claim.demands or not _may_be_the_projects(node)):
        return claim
    return Claim("helper", (node.name,), tuple(map(plain, found.operands)), demands_of("helper"))


def _may_be_the_projects(node: Node) -> bool:
    return node.kind == "call" and means(node, "assertion") and has_a_word_of_its_own(node.name)


def _guards_clean_up(found: Comparison) -> bool:
    calls = [each for each in found.operands[:1] if each.kind == "call" and found.kind == "null"]
    return any(
        each.source.has_word(each.name, "winding-down-words") or means(each, "sets-up")
        for each in calls
    )


def _only_exists(found: Comparison, code: str, test: Scope) -> bool:
    subject = next(iter(found.operands), None)
    asks_the_type = subject is not None and subject.name in ("typeof", "callable")
    is_of_a_file = "exists(" in code.lower()
    if subject is None or is_of_a_file or not (asks_the_type or found.kind in ("exists", "type")):
        return False
    subject = subject.parts[-1] if asks_the_type and subject.parts else subject
    if found.kind == "exists" and subject.kind == "call" and subject.args and not subject.owner:
        # Of a result, that says little, unless getting one at all is what the test is named for.
        has_word, title = test.source.has_word, " ".join(titles(test.body)[-1:])
        return has_word(code, "nothing-words") and not has_word(title, "making-words")
    name = subject.alias or subject.name
    is_outside = name.isidentifier() and (subject.kind == "name" or not test.holds(subject.origin))
    uses = map(test.source.at, test.source.offsets(name, test.body)[:1]) if is_outside else ()
    return is_outside and not any(assignment_at(each) for each in uses)


def _has_clocks(source: Source) -> bool:
    return source.mentions("clock", "timer")


def _is_a_time(operand: Node) -> bool:
    """Not so a result that was only worked out with the clock's help."""
    from mihenk.syntax.facts.clock_reads import reading_of

    return reading_of(operand) is not None
