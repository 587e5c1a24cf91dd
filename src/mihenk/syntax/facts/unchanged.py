"""Checks after a wait that would have passed without it."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from mihenk.syntax.assertions.claims import claim_of
from mihenk.syntax.bindings import binding_of
from mihenk.syntax.callees import means
from mihenk.syntax.comments import comment_on
from mihenk.syntax.expansion import expanded, plain
from mihenk.syntax.flow import preceding, runner_of
from mihenk.syntax.node import LITERALS
from mihenk.syntax.suites import titles
from mihenk.syntax.values import number_of
from mihenk.syntax.words import words

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from mihenk.syntax.assertions.claims import Claim
    from mihenk.syntax.assertions.conditions import Comparison
    from mihenk.syntax.node import Node

_AS_BEFORE = ("equal", "called", "size")
_NEGATIVE = ("false", "null", "empty", "lacks", "not called", "not exists", "runs")


def expects_no_change(
    checks: Sequence[Comparison], before: Sequence[Comparison], *, is_direct: bool
) -> bool:
    """`is_direct` is for checks that come straight after the wait."""
    earlier = [claim_of(each) for each in before]
    telling = [each for each in checks if not is_only_a_guard(each)] or checks
    # The first check is the one that the wait is for, unless it only looks for errors.
    first = claim_of(telling[0])
    is_a_guard = any(word.startswith("err") for word in words(" ".join(first.written)))
    needed = telling[:1] if is_direct and not is_a_guard else telling
    # That something has come at all is what a wait is for, wherever that check stands.
    needed = [*needed, *(each for each in telling if each.kind == "above" and each.slack == 0)]
    is_telling = not is_only_a_guard(telling[0]) or (is_direct and not is_of_an_action(telling[0]))
    return is_telling and all(held_before(each, earlier) for each in needed)


def is_of_an_action(guard: Comparison) -> bool:
    """`_, err := net.Dial(…)` fails until the server is up, whereas `ctx.Err()` only looks."""
    calls = (each for one in guard.operands[:1] for each in one.chain if each.kind == "call")
    acts = (c for c in calls if c.inputs and not c.source.has_word(c.name, "presence-words"))
    return is_only_a_guard(guard) and guard.kind == "null" and any(acts)


def is_as_the_test_left_it(found: Comparison, sleep: Node) -> bool:
    """Whether it looks for a file or a value that the test itself put there before the wait."""
    source, claim = sleep.source, claim_of(found)
    steps = (step.walk(into_functions=False) for step in preceding(sleep, runner_of(sleep)))
    calls = [each for step in steps for each in step if each.kind == "call"]
    if not (claim.subjects and found.operands):
        return False
    path = _path_that_must_be_there(claim, found.operands[0])
    latest = next((each for each in calls if _makes_or_removes(each, path)), None) if path else None
    if latest:
        return not source.has_word(latest.name, "removing-words")
    # A store may take a moment to show a new value, so the test must say that this one stays.
    said = " ".join((*titles(sleep)[-1:], comment_on(sleep.statement)))
    values = {plain(each) for each in _literals(found.operands)}
    puts = (each for each in calls if source.has_word(each.name, "storing-words", slice(1)))
    return (
        bool(values)
        and source.has_word(said, "staying-words")
        and any(values <= {*map(plain, _literals([expanded(each)]))} for each in puts)
    )


def _path_that_must_be_there(claim: Claim, subject: Node) -> str:
    look = next((each for each in subject.chain[::-1] if each.kind == "call"), subject)
    if subject.source.has_word(look.name, "presence-words"):
        # Go's `os.Stat` gives no error.
        is_there = claim.kind == "true" or (claim.kind == "null" and subject.kind == "index")
        return _path_in(look) if is_there else ""
    return plain(subject) if claim.kind == "exists" else ""


def _path_in(look: Node) -> str:
    """The `p` of `exists(p)` or `p.exists()`."""
    return plain(next(iter(look.args), look.owner or look))


def _is_made_by_the_test(look: Node) -> bool:
    steps = preceding(look.origin, runner_of(look.origin))
    calls = (each for step in steps for each in step.walk() if each.kind == "call")
    return any(_makes_or_removes(each, plain(look.args[0])) for each in calls)


def _makes_or_removes(call: Node, path: str) -> bool:
    is_one = means(call, "writes-file") or means(call, "makes-file")
    if not (is_one or call.source.has_word(call.name, "removing-words")):
        return False
    return any(plain(expanded(each)) == path for each in (*call.args[:1], call.owner) if each)


def _literals(nodes: Iterable[Node]) -> list[Node]:
    return [each for node in nodes for each in node.walk() if each.kind in ("string", "number")]


def is_only_a_guard(found: Comparison) -> bool:
    is_no_error = found.kind == "null" and found.operands[0].alias.startswith("err")
    return is_no_error or found.kind == "exists"


def held_before(found: Comparison, earlier: list[Claim]) -> bool:
    """Whether it would have passed without the wait, as far as the test shows."""
    claim = claim_of(found)
    others = " ".join(each.alias for each in found.operands[1:2] if found.kind in _AS_BEFORE)
    if claim.mirrors == "unchanged" or (
        others and found.operands[0].source.has_word(others, "earlier-words")
    ):
        return True
    if _stays_within_a_reading(found):
        return True
    same = next((each for each in earlier if each.subjects[:1] == claim.subjects[:1]), None)
    if same is not None:
        # It had waited for at least so many, and now makes sure that no more have come.
        had_come = same.kind == "above" and same.is_inclusive and same.expected == claim.expected
        return same.meaning == claim.meaning or (had_come and claim.kind in _AS_BEFORE)
    if found.kind in ("fail", "raises") or not found.operands:
        is_empty = "empty" in words(" ".join(claim.expected))  # `raises(queue.Empty)`
        return found.kind == "fail" or is_empty
    subject = (
        found.operands[0]
        if found.operands[0].kind not in ("number", "string")
        else found.operands[-1]
    )
    binding = binding_of(subject.origin) if subject.kind == "name" else None
    if binding and binding.value and claim.expected == (plain(binding.value),):
        return True  # it still has its first value
    if first := _first_value(subject):
        if first.kind == "constant" and claim.kind in ("true", "false"):
            return claim.kind == first.name
        if found.kind == "equal" and claim.expected:
            return claim.expected == (plain(first),)
    return _is_a_first_state(subject, found, claim)


def _is_a_first_state(subject: Node, found: Comparison, claim: Claim) -> bool:
    """Whether it is how such a thing stands before anything has happened."""
    look = subject.parts[0] if subject.kind == "index" else None
    if look and look.args and subject.source.has_word(look.name, "presence-words"):
        # Go's `os.Stat` gives an error for a file that is not there.
        return claim.kind == "exists" and not _is_made_by_the_test(look)
    if {"try", "err"}.issubset(words(subject.origin.statement.text[:200])):
        return True  # `try_recv().is_err()`: nothing has come
    # "No longer running" is something that has happened, and "still running" is not.
    said = subject.name if subject.args and not subject.alias else " ".join(claim.written)
    is_ongoing = subject.source.has_word(said, "ongoing-words", slice(-2, None))
    is_zero = found.kind == "equal" and any(number_of(each) == 0 for each in found.operands)
    if is_ongoing:
        return claim.kind == "true"
    return (is_zero or _is_negative(claim.kind)) and not _was_put_there(subject, claim)


def _was_put_there(subject: Node, claim: Claim) -> bool:
    """The test itself made the file, filled the collection or clicked to remove the element."""
    source, place = subject.source, subject.origin
    if any(means(each, "locator") for each in subject.chain):
        steps = (each for each in preceding(place, runner_of(place)) if means(each, "page-action"))
        return any(source.has_word(each.text, "removing-words") for each in islice(steps, 1))
    if subject.kind == "call" and source.has_word(subject.name, "presence-words"):
        wanted = _path_in(subject)
    else:
        wanted = "".join(claim.subjects[:1]) if claim.kind in ("empty", "null") else ""
    for step in preceding(place, runner_of(place)) if wanted else ():
        call = step.parts[-1] if step.kind == "assign" else step
        if call.kind != "call":
            continue
        if _makes_or_removes(call, wanted):
            return not source.has_word(call.name, "removing-words")
        if call.owner and plain(expanded(call.owner)) == wanted:
            if source.has_word(call.name, "emptying-words"):
                return False
            if source.has_word(call.name, "filling-words", slice(1)):
                return True
    return False


def _first_value(subject: Node) -> Node | None:
    """The `1` of `CountDownLatch(1).getCount()`, unless the test itself has changed that since."""
    holder = next((s for s in subject.chain if means(s, "starts-as-given")), None)
    if holder is None or not holder.alias:
        return None
    place = subject.origin
    steps = preceding(place, runner_of(place))
    if any(each.kind == "call" and each.chain[0].text == holder.alias for each in steps):
        return None
    while holder.args and means(holder, "starts-as-given"):
        holder = holder.args[0]
    return holder if holder.kind in LITERALS else None


def _is_negative(kind: str) -> bool:
    """Also that of a matcher which we do not know, such as `isNotDone` or `assertNothingSent`."""
    return kind in _NEGATIVE or (kind.startswith(("not ", "nothing_")) and kind != "not type")


def _stays_within_a_reading(found: Comparison) -> bool:
    """Whether it is compared with a copy or a count of itself, which the test took earlier."""
    if found.kind not in ("equal", "size", "below") or len(found.operands) < 2:
        return False
    subject, other = found.operands[:2]
    binding = binding_of(other.origin) if other.kind == "name" else None
    taken = binding.value if binding else other if other.alias else None
    if taken and found.kind == "size":
        return taken.name in taken.source.listed("measures") and plain(subject) in plain(taken)
    is_a_copy = taken is not None and (taken.kind == "list" or plain(taken) == plain(subject))
    return bool(taken and is_a_copy and plain(subject) in plain(taken) and subject.kind != "number")
