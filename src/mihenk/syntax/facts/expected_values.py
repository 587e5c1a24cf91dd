"""The values in a file's fixtures that tests compare their results with."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax import UnreadableError
from mihenk.syntax.callees import means
from mihenk.syntax.expansion import plain
from mihenk.syntax.node import Scope
from mihenk.syntax.source import source_of
from mihenk.syntax.values import is_literal

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.node import Node

_MOST_USES = 40


class Value(NamedTuple):
    code: str
    line: int


class ExpectedValues(NamedTuple):
    values: list[Value]
    # The words of the file without them.
    rest: list[str]


def expected_values_in(path: str, text: str) -> ExpectedValues:
    source, found = source_of(path, text), []
    with suppress(UnreadableError, RecursionError):
        holders = (each.parent for each in source.uses("fixture")) if source else ()
        found = [value for each in holders if isinstance(each, Scope) for value in _expected(each)]
    edges = [0, *(edge for each in found for edge in (each.start, each.end)), len(text)]
    rest = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return ExpectedValues([Value(plain(each), each.lines[0]) for each in found], rest.split())


def _expected(fixture: Scope) -> Iterator[Node]:
    source, result = fixture.source, fixture.result
    if result is None or not is_literal(result):
        return
    named = map(source.at, source.offsets(fixture.name)[:_MOST_USES])
    uses = [each.outermost for each in named if each.kind == "name"]
    if _is_expected(fixture.name, uses, fixture):
        yield result
        return
    for pair in (each for each in result.parts if each.kind == "pair"):
        own = [each for each in uses if each.kind == "index" and each.parts[-1].name == pair.name]
        # Where the whole is handed to the code, any part of it may be an input.
        is_handed_on = any(each.kind == "name" for each in uses)
        if _is_expected(pair.name, [] if is_handed_on else own, fixture):
            yield pair.parts[0]


def _is_expected(name: str, uses: list[Node], fixture: Scope) -> bool:
    is_only_compared = bool(uses) and all(map(_is_compared, uses))
    return is_only_compared or fixture.source.has_word(name, "outcome-words")


def _is_compared(use: Node) -> bool:
    use = use.taker if use.taker and means(use.taker, "approximately") else use
    is_a_side = (
        use.parent is not None and use.parent.name == "==" and use.statement.kind == "assert"
    )
    return is_a_side or (use.taker is not None and means(use.taker, "assertion"))
