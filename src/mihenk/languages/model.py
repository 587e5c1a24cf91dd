"""Code in the one form that the rules read, whatever its language."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from ast_grep_py import SgNode

Role = Literal["case", "suite", "hook"]
INDEX = "[]"


class Call:
    """One step of a chain such as `page.locator("a").first.click()`, with the steps before it.

    Calls, constructors, operators spelt as words, decorators and plain names all take this form.
    `name` is `[]` for an index, and empty for a call of a call's result or for an expression
    that has no name, such as a literal.
    """

    __slots__ = ("args", "block", "called", "callee", "keywords", "name", "node", "receiver")

    def __init__(self, node: SgNode, name: str, callee: str, receiver: Call | None) -> None:
        self.node = node
        # An imported name is the one that its module gave it, not a local alias.
        self.name = name
        # The names so far, joined by dots, with the first resolved through the file's imports:
        # `time.sleep`, `math/rand.Intn`, `@playwright/test.expect.not.toBe`.
        self.callee = callee
        self.receiver = receiver
        self.called = False
        self.args: Sequence[SgNode] = ()
        self.keywords: Mapping[str, SgNode] = {}
        # Ruby's block or Kotlin's trailing lambda.
        self.block: SgNode | None = None

    def __repr__(self) -> str:
        return f"Call({self.callee})"

    @property
    def chain(self) -> list[Call]:
        """Every step, from the first to this one."""
        steps = [self]
        while steps[-1].receiver:
            steps.append(steps[-1].receiver)
        return steps[::-1]

    @property
    def names(self) -> list[str]:
        return [step.name for step in self.chain if step.name]

    @property
    def inputs(self) -> list[SgNode]:
        """Every argument: by position, by name, and the block."""
        return [*self.args, *self.keywords.values(), *([self.block] if self.block else [])]

    def is_a(self, *names: str) -> bool:
        """Whether the callee ends in one of these, as `java.lang.Math.abs` does in `Math.abs`."""
        callee = self.callee
        return any(
            callee.endswith(name) and callee[-len(name) - 1 : -len(name)] in ("", ".", "/")
            for name in names
        )


class Scope:
    """A function, a lambda, a block passed to a call, or a class."""

    __slots__ = ("body", "is_class", "name", "node", "parent")

    def __init__(
        self, node: SgNode, name: str, body: SgNode | None, is_class: bool, parent: Scope | None
    ) -> None:
        self.node = node
        # Its own name or that of the variable that it is assigned to; else empty.
        self.name = name
        self.body = body
        self.is_class = is_class
        self.parent = parent

    def __repr__(self) -> str:
        return f"Scope({self.name})"

    @property
    def outward(self) -> list[Scope]:
        """This scope and those around it, innermost first."""
        scopes = [self]
        while scopes[-1].parent:
            scopes.append(scopes[-1].parent)
        return scopes


class Test(NamedTuple):
    """A test case, a suite, or a hook: set-up, tear-down or a fixture."""

    role: Role
    name: str
    qualified_name: str  # the names of the tests around it and its own, joined by " > "
    node: SgNode  # the whole declaration with its decorators, or the whole call
    body: SgNode | None
    decorators: Sequence[Call]  # also annotations and attributes
    call: Call | None  # `it.skip("x", ...)`, for a test that a call declares
    scope: Scope | None  # its function, callback or class
    parent: Test | None


class Assertion(NamedTuple):
    node: SgNode
    # The last step of its chain; None for an `assert` statement.
    call: Call | None
    # What an `assert` statement requires, or the condition of the `if` around a plain failure
    # such as `t.Fatal(...)`, which holds when the test *fails*.
    condition: SgNode | None


class Assignment(NamedTuple):
    node: SgNode
    target: SgNode
    value: SgNode


class Import(NamedTuple):
    module: str
    name: str  # empty for the module itself, `*` for all of its names
    local: str

    @property
    def qualified(self) -> str:
        return ".".join(filter(None, (self.module, self.name)))


class Comment(NamedTuple):
    line: int
    line_end: int
    text: str
    alone: bool  # no code shares its lines
