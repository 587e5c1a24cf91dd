"""Asynchronous assertions and actions whose result nothing waits for."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.finding import asserts, starts_assertion
from mihenk.syntax.bindings import value_of
from mihenk.syntax.callees import entries_for, entry_for, means
from mihenk.syntax.facts import Place, place_of
from mihenk.syntax.flow import beside, is_in_a_test, may_fail, runner_of
from mihenk.syntax.helpers import definition_of
from mihenk.syntax.node import Scope
from mihenk.syntax.paths import folders_above
from mihenk.syntax.suites import case_around, role_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.node import Node
    from mihenk.syntax.packs import Entry
    from mihenk.syntax.source import Source

_HANDLED = ("await ", "return ", "async with ")


class DroppedPromise(NamedTuple):
    place: Place
    # A chain that checks nothing until a last step runs it.
    is_unfinished: bool = False
    # It has a `catch`, or a `then` that only carries on from it.
    is_continued: bool = False
    # It is an action that the test expects to fail.
    may_fail: bool = False
    # Only an `await` elsewhere shows it to be a promise, or the test then waits for its effect.
    is_inferred: bool = False


def dropped_promises_in(source: Source) -> Iterator[DroppedPromise]:
    for call in source.calls("lazy-check"):
        whole = call.outermost
        if _is_a_statement(whole) and not any(
            means(step, "runs-lazy-check") for step in whole.chain
        ):
            yield DroppedPromise(place_of(whole), is_unfinished=True)
    for call in source.calls("repeats") if "async" in source.vocabulary.words else ():
        callback = call.parts[-1]
        is_async = isinstance(callback, Scope) and callback.is_async and call.name == "forEach"
        if is_async and is_in_a_test(call) and any(each.is_awaited for each in callback.walk()):
            yield DroppedPromise(place_of(call, call.lines[0]))
    known = dict.fromkeys(_promises(source))
    for call in known | dict.fromkeys(_mostly_awaited(source)):
        if not (means(call, "blocks") or _is_on_an_element(call)) and (dropped := _dropped(call)):
            whole = call.outermost
            has_callback = any(each.kind == "function" for each in call.args)
            yield DroppedPromise(
                place_of(dropped, dropped.lines[0] if has_callback else None),
                is_continued=(whole.name == "catch" and call.name != "then")
                or (whole.name == "then" and not asserts(whole)),
                may_fail=may_fail(call) and not any(map(starts_assertion, whole.chain)),
                is_inferred=call not in known or _is_followed_by_a_wait(whole),
            )


def _is_followed_by_a_wait(action: Node) -> bool:
    after = None if any(map(starts_assertion, action.chain)) else beside(action, 1)
    return bool(after and after.is_awaited and means(after, "awaits-an-event"))


def _is_on_an_element(call: Node) -> bool:
    """A method of the DOM itself is done when it returns, even where a test awaits it."""
    owner = call.owner if call.name in call.source.listed("element-methods") else None
    return owner is not None and means(value_of(owner), "element")


def _promises(source: Source) -> Iterator[Node]:
    """The calls known to be asynchronous that do not plainly follow an `await`."""
    text = source.text

    def is_bare(offset: int) -> bool:
        line = text[max(0, offset - 200) : offset].rpartition("\n")[2].lstrip()
        return not line.startswith(_HANDLED)

    for call in source.uses("promise", is_bare):
        if any(_holds(entry, call) for entry in entries_for(call, "promise")):
            yield call
    if suffixes := tuple(source.listed("async-suffixes")):
        named = (word for word in source.vocabulary.words if word.endswith(suffixes))
        yield from filter(_is_awaited_elsewhere, source.named(named, is_bare))
    yield from _own_functions(source)


def _mostly_awaited(source: Source) -> Iterator[Node]:
    """Calls in a test of what the file nearly always awaits: a wait, or one before a check."""
    uses = source.once(_uses) if "await" in source.vocabulary.words else Counter()
    for (prefix, callee), count in uses.items():
        if prefix or (awaited := uses["await ", callee]) < count:
            continue
        is_a_wait = source.has_word(callee.rpartition(".")[2], "polling-words", slice(1))
        if is_a_wait or awaited >= 3 * count:
            for found in re.finditer(rf"\n[ \t]*{re.escape(callee)}\(", source.text):
                call = source.at(found.end() - 1)
                has_callback = any(isinstance(each, Scope) for each in call.inputs)
                is_plain = call.kind == "call" and not (has_callback or starts_assertion(call))
                after = beside(call, 1) if is_plain and is_in_a_test(call) else None
                if after and (is_a_wait or (asserts(after) and not after.is_awaited)):
                    yield call


def _holds(entry: Entry, step: Node) -> bool:
    """Whether an entry's condition, if it has one, makes this step a promise."""
    source = step.source
    match entry.get("when"):
        case "asserting":
            whole = step.outermost
            return any(map(starts_assertion, whole.chain)) and whole.name != "notify"
        case _ if step.kind != "call":
            return False
        case "awaited-elsewhere":
            return _is_awaited_elsewhere(step)
        case "async-callback":
            return any(isinstance(each, Scope) and each.is_async for each in step.args)
        case "last-check":
            return _is_last_check(step)
        case "driven":
            return _is_driven(step)
        case "installed":
            return source.once(_major_version, entry["package"]) >= int(entry["since"])
    return True


def _is_driven(call: Node) -> bool:
    """Whether it acts on, or asserts about, a page or something found on one."""
    chain = call.chain
    if starts_assertion(chain[0]):
        return call.name.startswith(("to", "not_to")) and not any(
            each.is_awaited for each in chain[0].args
        )
    for _ in range(3):
        if any(means(step, "driver") for step in chain[:-1]):
            return not any(step.name in ("cy", "screen") for step in chain)
        behind = value_of(chain[0])
        if behind is chain[0]:
            break
        chain = [*behind.chain, call]
    return len(call.chain) > 1 and _is_awaited_elsewhere(call)


def _is_awaited_elsewhere(call: Node) -> bool:
    """The file mostly awaits this callee. One needless `await` among many calls shows nothing."""
    uses = call.source.once(_uses)
    callee = call.parts[0].text if call.kind == "call" else ""
    return uses["await ", callee] >= max(1, uses["", callee])


def _uses(source: Source) -> Counter[tuple[str, str]]:
    """How often each callee follows an `await`, and how often it starts a line."""
    return Counter(re.findall(r"(?:\b(await )|\n[ \t]*)([\w.]+)\(", source.text))


def _is_last_check(then: Node) -> bool:
    case = runner_of(then)
    if not case or role_of(case) != "case" or not then.args:
        return False
    # A test that takes `done`, or the like, ends when it says so.
    ends_itself = any(name.isidentifier() for name in case.parameters)
    return beside(then, 1) is None and not ends_itself and asserts(then.args[0])


def _major_version(source: Source, package: str) -> int:
    """That which the nearest manifest that names the package asks for; else 0."""
    import json

    for folder in folders_above(source.path) if source.project else ():
        text = source.project.read(f"{folder}/package.json".lstrip("/")) if source.project else None
        with suppress(ValueError, AttributeError, TypeError):
            manifest = json.loads(text) if text and package in text else {}
            wanted = {**manifest.get("dependencies", {}), **manifest.get("devDependencies", {})}
            if package in wanted:
                return int(re.findall(r"\d+|$", wanted[package])[0] or 0)
    return 0


def _own_functions(source: Source) -> Iterator[Node]:
    """Calls of the file's own asynchronous functions."""
    if "async" not in source.vocabulary.words:
        return
    text = source.text
    declared = re.findall(r"async (?:def|function|fn) (\w+)|(?:const|let) (\w+) = async\b", text)
    starts_a_line = re.compile(r"\n[ \t]*(self\.)?$").search
    for call in source.named(
        {a or b for a, b in declared}, lambda at: starts_a_line(text, max(0, at - 80), at)
    ):
        function = definition_of(call) if call.kind == "call" else None
        if function and function.is_async and not function.decorators and is_in_a_test(call):
            if source.grammar.has_lazy_promises:
                yield from () if source.offsets("yield", function) else [call]
            # A promise runs without being awaited, so it may be meant to overlap.
            elif not case_around(function) and (asserts(function) or "page" in function.parameters):
                yield call


def _dropped(call: Node) -> Node | None:
    """The expression that holds the promise, if nothing ever waits for it."""
    whole = node = call.outermost
    later = whole.chain[len(call.chain) :]
    is_modifier = (entry_for(call, "promise") or {}).get("when") == "asserting"
    if any(step.is_awaited for step in (call, *later)) or not (
        is_modifier or all(means(step, "continues") for step in later)
    ):
        return None
    while node.parent and (node.parent.kind == "list" or node.parent.name == "spread_element"):
        node = node.parent
    if is_modifier and node.parent and node.parent.name == "void":
        node = node.parent  # that quiets a linter, and the check is lost all the same
    if node.taker and means(node.taker, "awaits-all"):
        return _dropped(node.taker)
    return (
        whole if _is_a_statement(node) or _is_never_read(node) or _ends_a_loop_body(node) else None
    )


def _is_a_statement(node: Node) -> bool:
    """Not so the last expression of a function that gives that back."""
    scope = node.scope
    is_result = (
        scope is not None
        and scope.result is node
        and not node.source.text.startswith(";", node.end)
    )
    return node is node.statement and not (is_result and not (scope and scope.name))


def _is_never_read(node: Node) -> bool:
    holder = node.parent
    if not holder or holder.kind != "assign" or holder.parts[0].kind != "name" or not node.scope:
        return False
    is_declared = holder.name == ":=" or node.source.grammar.assigning_declares
    name = holder.parts[0].name
    return (
        is_declared and not name.startswith("_") and len(node.source.offsets(name, node.scope)) == 1
    )


def _ends_a_loop_body(node: Node) -> bool:
    """`items.forEach((item) => expect(item).resolves.toBe(1))`."""
    scope = node.scope
    return (
        scope is not None
        and scope.result is node
        and scope.taker is not None
        and scope.taker.name == "forEach"
    )
