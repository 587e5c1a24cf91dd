"""A timed wait of a second or less that the test needs to succeed."""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import TYPE_CHECKING

from mihenk.languages.assertions import assertion_around
from mihenk.languages.names import has_word
from mihenk.languages.tree import end, parts, start
from mihenk.languages.values import options, unit_of
from mihenk.rules.flaky.arrangements import Arrangement, fake_timers

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.languages.idioms import Wait
    from mihenk.languages.model import Call
    from mihenk.rules.flaky.file import File
    from mihenk.rules.rule import Hit

ID = "short-timeout"

_LONGEST_SECONDS = 1.0
_STARTS_WITH_A_TIME = (
    r"\w+[( ]\s*(\.?\d|[A-Z_]{3}|[^\n,)]*(?i:time|second|milli|wait|duration|limit))"
)
_EXPECTS_NOTHING = r"(?i)false|falsy|falsey|\bnot?\b|not_|_not|_no_|refute|null|\bnil|None|Empty|!"
_NEGATIONS = "not no never hidden"
_RETRIES = r"(?i)eventually|retry|until|poll|toPass|assert_?With_?Timeout"
_ABOUT_TIMING_OUT = r"(?i)time[sd]?[ _-]?out"


def check(file: File) -> Iterator[Hit]:
    found = [*_short_waits(file), *_short_alarms(file)]
    virtual_time = Arrangement(file, fake_timers) if found else None
    for call, seconds in found:
        if virtual_time and not virtual_time.covers(call.node):
            node, first, last = file.own_lines(call)
            place = (node, first, first if call.block else last)
            yield file.hit(ID, place, "limit", limit=f"{seconds * 1000:g} ms")


def _short_waits(file: File) -> Iterator[tuple[Call, float]]:
    for wait in file.idioms.waits:
        for call in _candidates(file, wait):
            seconds = _limit(file, call, wait)
            if seconds and 0 < seconds <= _LONGEST_SECONDS and _must_succeed(file, call, wait):
                yield call, seconds


def _candidates(file: File, wait: Wait) -> list[Call]:
    """Names such as `get` and `join` are too common to look at each, so the text narrows them."""
    text, keywords = file.text, file.vocabulary.offsets(wait.keyword)
    starts_with_a_time = re.compile(_STARTS_WITH_A_TIME).match

    def may_have_a_limit(offset: int) -> bool:
        index = bisect_left(keywords, offset)
        if index < len(keywords) and keywords[index] - offset < wait.reach:
            return True
        return wait.position is not None and bool(wait.position or starts_with_a_time(text, offset))

    return file.calls(wait.calls, may_have_a_limit)


def _limit(file: File, call: Call, wait: Wait) -> float | None:
    """In seconds."""
    given = call.args[wait.position :] if wait.position is not None else []
    node = options(call).get(wait.keyword) or next(iter(given), None)
    quantity = file.values.quantity(node) if node else None
    if quantity is None or quantity.in_seconds:
        return quantity.amount if quantity else None
    # Java: `await(1, TimeUnit.SECONDS)`
    unit = unit_of(given[1].text()) if len(given) > 1 and given[1].text()[-1:] == "S" else wait.unit
    return quantity.amount * unit if unit else None


def _must_succeed(file: File, call: Call, wait: Wait) -> bool:
    course = file.course
    if course.is_polling(call.node) or _is_retried(file, call) or course.may_fail(call.node):
        return False
    if (taker := file.source.taker(call.node)) and taker in file.idioms.stubs:
        return False
    if wait.raises:
        whole = file.source.outermost(call)
        is_negative = (
            has_word(" ".join(whole.names[max(0, len(call.names) - 1) :]), _NEGATIONS)
            or "not" in call.names
        )
        is_the_subject = any(
            re.search(_ABOUT_TIMING_OUT, each) for each in file.titles(call.node)[-2:]
        )
        return not is_negative and not is_the_subject and _serves_a_test(file, call)
    assertion = assertion_around(file.source, call.node)
    if assertion is None:
        return _is_checked_next(file, call)
    around = file.text[start(assertion.node) : start(call.node)]
    if assertion.call:
        around += file.text[end(call.node) : end(assertion.node)]
    around = re.sub(r"""["'].*["']""", "", around).replace("NotNull", "").replace("IsNotNone", "")
    fails_if_true = assertion.node.kind() in file.language.conditionals
    return bool(re.search(_EXPECTS_NOTHING, around)) == fails_if_true


def _serves_a_test(file: File, call: Call) -> bool:
    """Whether it is in a test, or in a helper that goes on to assert."""
    course = file.course
    if course.is_in_a_test(call.node) or course.case_around(call.node):
        return True
    owner = course.owner(call.node)
    return owner is not None and course.checks_after(call.node, owner)


def _is_retried(file: File, call: Call) -> bool:
    """Whether it is in the callback of a helper that calls that until it passes."""
    scope = file.source.scope_at(call.node)
    taker = file.source.taker(scope.node) if scope and not file.course.role(scope) else None
    return taker is not None and re.search(_RETRIES, taker.name) is not None


def _is_checked_next(file: File, call: Call) -> bool:
    """A wait that only returns, then an assertion that it was long enough."""
    following = file.course.after(call.node)
    if not following or not file.course.is_in_a_test(call.node):
        return False
    text = following.text().partition("\n")[0]
    if not file.course.checks(start(following), start(following) + len(text)):
        return False
    expects_nothing = re.search(_EXPECTS_NOTHING, text) is not None
    if assignment := file.values.assignment_of(call.node):
        asks_its_type = re.search(r"(?i)be_an?\b|instance_?of|isinstance|kind_of", text)
        return not expects_nothing and not asks_its_type and assignment.target.text() in text
    if re.search(r"(?i)alive|running|pending|incomplete", text):
        return expects_nothing
    return not expects_nothing


def _short_alarms(file: File) -> Iterator[tuple[Call, float]]:
    """Go's `case <-time.After(time.Second): t.Fatal("timed out")`."""
    for call in file.calls(file.idioms.alarms):
        case = next(
            (n for n in call.node.ancestors()[:3] if n.kind() == "communication_case"), None
        )
        quantity = file.values.quantity(call.args[0]) if case and call.args else None
        if not case or not quantity or not quantity.in_seconds:
            continue
        steps = [step for part in parts(case) for step in (part, *parts(part))]
        statements = (step.text() for step in steps if step.kind() == "expression_statement")
        fails = any(re.match(r"(\w+\.)+(Fatal|Error|Fail)", text) for text in statements)
        if fails and 0 < quantity.amount <= _LONGEST_SECONDS:
            yield call, quantity.amount
