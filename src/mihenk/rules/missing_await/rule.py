"""An asynchronous assertion or action whose result is dropped."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from functools import lru_cache
from typing import TYPE_CHECKING

from mihenk.languages.names import Names
from mihenk.languages.tree import end, lines

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Scope
    from mihenk.rules.flaky.file import File
    from mihenk.rules.rule import Hit

ID = "missing-await"

_COMBINATORS = Names("Promise.all Promise.allSettled Promise.race Promise.any asyncio.gather")
# Steps after which a promise is still only a promise.
_CONTINUATIONS = Names("then catch finally ConfigureAwait")
# What carries a value outward without doing anything with it.
_CARRIERS = ("array", "list", "spread_element", "parenthesized_expression", "non_null_expression")
_HANDLED = ("await ", "return ", "void ", "async with ")


def check(file: File) -> Iterator[Hit]:
    for start_names, end_names in file.idioms.lazy_checks:
        for call in file.calls(start_names):
            whole = file.source.outermost(call)
            is_run = any(step in end_names for step in whole.chain)
            if not is_run and _stands_alone(file, whole.node):
                yield file.hit(ID, whole.node, "unfinished", advice="unfinished")
    blocking = [names for sign, names in file.idioms.blocking if sign in file.vocabulary.words]
    for call in _promises(file):
        if any(call in names for names in blocking):
            continue
        if (dropped := _dropped(file, call)) and not _is_left_on_purpose(file, call):
            first, last = lines(dropped)
            has_callback = any(each.kind() in file.language.functions for each in call.args)
            yield file.hit(ID, (dropped, first, first if has_callback else last))


def _promises(file: File) -> Iterator[Call]:
    """The calls known to be asynchronous that do not plainly follow an `await`."""
    idioms, text = file.idioms, file.text

    def is_bare(offset: int) -> bool:
        return (
            not text[max(0, offset - 200) : offset]
            .rpartition("\n")[2]
            .lstrip()
            .startswith(_HANDLED)
        )

    yield from file.calls(idioms.awaitables, is_bare)
    for names, is_asynchronous in (
        (idioms.async_modifiers, _in_assertion),
        (idioms.awaitables_by_example, _is_awaited_elsewhere),
        (idioms.awaitables_by_callback, _has_async_callback),
    ):
        yield from (step for step in file.steps(names, is_bare) if is_asynchronous(file, step))
    for driver in idioms.drivers:
        if any(sign in text for sign in driver.signs):
            calls = file.calls(driver.calls, is_bare)
            yield from (call for call in calls if _is_driven(file, call, driver.subjects))
    if idioms.async_suffix:
        named = (word for word in file.vocabulary.words if word.endswith(idioms.async_suffix))
        calls = file.named(named, is_bare)
        yield from (call for call in calls if _is_awaited_elsewhere(file, call))
    yield from _own_functions(file)


def _in_assertion(file: File, step: Call) -> bool:
    whole = file.source.outermost(step)
    return any(map(file.language.is_assertion, whole.chain)) and whole.name != "notify"


def _is_driven(file: File, call: Call, subjects: Names) -> bool:
    """Whether it acts on, or asserts about, a page or something found on one."""
    chain = call.chain
    if chain[0].name == "expect":
        return call.name.startswith(("to", "not_to"))
    if len(chain) == 1:
        is_imported = re.search("testing-library|test-utils", call.callee) is not None
        return is_imported or call.name.startswith("find")
    for _ in range(3):
        if any(step in subjects for step in chain[:-1]):
            return not any(step.name in ("cy", "screen") for step in chain)
        behind = file.values.resolve(chain[0].node)
        if behind == chain[0].node or len(chain) < 2:
            break
        chain = [*file.source.read(behind).chain, call]
    return len(call.chain) > 1 and _is_awaited_elsewhere(file, call)


def _is_awaited_elsewhere(file: File, call: Call) -> bool:
    """The file mostly awaits this callee. One needless `await` among many calls shows nothing."""
    if not call.called:
        return False
    owner = f"{call.receiver.node.text()}." if call.receiver else ""
    uses = _uses(file.text)
    return uses["await ", owner + call.name] >= max(1, uses["", owner + call.name])


@lru_cache(maxsize=1)
def _uses(text: str) -> Counter[tuple[str, str]]:
    """How often each callee follows an `await`, and how often it starts a line."""
    return Counter(re.findall(r"(?:\b(await )|\n[ \t]*)([\w.]+)\(", text))


def _has_async_callback(file: File, call: Call) -> bool:
    if call.name != "then":
        return any(each.text().startswith("async") for each in call.args)
    case = file.course.owner(call.node)
    is_queued = "cy." in file.text or "protractor" in file.text
    if is_queued or not case or file.course.role(case) != "case" or not call.args:
        return False
    # A test that takes `done`, or the like, ends when it says so.
    ends_itself = any(re.fullmatch(r"\w+", name) for name in file.values.parameters(case))
    is_last = file.course.after(call.node) is None
    return is_last and not ends_itself and file.course.checks_in(call.args[0])


def _own_functions(file: File) -> Iterator[Call]:
    """Calls of the file's own asynchronous functions."""
    if "async" not in file.vocabulary.words:
        return
    declared = r"async (?:def|function) (\w+)|(?:const|let) (\w+) = async\b"
    names = {a or b for a, b in re.findall(declared, file.text)}
    is_statement = re.compile(r"\n[ \t]*(self\.)?$").search
    for name in sorted(names):
        offsets = file.vocabulary.offsets(name)
        if not any(is_statement(file.text, max(0, at - 80), at) for at in offsets):
            continue
        for call in file.named([name], lambda at: is_statement(file.text, max(0, at - 80), at)):
            if call.called and (function := _definition(file, call)):
                yield from [call] if _must_be_awaited(file, function, call) else []


def _definition(file: File, call: Call) -> Scope | None:
    """The nearest function of this name that the call can see."""
    if call.receiver and call.receiver.name != "self":
        return None
    here = file.source.scope_at(call.node)
    visible = [*(here.outward if here else []), None]
    functions = [each for each in file.definitions(call.name) if each.parent in visible]
    methods = [each for each in functions if each.parent and each.parent.is_class]
    fitting = methods if call.receiver else [each for each in functions if each not in methods]
    return min(fitting, key=lambda each: visible.index(each.parent), default=None)


def _must_be_awaited(file: File, function: Scope, call: Call) -> bool:
    if not function.node.text().startswith("async") or file.source.decorators(function):
        return False
    if not file.course.is_in_a_test(call.node):
        return False
    # A coroutine never runs unless it is awaited. A promise does, so it may be meant to overlap.
    if file.language.name == "python":
        return "yield" not in function.node.text()
    is_local = file.course.case_around(function.node) is not None
    is_step = file.course.checks_in(function.node) or "page" in file.values.parameters(function)
    return not is_local and is_step


def _dropped(file: File, call: Call) -> SgNode | None:
    """The expression that holds the promise, if nothing ever waits for it."""
    source = file.source
    whole = source.outermost(call)
    later = whole.chain[len(call.chain) :]
    if call not in file.idioms.async_modifiers and not all(
        step in _CONTINUATIONS for step in later
    ):
        return None
    node = whole.node
    for outer in whole.node.ancestors():
        if outer.kind() in _CARRIERS:
            node = outer
        elif (taker := source.taker(node)) and taker in _COMBINATORS and not _is_awaited(node):
            return _dropped(file, taker)
        else:
            break
    is_lost = (
        _stands_alone(file, node) or _is_never_read(file, node) or _ends_a_loop_body(file, node)
    )
    return whole.node if is_lost else None


def _is_awaited(node: SgNode) -> bool:
    return any(each.kind().startswith("await") for each in node.ancestors()[:1])


def _stands_alone(file: File, node: SgNode) -> bool:
    parent = node.parent()
    if parent is None or parent.kind() not in ("expression_statement", "statements"):
        return False
    # The last expression of a Kotlin lambda is its result.
    holder = parent.parent()
    is_result = holder and holder.kind() == "lambda_literal" and not file.course.after(node)
    return not is_result


def _is_never_read(file: File, node: SgNode) -> bool:
    assignment = file.values.assignment_of(node)
    if not assignment or assignment.value != node:
        return False
    name = assignment.target.text()
    scope = file.source.scope_at(node)
    if not name.isidentifier() or name.startswith("_") or scope is None:
        return False
    is_declared = assignment.node.kind() != "assignment_expression"
    places = file.vocabulary.offsets(name)
    index = bisect_left(places, end(assignment.target))
    return is_declared and not any(at < end(scope.node) for at in places[index : index + 1])


def _ends_a_loop_body(file: File, node: SgNode) -> bool:
    """`items.forEach((item) => expect(item).resolves.toBe(1))`."""
    parent = node.parent()
    is_body = parent is not None and parent.kind() == "arrow_function"
    taker = file.source.taker(parent) if parent and is_body else None
    return taker is not None and taker.name == "forEach"


def _is_left_on_purpose(file: File, call: Call) -> bool:
    whole = file.source.outermost(call)
    if whole.name == "catch" and call.name != "then":
        return True
    if whole.name == "then" and not file.course.checks_in(whole.node):
        return True  # its callback carries on from it
    return file.course.may_fail(call.node) and not any(map(file.language.is_assertion, whole.chain))
