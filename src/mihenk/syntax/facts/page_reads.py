"""Where a test reads a page once, or leaves it, after an action on it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.finding import is_assertion
from mihenk.syntax.bindings import assignment_of, uses_of
from mihenk.syntax.callees import means
from mihenk.syntax.facts import Place, place_of
from mihenk.syntax.facts.clock_checks import assertion_around
from mihenk.syntax.flow import beside, is_polling, preceding, runner_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source


class PageRead(NamedTuple):
    place: Place
    action: str
    # It goes to another page, where it will see what the action has done by then.
    leaves: bool
    # Since the action, the test has waited for the page.
    has_waited: bool
    is_polling: bool
    # What is read comes from one of the project's own functions, which may wait.
    is_by_a_helper: bool = False
    # It is a script or a database query, which may not depend on the action.
    is_indirect: bool = False


def page_reads_in(source: Source) -> Iterator[PageRead]:
    for call in source.calls("page-leave"):
        yield from _after_an_action(call, call)
    for action in source.calls("page-action"):
        if (read := _awaited_in(beside(action, 1))) and action.is_awaited:
            found = _after_an_action(read, read.statement)
            yield from (each._replace(is_by_a_helper=True) for each in found)
    for read in (*source.calls("page-script"), *filter(_is_on_a_model, source.uses("stored-read"))):
        yield from (each._replace(is_indirect=True) for each in _after_an_action(read, read))
    for read in source.uses("page-read"):
        assignment = assignment_of(read)
        uses = uses_of(assignment) if assignment else [read]
        assertion = next(filter(None, map(assertion_around, uses)), None)
        if assertion and not any(means(each, "page-wait") for each in (assertion, *assertion.args)):
            yield from _after_an_action(read, assertion)


def _is_on_a_model(read: Node) -> bool:
    return read.owner is not None and read.owner.name[:1].isupper()


def _awaited_in(statement: Node | None) -> Node | None:
    """The `colour(".button")` of `expect(await colour(".button")).toBe("red")`."""
    is_plain = statement is not None and not statement.is_awaited and is_assertion(statement)
    calls = (each for each in statement.walk() if each.is_awaited) if statement and is_plain else ()
    own = (each for each in calls if each.kind == "call" and each.owner is None)
    return next((c for c in own if not c.source.has_word(c.name, "event-words")), None)


def _after_an_action(node: Node, place: Node) -> Iterator[PageRead]:
    has_waited = False
    for statement in preceding(node, runner_of(node)):
        calls = [each for each in statement.walk() if node.source.is_call(each)]
        has_waited = has_waited or any(means(each, "page-wait") for each in calls)
        if action := next((each for each in calls if means(each, "page-action")), None):
            leaves = means(node, "page-leave")
            yield PageRead(place_of(place), action.name, leaves, has_waited, is_polling(node))
        if action or not (has_waited or statement.kind == "assign" or is_assertion(statement)):
            break  # a helper of the project's may do the waiting
