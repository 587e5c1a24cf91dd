"""How many things each test mocks."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.bindings import assignment_of, variable_name
from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.facts import Place, place_of
from mihenk.syntax.node import Scope
from mihenk.syntax.suites import role_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source


class Mocks(NamedTuple):
    place: Place  # from a test's first mock to its last
    distinct: int


def mocks_in(source: Source, more_than: int) -> Iterator[Mocks]:
    """Those of the tests that have more than so many."""
    names = {
        name
        for each in ("mock", "stub")
        for name in source.packs.words_for(each, source.vocabulary)
    }
    if sum(len(source.offsets(name)) for name in names) <= more_than:
        return
    by_case: dict[Scope, list[Node]] = defaultdict(list)
    for call in (*source.calls("mock"), *source.calls("stub")):
        cases = (
            each for each in call.ancestors() if isinstance(each, Scope) and role_of(each) == "case"
        )
        if case := next(cases, None):
            by_case[case].append(call)
    for calls in by_case.values():
        mocks = _distinct(calls) if len(calls) > more_than else []
        if len(mocks) > more_than:
            place = place_of(mocks[-1], mocks[-1].lines[0])
            yield Mocks(place._replace(first=mocks[0].lines[0]), len(mocks))


def _distinct(calls: list[Node]) -> list[Node]:
    """One node for each thing that is mocked, however many of its parts and answers are set."""
    mocks: dict[object, Node] = {}
    others = set(calls)
    for call in sorted(calls, key=lambda each: each.start):
        if not _is_part_of_another(call, others):
            name = _created(call) if means(call, "mock") else _stubbed(call)
            if name.partition(".")[0] not in mocks:
                mocks.setdefault(name or call, call)
    return list(mocks.values())


def _is_part_of_another(call: Node, others: set[Node]) -> bool:
    """Such as the replacement in `patch("a.b", Mock())`, or what a stub returns."""
    holders = (each for each in call.outermost.ancestors() if each.kind == "call")
    has_blocks = call.source.grammar.returns_last_value
    outer = (each for each in holders if not (has_blocks and each.parts[-1].kind == "function"))
    return any(
        step in others for step in (*call.chain[:-1], *(s for each in outer for s in each.chain))
    )


def _created(call: Node) -> str:
    assignment = assignment_of(call)
    return (
        _path(assignment.parts[0])
        if assignment and assignment is call.outermost.parent and assignment.statement is assignment
        else ""
    )


def _stubbed(call: Node) -> str:
    """The `repo` of `when(repo.find())`, `allow(repo)`, `every { repo.find() }` or `repo.On()`."""
    takes_it = (entry_for(call, "stub") or {}).get("takes_mock") or call.owner is None
    subject = next(iter(call.inputs), call) if takes_it or not call.owner else call.owner
    subject = (subject.result or subject) if isinstance(subject, Scope) else subject
    return _path(subject).partition(".")[0]


def _path(node: Node) -> str:
    """The same for `self.repo.find` and `repo.find`."""
    steps = node.chain
    first = next((n for n, step in enumerate(steps) if variable_name(step)[:1] == "."), 0)
    return ".".join(step.name.lstrip("$@") for step in steps[first:])
