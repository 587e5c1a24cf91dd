"""What a test needs a fixed wait for, going by what it does afterwards."""

from __future__ import annotations

from itertools import chain, islice, takewhile
from typing import TYPE_CHECKING, Literal

from mihenk.syntax.assertions.claims import claim_of
from mihenk.syntax.assertions.finding import asserts
from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.bindings import binding_of
from mihenk.syntax.callees import means
from mihenk.syntax.comments import comment_on
from mihenk.syntax.expansion import expanded, plain
from mihenk.syntax.facts.clock_reads import reading_of
from mihenk.syntax.flow import beside, following, loops_around, preceding, runner_of
from mihenk.syntax.helpers import definition_of
from mihenk.syntax.in_force import is_tear_down
from mihenk.syntax.suites import role_of, titles
from mihenk.syntax.values import number_of, unit_of
from mihenk.syntax.words import words

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from mihenk.syntax.assertions.claims import Claim
    from mihenk.syntax.assertions.conditions import Comparison
    from mihenk.syntax.facts.sleep_calls import Pause
    from mihenk.syntax.node import Node

# That something has happened, that nothing has, or that the clock has moved. `order` is for a test
# that goes on to wait for the work itself, and `unchecked` for one that checks nothing. `turn` is
# for a turn of the event loop.
Needs = Literal["event", "no-event", "time", "order", "unchecked", "turn"]
_FEW_STEPS = 4
_AS_BEFORE = ("equal", "called", "size")
_STARTS_WORK = ("launching-words", "starting-words")
_INSTANT = 0.02
_MOMENT = 0.1
_NEGATIVE = ("false", "null", "empty", "lacks", "not called", "not exists", "runs")


def needs_of(node: Node, pause: Pause | None = None) -> Needs:
    runner = runner_of(node)
    role, later = role_of(runner) if runner else "", list(following(node, runner))
    if runner and role == "hook" and is_tear_down(runner):
        return "unchecked"
    if _watches(node):
        return "no-event"
    # Its checks are those up to the next thing that the test does.
    direct = _checks_in(takewhile(_only_looks, later))
    checks = direct or _checks_in(later)
    if any(_compares_instants(each, node) for each in checks) or _outlasts_a_limit(pause):
        return "time"
    if pause and _only_moves_the_clock(pause):
        return "time"
    if checks and not direct and claim_of(checks[0]).mirrors == "unchanged":
        return "no-event"
    if direct and (
        node.source.has_word(comment_on(later[0]), "no-change-words")
        or _expects_no_change(direct, _checks_in(preceding(node, runner)))
        or _is_as_the_test_left_it(direct[0], node)
    ):
        return "no-event"
    if not (pause and pause.in_browser) and _waits_first(later):
        return "order"
    acts = (each.kind in ("call", "assign", "with") and not _winds_down(each) for each in later)
    if role == "case" and not (checks or any(acts)):
        return "unchecked"
    return _in_a_case(pause, is_checked=bool(direct)) if pause and role == "case" else "event"


def _in_a_case(pause: Pause, *, is_checked: bool) -> Needs:
    if pause.in_browser:
        return "event"
    if not (is_checked or _may_await_work(pause)):
        return "time"
    return "turn" if _only_turns_the_loop(pause) else "event"


def _may_await_work(pause: Pause) -> bool:
    """Whether anything shows that work goes on while the test, which then acts, is asleep."""
    sleep, source = pause.node, pause.node.source
    steps = islice(preceding(sleep, runner_of(sleep)), _FEW_STEPS)
    earlier = [each for step in steps for each in step.walk() if each.kind in ("call", "later")]
    said = " ".join(each.name for each in earlier)
    # Nobody counts on a process or a server being ready within an instant.
    is_an_instant = (pause.seconds or _MOMENT) <= _INSTANT
    return (
        source.has_word(said, "runs-later-words")
        or source.has_word(comment_on(sleep.statement), "waiting-words")
        or (not is_an_instant and any(source.has_word(said, each) for each in _STARTS_WORK))
    )


def _only_turns_the_loop(pause: Pause) -> bool:
    """Mocks answer at once, so on a single thread they are done before any timer fires."""
    node, runner = pause.node, runner_of(pause.node)
    is_brief = node.is_awaited and "runs-on-one-thread" in node.source.packs.lists
    if not (runner and is_brief and (pause.seconds or _MOMENT) < _MOMENT):
        return False
    calls = (each for each in runner.walk() if each.kind == "call" and each.start < node.start)
    set_up = chain([runner], filter(None, map(definition_of, calls)))
    return any(node.source.has_word(each.text, "stand-in-words") for each in set_up)


def _checks_in(statements: Iterable[Node]) -> list[Comparison]:
    return [each for step in statements for found in found_in(step) for each in found.comparisons]


def _only_looks(statement: Node) -> bool:
    is_aside = means(statement, "logs") or means(statement, "bookkeeping")
    return statement.kind == "assign" or is_aside or asserts(statement)


def _watches(sleep: Node) -> bool:
    """Whether a loop does nothing but pause and check, which shows that something stays so."""
    loop = next(loops_around(sleep), None)
    steps = loop.parts[-1].parts if loop and loop.kind == "loop" and loop.name == "each" else ()
    others = [each for each in steps if not each.holds(sleep)]
    counts = bool(steps) and loop is not None and loop.parts[0].name == "_"
    return counts and any(map(asserts, others)) and all(map(_only_looks, others))


def _outlasts_a_limit(pause: Pause | None) -> bool:
    """Whether its length is worked out from how long something lives."""
    length = expanded(pause.duration) if pause and pause.duration else None
    names = (each.alias or each.name for each in length.walk()) if length else ()
    return length is not None and length.source.has_word(" ".join(names), "lifetime-words")


def _only_moves_the_clock(pause: Pause) -> bool:
    """It stands between two readings or prints, or says that it is for an expiry or time stamps."""
    source, (line, _) = pause.node.source, pause.node.lines
    sides = [beside(pause.node, step) for step in (-1, 1)]
    if all(each and each.kind == "assign" and reading_of(each.parts[-1]) for each in sides):
        return True
    is_between_logs = all(each and means(each, "logs") for each in sides)
    if is_between_logs and (pause.seconds or _MOMENT) <= _INSTANT:
        return True
    if source.has_word(comment_on(pause.node.statement), "running-out-words"):
        return True
    said = source.text[source.offset_of(max(line - 1, 1)) : source.offset_of(line + 1)]
    return (pause.seconds or _MOMENT) < _MOMENT and source.has_word(said, "stamp-words")


def _expects_no_change(checks: Sequence[Comparison], before: Sequence[Comparison]) -> bool:
    earlier = [claim_of(each) for each in before]
    telling = [each for each in checks if not _is_only_a_guard(each)] or checks
    # The first check is the one that the wait is for, unless it only looks for errors.
    first = claim_of(telling[0])
    is_a_guard = any(word.startswith("err") for word in words(" ".join(first.written)))
    return all(held_before(each, earlier) for each in (telling if is_a_guard else telling[:1]))


def _is_as_the_test_left_it(found: Comparison, sleep: Node) -> bool:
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
        return plain(next(iter(look.args), look.owner or look)) if is_there else ""
    return plain(subject) if claim.kind == "exists" else ""


def _makes_or_removes(call: Node, path: str) -> bool:
    is_one = means(call, "writes-file") or means(call, "makes-file")
    if not (is_one or call.source.has_word(call.name, "removing-words")):
        return False
    return any(plain(expanded(each)) == path for each in (*call.args[:1], call.owner) if each)


def _literals(nodes: Iterable[Node]) -> list[Node]:
    return [each for node in nodes for each in node.walk() if each.kind in ("string", "number")]


def _waits_first(later: Sequence[Node]) -> bool:
    """Whether the test waits for the work itself before it checks anything."""
    for statement in later:
        if any(map(_joins, statement.walk(into_functions=False))):
            return True
        if next(found_in(statement), None):
            break
    return False


def _joins(node: Node) -> bool:
    if node.kind != "call":
        return node.is_awaited and node.kind == "name"
    has_limit = "timeout" in node.options or any(unit_of(each.name) for each in node.args[1:2])
    if node.source.has_word(node.name, "joining-words", slice(1)):
        return not node.args or has_limit or node.is_awaited
    return has_limit and means(node, "wait") and not means(node, "sends")


def _winds_down(statement: Node) -> bool:
    return statement.source.has_word(statement.name, "winding-down-words") or means(
        statement, "logs"
    )


def _is_only_a_guard(found: Comparison) -> bool:
    is_no_error = found.kind == "null" and found.operands[0].alias.startswith("err")
    return is_no_error or found.kind == "exists"


def _compares_instants(found: Comparison, sleep: Node) -> bool:
    """Whether it needs a time stamp from after the sleep to be later than one from before."""
    if found.kind not in ("above", "below", "differs") or len(found.operands) < 2:
        return False
    source, sides = sleep.source, found.operands[:2]
    is_lower_bound = found.kind == "above" or number_of(sides[1]) is None
    said = (plain(each, written=True) for each in sides)
    return is_lower_bound and any(source.has_word(each, "instant-words") for each in said)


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
    if {"try", "err"}.issubset(words(subject.origin.statement.text[:200])):
        return True  # `try_recv().is_err()`: nothing has come
    # "No longer running" is something that has happened, and "still running" is not.
    is_ongoing = subject.source.has_word(" ".join(claim.written), "ongoing-words", slice(-2, None))
    return claim.kind == "true" if is_ongoing else _is_negative(claim.kind)


def _is_negative(kind: str) -> bool:
    """Also that of a matcher which we do not know, such as `isNotDone` or `assertNothingSent`."""
    return kind in _NEGATIVE or (kind.startswith(("not ", "nothing_")) and kind != "not type")


def _stays_within_a_reading(found: Comparison) -> bool:
    """Whether it is compared with a copy or a count of itself, which the test took earlier."""
    if found.kind not in ("equal", "below") or len(found.operands) < 2:
        return False
    subject, other = found.operands[:2]
    binding = binding_of(other.origin) if other.kind == "name" else None
    taken = binding.value if binding else other if other.alias else None
    is_a_copy = taken is not None and (taken.kind == "list" or plain(taken) == plain(subject))
    return bool(taken and is_a_copy and plain(subject) in plain(taken) and subject.kind != "number")
