"""One walk over the nodes on some lines: their tokens, functions and edits."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from ast_grep_py import SgNode, SgRoot

from mihenk.syntax.edits import arguments, breaking, inert, spelling, trivial
from mihenk.syntax.edits.grammars import PYTHON, Grammar
from mihenk.syntax.edits.model import DEPTH, TEXT, Break, Code, Function
from mihenk.syntax.edits.nodes import (
    BINARY,
    callee_of,
    discarded_by,
    lines_of,
    parts,
    span_of,
    text_of,
)

_NAMING = ("variable_declarator", "pair", "assignment_expression", "public_field_definition")


class _Place(NamedTuple):
    """What is around a node."""

    statement: tuple[int, int] = (0, 0)
    function: SgNode | None = None
    names: tuple[str, ...] = ()
    depth: int = 0
    is_breakable: bool = True


def read(grammar: Grammar, text: str, lines: Collection[int]) -> Code:
    return _Reader(grammar, text, lines).read()


class _Reader:
    def __init__(self, grammar: Grammar, text: str, lines: Collection[int]) -> None:
        self._grammar, self._text, self._wanted = grammar, text, sorted(lines)
        self._lines = text.split("\n")
        self._tokens: dict[int, list[str]] = defaultdict(list)
        # By statement, the lines on which it has a token that no statement inside it has.
        self._own: dict[tuple[int, int], set[int]] = defaultdict(set)
        self._breaks: list[tuple[Break, tuple[int, int], range]] = []
        self._functions: list[Function] = []
        self._declarations: list[range] = []
        self._tests: list[range] = []
        self._wrappers: list[Function] = []
        self._accessors: set[str] = set()
        self._errors: set[int] = set()
        self._uncovered: set[int] = set()
        self._variables: list[tuple[int, str]] = []
        self._parameters: dict[str, list[str]] = {}
        self._operands: dict[tuple[tuple[int, int], int], range] = {}

    def read(self) -> Code:
        root = SgRoot(self._text, self._grammar.name).root()
        # No recursion, as a long chain of calls is a deep tree. None stands for a node's end.
        pending: list[tuple[SgNode | None, SgNode, _Place]]
        pending = [(child, root, _Place()) for child in reversed(root.children())]
        while pending:
            node, parent, place = pending.pop()
            if node is None:
                self._add(self._operand_lines(parent, -1)[-1], ")", None)
            elif inner := self._visit(node, parent, place):
                pending += [(None, node, inner)] * (node.kind() in BINARY)
                pending += [(child, node, inner) for child in reversed(_children(node))]
        breaks = (
            found._replace(lines=own)
            for found, statement, lines in self._breaks
            if (own := tuple(sorted(line for line in self._own[statement] if line in lines)))
        )
        return Code(
            dict(self._tokens),
            tuple(self._functions),
            tuple(breaks),
            tuple(self._declarations),
            tuple(self._tests),
            tuple(self._wrappers),
            frozenset(self._accessors),
            frozenset(self._errors),
            frozenset(self._uncovered),
            tuple(self._variables),
            self._parameters,
        )

    def _visit(self, node: SgNode, parent: SgNode, place: _Place) -> _Place | None:
        """What is around its children, or None if they are not to be visited."""
        grammar, kind, lines = self._grammar, node.kind(), lines_of(node)
        is_statement = kind.endswith("_statement") or (
            parent.kind() in grammar.blocks and node.is_named() and kind not in grammar.blocks
        )
        if is_statement and place.function is None and inert.is_inline_test(node):
            first = [node, *inert.attributes_of(node)][-1]
            self._tests.append(range(lines_of(first).start, lines.stop))
            return None
        if not self._is_wanted(lines) or self._passes_over(node, parent, is_statement=is_statement):
            return None
        if is_statement:
            place = self._enter_statement(node, lines, place)
        if node.is_leaf() or spelling.is_text(node):
            self._add_leaf(node, parent, place)
            return None
        if kind in BINARY:
            self._add(self._operand_lines(node, 0).start, "(", None)
        if place.is_breakable:
            site = breaking.Site(grammar, place.function, self._lines, is_statement)
            for found, extent in breaking.breaks_at(node, parent, site):
                is_trivial = trivial.is_trivial(found, node, place.function, grammar)
                self._breaks.append(
                    (found._replace(is_trivial=is_trivial), place.statement, extent)
                )
        is_spared = breaking.spares_what_is_in(node, parent)
        return self._inside(
            node, parent, place._replace(is_breakable=False) if is_spared else place
        )

    def _passes_over(self, node: SgNode, parent: SgNode, *, is_statement: bool) -> bool:
        """Whether it is inert. What is still to be known of such a node is kept."""
        if (is_statement or node.kind().endswith("_clause")) and inert.is_marked(node, self._lines):
            self._uncovered.update(lines_of(node))
            return True
        if not is_statement:
            return inert.is_inert_part(node, parent, self._grammar)
        if is_inert := inert.is_inert_statement(node, self._grammar, self._lines):
            self._add_tags(node)
        return is_inert

    def _enter_statement(self, node: SgNode, lines: range, place: _Place) -> _Place:
        if self._grammar is PYTHON:
            first = lines_of(node.field("definition") or node).start  # below any decorators
            self._add(first, f"{DEPTH}{place.depth}", None)
        is_function = node.kind() in self._grammar.functions
        if is_function or (place.function is None and _declares(node)):
            self._declarations.append(lines)
        if trivial.only_gives_an_error(node, self._grammar):
            self._errors.update(lines)
        return place._replace(statement=span_of(node), depth=place.depth + 1)

    def _inside(self, node: SgNode, parent: SgNode, place: _Place) -> _Place:
        if node.kind() in ("const_spec", "var_spec") and place.function is None:  # in Go's groups
            self._declarations.append(lines_of(node))
        if node.kind() in self._grammar.classes:
            return place._replace(names=(*place.names, text_of(node, "name", "type")))
        # A decorator belongs to its function.
        inner = node.field("definition") if node.kind() == "decorated_definition" else node
        if inner is None or inner.kind() not in self._grammar.functions:
            return place
        name = _name_of(inner, parent)
        if parent.kind() == "decorated_definition":
            return place._replace(function=node)
        # A callback counts as part of the function that it is written in.
        if name or place.function is None:
            names, lines = (*place.names, name or "(anonymous)"), lines_of(node)
            self._functions.append(Function(".".join(names), lines.start, lines[-1]))
            self._wrappers += self._functions[-1:] * trivial.only_forwards(inner)
            self._accessors.update([".".join(names)] * trivial.is_accessor(inner))
            if name and inner.field("parameters"):
                self._parameters[".".join(names)] = arguments.parameters_of(inner)
            place = place._replace(names=names)
        return place._replace(function=node) if inner is node else place

    def _add_tags(self, node: SgNode) -> None:
        """Unlike the rest of a Go type, a field's tag decides what the program writes and reads."""
        if node.kind() == "type_declaration":
            for field in node.find_all(kind="field_declaration"):
                if (tag := field.field("tag")) and self._is_wanted(lines_of(tag)):
                    for token in (text_of(field, "name", "type"), TEXT + tag.text()):
                        self._add(lines_of(tag).start, token, None)
                    self._declarations.append(lines_of(tag))

    def _add_leaf(self, node: SgNode, parent: SgNode, place: _Place) -> None:
        kind = node.kind()
        if spelling.is_layout(node, parent):
            return
        if place.function is not None and spelling.binds(node, parent):
            self._variables.append((lines_of(node).start, node.text()))
        text = spelling.plain_text(node, parent)
        for line, piece in enumerate(text.split("\n"), node.range().start.line + 1):
            if piece := piece.strip() if kind == "jsx_text" else piece:
                self._add(line, TEXT * spelling.is_text(node) + piece, place.statement)

    def _add(self, line: int, token: str, statement: tuple[int, int] | None) -> None:
        if self._is_wanted(range(line, line + 1)):
            self._tokens[line].append(token)
            if statement:
                self._own[statement].add(line)

    def _operand_lines(self, node: SgNode, end: int) -> range:
        """Of an operation's first or last, as a formatter may give brackets lines of their own."""
        passed = []
        while (key := (span_of(node), end)) not in self._operands:
            passed.append(key)
            if node.kind() in (*BINARY, "parenthesized_expression") and (inner := parts(node)):
                node = inner[end]
            else:
                self._operands[key] = lines_of(node)
        # The operations of a chain share their first operand, so each is walked only once.
        self._operands |= dict.fromkeys(passed, self._operands[key])
        return self._operands[key]

    def _is_wanted(self, lines: range) -> bool:
        index = bisect_left(self._wanted, lines.start)
        return index < len(self._wanted) and self._wanted[index] < lines.stop


def _children(node: SgNode) -> list[SgNode]:
    """Python's `cast(Type, value)` is only its value."""
    if (call := discarded_by(node)) is not None:
        return [call]
    listed = node.field("arguments") if re.fullmatch(r"(\w+\.)?cast", callee_of(node)) else None
    if listed is not None and node.kind() == "call" and len(given := parts(listed)) == 2:
        return given[1:]
    return node.children()


def _declares(node: SgNode) -> bool:
    if node.kind() == "expression_statement":
        return parts(node)[0].kind() == "assignment"
    return node.kind().endswith(("_definition", "_declaration", "_item", "export_statement"))


def _name_of(function: SgNode, parent: SgNode) -> str:
    name = text_of(function, "name")
    if not name and parent.kind() in _NAMING:
        name = text_of(parent, "name", "key", "left")
    receiver = re.findall(r"(\w+)(?:\[.*\])?\)$", text_of(function, "receiver"))
    return ".".join([*receiver, name]) if name else ""
