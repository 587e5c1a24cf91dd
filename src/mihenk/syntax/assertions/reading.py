"""What an assertion compares: `assert a == b` and `expect(a).toBe(b)` alike."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.syntax.assertions.conditions import (
    ALWAYS_HOLDS,
    OPERATORS,
    Comparison,
    about,
    of_condition,
)
from mihenk.syntax.assertions.finding import is_failure, starts_assertion
from mihenk.syntax.assertions.matchers import matcher, negate
from mihenk.syntax.assertions.outcomes import (
    expected_call,
    expected_error,
    member_of,
    verified_call,
)
from mihenk.syntax.callees import entry_for, means, own_name
from mihenk.syntax.expansion import Expander, plain
from mihenk.syntax.flow import branches_around
from mihenk.syntax.node import Scope

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.syntax.node import Node

_OF_ONE_VALUE = ("true", "false", "null", "empty", "exists", "raises")
_MOST_ELEMENTS = 20


def checked_by(assertion: Node) -> Node:
    """What does the checking: of `if got != want { t.Fatal() }`, the condition."""
    branch = next(branches_around(assertion, assertion.scope), None)
    is_guarded = branch is not None and branch.node.kind == "if" and is_failure(assertion)
    return branch.condition if branch and branch.condition and is_guarded else assertion


def comparisons_of(assertion: Node, expander: Expander) -> list[Comparison]:
    if assertion.kind == "assert":
        conditions = map(expander.expand, assertion.parts[:1])
        wholes = (found for each in conditions for found in of_condition(each, holds=True))
        return [each for found in wholes for each in _by_element(found)]
    if assertion.kind == "op":
        should, expected = expander.expand(assertion).parts
        return list(
            about(OPERATORS.get(assertion.name, "unknown"), [should.owner or should, expected])
        )
    if is_failure(assertion):
        branch = next(branches_around(assertion, assertion.scope), None)
        if branch and branch.condition and branch.node.kind == "if":
            return list(of_condition(expander.expand(branch.condition), holds=not branch.when))
        return [Comparison("fail")]
    written = assertion.chain
    first = next((n for n, step in enumerate(written) if starts_assertion(step)), len(written) - 1)
    # Truth's `assertWithMessage("why").that(x)`
    first += first + 1 < len(written) and written[first + 1].name == "that"
    steps = expander.expand(assertion).chain[first - len(written) :]
    return [each for found in _of_chain(steps, expander) for each in _by_element(found)]


def _of_chain(steps: Sequence[Node], expander: Expander) -> Iterator[Comparison]:
    head = steps[0]
    if means(head, "verifies"):
        yield verified_call(steps)
    elif (
        head.owner
        and (head.kind != "call" or means(head, "asserts-on-owner"))
        and not means(head, "takes-subject")
    ):
        yield from _matchers(head.owner, steps)
    elif means(head, "takes-subject") or head.kind != "call":
        yield from _fluent(head, steps[1:], expander)
    else:
        yield from _classic(head, steps[1:], expander)


def _by_element(found: Comparison) -> Sequence[Comparison]:
    """`(a, b) == (1, 2)` as its two comparisons."""
    sides = [each.parts for each in found.operands if each.kind == "list"]
    if (
        found.kind != "equal"
        or len(sides) != 2
        or not 1 < len(sides[0]) == len(sides[1]) <= _MOST_ELEMENTS
    ):
        return [found]
    return [each for pair in zip(*sides, strict=True) for each in about("equal", pair)]


def _given(head: Node) -> list[Node]:
    """Less the `t` that Go passes round."""
    return [each for each in head.args if each.origin.text not in ("t", "tb") and each.name != "T"]


def _polled(subject: Node, expander: Expander) -> Node:
    """The value that a callback gives each time that it is tried."""
    result = subject.result if isinstance(subject, Scope) else None
    return expander.expand(result) if result else subject


def takes_a_condition(block: Node) -> bool:
    """Whether it is all that `assert { ... }` or `assertTrue { ... }` is given."""
    call = block.taker if isinstance(block, Scope) else None
    is_plain = call is not None and call.name in ("assert", "assertTrue") and len(call.inputs) == 1
    return is_plain and block.source.grammar.returns_last_value


def _fluent(head: Node, rest: Sequence[Node], expander: Expander) -> Iterator[Comparison]:
    """`expect(a).toBe(b)`, or with the matcher as last argument: `assertThat(a, is(b))`."""
    given = _given(head) or [head]
    inner = (
        given[-1].chain if len(given) > 1 and given[-1].kind in ("call", "member", "name") else []
    )
    is_matcher = any(
        matcher(step.name)[0] in (*_OF_ONE_VALUE, "") or step.kind == "call" for step in inner
    )
    subject = given[1] if len(given) == 3 and is_matcher and not rest else given[0]
    subject = _polled(subject, expander) if means(head, "polls") else subject
    if rest or is_matcher:
        yield from _matchers(subject, rest or inner)
    elif means(head, "takes-condition") and not (head.name == "assertThat" and len(given) < 2):
        yield from of_condition(given[-1] if subject.kind == "string" else subject, holds=True)
    else:
        yield ALWAYS_HOLDS._replace(operands=[subject])


def _classic(head: Node, rest: Sequence[Node], expander: Expander) -> Iterator[Comparison]:
    """`assertEquals(a, b)`, `assert.NoError(t, err)`, `pytest.raises(E, match="m")`."""
    name = own_name(head)
    (kind, negated), operands = matcher(name), _given(head)
    if entry := entry_for(head, "predicate"):
        kind, negated = entry["kind"], False
    if means(head, "takes-operator") and operands[2:] and operands[1].name in OPERATORS:
        condition = head.copy([operands[0], operands[2]])
        condition.kind, condition.name = "op", operands[1].name
        yield from of_condition(condition, holds=not negated)
        return
    if kind == "raises" and not negated:
        yield expected_error([head, *rest], follows_subject=False)
        return
    if kind == "message":
        yield Comparison("message", operands)
        return
    if operands and (means(head, "polls") or takes_a_condition(operands[-1])):
        kind, operands = "true", [_polled(operands[0], expander)]
    elif kind == "raises" and "error" in name.lower():
        kind, negated = "null", False
    elif not kind:  # `assert(a)`, or `assertIs(a, b)`
        kind = "equal" if name.lower().endswith(("is", "not")) and len(operands) > 1 else "true"
    yield from about(
        negate(kind) if negated else kind, _subject_first(head, kind, operands) or [head], head
    )


def _is_a_text(node: Node) -> bool:
    """Written out, joined or formatted."""
    if (node.kind, node.name) == ("op", "+"):
        return any(map(_is_a_text, node.parts))
    return node.kind == "string" or (node.kind == "call" and node.name in ("format", "formatted"))


def _subject_first(head: Node, kind: str, operands: list[Node]) -> list[Node]:
    texts = [_is_a_text(each.origin) and not each.alias for each in operands]
    if kind in _OF_ONE_VALUE:
        # JUnit 4 puts the message first, and most others put it last.
        return (
            [each for each, is_text in zip(operands, texts, strict=True) if not is_text] or operands
        )[:1]
    may_start_with_message = means(head, "message-first") and len(operands) > 2 and texts[0]
    if may_start_with_message and (len(operands) > 3 or not texts[2]):
        operands = operands[1:]
    if kind in ("part", "above", "below") and means(head, "subject-second"):
        operands = [*operands[:2][::-1], *operands[2:]]
    return operands


def _takes_any_result(call: Node, step: Node, negated: bool) -> bool:
    """A locator is an object whether or not the page has such an element, and null is defined."""
    if means(call, "gives-null-for-none"):
        return step.name == ("toBeUndefined" if negated else "toBeDefined")
    matchers = step.source.listed("refuses-any-object" if negated else "takes-any-object")
    return step.name in matchers and means(call, "locator")


def _matchers(subject: Node, chain: Sequence[Node]) -> list[Comparison]:
    steps, source = _unfolded(chain), subject.source
    near = next((step for step in steps if matcher(step.name)[0] == "near"), None)
    found: list[Comparison] = []
    negated = False
    for index, step in enumerate(steps):
        kind, flips, given = _matcher_of(step)
        negated ^= flips
        is_last = step is steps[-1]
        # Without its brackets, a matcher of Jest's checks nothing.
        is_uncalled = is_last and step.kind != "call" and re.match("to[A-Z]", step.name)
        if is_uncalled or (subject.kind == "call" and _takes_any_result(subject, step, negated)):
            return [ALWAYS_HOLDS._replace(operands=[subject])]
        is_carrier = step.name in source.listed("carries-matcher") and not is_last
        if is_carrier or kind in source.listed("assertion-asides") or not (kind or given):
            continue
        if kind == "raises" and not negated:
            return [*found, expected_error(steps[index:], follows_subject=True)]
        if kind == "called" and not negated:
            return [*found, expected_call(subject, steps[index:])]
        if step is near and len(step.args) == 1 and not (is_last and not found):
            continue  # only a tolerance; the value is in another step
        if kind == "keyed" and given:  # `toHaveProperty("total", 3)`
            member = member_of(subject, _key_in(given[0]))
            values = [each for each in given[1:2] if each.kind != "map" or "roperty" in step.name]
            kind, operands = (
                ("equal", [member, *values]) if values else ("part", [subject, given[0]])
            )
            found += about(negate(kind) if negated else kind, operands)
            # After Chai's `property("total")`, the chain is about that member.
            subject, negated = member if step.name == "property" else subject, False
        elif len(given) > 1 and means(step, "lists-elements") and not negated:
            found.append(Comparison(kind, [subject, *given], details=frozenset(["listed"])))
        elif step.kind == "call" or is_last:
            kind = "near" if near and kind in ("", "equal", "of") else kind or "equal"
            found += about(negate(kind) if negated else kind, [subject, *given], near or step)
            negated = False
    return found or [Comparison("unknown", [subject])]


def _key_in(key: Node) -> str:
    return key.name if key.kind == "string" else plain(key)


def _matcher_of(step: Node) -> tuple[str, bool, Sequence[Node]]:
    """A step's kind, whether it negates, and what it compares the subject with."""
    (kind, negates), given = matcher(step.name), step.args
    first = given[0] if given else step
    if step.name in ("should", "and") and first.kind == "string":  # `should("not.have.length", 3)`
        return *matcher(first.name.replace(".", "_")), given[1:]
    if step.name in ("BeNumerically", "BeTemporally") and first.kind == "string":
        return OPERATORS.get(first.name, "near"), negates, given[1:]
    if first.kind == "op" and first.parts[0].name == "be" and first.name in OPERATORS:
        return OPERATORS[first.name], negates, first.parts[1:]  # RSpec: `to be > 0`
    return kind, negates, given


def _unfolded(steps: Sequence[Node]) -> list[Node]:
    """`.to(eq(1))` and `is(not(empty()))` as one run of steps."""
    unfolded, pending = [], list(steps)[::-1]
    while pending:
        unfolded.append(step := pending.pop())
        if step.args and step.name in step.source.listed("carries-matcher"):
            inner = step.args[0]
            is_word = inner.kind in ("name", "member") and step.name not in ("is", "not")
            if (inner.kind == "call" or is_word) and not inner.alias:
                pending += inner.chain[::-1]
    return unfolded
