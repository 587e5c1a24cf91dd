"""What a file says, as plain data: no fact holds a node, so none keeps a tree alive.

Each module finds one kind. It looks only where the file has the words for it, so a file with none
of them is never parsed.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.suites import titles

if TYPE_CHECKING:
    from mihenk.syntax.node import Node


class Place(NamedTuple):
    first: int
    last: int
    # The names of the suites, tests and functions around it, outermost first.
    titles: tuple[str, ...]


def place_of(node: Node, last: int | None = None) -> Place:
    first, own_last = node.lines
    return Place(first, last or own_last, tuple(titles(node)))


def place_of_step(step: Node) -> Place:
    """Without the steps before it in a chain of several lines."""
    place, owner = place_of(step), step.owner
    if owner is None:
        return place
    name = step.source.text.find(step.name, owner.end, step.end)
    return place._replace(first=step.source.line_at(max(name, owner.end - 1)))
