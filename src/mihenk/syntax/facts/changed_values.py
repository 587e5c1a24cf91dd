"""The names that changed code outside a file's cases gives a value, or stubs."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.syntax.assertions.stubs import is_a_stub
from mihenk.syntax.bindings import bindings_in, value_of
from mihenk.syntax.callees import means
from mihenk.syntax.facts.tables import names_taken, table_marks
from mihenk.syntax.node import Scope
from mihenk.syntax.suites import call_role

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source
    from mihenk.syntax.suites import Test

    IsChanged = Callable[[int, int], bool]


def changed_names(source: Source, tests: Sequence[Test], is_changed: IsChanged) -> Iterator[str]:
    for suite in (each for each in tests if each.role == "suite"):
        given = [each for step in table_marks(suite) for each in step.inputs]
        if suite.scope and any(_has_other_rows(each, is_changed) for each in given):
            is_named = given[0].kind == "string"  # as pytest names a class's parameters
            yield from re.findall(r"\w+", given[0].name) if is_named else names_taken(suite.scope)
        marks = suite.marks if suite.node is suite.scope else ()
        yield from (name for each in marks for name in _set_by(each, is_changed))
    shared = (each.scope for each in tests if each.role in ("suite", "hook"))
    for block in (source.root, *(scope.body for scope in shared if scope)):
        for name, made, value in (b for each in bindings_in(block).values() for b in each):
            if made.kind == "loop":  # it declares a test for each value
                is_other = _has_other_rows(made.parts[1], is_changed)
                yield from [name] if is_other or _has_a_new_if(made.parts[-1], is_changed) else ()
            elif value and value.kind not in ("function", "class", "module"):
                yield from [name] if is_changed(*made.lines) else ()
        for statement in block.parts:
            yield from _set_by(statement, is_changed)


def _set_by(statement: Node, is_changed: IsChanged) -> Iterator[str]:
    if statement.kind == "call" and statement.owner and means(statement, "repeats"):
        callback = statement.parts[-1]  # `["de", "fr"].forEach((country) => it(...))`
        if isinstance(callback, Scope) and (
            _has_other_rows(statement.owner, is_changed) or _has_a_new_if(callback.body, is_changed)
        ):
            yield from names_taken(callback)
            return
    is_plain = statement.kind in ("call", "assign", "with")
    if is_plain and is_changed(*statement.lines) and not call_role(statement):
        named = (each for each in statement.walk() if each.kind in ("pair", "string", "member"))
        yield from (each.name.rpartition(".")[2] for each in named) if is_a_stub(statement) else ()


def _has_other_rows(table: Node, is_changed: IsChanged) -> bool:
    inner = (table, *table.args[:1], table.chain[0])  # `Object.entries(rows)`, `rows.map(f)`
    values = (each for each in map(value_of, inner) if each.kind != "module")
    return is_changed(*table.lines) or any(is_changed(*each.lines) for each in values)


def _has_a_new_if(body: Node, is_changed: IsChanged) -> bool:
    return any(each.kind == "if" and is_changed(*each.parts[0].lines) for each in body.parts)
