"""The cases of a parametrised test."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.languages.conventions import CONVENTIONS
from mihenk.languages.tree import child, find, parts

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from mihenk.languages.model import Test
    from mihenk.languages.source import Source

_LISTS = (
    *("list", "tuple", "array", "array_creation_expression"),
    *("element_value_array_initializer", "collection_literal"),
)


def rows_of(source: Source, test: Test) -> list[SgNode]:
    """Those written at the test itself."""
    own = CONVENTIONS[source.language.name]
    rows = []
    for step in source.outermost(test.call).chain if test.call else test.decorators:
        if re.fullmatch(own.rows, step.name) and step.name:
            rows.append(step.node)
        elif re.fullmatch(own.tables, step.name) and step.name:
            lists = [source.language.unwrap(each) for each in step.inputs]
            rows += parts(next((each for each in lists[::-1] if each.kind() in _LISTS), None))
    if source.language.name == "go" and test.body and not test.call:
        rows += _go_rows(test.body)
    return rows


def _go_rows(body: SgNode) -> list[SgNode]:
    """`tests := []struct{…}{…}`, or such a literal that a loop ranges over."""
    rows = []
    for literal in find(body, ["composite_literal"]):
        holder = literal.ancestors()[1].text()
        is_table = re.match(r"(\[\]|map\[string\])struct", literal.text()) or re.match(
            r"(?i)(var )?\w*(tests|cases|table)\b", holder
        )
        if is_table and literal.ancestors()[0].kind() != "argument_list":
            rows += parts(child(literal, "literal_value"))
    return rows
