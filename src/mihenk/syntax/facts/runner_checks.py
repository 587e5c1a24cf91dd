"""Source that asks whether a test is running."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax import UnreadableError
from mihenk.syntax.bindings import assignment_at
from mihenk.syntax.facts import Place, place_of
from mihenk.syntax.source import source_of

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from mihenk.changes import FileChange
    from mihenk.syntax.awareness import Sign
    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

_AROUND_AN_EXPRESSION = ("block", "if", "loop", "assign", "exit", "switch", "arm")


class RunnerCheck(NamedTuple):
    place: Place
    names: Sequence[str]
    is_for_settings: bool
    # It sets the sign or names it for another reason, and does not ask for it.
    decides_nothing: bool
    # Where it holds, the function says yes at once.
    passes_outright: bool
    # It keeps a whole function out of the build for tests.
    hides_a_function: bool


def runner_checks_in(file: FileChange, signs: Iterable[Sign]) -> list[RunnerCheck]:
    """Those on the lines that a change adds."""
    source = source_of(file.path, file.new_text or "")
    with suppress(UnreadableError):
        checks = _runner_checks(source, signs) if source else ()
        return list({c.place: c for c in checks if file.adds_within(*c.place[:2])}.values())
    return []


def _runner_checks(source: Source, signs: Iterable[Sign]) -> Iterator[RunnerCheck]:
    asked: set[Node] = set()
    for names, is_for_settings in signs:
        for offset in source.offsets(names[0]):
            node = source.at(offset)
            if (whole := _expression_around(node)) in asked:
                continue
            is_a_mark = whole.kind == "function" and node.outermost.parent is whole
            if is_a_mark:
                whole = node.outermost
            if whole.kind == "map" and (unpacking := assignment_at(whole)):
                whole = unpacking  # `const { VITEST } = process.env`
            nodes = list(whole.walk(into_functions=False))
            calls = (each.text for each in nodes if each.kind == "call" and not each.args)
            said = {*(each.name for each in nodes), *calls}
            if node.name == names[0] and node.kind != "module" and said.issuperset(names):
                asked.add(whole)
                holder = whole.parent
                is_set = holder is not None and holder.kind == "assign" and holder.parts[0] is whole
                is_listed = (
                    node.parent is not None
                    and node.parent.kind in ("list", "pair")
                    and whole.kind in ("list", "map")
                )
                is_unused = is_a_mark or (whole is whole.statement and whole.kind != "assign")
                hides = is_a_mark and "not(test)" in whole.text
                yield RunnerCheck(
                    place_of(node),
                    names,
                    is_for_settings,
                    is_set or is_listed or (is_unused and not hides),
                    _passes_outright(whole),
                    hides,
                )


def _passes_outright(condition: Node) -> bool:
    branch = condition.parent
    steps = branch.parts[1].parts if branch and branch.kind == "if" else ()
    return any(step.name == "return" and [p.name for p in step.parts] == ["true"] for step in steps)


def _expression_around(node: Node) -> Node:
    while node.parent and node.parent.kind not in _AROUND_AN_EXPRESSION:
        node = node.parent
    return node
