"""What a language says about itself, and the lowering of its syntax tree to nodes.

`shapes` names, for each kind of the tree, the method that lowers it and the fields that it takes.
A number for a field is a position among the named children. The methods fit most languages, and a
grammar adds its own where its tree differs.
"""

from __future__ import annotations

import posixpath
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from mihenk.syntax.node import Block, Node, Scope

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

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


class Grammar:
    language: ClassVar[str]
    # The folders of `packs/` that hold its libraries.
    packs: ClassVar[Sequence[str]]
    # By a method and its fields, the kinds that it lowers. Spaces separate both.
    shapes: ClassVar[Mapping[str, str]]
    comments: ClassVar[Sequence[str]] = ("comment",)
    # The kinds whose children are statements.
    blocks: ClassVar[Sequence[str]]

    # Whether a word with no brackets may be a call.
    has_bare_calls = False
    returns_last_value = False
    # Whether a method sees its class's members by their bare names.
    sees_members = True
    # Whether assigning to a name makes it the function's own.
    assigning_declares = False
    # Whether calling an asynchronous function runs none of it.
    has_lazy_promises = False

    def __init__(self, source: Source, shift: int = 0) -> None:
        """`shift` is added to each offset, for a tree of a part of the text."""
        self.source, self.shift, self._shapes = source, shift, _shapes_of(self.language)

    @classmethod
    def parsers(cls, path: str) -> Sequence[str]:
        """Those that may read this file, the likeliest first."""
        return (cls.language,)

    @classmethod
    def is_complete(cls, text: str) -> bool:
        """Whether valid code of this kind hardly ever has several lines that do not parse."""
        return True

    def role_by_name(self, scope: Scope) -> str:
        """`case`, `suite` or `hook`, where a runner takes a declaration for one unmarked."""
        return ""

    def is_collected(self, case: Scope) -> bool:
        """Whether a runner would find this test where it stands."""
        return "private" not in case.modifiers.split()

    def homes(self, module: str) -> Iterator[str]:
        """Paths or globs of the files that a module may be. By default, a class has its name."""
        folder, extension = posixpath.dirname(self.source.path), self.source.path.rpartition(".")[2]
        owner = module.rpartition(".")[2]
        if owner[:1].isupper():
            yield posixpath.join(folder, f"{owner}.{extension}")
            yield f"**/{owner}.{extension}"

    def siblings(self) -> Iterator[str]:
        """Globs of the files whose functions this one may call with no import."""
        return iter(())

    def imported_modules(self) -> Iterable[str]:
        """The modules that the text imports, where that can be told without parsing it."""
        return ()

    def lower(self, tree: SgNode | None) -> Node | None:
        if tree is None:
            return None
        shape = self._shapes.get(tree.kind())
        return shape[0](self, tree, *shape[1]) if shape else self.other(tree)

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

    # The shapes of statements.

    def block(self, tree: SgNode) -> Block:
        return Block(lambda: self.statements(tree.named_children()), *self.span(tree), self.source)

    def group(self, tree: SgNode) -> Node:
        """Several statements, which take its place in their block."""
        return self.node("group", tree, "", self.statements(tree.named_children()))

    def assign(self, tree: SgNode, target: str, value: str, sign: str = "=") -> Node:
        left, right = pick(tree, target), pick(tree, value)
        parts = [self.part(tree, target), *self.lower_all([right] if right != left else ())]
        if sign == "=" and len(text_of(tree.child(1))) > 1 and text_of(tree.child(1))[-1] == "=":
            sign = "+="
        if parts[-1].kind == "function" and not parts[-1].name:
            parts[-1].name = self.stored_name(parts[0])
        return self.node("assign", tree, sign, parts)

    def update(self, tree: SgNode) -> Node:
        """A postfix operator. Any but `++` and `--` only says that the value is there."""
        operand = self.part(tree, "0")
        is_counted = tree.text().endswith(("++", "--")) or tree.text().startswith(("++", "--"))
        return self.node("assign", tree, "+=", [operand]) if is_counted else operand

    def branch(self, tree: SgNode, then: str = "consequence") -> Node:
        return self._branches(tree, then, tree.field_children("alternative"))

    def _branches(self, tree: SgNode, then: str, others: Sequence[SgNode]) -> Node:
        parts = [self.part(tree, "condition"), self.body(tree.field(then), tree)]
        if len(others) > 1:  # each `elif` is listed under the first `if`
            rest = self._branches(others[0], then, others[1:])
            rest.end = self.span(others[-1])[1]
            parts.append(Block(lambda: [rest], rest.start, rest.end, self.source))
        elif others:
            is_wrapped = others[0].kind() == "else_clause"
            parts.append(self.body(pick(others[0], "-1") if is_wrapped else others[0], tree))
        return self.node("if", tree, "", parts)

    def each(self, tree: SgNode, target: str, values: str, body: str = "body") -> Node:
        head = [self.part(tree, target), self.part(tree, values)]
        return self.node("loop", tree, "each", [*head, self.body(pick(tree, body), tree)])

    def repeat(self, tree: SgNode, condition: str = "condition", body: str = "body") -> Node:
        test = self.lower(pick(tree, condition)) or self.node("constant", tree, "true")
        return self.node("loop", tree, "while", [test, self.body(pick(tree, body), tree)])

    def count(self, tree: SgNode, first: str, step: str, head: SgNode | None = None) -> Node:
        """`for (first; condition; step)`, as `first` and then a loop."""
        head = head or tree
        test = self.lower(head.field("condition")) or self.node("constant", head, "true")
        parts = [test, *self.lower_all([head.field(step)]), self.body(tree.field("body"), tree)]
        loop = self.node("loop", tree, "while", parts)
        return self.preceded(tree, self.statements([head.field(first)]), loop)

    def preceded(self, tree: SgNode, first: Sequence[Node], statement: Node) -> Node:
        """A statement whose heading holds others, which are taken out and put before it."""
        statement.start = first[-1].end if first else statement.start
        return self.node("group", tree, "", [*first, statement])

    def attempt(self, tree: SgNode) -> Node:
        parts = self.lower_all(tree.named_children())
        first = next((n for n, part in enumerate(parts) if part.kind == "block"), None)
        if first is None:
            return self.node("try", tree, "", [self.body(None, tree), *parts])
        attempt = self.node("try", tree, "", parts[first:])
        resources = [each for part in parts[:first] for each in part.parts]
        return self.preceded(tree, resources, attempt)

    def catch(self, tree: SgNode, kind: str = "catch") -> Node:
        block = next((each for each in named(tree)[::-1] if each.kind() in self.blocks), None)
        head = tree.text()[: -len(block.text())] if block else tree.text()
        return self.node(kind, tree, self.caught(head), [self.body(block, tree)])

    def caught(self, head: str) -> str:
        """The types that a handler with this heading takes; nothing for any error."""
        return " ".join(head.partition("(")[2].partition(")")[0].replace("|", " ").split()[:-1])

    def enter(self, tree: SgNode) -> Node:
        *heads, last = named(tree)
        return self.node("with", tree, "", [*self.statements(heads), self.body(last, tree)])

    def switch(self, tree: SgNode, name: str = "") -> Node:
        parts = self.statements(tree.named_children())
        listed = (
            each for part in parts for each in (part.parts if part.kind == "block" else [part])
        )
        return self.node("switch", tree, name, list(listed))

    def arm(self, tree: SgNode, labels: str = "1") -> Node:
        children = named(tree)
        count = 0 if tree.text().startswith(("default", "else")) else int(labels)
        rest = children[count:]
        if len(rest) == 1 or not rest:
            block = self.body(next(iter(rest), None), tree)
        else:
            span = self.span(rest[0])[0], self.span(tree)[1]
            block = Block(lambda: self.statements(rest), *span, self.source)
        return self.node("arm", tree, "", [*self.lower_all(children[:count]), block])

    def exit(self, tree: SgNode, how: str = "") -> Node:
        values = self.lower_all(tree.named_children())
        return self.node("exit", tree, how or text_of(tree.child(0)), values)

    def keyword(self, tree: SgNode, kind: str, name: str = "") -> Node:
        return self.node(kind, tree, name, self.lower_all(tree.named_children()))

    def function(self, tree: SgNode, body: str = "body", parameters: str = "parameters") -> Scope:
        inside = pick(tree, body)
        if inside is None or inside.kind() in self.blocks:
            block = self.body(inside, tree)
        else:
            block = Block(lambda: [self._result(inside)], *self.span(inside), self.source)
        names, defaults = self.parameters(pick(tree, parameters) or tree.field("parameter"))
        scope = Scope("function", self.title(tree), block, self.span(tree), names, defaults)
        self.describe(scope, tree)
        return scope

    def type_(self, tree: SgNode, *bases: str) -> Scope:
        listed = [each.text() for each in tree.named_children() if each.kind() in bases]
        spaced = "".join(c if c.isalnum() or c in "_." else " " for c in " ".join(listed))
        names = [word for word in spaced.split() if word not in ("extends", "implements")]
        body = self.body(tree.field("body") or child(tree, *self.blocks), tree)
        scope = Scope("class", self.title(tree), body, self.span(tree), names)
        self.describe(scope, tree)
        return scope

    def title(self, tree: SgNode) -> str:
        return text_of(tree.field("name"))

    def describe(self, scope: Scope, tree: SgNode) -> None:
        """Adds its modifiers and decorators."""
        scope.is_async = self.source.text.startswith("async", scope.start)

    def parameters(self, listed: SgNode | None) -> tuple[list[str], dict[str, Node]]:
        names, defaults = [], {}
        for each in named(listed) if listed and "parameters" in listed.kind() else [listed]:
            if each is not None:
                own = each.field("name") or each.field("pattern") or each.field("left")
                names.append(text_of(own or child(each, "identifier") or each))
                value = each.field("value") or each.field("right") or each.field("default_value")
                if default := self.lower(value):
                    defaults[names[-1]] = default
        return names, defaults

    def _result(self, expression: SgNode) -> Node:
        return self.node("exit", expression, "return", self.lower_all([expression]))

    def stored_name(self, target: Node) -> str:
        """The name that a function with none goes by, once it is assigned to this."""
        return ""


@cache
def _shapes_of(language: str) -> dict[str, Shape]:
    grammar, shapes = grammar_of(language), {}
    listed = {"nothing ": " ".join(grammar.comments), "block": " ".join(grammar.blocks)}
    for shape, kinds in (*listed.items(), *grammar.shapes.items()):
        method, *fields = shape.split()
        shapes.update(dict.fromkeys(kinds.split(), (getattr(grammar, method), fields)))
    return dict(shapes)


def grammar_of(language: str) -> type[Grammar]:
    grammar: type[Grammar] = import_module(f"mihenk.syntax.grammars.{language}").GRAMMAR
    return grammar


def spelt(operator: str) -> str:
    return _OPERATORS.get(operator, operator)


def named(tree: SgNode | None) -> list[SgNode]:
    """The named children, less comments."""
    children = tree.named_children() if tree else ()
    return [each for each in children if not each.kind().endswith("comment")]


def pick(tree: SgNode, field: str) -> SgNode | None:
    if not field[-1].isdigit():
        return tree.field(field)
    children, position = named(tree), int(field)
    return children[position] if -len(children) <= position < len(children) else None


def child(tree: SgNode | None, *kinds: str) -> SgNode | None:
    """The first child of one of these kinds."""
    children = tree.named_children() if tree else ()
    return next((each for each in children if each.kind() in kinds), None)


def text_of(tree: SgNode | None) -> str:
    return tree.text() if tree else ""
