"""Loops that wait for a condition until a deadline that the test has worked out itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.syntax.assertions.finding import is_assertion, is_failure
from mihenk.syntax.bindings import value_of
from mihenk.syntax.facts.clock_reads import clock_reads, reading_of
from mihenk.syntax.flow import asserts_after, runner_of
from mihenk.syntax.values import quantity_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

_COMPARING = ("<", "<=", ">", ">=", "After", "Before", "isAfter", "isBefore")


def deadline_polls_in(source: Source) -> Iterator[tuple[Node, float]]:
    """Each loop that the test needs to end in time, with the seconds that it allows."""
    for read in clock_reads(source):
        around = list(read.ancestors(read.scope))
        loop = next((each for each in around if (each.kind, each.name) == ("loop", "while")), None)
        near = (each for each in around[:4] if each.kind in ("op", "call"))
        comparison = next((each for each in near if each.name in _COMPARING), None)
        seconds = _allowed(comparison) if loop and comparison else None
        if loop and seconds and (is_assertion(read.statement) or _must_end_in_time(loop)):
            yield loop, seconds


def _allowed(comparison: Node) -> float | None:
    """The length in `now < start + length`, or in `now - start < length`."""
    sides = [*comparison.args, comparison.owner] if comparison.owner else comparison.parts
    unit = 1 if "instants-count-seconds" in comparison.source.packs.lists else 0.001
    for side in map(value_of, sides):
        is_a_deadline = (found := reading_of(side)) is not None and found.is_shifted
        for each in (side.args or side.parts) if is_a_deadline else [side]:
            if length := quantity_of(each):
                return length.seconds(unit)
    return None


def _must_end_in_time(loop: Node) -> bool:
    steps = list(loop.parts[-1].walk(into_functions=False))
    if any(map(is_failure, steps)):
        return True
    has_way_out = loop.parts[0].name == "and" or any(each.name == "break" for each in steps)
    return has_way_out and asserts_after(loop, runner_of(loop))
