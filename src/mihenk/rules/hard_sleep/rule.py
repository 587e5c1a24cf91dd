"""A fixed wait, after which the test relies on something having happened."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.languages.names import has_word
from mihenk.languages.tree import contains, lines, parts, text_of
from mihenk.rules.flaky.arrangements import Arrangement, fake_timers
from mihenk.rules.flaky.sleeps import SLOW_WORK, find_sleeps, is_zero

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Scope
    from mihenk.rules.flaky.file import File
    from mihenk.rules.flaky.sleeps import Sleep
    from mihenk.rules.rule import Hit

ID = "hard-sleep"

_INTERRUPTS = "cancel kill killpg interrupt abort terminate"
# What a helper does before it sleeps to let that take effect.
_SETS_OFF = "start restart stop close shutdown connect disconnect publish click submit kill"
_CUT_SHORT = r"(?i)timeout|fail_after|move_on|cancel_?scope"
_MOST_CALLERS = 10


def check(file: File) -> Iterator[Hit]:
    sleeps = [sleep for sleep in find_sleeps(file) if _is_relied_on(file, sleep)]
    timers = [call for call in file.calls(file.idioms.schedulers) if _delays_checks(file, call)]
    if not sleeps and not timers:
        return
    virtual_time = Arrangement(file, fake_timers)
    for sleep in sleeps:
        is_real = sleep.in_browser or sleep.call in file.idioms.real_sleeps
        if is_real or not virtual_time.covers(sleep.node):
            place = file.own_lines(sleep.call) if sleep.node == sleep.call.node else sleep.node
            orders = not file.course.is_in_a_test(sleep.node) and _orders_interrupt(file, sleep)
            yield file.hit(ID, place, "interrupt" if orders else "default")
    for call in timers:
        if not virtual_time.covers(call.node):
            line = lines(call.node)[0]
            yield file.hit(ID, (call.node, line, line))


def _is_relied_on(file: File, sleep: Sleep) -> bool:
    course, node = file.course, sleep.node
    if is_zero(file, sleep) or course.is_polling(node):
        return False
    if sleep.in_browser:
        return True
    if not _is_waited_for(file, node) or _is_cut_short(file, node):
        return False
    if _orders_interrupt(file, sleep):
        return True
    loop = next(course.loops(node), None)
    if loop and not course.checks_in(loop):
        return False  # it paces work
    owner = course.owner(node)
    if owner is None:
        return course.checks_after(node, None)
    if course.role(owner) in ("case", "hook"):
        return True
    return _helper_relies(file, owner, node)


def _is_waited_for(file: File, node: SgNode) -> bool:
    """Not so for a promise or task that is stored or handed on, as to a race."""
    whole = file.source.outermost(file.source.read(node)).node
    for outer in whole.ancestors():
        kind = outer.kind()
        if kind.startswith(("await", "yield")) or kind in file.language.functions:
            return True
        if kind in file.language.calls:
            return file.source.read(outer) in file.idioms.runners
        if kind in file.language.assignments:
            return False
        if kind in file.language.blocks:
            break
    return True


def _is_cut_short(file: File, node: SgNode) -> bool:
    """Whether the sleep stands for work that a time-out or an interrupt is to end."""
    if re.match(r"[\w.]*\b(fail|flunk)\(|raise|throw", text_of(file.course.after(node))):
        return True
    statement = file.course.statement(node)
    block = statement.parent()
    holder = block.parent() if block else None
    if holder and holder.kind().startswith("try"):
        handlers = (each for each in parts(holder)[1:] if "Interrupted" in each.text()[:60])
        return any(map(file.course.checks_in, handlers))
    if holder is None or holder.kind() != "with_statement" or parts(block)[-1] != statement:
        return False
    return bool(re.search(_CUT_SHORT, parts(holder)[0].text())) or file.course.may_fail(node)


def _orders_interrupt(file: File, sleep: Sleep) -> bool:
    following = text_of(file.course.after(sleep.node)).partition("\n")[0]
    called = re.findall(r"(\w+)\(", following)
    return any(has_word(name, _INTERRUPTS) and not has_word(name, "is") for name in called)


def _helper_relies(file: File, helper: Scope, node: SgNode) -> bool:
    """A function that is no test: one that the tests call for a step, or a fake's slow work."""
    course = file.course
    if helper.is_class or not helper.name or has_word(helper.name, SLOW_WORK):
        return False
    checks_after = course.checks_after(node, helper)
    if _is_called_by_a_test(file, helper, depth=2):
        is_nested = helper.parent is not None and not helper.parent.is_class
        return checks_after or (not is_nested and _follows_a_call(file, node))
    if helper.parent and not (helper.parent.is_class and _is_test_support(helper.parent)):
        return False
    if file.source.decorators(helper) or helper.name == "main":
        return False
    return checks_after or _follows_a_call(file, node, _SETS_OFF)


def _is_test_support(owner: Scope) -> bool:
    names = "test tests spec helper helpers util utils support base"
    return has_word(owner.name, names) and not has_word(owner.name, SLOW_WORK)


def _follows_a_call(file: File, node: SgNode, named: str = "") -> bool:
    earlier = file.course.before(node) or file.course.before(_guarded(file, node))
    called = re.findall(r"(\w+)\(", text_of(earlier)[:500])
    return any(not named or has_word(name, named) for name in called)


def _guarded(file: File, node: SgNode) -> SgNode:
    """The `try` around a sleep, which Java demands."""
    return next((each for each in node.ancestors()[:3] if each.kind().startswith("try")), node)


def _is_called_by_a_test(file: File, function: Scope, depth: int) -> bool:
    for call in file.callers(function.name)[:_MOST_CALLERS]:
        if contains(function.node, call.node) or not _is_run_on_the_spot(file, call):
            continue
        owner = file.course.owner(call.node)
        if owner and file.course.role(owner) in ("case", "hook"):
            return True
        if owner and owner.name and depth and _is_called_by_a_test(file, owner, depth - 1):
            return True
    return False


def _is_run_on_the_spot(file: File, call: Call) -> bool:
    taker = file.source.taker(call.node)
    is_spawned = file.course.statement(call.node).kind() == "go_statement"
    is_handed_on = taker is not None and taker not in file.idioms.runners
    return not is_spawned and not is_handed_on and not file.course.is_polling(call.node)


def _delays_checks(file: File, timer: Call) -> bool:
    """`setTimeout(() => { expect(...); done(); }, 50)`, and `setTimeout(done, 50)`."""
    if len(timer.args) < 2 or file.values.number(timer.args[1]) == 0:
        return False
    callback, course = timer.args[0], file.course
    if callback.text() != "done" and not course.checks_in(callback):
        return False
    is_kept = file.values.assignment_of(timer.node) is not None  # a time-out, to be cleared
    is_failure = re.search(r"\bfail\(|new Error", callback.text()[:200])
    return not is_kept and not is_failure and course.case_around(timer.node) is not None
