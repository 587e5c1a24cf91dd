"""What a test needs a fixed wait for, going by what it does afterwards."""

from __future__ import annotations

from itertools import islice, takewhile
from typing import TYPE_CHECKING, Literal

from mihenk.syntax.assertions.claims import claim_of
from mihenk.syntax.assertions.finding import asserts
from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.callees import means
from mihenk.syntax.comments import comment_on
from mihenk.syntax.expansion import expanded, plain
from mihenk.syntax.facts.background_work import (
    follows_a_goroutine,
    follows_a_real_start,
    follows_only_a_file_change,
    may_be_under_way,
    only_turns_the_loop,
    outlasts_a_setting,
)
from mihenk.syntax.facts.clock_reads import reading_of
from mihenk.syntax.facts.unchanged import (
    expects_no_change,
    held_before,
    is_as_the_test_left_it,
    is_of_an_action,
    is_only_a_guard,
)
from mihenk.syntax.flow import (
    beside,
    branches_around,
    following,
    is_counted,
    loops_around,
    preceding,
    runner_of,
)
from mihenk.syntax.in_force import is_tear_down
from mihenk.syntax.suites import role_of, titles
from mihenk.syntax.values import is_literal, number_of, unit_of

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from mihenk.syntax.assertions.conditions import Comparison
    from mihenk.syntax.assertions.listing import Found
    from mihenk.syntax.facts.sleep_calls import Pause
    from mihenk.syntax.node import Node

# That something has happened, that nothing has, or that the clock has moved. `order` is for a test
# that goes on to wait for the work itself, and `unchecked` for one that checks nothing. `turn` is
# for a turn of the event loop.
Needs = Literal["event", "no-event", "time", "order", "unchecked", "turn"]
_INSTANT = 0.02
_MOMENT = 0.1


def needs_of(node: Node, pause: Pause | None = None) -> Needs:
    runner = runner_of(node)
    role = role_of(runner) if runner else ""
    later = [each for each in following(node, runner) if not _is_an_aside(each)]
    if runner and role == "hook" and (is_tear_down(runner) or _follows_a_yield(node, runner)):
        return "unchecked"
    if _watches(node):
        return "no-event"
    # Its checks are those up to the next thing that the test does.
    direct = _checks_in(takewhile(_only_looks, later))
    checks = direct or _checks_in(later)
    if any(_compares_instants(each, node) for each in checks) or _is_said_to_pass_time(node):
        return "time"
    if pause and (_only_moves_the_clock(pause) or _holds_a_press(node, later)):
        return "time"
    if checks and _finds_nothing_new(node, later, checks, is_direct=bool(direct)):
        return "no-event"
    only_acts = direct and all(map(is_of_an_action, direct)) and not follows_a_goroutine(node)
    if only_acts or _waits_first(later, in_browser=bool(pause and pause.in_browser)):
        return "order"
    if checks and all(_holds_either_way(each, node) for step in later for each in found_in(step)):
        return "unchecked"
    # A browser's driver waits before it acts, so there only a check can come too early.
    steps = () if pause and pause.in_browser else later
    acts = (each.kind in ("call", "assign", "with") and not _winds_down(each) for each in steps)
    if role == "case" and (not (checks or any(acts)) or _is_for_no_check(later)):
        return "unchecked"
    if pause is None or pause.in_browser or role != "case":
        return "event"
    return _in_a_case(pause, later, is_checked=bool(direct))


def needs_of_callback(timer: Node, seconds: float | None) -> Needs:
    """For `setTimeout(() => { expect(...); done(); }, 50)`."""
    checks = _checks_in(timer.args[:1])
    if checks and all(held_before(each, []) for each in checks):
        return "no-event"
    return "turn" if only_turns_the_loop(timer, seconds) else "event"


def _in_a_case(pause: Pause, later: Sequence[Node], *, is_checked: bool) -> Needs:
    node, seconds = pause.node, pause.seconds
    if not (is_checked or may_be_under_way(node, seconds)) or follows_only_a_file_change(node):
        return "time"
    if node.is_awaited and only_turns_the_loop(node, seconds):
        return "turn"
    is_between_steps = not (is_checked or (later and _stops(later[0])))
    is_brief = seconds is not None and seconds <= _MOMENT
    return "order" if is_between_steps and is_brief and not follows_a_real_start(node) else "event"


def _follows_a_yield(node: Node, fixture: Node) -> bool:
    return any(at < node.start for at in node.source.offsets("yield", fixture))


def _checks_in(statements: Iterable[Node]) -> list[Comparison]:
    return [each for step in statements for found in found_in(step) for each in found.comparisons]


def _holds_either_way(found: Found, sleep: Node) -> bool:
    """It cannot fail, or it is made only if something has come."""
    branches = branches_around(found.place, runner_of(sleep))
    own = (each for each in branches if each.node.kind == "if" and not each.node.holds(sleep))
    is_optional = any(each.condition is not found.place and not each.has_other_arm for each in own)
    return is_optional or not any(claim_of(each).demands for each in found.comparisons)


def _is_an_aside(statement: Node) -> bool:
    step = statement.parts[0] if statement.kind == "later" else statement
    gives_nothing = step.name in step.source.listed("gives-the-value") and not step.owner
    return means(step, "logs") or means(step, "bookkeeping") or gives_nothing


def _only_looks(statement: Node) -> bool:
    reads_again = statement.source.has_word(statement.name, "rereading-words", slice(1))
    if statement.kind == "assign":
        return not (statement.parts[-1].kind == "call" and _stops(statement.parts[-1]))
    is_a_look = reads_again and not means(statement, "page-leave")
    return is_a_look or _is_an_aside(statement) or asserts(statement)


def _watches(sleep: Node) -> bool:
    """Whether a loop does nothing but pause and check, which shows that something stays so."""
    loop = next(loops_around(sleep), None)
    if loop is None or loop.kind != "loop":
        return False
    others = [each for each in loop.parts[-1].parts if not each.holds(sleep)]
    if not (any(map(asserts, others)) and all(map(_only_looks, others))):
        return False
    if loop.name == "each" and loop.parts[0].name == "_":
        return True
    # A check that uses the count expects something new in each round.
    counter = loop.parts[0] if loop.name == "each" else next(iter(loop.parts[0].parts), loop)
    checked = (each for found in _checks_in(others) for each in found.operands)
    is_used = any(each.name == counter.name for operand in checked for each in operand.walk())
    return is_counted(loop) and not is_used


def _holds_a_press(sleep: Node, later: Sequence[Node]) -> bool:
    """The wait is a part of a gesture: the pointer is down, and is next moved or let go."""

    listed = sleep.source.listed
    presses, releases = listed("pointer-presses"), listed("pointer-releases")

    def has(step: Node, *events: str) -> bool:
        return any(each in step.text.lower() for each in events)

    step = next((each for each in later if each.kind != "assign"), None)
    if step is None or asserts(step) or not has(step, *listed("pointer-moves"), *releases):
        return False
    earlier = preceding(sleep, runner_of(sleep))
    latest = next((e for e in earlier if has(e, *presses, *releases)), None)
    return latest is not None and not has(latest, *releases)


def _is_said_to_pass_time(sleep: Node) -> bool:
    """Its comment or its test's title speaks of time that runs out, or it stands for slow work."""
    has_word, said = sleep.source.has_word, comment_on(sleep.statement)
    return (
        has_word(said, "running-out-words")
        or has_word(f"{said} {''.join(titles(sleep)[-1:])}", "timer-words")
        or (has_word(said, "pretending-words") and not has_word(said, "waiting-words"))
    )


def _only_moves_the_clock(pause: Pause) -> bool:
    """It outlasts a limit, has a random length, or stands between two readings or prints."""
    node, source, (line, _) = pause.node, pause.node.source, pause.node.lines
    length = list(expanded(pause.duration).walk()) if pause.duration else []
    names = " ".join(each.alias or each.name for each in length)
    if source.has_word(names, "lifetime-words") or source.has_word(names, "generator-words"):
        return True
    if not pause.in_browser and outlasts_a_setting(node, pause.seconds, length):
        return True
    sides = [beside(node, step) for step in (-1, 1)]
    if all(each and each.kind == "assign" and _reads_a_clock(each.parts[-1]) for each in sides):
        return True
    is_between_logs = all(each and means(each, "logs") for each in sides)
    if is_between_logs and (pause.seconds or _MOMENT) <= _INSTANT:
        return True
    said = source.text[source.offset_of(max(line - 1, 1)) : source.offset_of(line + 1)]
    return (pause.seconds or _MOMENT) < _MOMENT and source.has_word(said, "stamp-words")


def _reads_a_clock(value: Node) -> bool:
    return bool(reading_of(value)) or value.source.has_word(value.name, "now-words")


def _finds_nothing_new(
    sleep: Node, later: Sequence[Node], checks: Sequence[Comparison], *, is_direct: bool
) -> bool:
    if is_direct and (
        sleep.source.has_word(comment_on(later[0]), "no-change-words")
        or sleep.source.has_word(comment_on(sleep.statement), "unwanted-words")
        or is_as_the_test_left_it(checks[0], sleep)
    ):
        return True
    if not is_direct and any(_makes_a_result(each) for each in later):
        return claim_of(checks[0]).mirrors == "unchanged"
    # What a check saw before its record was emptied says nothing of how things stand.
    steps = takewhile(
        lambda step: not _empties(step, checks[0]), preceding(sleep, runner_of(sleep))
    )
    return expects_no_change(checks, _checks_in(steps), is_direct=is_direct)


def _empties(step: Node, found: Comparison) -> bool:
    """`sent.clear()`, for a check of `sent`."""
    is_named_so = step.source.has_word(step.name, "emptying-words")
    if step.kind != "call" or step.args or step.is_awaited or not (step.owner and is_named_so):
        return False
    record = plain(expanded(step.owner))
    return any(plain(each) == record for operand in found.operands for each in operand.chain)


def _makes_a_result(statement: Node) -> bool:
    """The step that gives it may be the one that needs the wait."""
    return statement.kind not in ("call", "assert", "loop", "if")


def _is_for_no_check(later: Sequence[Node]) -> bool:
    """It lets a page settle for a picture, or work run until the test stops it and sees it stop."""
    calls = [each for step in later[:1] if step.kind in ("call", "assign") for each in step.walk()]
    if not any(each.kind == "call" and _stops(each) for each in calls):
        return any(means(each, "takes-a-picture") for each in calls)
    return all(
        held_before(each, [])
        or later[0].source.has_word(" ".join(map(plain, each.operands)), "stopped-words")
        for each in _checks_in(later)
        if not is_only_a_guard(each)
    )


def _waits_first(later: Sequence[Node], *, in_browser: bool) -> bool:
    """Whether the test waits for the work itself before it checks anything."""
    # To name a part of a page is not yet to read it.
    acting = (each for each in later if not _only_declares(each))
    first = next((each for each in acting if not (in_browser and _only_names(each))), None)
    if first and _waits_by_itself(first, in_browser=in_browser):
        return True
    is_stopped = False
    for index, statement in enumerate(() if in_browser else later):
        steps = list(statement.walk(into_functions=False))
        if any(map(_joins, steps)):
            # Work that is stopped has got only as far as the sleep let it.
            return not (is_stopped and any(map(_counts, _checks_in(later[index:]))))
        if next(found_in(statement), None):
            break
        is_stopped = is_stopped or any(each.kind == "call" and _stops(each) for each in steps)
    return False


def _only_declares(statement: Node) -> bool:
    return statement.kind == "assign" and all(map(is_literal, statement.parts[1:]))


def _only_names(statement: Node) -> bool:
    value = statement.parts[-1] if statement.kind == "assign" else None
    return bool(value and not value.is_awaited and any(means(s, "list") for s in value.chain))


def _waits_by_itself(statement: Node, *, in_browser: bool) -> bool:
    """It tries until something holds, as a browser's driver also does before it acts."""
    source = statement.source
    steps = list(statement.walk(into_functions=source.grammar.has_bare_calls))
    if any(means(each, "page-read") or means(each, "sleep") for each in steps):
        return False
    is_named_so = source.has_word(statement.name, "polling-words", slice(1)) and not any(
        number_of(each) for each in statement.args[:1]
    )
    is_an_action = statement.owner is not None and source.has_word(
        statement.name, "acting-words", slice(1)
    )
    has_a_page = in_browser or source.mentions("page-leave")
    return (
        is_named_so
        or (in_browser and is_an_action)
        or any(means(each, "polls") or (has_a_page and means(each, "page-wait")) for each in steps)
    )


def _joins(node: Node) -> bool:
    if node.kind != "call":
        is_received = (node.kind, node.name, len(node.parts)) == ("op", "<-", 1)
        is_a_result = is_received and node.parts[0].kind == "name" and not _may_not_wait(node)
        return is_a_result or (node.is_awaited and node.kind == "name")
    if node.is_awaited and means(node, "awaits-all"):
        return True
    has_limit = "timeout" in node.options or any(unit_of(each.name) for each in node.args[1:2])
    if node.source.has_word(node.name, "joining-words", slice(1)) or means(node, "joins"):
        return not node.args or has_limit or node.is_awaited
    return has_limit and means(node, "wait") and not means(node, "sends")


def _may_not_wait(received: Node) -> bool:
    """Whether it is an arm of a `select` that has a default."""
    choices = (each for each in received.ancestors(received.scope) if each.kind == "switch")
    return any(len(arm.parts) == 1 for choice in islice(choices, 1) for arm in choice.parts)


def _stops(call: Node) -> bool:
    has_word = call.source.has_word
    return has_word(call.name, "interrupt-words") or has_word(call.name, "winding-down-words")


def _counts(found: Comparison) -> bool:
    """Whether it needs some number of things to have been done."""
    is_a_number = any(number_of(each) for each in found.operands[:2])
    is_a_count = found.kind in ("size", "called") or claim_of(found).kind == "size"
    return is_a_count or (found.kind in ("equal", "above") and is_a_number)


def _winds_down(statement: Node) -> bool:
    return statement.source.has_word(statement.name, "winding-down-words")


def _compares_instants(found: Comparison, sleep: Node) -> bool:
    """Whether it needs the clock to have moved, as for a later time stamp."""
    calls = (each.name for each in found.operands if each.kind == "call")
    if sleep.source.has_word(" ".join(calls), "running-out-words"):
        return True  # `token.is_expired()`
    source, sides = sleep.source, found.operands[:2]
    is_read_twice = (
        len(sides) == 2 and sides[0].kind == "call" and plain(sides[0]) == plain(sides[1])
    )
    if is_read_twice and source.has_word(sides[0].name, "instant-words"):
        return True  # whatever the variables that keep the readings are called
    if found.kind not in ("above", "below", "differs") or len(sides) < 2:
        return False
    is_lower_bound = found.kind == "above" or number_of(sides[1]) is None
    said = (plain(each, written=True) for each in sides)
    return is_lower_bound and any(source.has_word(each, "instant-words") for each in said)
