"""Claims from the calls of assertion libraries: `assertEquals(a, b)` and `expect(a).toBe(b)`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.languages.claims.claim import ALWAYS_HOLDS, Claim, plain
from mihenk.languages.claims.comparisons import (
    OPERATORS,
    claims_about,
    condition_claims,
    simple_claim,
)
from mihenk.languages.claims.errors import error_claim
from mihenk.languages.claims.matchers import DEMANDS, matcher, negate
from mihenk.languages.claims.mocks import called_claim, verified_claim
from mihenk.languages.conditions import operation
from mihenk.languages.names import has_word

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call
    from mihenk.languages.source import Source

# In lower case. These take the subject, and matchers follow; any other is its own matcher.
_HEADS = (
    *("expect", "expectthat", "expect_that", "expectasync", "expectwithoffset", "is_expected"),
    *("assertthat", "assert_that", "that", "soft", "poll", "ω", "so"),
)
_VERIFIERS = ("verify", "coverify", "expects", "received")
_ON_RECEIVER = (
    *("should", "must", "wont"),
    *("assert_called", "assert_not_", "assert_any_", "assert_has_calls", "assert_awaited"),
)
_NEED_NO_BRACKETS = ("should", "is_expected")
_LIBRARIES = ("self", "this", "$this", "Assert", "Assertions", "Should", "chai")
# Steps whose argument is the real matcher, as in `to(eq(1))`.
_CARRIERS = (
    *("to", "not_to", "to_not", "To", "ToNot", "NotTo", "Should", "ShouldNot", "should_not"),
    *("is", "not", "Not"),
)
# Steps that describe an assertion, or join two.
_ASIDES = (
    *("as", "described_as", "fail_message", "because", "context"),
    *("and", "which", "resolves", "deep", "catch"),
)
_OF_ONE_VALUE = ("true", "false", "null", "empty", "exists", "raises")


def chain_claims(source: Source, chain: Sequence[Call]) -> Iterator[Claim]:
    steps = chain[_head_index(source, chain) :]
    head = steps[0]
    if head.name.lower() in _VERIFIERS:
        yield verified_claim(head, chain)
    elif head.receiver and head.receiver.name not in _LIBRARIES and _acts_on_receiver(head):
        yield from _matchers(source, head.receiver.node, steps)
    elif head.name.lower() in _HEADS:
        yield from _fluent(source, head, steps[1:])
    else:
        yield from _classic(source, head, steps[1:])


def _head_index(source: Source, chain: Sequence[Call]) -> int:
    for index, step in enumerate(chain):
        if source.language.is_assertion(step) and (step.called or step.name in _NEED_NO_BRACKETS):
            # Truth's `assertWithMessage("why").that(x)`
            return index + (index + 1 < len(chain) and chain[index + 1].name == "that")
    return len(chain) - 1


def _acts_on_receiver(head: Call) -> bool:
    return head.name.lower().startswith(_ON_RECEIVER) or head.name.lower() == "expect"


def _inputs(head: Call) -> list[SgNode]:
    """Less the `t` that Go passes round."""
    return [e for e in head.inputs if e.text() not in ("t", "tb") and e.text()[-4:] != ".T()"]


def _fluent(source: Source, head: Call, rest: Sequence[Call]) -> Iterator[Claim]:
    """`expect(a).toBe(b)`, or with the matcher as last argument: `assertThat(a, is(b))`."""
    inputs = _inputs(head) or [head.node]
    last = source.read(inputs[-1])
    given = last.chain if len(inputs) > 1 and last.name else []
    has_reason_first = len(inputs) == 3 and bool(given)
    subject = inputs[1] if has_reason_first else inputs[0]
    if rest or given:
        yield from _matchers(source, subject, rest or given)
    elif head.name == "That" or (head.name == "assertThat" and len(inputs) == 2):
        truth = inputs[-1] if source.string(subject) is not None else subject
        yield from condition_claims(source, truth, holds=True)
    else:
        yield ALWAYS_HOLDS._replace(subjects=(plain(subject),))


def _classic(source: Source, head: Call, rest: Sequence[Call]) -> Iterator[Claim]:
    """`assertEquals(a, b)`, `assert.NoError(t, err)`, `pytest.raises(E, match="m")`."""
    kind, negated = matcher(head.name)
    operands = [each for each in _inputs(head) if each in head.args]
    if kind == "raises" and not negated:
        yield error_claim(source, [head, *rest], follows_subject=False)
        return
    if kind == "message":
        yield Claim("part", ("message",), tuple(map(plain, operands)), DEMANDS["part"])
        return
    if kind == "raises" and "error" in head.name.lower():
        kind, negated = "null", False
    elif not kind:  # `assert(a)`, or `assertIs(a, b)`
        is_identity = head.name.lower().endswith(("is", "not")) and len(operands) > 1
        kind = "equal" if is_identity else "true"
    operands = _subject_first(source, head, kind, operands) or [head.node]
    yield from claims_about(source, negate(kind) if negated else kind, operands, head)


def _subject_first(source: Source, head: Call, kind: str, operands: list[SgNode]) -> list[SgNode]:
    if kind in _OF_ONE_VALUE:
        # JUnit 4 puts the message first, and most others put it last.
        return ([each for each in operands if source.string(each) is None] or operands)[:1]
    needle_first = head.name.endswith(("In", "_match")) or "String" in head.name
    limit_first = source.language.name == "php" and kind in ("above", "below")
    if (kind == "part" and needle_first) or limit_first:
        operands = [*operands[:2][::-1], *operands[2:]]
    return operands


def _matchers(source: Source, subject: SgNode, chain: Sequence[Call]) -> list[Claim]:
    steps = _unfolded(source, chain)
    near = next((step for step in steps if matcher(step.name)[0] == "near"), None)
    claims: list[Claim] = []
    negated = False
    for index, step in enumerate(steps):
        kind, flips, arguments = _matcher_of(source, step)
        negated ^= flips
        is_last = step is steps[-1]
        if is_last and not step.called and re.match("to[A-Z]", step.name):
            # Without its brackets, a matcher of Jest's checks nothing.
            return [ALWAYS_HOLDS._replace(subjects=(plain(subject),))]
        if kind in _ASIDES or (step.name in _CARRIERS and not is_last) or not (kind or arguments):
            continue
        if kind == "raises" and not negated:
            return [*claims, error_claim(source, steps[index:], follows_subject=True)]
        if kind == "called" and not negated:
            return [*claims, called_claim(subject, steps[index:])]
        if near and step is near and len(step.args) == 1 and not (is_last and not claims):
            continue  # only a tolerance; the value is in another step
        if _lists_elements(source, step) and not negated:
            claims.append(
                Claim(kind, (plain(subject),), tuple(map(plain, arguments)), DEMANDS[kind])
            )
        elif step.called or is_last:
            kind = "near" if near and kind in ("", "equal", "of") else kind or "equal"
            kind = negate(kind) if negated else kind
            claims += claims_about(source, kind, [subject, *arguments], near or step)
            negated = False
    return claims or [simple_claim(source, "unknown", [subject])]


def _lists_elements(source: Source, step: Call) -> bool:
    """As `containsExactly(1, 2)` does. Elsewhere a second argument is a tolerance or a message."""
    return (
        len(step.args) > 1
        and source.language.name in ("java", "kotlin", "ruby")
        and matcher(step.name) in (("equal", False), ("members", False), ("part", False))
        and has_word(step.name, "contain contains include")
        and "AnyOf" not in step.name
    )


def _matcher_of(source: Source, step: Call) -> tuple[str, bool, Sequence[SgNode]]:
    """A step's kind, whether it negates, and what it compares the subject with."""
    kind, negates = matcher(step.name)
    if step.name == "should" and step.args and (named := source.string(step.args[0])):
        # Cypress: `should("not.have.length", 3)`
        return *matcher(named.replace(".", "_")), step.args[1:]
    compared = operation(source, step.args[0]) if step.name in _CARRIERS and step.args else None
    if compared and compared.left.text() == "be" and compared.operator in OPERATORS:
        return OPERATORS[compared.operator], negates, [compared.right]  # RSpec: `to be > 0`
    return kind, negates, step.args


def _unfolded(source: Source, steps: Sequence[Call]) -> list[Call]:
    """`.to(eq(1))` and `is(not(empty()))` as one run of steps."""
    unfolded, pending = [], list(steps)[::-1]
    while pending:
        unfolded.append(step := pending.pop())
        if step.name in _CARRIERS and step.args:
            inner = source.read(step.args[0])
            if inner.name and (inner.called or step.name not in ("is", "not")):
                pending += inner.chain[::-1]
    return unfolded
