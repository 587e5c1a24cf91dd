"""The cases of a test that runs over a table: a parametrised one, or one with a loop."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.finding import asserts
from mihenk.syntax.assertions.guards import leaves
from mihenk.syntax.bindings import binding_of, bindings_in, value_of
from mihenk.syntax.callees import means
from mihenk.syntax.expansion import expanded, plain
from mihenk.syntax.flow import is_counted
from mihenk.syntax.helpers import arguments_of, definition_of
from mihenk.syntax.suites import Test
from mihenk.syntax.values import number_of

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.syntax.node import Node, Scope
    from mihenk.syntax.source import Source

# A longer count is a number of repeats, and no list of cases.
LONGEST_RANGE = 20
_RESULT = r"(?i)(want|expect)\w*:"
_TITLE = r"(?i)(name|desc\w*|title):.*\w"  # an empty one is an input
_CUT = r"\[0?:(\d+)\]\Z"  # `cases[:2]`


class Row(NamedTuple):
    first: int
    last: int
    # Its values in plain code.
    cells: tuple[str, ...]

    @property
    def values(self) -> tuple[str, ...]:
        """All but a title, if the others are enough to tell a case by."""
        others = tuple(each for each in self.cells if not re.match(_TITLE, each))
        return others if others[2:] else self.cells

    @property
    def inputs(self) -> tuple[str, ...]:
        """All but those that are named as its result, or else all but the last."""
        others = tuple(each for each in self.cells if not re.match(_RESULT, each))
        return others if others != self.cells else self.cells[:-1]


class Rounds(NamedTuple):
    """How often a test's checks are repeated, where no list of rows tells."""

    line: int
    code: str  # plain
    amount: float  # infinite if it is not written down
    # Each round has another input.
    varies: bool


class Unpacking(NamedTuple):
    """A collection that is taken apart into so many elements."""

    value: str  # in plain code
    size: int
    # Any other number of them fails the test.
    is_exact: bool


def unpackings_in(nodes: Sequence[Node]) -> Iterator[Unpacking]:
    for node in nodes:
        if node.kind == "assign" and node.parts[1:] and node.parts[0].kind == "list":
            names = node.parts[0].parts
            if not any(each.text.startswith(("*", "..")) for each in names):
                is_exact = "unpacking-counts" in node.source.packs.lists
                yield Unpacking(_collection(node.parts[1]), len(names), is_exact)
        elif node.kind == "call" and means(node, "takes-the-only"):
            yield Unpacking(_collection(next(iter(node.args), node.owner or node)), 1, True)


def _collection(node: Node) -> str:
    value = expanded(node)
    while value.owner and value.name in node.source.listed("gives-the-value"):
        value = value.owner
    return plain(value)


def rounds_of(test: Test, nodes: Sequence[Node]) -> Iterator[Rounds]:
    for loop in (each for each in nodes if each.kind == "loop" and asserts(each.parts[-1])):
        head = loop.parts[0]
        if loop.name == "each":
            rounds = _rounds(loop.parts[1], _is_used(head, loop))
            yield rounds._replace(amount=1) if loop.parts[-1].parts[-1].name == "break" else rounds
        elif is_counted(loop) and head.name in ("<", "<="):
            made = binding_of(head.parts[0])
            amount = _span(made and made.value, head.parts[1]) + (head.name == "<=")
            yield Rounds(head.lines[0], plain(head), amount, _is_used(head.parts[0], loop))
    tables = (step.inputs[-1] for step in test.marks if step.inputs and means(step, "table"))
    yield from (_rounds(each, True) for each in tables)


def _rounds(values: Node, varies: bool) -> Rounds:
    value, amount = value_of(values), math.inf
    if value.name == "range" and value.args:
        step = number_of(value.args[2]) if value.args[2:] else 1
        amount = _span(*[None, *value.args[:2]][-2:]) / step if step else amount
    elif value.kind == "list" and value.parts:
        amount = len(value.parts)
    elif value.kind == "op" and value.name in ("..", "..=", "until") and value.parts[1:]:
        amount = _span(*value.parts) + (value.name == "..=")
    elif cut := re.search(_CUT, value.text[-12:]):
        amount = int(cut[1])
    return Rounds(value.lines[0], plain(values), number_of(value) or amount, varies)


def _span(first: Node | None, end: Node | None) -> float:
    start, stop = number_of(first) if first else 0, number_of(end) if end else None
    return math.inf if start is None or stop is None else stop - start


def _is_used(counter: Node, loop: Node) -> bool:
    return counter.name != "_" and bool(loop.source.offsets(counter.name, loop.parts[-1]))


def shared_tables(source: Source) -> Iterator[Test]:
    """Those that a file with no tests holds for others. Each is read as a helper would be."""
    for name, (*_, made) in bindings_in(source.root).items():
        table = made.value
        if table and table.kind in ("list", "map") and source.has_word(name, "case-words"):
            yield Test("", name, name, table, None, None)


def rows_of(test: Test) -> list[Row]:
    rows = [_row(step) for step in test.marks if means(step, "row") and step.inputs]
    rows += _written_as_text(test)
    rows += map(_row, _yielded(test.scope)) if test.scope and not test.role else ()
    for table in _tables(test):
        if table.kind == "call" and table.name == "range" and len(table.args) in (1, 2):
            count = _span(*[None, *table.args][-2:])
            first = (number_of(table.args[0]) or 0) if table.args[1:] else 0
            steps = range(int(count)) if 0 < count <= LONGEST_RANGE else ()
            rows += [Row(*table.lines, (f"{first + n:.0f}",)) for n in steps]
        else:
            rows += map(_row, _elements(table))
    left_out = set(_left_out(test)) if rows else set()
    return [
        row
        for row in rows
        if left_out.isdisjoint((*row.cells, *(cell.rpartition(":")[2] for cell in row.cells)))
    ]


def _yielded(helper: Scope) -> list[Node]:
    steps = (each for each in helper.body.parts if each.name.startswith("yield") and each.parts)
    values = [each.parts[0] for each in steps if each.kind in ("op", "other")]
    return values if values and _provides_cases(helper) else []


def _written_as_text(test: Test) -> Iterator[Row]:
    """The lines of JUnit's text block, and of Jest's template table below its heading."""
    for step in (each for each in test.marks if means(each, "table-of-commas")):
        for text in (each for each in step.inputs if each.kind == "string" and "\n" in each.name):
            for number, line in list(enumerate(text.text.split("\n"), text.lines[0]))[1:]:
                if line.strip(' \t"') and not line.lstrip().startswith("#"):
                    yield Row(number, number, tuple(cell.strip(' \t"') for cell in line.split(",")))
    tables = test.node.source.listed("declaring-tables")
    texts = (n for step in test.marks if step.name in tables for n in step.inputs[:1])
    for text in (each for each in texts if each.kind == "string" and "|" in each.name):
        lines = enumerate(text.text.split("\n"), text.lines[0])
        for number, line in [each for each in lines if "|" in each[1]][1:]:
            yield Row(number, number, tuple(cell.strip(" `${}") for cell in line.split("|")))


def _left_out(test: Test) -> Iterator[str]:
    """The values for which it passes a case over: `if case.name == "x": continue`."""
    nodes = [*test.node.walk(), *(n for table in _tables(test) for n in table.walk())]
    for node in nodes:
        steps = node.parts[1].parts if node.kind == "if" else ()
        is_skipped = any(means(each, "skip") for each in steps)
        picks_a_skip = (node.kind, node.name) == ("op", "?") and node.parts[1].name == "skip"
        if (is_skipped or picks_a_skip) and node.parts[0].kind == "member":
            yield f"{node.parts[0].name}:true"
        is_filter = node.kind == "call" and node.name in ("filter", "reject")
        if is_filter or leaves(node) or is_skipped:
            signs = (
                each for each in (node if is_filter else node.parts[0]).walk() if each.kind == "op"
            )
            compared = (
                each
                for each in signs
                if each.name in (("!=",) if node.name == "filter" else ("==", "in"))
            )
            yield from (
                plain(each)
                for sign in compared
                for each in sign.parts[1].walk()
                if each.kind == "string"
            )


def names_taken(function: Scope) -> list[str]:
    """Its parameters, with each name of one that is taken apart, as `{ input, want }` is."""
    return re.findall(r"[\w$]+", " ".join(function.parameters))


def table_marks(test: Test) -> list[Node]:
    """Those that give it cases: its own, and those of the suite around it."""
    declaring = test.node.source.listed("declaring-tables")
    holders = [test, test.parent] if test.parent and test.parent.role == "suite" else [test]
    return [
        step
        for each in holders
        for step in each.marks
        if means(step, "table") or (each.node.kind == "call" and step.name in declaring)
    ]


def _tables(test: Test) -> Iterator[Node]:
    yield from [test.node] if test.node.kind in ("list", "map") else ()
    for step in table_marks(test):
        yield from [each for each in step.inputs if _elements(each)][-1:]
    around = (each for each in test.node.ancestors() if each.kind != "block")
    inside = test.scope.body.walk() if test.scope else ()
    for node in (*inside, *(each for each in around if test.node.kind == "call")):
        if node.kind == "loop" and node.name == "each" and asserts(node.parts[-1]):
            yield node.parts[1]
        elif (
            node.kind == "call"
            and node.owner
            and means(node, "repeats")
            and asserts(node.parts[-1])
        ):
            yield node.owner
        elif node.kind == "call" and node is node.statement:
            yield from _gone_over_by_a_helper(node)
    if test.scope and not test.role and _provides_cases(test.scope):
        yield from [test.scope.result] if test.scope.result else ()


def _gone_over_by_a_helper(call: Node) -> Iterator[Node]:
    """The list in `assert_all_match(rule, ["1.0", "1.1"])`."""
    has_a_list = any(_without_sign(each).kind == "list" for each in call.args)
    helper = definition_of(call) if has_a_list else None
    for loop in helper.body.parts if helper else ():
        if helper and (loop.kind, loop.name) == ("loop", "each") and asserts(loop.parts[-1]):
            given = arguments_of(call, helper).get(loop.parts[1].chain[0].name)
            yield from [_without_sign(given)] if given else ()


def _without_sign(node: Node) -> Node:
    return node.parts[0] if (node.kind, node.name, len(node.parts)) == ("op", "&", 1) else node


def _provides_cases(helper: Scope) -> bool:
    """Whether a test names it in an annotation, as its source of cases."""
    source = helper.source
    befores = (source.text[max(at - 40, 0) : at] for at in source.offsets(helper.name)[:10])
    return any(name in text for text in befores for name in source.listed("names-a-provider"))


def _elements(node: Node, depth: int = 4) -> Sequence[Node]:
    node, source = value_of(node), node.source
    if node.kind in ("list", "map") or not depth:
        return node.parts if node.kind in ("list", "map") else ()
    cut = re.search(_CUT, node.text[-12:]) if node.parts else None
    if cut:
        return _elements(node.parts[0], depth - 1)[: int(cut[1])]
    if (node.kind, node.name) == ("op", "+"):  # a part that is worked out counts as one
        sides = [_elements(each, depth - 1) for each in node.parts]
        pairs = zip(sides, node.parts, strict=True)
        joined = (own if own or each.kind == "list" else [each] for own, each in pairs)
        return [each for own in joined for each in own] if any(sides) else ()
    if node.kind != "call":
        return ()
    if node.owner and node.name in ("slice", "take", "first", "filter", "reject"):
        counts = [int(count) for each in node.args if (count := number_of(each)) is not None]
        start, stop = (
            [*counts, None, None][:2] if node.name == "slice" else [None, *counts, None][:2]
        )
        return _elements(node.owner, depth - 1)[start:stop]
    if means(node, "makes-list"):
        return node.args
    if node.name in source.listed("goes-over"):
        return _elements(next(iter(node.args), node.owner or node), depth - 1)
    helper = definition_of(node)
    return (
        _elements(helper.result, depth - 1)
        if helper and helper.result and helper.source is source
        else ()
    )


def _row(node: Node) -> Row:
    value = expanded(node)
    name = [f'"{value.name}"'] if value.kind == "pair" and value.parts[0].kind == "list" else []
    value = value.parts[0] if name else value
    table = node.parent.taker if node.parent else None
    if value.kind == "string" and table and means(table, "table-of-commas"):
        return Row(*node.lines, tuple(cell.strip() for cell in value.name.split(",")))
    parts = value.parts if value.kind in ("list", "map") else [value]
    if value.kind == "call":
        marks = (*node.source.listed("holds-marks"), *node.source.listed("skip-names"), "id")
        given = (each for each in value.parts[1:] if each.kind != "pair" or each.name not in marks)
        parts = [each.parts[0] if each.kind == "pair" else each for each in given]
    return Row(*node.lines, (*name, *map(plain, parts)))
