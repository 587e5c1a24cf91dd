"""Assertions that code fails, or that a mock was called, and how much each says about it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.syntax.assertions.conditions import Comparison
from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.node import LITERALS
from mihenk.syntax.words import words

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.syntax.node import Node

_COUNTS = {"once", "twice", "thrice", "times", "exactly", "only", "never"}
_OPEN_COUNTS = {"least", "most"}


def expected_error(steps: Sequence[Node], *, follows_subject: bool) -> Comparison:
    """It has no subject: the code under test has no one form."""
    found = [
        (each, _demand(step, each, follows_subject)) for step in steps for each in _details(step)
    ]
    demands = frozenset(demand for _, demand in found if demand)
    return Comparison("raises", [each for each, demand in found if demand], details=demands)


def expected_call(subject: Node, steps: Sequence[Node]) -> Comparison:
    """Jest's `toHaveBeenCalledWith`, Python's `assert_called_once`, RSpec's `receive`."""
    said = {word for step in steps for word in words(step.name)}
    names_method = steps[0].name.endswith(("receive", "received")) and bool(steps[0].args)
    details = {"arguments"} if said & {"with", "any", "calls"} else set()
    if (names_method or said & _COUNTS) and not said & _OPEN_COUNTS:
        details.add("count")
    if names_method:
        subject = member_of(subject, steps[0].args[0].name)
    given = [each for step in steps[names_method:] for each in step.inputs]
    return Comparison("called", [subject, *given], details=frozenset(details))


def verified_call(steps: Sequence[Node]) -> Comparison:
    """Mockito's `verify(mock, times(2)).save(x)`, and its like in MockK, Moq and PHPUnit."""
    head, last = steps[0], steps[-1]
    inside = [each for step in steps for given in step.parts[1:] for each in given.walk()]
    said = {
        word for each in (*steps, *inside) if each.kind != "string" for word in words(each.name)
    }
    is_zero = any(
        each.name in ("times", "exactly") and each.parts[-1].name == "0"
        for each in inside
        if each.parts
    )
    is_denied = "never" in said or any(each.name == "wasNot" for each in inside)
    is_never = is_zero or is_denied or not {"not", "no", "zero"}.isdisjoint(words(head.name))
    entry = entry_for(head, "verifies") or {}
    is_open = said & _OPEN_COUNTS or (entry.get("open") and "times" not in said)
    is_any = head.name == "expects" and any(each.name == "any" for each in head.args)
    details = {"count"} if not (is_open or is_any) else set()
    details |= {"arguments"} if any(step.name == "with" for step in steps) else set()
    mock = (
        head.owner if head.owner and not means(head, "takes-mock") else next(iter(head.args), head)
    )
    calls = [
        each
        for each in inside
        if each.kind == "call" and not {*words(each.name)} & (_COUNTS | _OPEN_COUNTS)
    ]
    if last is not head:
        named = next(
            (step.args[0].name for step in steps if step.name == "method" and step.args), last.name
        )
        call, mock = last, member_of(mock, named)
    elif calls:  # the call stands in a callback
        call, mock = (
            calls[0],
            calls[0].parts[0] if mock.kind == "function" else member_of(mock, calls[0].name),
        )
    else:
        call = head
    given = [each for each in call.inputs if each.kind != "function"]
    counts = [
        each
        for each in head.parts[1:]
        if each.kind in ("pair", "call") and each.origin is not mock.origin
    ]
    return Comparison(
        "not called" if is_never else "called",
        [mock, *given, *counts[-1:]],
        details=frozenset(details),
    )


def takes_anything(found: Comparison) -> bool:
    """Whether every outcome of the code meets it, although it reads like a check."""
    if not found.operands:
        return False
    kind, (subject, *others) = found.kind, found.operands
    if kind == "true":
        is_a_text = subject.kind == "string" and subject.name[:1].isalpha() and not found.is_exact
        return is_a_text or (
            subject.kind == "function" and not subject.name and subject.text[0] == "("
        )
    if kind == "above":
        return (
            subject.name in subject.source.listed("never-negative")
            and found.slack == 0
            and found.is_inclusive
        )
    if others and kind in ("among", "part"):
        value, choices = (subject, others[0]) if kind == "among" else (others[0], subject)
        listed = {each.name for each in choices.parts} if choices.kind == "list" else set()
        # Either answer, or success as well as a server's error.
        is_any_status = listed >= {"200", "500"} and "status" in words(value.name)
        if is_any_status or (listed >= {"true", "false"} and value.kind not in LITERALS):
            return True
    written = {"".join(each.origin.text.split()) for each in others[:1]}
    if kind == "part":
        return not written.isdisjoint(subject.source.listed("part-of-anything"))
    return kind == "equal" and not written.isdisjoint(subject.source.listed("equals-anything"))


def gives_an_unread_verdict(node: Node, test: Node) -> bool:
    """`return total() == 5` or `return False`, to a runner that takes no notice of it."""
    is_returned = (node.kind, node.name) == ("exit", "return") and node.scope is test
    if not (
        is_returned and node.parts and "ignores-what-a-test-returns" in node.source.packs.lists
    ):
        return False
    return (node.parts[0].kind, node.parts[0].name) in (("op", "=="), ("constant", "false"))


def only_logs_a_mismatch(node: Node) -> bool:
    """`if got != 7 { t.Logf(...) }`. To log an error may be to see that nothing crashes."""
    asked = node.parts[0] if node.kind == "if" else node
    is_unequal = asked.name == "not" and asked.parts[:1] and "equal" in words(asked.parts[0].name)
    if asked is node or asked.kind != "op" or not (asked.name == "!=" or is_unequal):
        return False
    steps = [each for block in node.parts[1:] for each in block.parts]
    # Any other `return` is more likely a condition for the code to run at all.
    is_idle = all(means(step, "logs") or step.text.lower() == "return false" for step in steps)
    return is_idle and not any(each.name in ("null", "") for each in asked.parts)


def member_of(owner: Node, name: str) -> Node:
    member = owner.copy([owner])
    member.kind, member.name = "member", name
    return member


def _details(step: Node) -> Iterator[Node]:
    """A step's arguments, less callbacks, the code under test and the error itself."""
    given, options = step.args, step.options
    if most := (entry_for(step, "error-details") or {}).get("most"):
        given, options = given[:most], {} if len(given) > most else options
    named = (
        each.parts[0]
        for each in step.parts[1:]
        if each.kind == "pair" and each.name in options and each.name != "msg"
    )
    for each in (*given, *named):
        written = each.alias or each.origin.text
        is_passed_round = written in ("t", "err") or written[:-1] == "err" or each.name == "T"
        if (each.kind != "function" and not is_passed_round and "::" not in written[1:-7]) or (
            each.kind == "member" and each.name[:1].isupper()
        ):
            yield each


def _demand(step: Node, detail: Node, follows_subject: bool) -> str:
    says_message = step.source.has_word(step.name, "message-words") or step.name.startswith(
        "EqualErr"
    )
    is_made = detail.kind == "call" and bool(detail.args)
    if detail.kind in ("string", "map") or (is_made and detail.args[0].kind == "string"):
        return "" if means(step, "own-message") and not says_message else "message"
    names = [each.name for each in (detail.parts if detail.kind == "list" else [detail])]
    if names and all(name.rpartition(".")[2][:1].isupper() for name in names):
        return "" if any(name in step.source.listed("any-error") for name in names) else "error"
    return "given" if follows_subject or says_message or step.options or "Is" in step.name else ""
