"""Lowering a parser's tree to nodes, and the shapes of expressions.

`shapes` names, for each kind of the tree, the method that lowers it and the fields that it takes.
A number for a field is a position among the named children. The methods fit most languages, and a
grammar adds its own where its tree differs.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from mihenk.syntax.children import named, pick, text_of
from mihenk.syntax.node import Block, Node

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence

    from ast_grep_py import SgNode

    from mihenk.syntax.source import Source

    Shape = tuple[Callable[..., Node | None], Sequence[str]]

_CONSTANTS = {"none": "null", "nil": "null", "undefined": "null"}
_OPERATORS = {
    "&&": "and",
    "||": "or",
    "!": "not",
    "===": "==",
    "!==": "!=",
    "<>": "!=",
    "!in": "not in",
    "!is": "not instanceof",
    "?:": "??",
}


class Lowering:
    # By a method and its fields, the kinds that it lowers. Spaces separate both.
    shapes: ClassVar[Mapping[str, str]]
    comments: ClassVar[Sequence[str]] = ("comment",)
    # The kinds whose children are statements.
    blocks: ClassVar[Sequence[str]]
    _shapes: ClassVar[dict[str, Shape]]  # by kind

    def __init_subclass__(cls) -> None:
        if hasattr(cls, "shapes"):
            listed = {"nothing ": " ".join(cls.comments), "block": " ".join(cls.blocks)}
            cls._shapes = {}
            for shape, kinds in (*listed.items(), *cls.shapes.items()):
                method, *fields = shape.split()
                cls._shapes.update(dict.fromkeys(kinds.split(), (getattr(cls, method), fields)))

    def __init__(self, source: Source, shift: int = 0) -> None:
        """`shift` is added to each offset, for a tree of a part of the text."""
        self.source, self.shift = source, shift

    def lower(self, tree: SgNode | None) -> Node | None:
        if tree is None:
            return None
        if shape := self._shapes.get(tree.kind()):
            method, fields = shape
            return method(self, tree, *fields) if fields else method(self, tree)
        return self.other(tree)

    def lower_all(self, trees: Iterable[SgNode | None]) -> list[Node]:
        return [node for tree in trees if (node := self.lower(tree))]

    def statements(self, trees: Iterable[SgNode | None]) -> list[Node]:
        nodes = self.lower_all(trees)
        return [each for node in nodes for each in (node.parts if node.kind == "group" else [node])]

    def node(self, kind: str, tree: SgNode, name: str = "", parts: Sequence[Node] = ()) -> Node:
        span, shift = tree.range(), self.shift
        return Node(
            kind, name, parts, span.start.index + shift, span.end.index + shift, self.source
        )

    def span(self, tree: SgNode) -> tuple[int, int]:
        span = tree.range()
        return span.start.index + self.shift, span.end.index + self.shift

    def part(self, tree: SgNode, field: str) -> Node:
        """Where the code is cut short, an empty node stands in."""
        return self.lower(pick(tree, field)) or self.node("other", tree)

    def body(self, tree: SgNode | None, holder: SgNode) -> Block:
        """Any statement as a block."""
        if tree is None:
            end = self.span(holder)[1]
            return Block(list, end, end, self.source)
        if tree.kind() in self.blocks:
            return self.block(tree)
        return Block(lambda: self.statements([tree]), *self.span(tree), self.source)

    def block(self, tree: SgNode) -> Block:
        return Block(lambda: self.statements(tree.named_children()), *self.span(tree), self.source)

    def imported(self, tree: SgNode, local: str, qualified: str) -> Node:
        """An import is an assignment, so that it is looked up like any other name."""
        parts = [self.node("name", tree, local), self.node("module", tree, qualified)]
        return self.node("assign", tree, ":=", parts)

    # The shapes of expressions.

    def other(self, tree: SgNode) -> Node:
        parts = self.lower_all(tree.named_children())
        return self.node("other", tree, tree.kind() if parts else tree.text(), parts)

    def nothing(self, tree: SgNode) -> None:
        return None

    def name(self, tree: SgNode) -> Node:
        return self.node("name", tree, tree.text())

    def number(self, tree: SgNode) -> Node:
        return self.node("number", tree, tree.text())

    def constant(self, tree: SgNode) -> Node:
        word = tree.text().lower()
        return self.node("constant", tree, _CONSTANTS.get(word, word))

    def string(self, tree: SgNode, *interpolations: str) -> Node:
        text = tree.text().lstrip("rRbBfFuU@$").strip("#")
        quotes = 3 if text.startswith(('"""', "'''")) else 1
        inside = tree.named_children() if interpolations else ()
        parts = self.lower_all(each for each in inside if each.kind() in interpolations)
        return self.node("string", tree, text[quotes:-quotes], parts)

    def symbol(self, tree: SgNode) -> Node:
        return self.node("string", tree, tree.text().strip(":"))

    def inner(self, tree: SgNode, field: str = "0") -> Node | None:
        """Brackets, casts and the like, which have the value of what is in them."""
        return self.lower(pick(tree, field))

    def awaited(self, tree: SgNode) -> Node:
        node = self.part(tree, "0")
        node.is_awaited = True
        return node

    def member(self, tree: SgNode, owner: str, name: str) -> Node:
        word = text_of(pick(tree, name)).partition("<")[0]
        inner = self.lower(pick(tree, owner))
        return self.node("member", tree, word, [inner]) if inner else self.node("name", tree, word)

    def index(self, tree: SgNode) -> Node:
        return self.node("index", tree, "", self.statements(tree.named_children()))

    def call(self, tree: SgNode, callee: str, arguments: str = "arguments") -> Node:
        return self.called(tree, self.part(tree, callee), self.arguments(pick(tree, arguments)))

    def method(self, tree: SgNode, owner: str, name: str) -> Node:
        """A call whose tree has no node for `owner.name`."""
        callee = self.member(tree, owner, name)
        if named := tree.field(name):
            callee.end = self.span(named)[1]
        given = [*self.arguments(tree.field("arguments")), *self.lower_all([tree.field("block")])]
        return self.called(tree, callee, given)

    def called(self, tree: SgNode, callee: Node, given: Sequence[Node]) -> Node:
        name = callee.name if callee.kind in ("name", "member") else ""
        return self.node("call", tree, name, [callee, *given])

    def arguments(self, listed: SgNode | None) -> list[Node]:
        if listed is None or "argument" not in listed.kind():
            return self.lower_all([listed])
        return self.lower_all(listed.named_children())

    def argument(self, tree: SgNode) -> Node | None:
        return self.pair(tree, "0", "-1") if len(named(tree)) > 1 else self.inner(tree)

    def pair(self, tree: SgNode, key: str, value: str) -> Node:
        name, node = text_of(pick(tree, key)).strip(":\"'"), self.lower(pick(tree, value))
        node = node or self.node("name", tree, name)
        return self.node("pair", tree, name, [node])

    def collection(self, tree: SgNode, name: str = "") -> Node:
        parts = self.lower_all(tree.named_children())
        is_map = name == "map" or any(part.kind == "pair" for part in parts[:1])
        return self.node("map" if is_map else "list", tree, "" if is_map else name, parts)

    def unary(self, tree: SgNode) -> Node:
        sign, operand = text_of(tree.child(0)), self.part(tree, "-1")
        if sign in ("++", "--"):
            return self.node("assign", tree, "+=", [operand])
        if sign == "-" and operand.kind == "number":
            return self.node("number", tree, f"-{operand.name}")
        return operand if sign == "*" else self.node("op", tree, spelt(sign), [operand])

    def binary(self, tree: SgNode) -> Node:
        pieces = [each for each in tree.children() if each.kind() not in self.comments]
        sign = " ".join([each.text() for each in pieces[1:-1]])
        operands = self.lower_all((pieces[0], pieces[-1]))
        return self.node("op" if len(operands) == 2 else "other", tree, spelt(sign), operands)

    def ternary(self, tree: SgNode, *fields: str) -> Node:
        return self.node("op", tree, "?", [self.part(tree, field) for field in fields])


def spelt(operator: str) -> str:
    return _OPERATORS.get(operator, operator)
