"""What a language must say about itself: mostly the names of its grammar's nodes and fields."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING, NamedTuple

from mihenk.languages.model import INDEX, Assignment, Import
from mihenk.languages.tree import child, parts, text_of

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Role, Scope
    from mihenk.languages.source import Source


class Step(NamedTuple):
    """A node taken apart. With no `name`, it calls `inner`; with one, `inner` is its receiver."""

    inner: SgNode | None
    name: str | None
    arguments: Sequence[SgNode] | None = None  # None when nothing is called
    block: SgNode | None = None


class Language:
    """The defaults fit most grammars; a language overrides a method where its own differs."""

    name: str
    # A regular expression, searched for in the path with a slash put in front.
    test_paths: str

    # By kind of node: the fields that hold the receiver (or callee) and the name.
    calls: Mapping[str, tuple[str, str]]
    members: Mapping[str, tuple[str, str]]
    # By kind of node: the fields that hold the name and the value.
    keyword_arguments: Mapping[str, tuple[str, str]] = {}
    assignments: Mapping[str, tuple[str, str]]
    # Kinds of node.
    identifiers: Sequence[str] = ("identifier",)
    indexes: Sequence[str]
    wrappers: Sequence[str] = ("parenthesized_expression",)  # same value as their first child
    functions: Sequence[str]
    classes: Sequence[str] = ()
    blocks: Sequence[str]  # their children are statements
    loops: Sequence[str]
    conditionals: Sequence[str] = ("if_statement",)
    strings: Sequence[str]
    import_statements: Sequence[str]
    import_words: Sequence[str] = ("import",)  # each import statement has one of these
    assert_statements: Sequence[str] = ()
    comments: Sequence[str] = ("comment",)

    # Whether a plain variable that a hook assigns stays within the hook.
    has_local_hooks = False
    # Whether a word with no brackets may be a call.
    has_bare_calls = False

    # Regular expressions for a whole name: a step that makes its chain an assertion, and a call
    # that fails the test outright.
    assertion_names: str
    failure_names: str = "fail"
    # By the name of a decorator, annotation or attribute; and of a call that takes a callback.
    decorator_roles: Mapping[str, Role] = {}
    call_roles: Mapping[str, Role] = {}
    # A call that declares a test and has no word of `call_roles` has one of these.
    other_declaring_words: Sequence[str] = ()

    def grammars(self, path: str) -> Sequence[str]:
        """Those that may read this file, the likeliest first."""
        return (self.name,)

    def has_full_grammar(self, text: str) -> bool:
        """Whether valid code of this kind hardly ever has several lines that do not parse."""
        return True

    @property
    def kinds_for_calls(self) -> Sequence[str]:
        """The kinds of node that `call_nodes` must see."""
        return tuple(self.calls)

    def call_nodes(self, source: Source, nodes: list[SgNode]) -> list[SgNode]:
        """Those of the nodes that are calls."""
        return nodes

    def declaring_places(self, source: Source) -> list[int]:
        """A place in the text inside each call that `call_role` may give a role."""
        vocabulary = source.finder.vocabulary
        words = vocabulary.words.intersection((*self.call_roles, *self.other_declaring_words))
        written = [offset for word in words for offset in vocabulary.offsets(word)]
        return written + source.places_of_imported(self.call_roles.__contains__)

    def step(self, node: SgNode) -> Step | None:
        """None for a node that is no name, member, index or call."""
        kind = node.kind()
        if kind in self.identifiers:
            return Step(None, node.text())
        if kind in self.calls:
            inner, name = self.calls[kind]
            called = text_of(node.field(name)) if name else None
            return Step(node.field(inner), called, self.arguments(node), self.block(node))
        if kind in self.members:
            inner, name = self.members[kind]
            return Step(node.field(inner), text_of(node.field(name)))
        if kind in self.indexes and (children := parts(node)):
            return Step(children[0], INDEX, children[1:])
        return None

    def arguments(self, call: SgNode) -> list[SgNode]:
        return parts(call.field("arguments"))

    def block(self, call: SgNode) -> SgNode | None:
        return None

    def argument(self, node: SgNode) -> tuple[str, SgNode]:
        """The name, or nothing, and the value."""
        if pair := self.keyword_arguments.get(node.kind()):
            return text_of(node.field(pair[0])).strip(":"), node.field(pair[1]) or node
        return "", node

    def unwrap(self, node: SgNode) -> SgNode:
        """The expression inside any brackets, `await` and casts."""
        while node.kind() in self.wrappers and (children := parts(node)):
            node = node.field("value") or children[0]
        return node

    def assigned(self, node: SgNode) -> Iterator[Assignment]:
        target, value = (node.field(field) for field in self.assignments[node.kind()])
        if target and value:
            yield Assignment(node, target, value)

    def imports(self, node: SgNode) -> Iterator[Import]:
        """What one of the `import_statements` brings in."""
        raise NotImplementedError

    def imported_files(self, path: str, text: str) -> Iterator[list[str]]:
        """For each module of the project that the text imports, the paths that it may have."""
        return iter(())

    def homes(self, call: Call, source: Source) -> Iterator[str]:
        """Paths or globs of the other files that may define this callee, likeliest first.

        By default a file is named after its class: the receiver's, or else a base class.
        """
        owners = call.callee.split(".")[-2:-1]
        if not owners or not owners[0][:1].isupper():
            owners = re.findall(r"(?:\bextends|\bclass \w+ *:) +(\w+)", source.text)[:1]
        folder, extension = posixpath.dirname(source.path), posixpath.splitext(source.path)[1]
        for owner in owners:
            yield posixpath.join(folder, owner + extension)
            yield f"**/{owner}{extension}"

    def scope_name(self, node: SgNode) -> str:
        return text_of(node.field("name"))

    def body(self, node: SgNode) -> SgNode | None:
        return node.field("body")

    def parameters(self, function: SgNode) -> list[str]:
        listed = parts(function.field("parameters"))
        return [text_of(each.field("name") or child(each, "identifier") or each) for each in listed]

    def declaration(self, node: SgNode) -> SgNode:
        """A function or class together with its decorators."""
        return node

    def decorated(self, node: SgNode) -> SgNode | None:
        """The function or class that this is a decorator of, where that stands outside it."""
        return None

    def decorators(self, node: SgNode) -> list[SgNode]:
        """Those of a function or class, as nodes that `step` can take apart."""
        return []

    def role(self, scope: Scope, decorators: Sequence[Call], source: Source) -> Role | None:
        """What a declared function or class is. A class that holds a test is a suite anyway."""
        roles = (self.decorator_roles.get(each.name) for each in decorators)
        return next(filter(None, roles), None)

    def call_role(self, call: Call, source: Source) -> Role | None:
        """What a call such as `it("works", ...)` declares."""
        return self.call_roles.get(call.name) if call.block and not call.receiver else None

    def is_assertion(self, call: Call) -> bool:
        """Whether this step makes the chain that it is part of an assertion."""
        return re.fullmatch(self.assertion_names, call.name) is not None or self.is_failure(call)

    def is_failure(self, call: Call) -> bool:
        if not re.fullmatch(self.failure_names, call.name):
            return False
        owner = call.receiver.name if call.receiver else "self"
        return re.fullmatch(r"(?i)self|\$?this|static|t|pytest|expect|assert\w*", owner) is not None

    def condition(self, node: SgNode) -> SgNode | None:
        """That of a conditional or a loop."""
        return node.field("condition")


def folders_above(path: str) -> list[str]:
    """From the file's own folder up to the root, which is empty."""
    names = path.split("/")[:-1]
    return ["/".join(names[:depth]) for depth in range(len(names), -1, -1)]


def dotted_import(path: str, alias: str = "") -> Import:
    """`a.b.C` as the name `C` from `a.b`."""
    module, _, name = path.rpartition(".")
    return Import(module, name, alias or name)


def fields(**by_kind: str) -> dict[str, tuple[str, str]]:
    """For each kind of node, up to two of its fields, from names separated by a space."""
    return {kind: names.partition(" ")[::2] for kind, names in by_kind.items()}


def roles(case: str = "", suite: str = "", hook: str = "") -> dict[str, Role]:
    """A table of roles from names separated by spaces."""
    listed: dict[Role, str] = {"case": case, "suite": suite, "hook": hook}
    return {name: role for role, names in listed.items() for name in names.split()}
