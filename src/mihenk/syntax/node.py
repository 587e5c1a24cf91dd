"""Code in one form for every language. A grammar lowers its own syntax tree to these nodes.

| Kind | `name` | `parts` |
|---|---|---|
| `name`, `number`, `constant` | As written; `true`, `false` or `null` | |
| `string` | What stands between the quotes | Interpolations |
| `module` | What an import gives, with dots | |
| `member`, `index` | The member | The owner, then any keys |
| `call` | The last name of the callee | The callee, then arguments; a named one is a `pair` |
| `pair` | The key | The value |
| `list`, `map` | Its type, if that matters | Elements; pairs |
| `op` | `and`, `not`, `==`, `+`, `?`... | Operands |
| `assign` | `=`, `:=` if it declares, or `+=` | The target, and the value if it has one |
| `if` | | The condition, a block, and any other block |
| `loop` | `each` or `while` | Target and values, or condition and steps; then a block |
| `try` | | A block, then `catch` and `finally` nodes |
| `catch` | The types that it takes | A block |
| `with` | | What it enters, then a block |
| `switch` | `select` if it waits | Any subject, then `arm` nodes, which each end in a block |
| `exit` | `return`, `break`, `continue`, `throw` | Any value |
| `assert` | | The condition, and any message |
| `later` | `go` or `defer` | A call |
| `function`, `class` | Its name, if any | Decorators, default values, then a block |
| `block` | | Statements |
| `other` | The grammar's kind, or a leaf's text | Whatever is inside |
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from types import EllipsisType

    from mihenk.syntax.bindings import Binding
    from mihenk.syntax.packs import Meanings
    from mihenk.syntax.source import Source

STEPS = ("call", "member", "index")
LITERALS = ("number", "string", "constant")
_HOLD_NO_CODE = frozenset(("name", "number", "constant", "module"))


class Node:
    __slots__ = (
        *("kind", "name", "parts", "start", "end", "source", "parent"),
        *("is_awaited", "origin", "alias", "meanings", "binding", "_scope"),
    )

    def __init__(
        self, kind: str, name: str, parts: Sequence[Node], start: int, end: int, source: Source
    ) -> None:
        self.kind, self.name, self.parts = kind, name, parts
        self.start, self.end, self.source = start, end, source
        self.parent: Node | None = None
        self.is_awaited = False
        # The node that stands in the file, where this is a copy of one.
        self.origin = self
        # In an expanded expression: the variable that this stands in for.
        self.alias = ""
        # These are kept once they are worked out. An ellipsis is one that has not been.
        self.meanings: Meanings | None = None
        self.binding: Binding | EllipsisType | None = ...
        self._scope: Scope | EllipsisType | None = ...
        for part in parts:
            part.parent = self

    def __repr__(self) -> str:
        return f"{self.kind}:{self.name}{list(self.parts) or ''}"

    def copy(self, parts: Sequence[Node], alias: str = "") -> Node:
        """It has this node's place in the file, and the parts keep their own."""
        node = Node(self.kind, self.name, (), self.start, self.end, self.source)
        node.parts, node.parent, node.is_awaited = parts, self.parent, self.is_awaited
        node.origin, node.alias = self.origin, alias
        return node

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def lines(self) -> tuple[int, int]:
        first = self.source.line_at(self.start)
        return first, max(first, self.source.line_at(self.end - 1))

    @property
    def owner(self) -> Node | None:
        """The step before this one in a chain: the `a` of `a.b`, `a.b()` and `a[b]`."""
        if self.kind not in STEPS:
            return None
        inner = self.parts[0]
        if self.kind != "call" or inner.kind in ("call", "index"):
            return inner
        return inner.parts[0] if inner.kind == "member" else None

    @property
    def chain(self) -> list[Node]:
        """Every step of `page.locator("a").first.click()`, from the first to this one."""
        steps = [step := self]
        while step.kind in STEPS and (owner := step.owner):
            steps.append(step := owner)
        return steps[::-1]

    @property
    def outermost(self) -> Node:
        """The last step of the chain that this is part of."""
        node = self
        while (outer := node.parent) and outer.kind in STEPS and outer.parts[0] is node:
            node = outer
        return node

    @property
    def inputs(self) -> list[Node]:
        """A call's arguments, named or not."""
        if self.kind != "call":
            return []
        return [each.parts[0] if each.kind == "pair" else each for each in self.parts[1:]]

    @property
    def args(self) -> list[Node]:
        if self.kind != "call":
            return []
        return [each for each in self.parts[1:] if each.kind != "pair"]

    @property
    def options(self) -> dict[str, Node]:
        """A call's named arguments, with the entries of any map among the others."""
        given = self.parts[1:] if self.kind == "call" else ()
        listed = (each for arg in given for each in (arg.parts if arg.kind == "map" else (arg,)))
        return {each.name: each.parts[0] for each in listed if each.kind == "pair"}

    @property
    def taker(self) -> Node | None:
        """The call that has this as an argument."""
        argument = self.parent if self.parent and self.parent.kind == "pair" else self
        call = argument.parent
        return call if call and call.kind == "call" and call.parts[0] is not argument else None

    @property
    def scope(self) -> Scope | None:
        """The innermost function or class around this."""
        if self._scope is not ...:
            return self._scope
        node = self.parent
        while node and (type(node) is not Scope or self.start < node.head):
            node = node.parent
        self._scope = node if isinstance(node, Scope) else None
        return self._scope

    @property
    def scopes(self) -> list[Scope]:
        """All those around this, innermost first."""
        found, scope = [], self.scope
        while scope:
            found.append(scope)
            scope = scope.scope
        return found

    @property
    def statement(self) -> Node:
        node = self
        while node.parent and node.parent.kind != "block":
            node = node.parent
        return node

    def ancestors(self, limit: Node | None = None) -> Iterator[Node]:
        """Innermost first, up to but without `limit`."""
        node = self.parent
        while node and node is not limit:
            yield node
            node = node.parent

    def holds(self, other: Node) -> bool:
        return self.start <= other.start and other.end <= self.end and self.source is other.source

    def walk(self, *, into_functions: bool = True) -> Iterator[Node]:
        """This node and all that is in it, outer before inner."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            if node.kind not in _HOLD_NO_CODE and (into_functions or node.kind != "function"):
                pending += node.parts[::-1]


class Block(Node):
    """Its statements are lowered on first use, as most of a file is never asked about."""

    __slots__ = ("_lower", "_statements", "bindings", "writes")
    _statements: Sequence[Node] | None

    def __init__(self, lower: Callable[[], list[Node]], start: int, end: int, source: Source):
        super().__init__("block", "", (), start, end, source)
        self._lower = lower
        self.forget()

    @property
    def parts(self) -> Sequence[Node]:
        if self._statements is None:
            self._statements = self._lower()
            for part in self._statements:
                part.parent = self
        return self._statements

    @parts.setter
    def parts(self, statements: Sequence[Node]) -> None:
        self._statements = statements

    def forget(self) -> None:
        """Gives back the memory of its statements. Nodes that were taken from it go stale."""
        self._statements = None
        self.bindings: Mapping[str, list[Binding]] | None = None
        self.writes: dict[tuple[str, Node], list[Node]] | None = None


class Scope(Node):
    """A function, a lambda, a block that is passed to a call, or a class."""

    __slots__ = (
        *("body", "parameters", "defaults", "decorators"),
        *("head", "is_async", "modifiers", "role"),
    )

    def __init__(
        self,
        kind: str,
        name: str,
        body: Block,
        span: tuple[int, int],
        parameters: Sequence[str] = (),  # of a class, its bases
        defaults: Mapping[str, Node] | None = None,
    ) -> None:
        self.body, self.parameters, self.defaults = body, parameters, defaults or {}
        super().__init__(kind, name, [*self.defaults.values(), body], *span, body.source)
        self.decorators: Sequence[Node] = ()
        # Where it starts, less any decorators that run outside it.
        self.head = self.start
        self.is_async = False
        # The words before its name, with any doc comment that a framework reads.
        self.modifiers = ""
        self.role: str | None = None  # once `suites` has worked it out

    def decorate(self, decorators: Sequence[Node]) -> None:
        self.decorators, self.parts = decorators, [*decorators, *self.parts]
        for each in decorators:
            each.parent, self.start = self, min(self.start, each.start)

    @property
    def is_constructor(self) -> bool:
        return bool(self.name) and self.scope is not None and self.name == self.scope.name

    @property
    def result(self) -> Node | None:
        """What its last statement gives back."""
        last = self.body.parts[-1] if self.body.parts else None
        if last and last.kind == "exit":
            return last.parts[0] if last.parts and last.name == "return" else None
        return last if self.source.grammar.returns_last_value else None
