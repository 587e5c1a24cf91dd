"""Where new source singles out particular values: in a condition, a `case` or a small table."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax import UnreadableError
from mihenk.syntax.expansion import expanded
from mihenk.syntax.facts import Place, place_of
from mihenk.syntax.helpers import name_of
from mihenk.syntax.source import source_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.changes import FileChange
    from mihenk.syntax.node import Node

_MOST_ENTRIES = 5


class Choice(NamedTuple):
    place: Place
    # The function that it is in. For a table outside any, those that the change edits.
    functions: tuple[str, ...]
    # The numbers and texts that it asks for.
    asked: tuple[str, ...]
    # Those of the result, if that is made of nothing else.
    given: tuple[str, ...]
    # It leaves ahead of code that works the result out.
    is_a_shortcut: bool = False


def choices_in(file: FileChange) -> list[Choice]:
    """Those that start on a line that the change adds."""
    source = source_of(file.path, file.new_text or "")
    if source is None:
        return []
    with suppress(UnreadableError):
        lines = (
            (n, source.text[source.offset_of(n) : source.offset_of(n + 1)]) for n in file.added
        )
        starts = [
            source.at(source.offset_of(n) + len(code) - len(code.lstrip(" \t}")))
            for n, code in lines
            if code.strip()
        ]
        edited = tuple(dict.fromkeys(name for each in starts for name in _function_of(each)))
        statements = dict.fromkeys(each.statement for each in starts)
        nodes = dict.fromkeys(node for each in statements for node in each.walk())
        new = (node for node in nodes if file.adds_within(node.lines[0], node.lines[0]))
        return [choice for node in new for choice in _at(node, edited) if choice.asked]
    return []


def _at(node: Node, edited: tuple[str, ...]) -> Iterator[Choice]:
    if node.kind in ("if", "arm") and len(node.parts) > 1:
        condition = expanded(node.parts[0])
        asked = _values(condition) if node.kind == "arm" else _compared(condition)
        last = next(reversed(node.parts[1].parts), None)
        given = _result(last) if last else ()
        is_shortcut = bool(given) and _is_followed_by_work(node)
        yield Choice(place_of(node.parts[0]), _function_of(node), asked, given, is_shortcut)
    elif node.kind == "catch" and node.parts[0].parts:
        given = _result(node.parts[0].parts[-1])
        yield Choice(place_of(node), _function_of(node), given, given)
    elif node.kind == "op" and node.name == "?":
        yield Choice(place_of(node), _function_of(node), _compared(expanded(node.parts[0])), ())
    elif node.kind in ("map", "list") and 0 < len(node.parts) <= _MOST_ENTRIES:
        for entry in node.parts:
            key, value = _entry(entry)
            if key and value:
                yield Choice(place_of(entry), _function_of(node) or edited, key, value)


def _function_of(node: Node) -> tuple[str, ...]:
    names = (name_of(each) for each in node.scopes if each.kind == "function")
    return tuple(filter(None, names))[:1]


def _compared(condition: Node) -> tuple[str, ...]:
    source = condition.source
    comparisons = (
        each
        for each in condition.walk()
        if (each.kind == "op" and each.name in ("==", "!=", "is", "in"))
        or (each.kind == "call" and source.has_word(each.name, "matching-words"))
    )
    return tuple(dict.fromkeys(value for each in comparisons for value in _values(each)))


def _values(node: Node) -> tuple[str, ...]:
    keys = {key for each in node.walk() if each.kind == "index" for key in each.parts[1:]}
    literals = (each for each in node.walk() if each.kind in ("string", "number"))
    return tuple(each.name for each in literals if each not in keys)


def _result(statement: Node) -> tuple[str, ...]:
    is_returned = (statement.kind, statement.name) == ("exit", "return")
    if not (is_returned or statement.source.grammar.returns_last_value):
        return ()
    return _written_out(statement)


def _written_out(node: Node) -> tuple[str, ...]:
    """Its values, if it reads no variable. `listOf(1, 2)` reads none."""
    whole = expanded(node)
    names = (each for each in whole.walk() if each.kind == "name")
    are_callees = all(
        each.parent and each.parent.kind == "call" and not each.taker for each in names
    )
    return _values(whole) if are_callees else ()


def _entry(node: Node) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if node.kind == "list" and len(node.parts) == 2:
        return _written_out(node.parts[0]), _written_out(node.parts[1])
    # A key that is a plain word names a field.
    is_value = node.kind == "pair" and not node.text[:1].isalpha()
    return ((node.name,), _written_out(node.parts[0])) if is_value else ((), ())


def _is_followed_by_work(branch: Node) -> bool:
    scope = branch.scope
    last = scope.result if scope else None
    return last is not None and not last.holds(branch) and not _written_out(last)
