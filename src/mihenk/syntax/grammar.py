"""What a language says about itself, and the shapes of its statements. See `lowering`."""

from __future__ import annotations

import posixpath
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from mihenk.syntax.children import child, named, pick, text_of
from mihenk.syntax.lowering import Lowering
from mihenk.syntax.node import Block, Node, Scope

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.syntax.gaps import Gap
    from mihenk.syntax.source import Source


class Grammar(Lowering):
    language: ClassVar[str]
    # The folders of `packs/` that hold its libraries.
    packs: ClassVar[Sequence[str]]

    # Whether a word with no brackets may be a call.
    has_bare_calls = False
    returns_last_value = False
    # Whether a method sees its class's members by their bare names.
    sees_members = True
    # Whether assigning to a name makes it the function's own.
    assigning_declares = False
    # Whether calling an asynchronous function runs none of it.
    has_lazy_promises = False
    # The kinds of node that have no text without a token being missing.
    may_be_empty: ClassVar[Sequence[str]] = ()

    @classmethod
    def parsers(cls, path: str) -> Sequence[str]:
        """Those that may read this file, the likeliest first."""
        return (cls.language,)

    @classmethod
    def is_complete(cls, text: str) -> bool:
        """Whether valid code of this kind hardly ever has several lines that do not parse."""
        return True

    @classmethod
    def rewritten(cls, text: str, gaps: Sequence[Gap]) -> str:
        """The same code at the same offsets, in a form that the parser may read with fewer gaps."""
        return text

    @classmethod
    def refused_lines(cls, root: SgNode, text: str) -> Iterable[int]:
        """The lines that parse, although the language does not allow them."""
        return ()

    def role_by_name(self, scope: Scope) -> str:
        """`case`, `suite` or `hook`, where a runner takes a declaration for one unmarked."""
        return ""

    def is_collected(self, case: Scope) -> bool:
        """Whether a runner would find this test where it stands."""
        suite = case.scope
        if suite and "abstract" in suite.modifiers.split():
            return self.source.once(_is_named_again, suite.name)
        return "private" not in case.modifiers.split()

    def is_private_method(self, function: Scope) -> bool:
        """Whether a call of this name in its file, on any value, is most likely a call of it."""
        return False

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

    # The shapes of statements.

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
            if each is not None and each.kind() == "identifier":
                names.append(each.text())
            elif each is not None:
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


def _is_named_again(source: Source, name: str) -> bool:
    """As by a subclass."""
    if source.project is None or len(source.offsets(name)) > 1:
        return True
    return any(path != source.path for path in source.project.grep(name))


def grammar_of(language: str) -> type[Grammar]:
    grammar: type[Grammar] = import_module(f"mihenk.syntax.grammars.{language}").GRAMMAR
    return grammar
