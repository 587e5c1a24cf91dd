"""The assertion that an expression is part of, and the comparisons that it demands."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from mihenk.languages.model import Assertion
from mihenk.languages.names import has_word, words
from mihenk.languages.tree import contains, end, parts
from mihenk.languages.values import negated, operations

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call
    from mihenk.languages.source import Source

_FAILS = r"[\s){:]*((\w+\.)*(Fatal|Error|Fail|fail|flunk)|(throw new|raise) Assertion)"
_TAKES_SUBJECT = r"(?i)expect(_?that|WithOffset)?|(assert_?)?that|soft|So|Ω"
_CARRIES_MATCHER = ("to", "not_to", "to_not", "should", "To", "ToNot", "NotTo", "Should", "is")
_LESS = "less lesser below before under lt lte most earlier smaller"
_MORE = "greater above after over gt gte least later more"
_NEAR = "close almost approx approximately within delta epsilon near tolerance"
_SAME = "equal equals eq eql same be is"
_DEPTH = 8


class Relation(NamedTuple):
    kind: Literal["less", "near", "equal"]
    left: SgNode
    right: SgNode


def assertion_around(source: Source, node: SgNode) -> Assertion | None:
    """Within the node's own statement. An `if` that fails the test counts, with no `call`."""
    language = source.language
    for outer in (node, *node.ancestors()):
        kind = outer.kind()
        if kind in language.assert_statements:
            condition = parts(outer)[0]
            return Assertion(outer, None, condition) if contains(condition, node) else None
        if kind in language.conditionals:
            guard = language.condition(outer)
            fails = guard and re.compile(_FAILS).match(source.text, end(guard))
            return Assertion(outer, None, guard) if fails else None
        if kind in language.functions or kind in language.blocks:
            break
        if kind in language.calls:
            whole = source.outermost(source.read(outer))
            if any(map(language.is_assertion, whole.chain)):
                return Assertion(whole.node, whole, None)
    return None


def relations(source: Source, assertion: Assertion) -> Iterator[Relation]:
    """What must hold for the assertion to pass, as far as it compares two values."""
    if assertion.call:
        yield from _of_chain(source, assertion.call.chain)
    elif assertion.condition:
        holds = assertion.node.kind() in source.language.assert_statements
        yield from _of_condition(source, assertion.condition, holds)


def _of_condition(
    source: Source, node: SgNode, holds: bool, depth: int = _DEPTH
) -> Iterator[Relation]:
    node = source.language.unwrap(node)
    if not depth:
        return
    if inner := negated(node):
        yield from _of_condition(source, inner, not holds, depth - 1)
    for left, sign, right in operations(node):
        if sign in ("&&", "||", "and", "or"):
            yield from _of_condition(source, left, holds, depth - 1)
            yield from _of_condition(source, right, holds, depth - 1)
        elif sign[0] in "<>":
            yield _ordered(left, right, (sign[0] == "<") == holds)
        elif sign[0] == ("=" if holds else "!"):
            yield _equality(source, left, right)
    call = source.read(node)
    if call.called:
        subject = [call.receiver.node] if call.receiver and len(call.args) < 2 else []
        yield from _of_name(source, call.name, [*subject, *call.args], holds)


def _of_chain(source: Source, chain: Sequence[Call]) -> Iterator[Relation]:
    language = source.language
    first = next(index for index, step in enumerate(chain) if language.is_assertion(step))
    steps = [step for step in chain[first:] if step.called or step.name in ("should", "not")]
    if not steps:
        return
    head = steps[0]
    given = [each for each in head.args if not re.fullmatch(r"t|tb|\w+\.T\(\)", each.text())]
    if head.receiver and re.match(r"(?i)should|must|wont", head.name):
        yield from _of_matchers(source, head.receiver.node, steps)
    elif given and re.fullmatch(_TAKES_SUBJECT, head.name):
        matchers = [step for each in given[1:2] for step in source.read(each).chain]
        yield from _of_matchers(source, given[0], [*steps[1:], *matchers])
    elif given:
        if language.name == "php" or (len(given) > 1 and source.string(given[0])):
            # PHPUnit puts the bound first, and JUnit 4 the message.
            given = [*given[1::-1], *given[2:]] if language.name == "php" else given[1:]
        holds = not has_word(head.name, "not false refute")
        yield from _of_name(source, head.name, given, holds)
        yield from _of_condition(source, given[0], holds)


def _of_matchers(source: Source, subject: SgNode, steps: Sequence[Call]) -> Iterator[Relation]:
    holds, pending = True, list(steps)[::-1]
    while pending:
        step = pending.pop()
        holds ^= has_word(step.name, "not wont")
        given = [*step.args]
        if step.name in _CARRIES_MATCHER and given:
            for left, sign, right in operations(given[0]):  # RSpec's `be < 1`
                if left.text() == "be" and sign[0] in "<>":
                    yield _ordered(subject, right, (sign[0] == "<") == holds)
            pending += source.read(given[0]).chain[::-1]
        elif step.name == "BeNumerically" and len(given) > 1:
            name = {"<": "less", ">": "more", "~": "near"}.get(given[0].text()[1], "equal")
            yield from _of_name(source, name, [subject, *given[1:]], holds)
        elif step.name == "of" or (step.name == "Within" and step.receiver):
            yield Relation("near", subject, (given if step.name == "of" else [subject])[0])
        else:
            yield from _of_name(source, step.name, [subject, *given], holds)
    outcome = " ".join(step.node.text()[-12:] for step in steps[-1:])
    if not steps or re.search(r"(?i)true|truthy|false|falsy", outcome):
        yield from _of_condition(source, subject, holds != ("fals" in outcome.lower()))


def _of_name(source: Source, name: str, given: Sequence[SgNode], holds: bool) -> Iterator[Relation]:
    if len(given) < 2:
        return
    is_range = has_word(name, "between range") or (words(name) == ("within",) and len(given) == 3)
    if is_range and holds and len(given) > 2:
        yield Relation("less", given[1], given[0])
        yield Relation("less", given[0], given[2])
    elif has_word(name, _LESS) or has_word(name, _MORE):
        yield _ordered(given[0], given[1], has_word(name, _LESS) == holds)
    elif holds and (has_word(name, _NEAR) or name == "isclose"):
        yield Relation("near", given[0], given[1])
    elif holds and has_word(name, _SAME):
        has_tolerance = len(given) > 2 and given[2].text()[:1].isdigit()
        yield Relation("near", *given[:2]) if has_tolerance else _equality(source, *given[:2])


def _ordered(left: SgNode, right: SgNode, is_less: bool) -> Relation:
    return Relation("less", left, right) if is_less else Relation("less", right, left)


def _equality(source: Source, left: SgNode, right: SgNode) -> Relation:
    for one, other in ((left, right), (right, left)):
        call = source.read(one)
        if call.name == "approx" and call.args:
            return Relation("near", other, call.args[0])
    return Relation("equal", left, right)
