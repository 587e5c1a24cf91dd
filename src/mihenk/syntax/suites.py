"""A file's test cases, suites and hooks."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.bindings import value_of
from mihenk.syntax.callees import means, spellings
from mihenk.syntax.node import Scope

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

ROLES = ("hook", "suite", "case")


class Test(NamedTuple):
    """A test case, a suite, a hook (set-up, tear-down or a fixture), or with no role a helper."""

    role: str
    name: str
    qualified_name: str  # the names of the tests around it and its own, joined by " > "
    node: Node  # the whole declaration with its decorators, or the whole call
    scope: Scope | None  # its function, callback or class
    parent: Test | None

    @property
    def marks(self) -> list[Node]:
        """Its decorators, or the steps of the call that declares it."""
        return (
            list(self.node.decorators)
            if isinstance(self.node, Scope)
            else self.node.outermost.chain
        )


def role_of(scope: Scope) -> str:
    """`case`, `suite`, `hook` or nothing. A class that only holds tests has no role of its own."""
    if scope.role is None:
        scope.role = ""  # in case that its own decorators lead back here
        if call := declaring_call(scope) if scope.kind == "function" else None:
            scope.role = call_role(call)
        elif scope.name:
            marked = (r for r in ROLES for each in scope.decorators if means(each, f"{r}-mark"))
            scope.role = (
                next(marked, "") or scope.source.grammar.role_by_name(scope) or _by_own_mark(scope)
            )
    return scope.role


def runs_on_request(hook: Scope) -> bool:
    """Whether it is a fixture that runs only for the tests that name it."""
    return any(means(each, "fixture") and "autouse" not in each.options for each in hook.decorators)


def fixture_name(hook: Scope) -> str:
    given = (each.options["name"].name for each in hook.decorators if "name" in each.options)
    return next(given, hook.name)


def fixtures_named_by(scope: Scope) -> set[str]:
    """As its parameters, or in a mark such as `usefixtures`."""
    return {*scope.parameters, *(each.name for mark in scope.decorators for each in mark.inputs)}


def _by_own_mark(scope: Scope) -> str:
    """Projects derive their own from a framework's: `[RedisFact]`, `#[async_test]`."""
    endings = tuple(scope.source.listed("case-mark-endings"))
    is_marked = any(each.name.endswith(endings) for each in scope.decorators)
    return "case" if is_marked and scope.kind == "function" else ""


def declaring_call(callback: Scope) -> Node | None:
    """The call that it is the body of, also through a wrapper as in `it("a", async(() => {}))`."""
    call = callback.taker
    if call and call.args == [callback] and call.taker and not call_role(call):
        return call.taker
    return call


def call_role(call: Node) -> str:
    """What a call such as `it.skip("works", ...)` declares."""
    given, source = call.inputs, call.source
    if not given or call.name in source.listed("declaring-tables"):
        return ""
    if _leading_title(call):  # `"adds up" { ... }`
        return (
            "case"
            if isinstance(given[-1], Scope) and "titles-are-tests" in source.packs.lists
            else ""
        )
    has_callback = any(each.kind == "function" for each in given)
    is_titled = given[0].kind == "string"
    if not (has_callback or is_titled):
        return ""
    role = _role_of_callee(call)
    if role in ("case", "suite"):
        # `test.skip(({ page }) => ..., "why")` has a callback too, but no title before it.
        if given[0].kind == "function":
            return role if len(given) == 1 and source.grammar.has_bare_calls else ""
        return role if has_callback or not means(call, "needs-callback") else ""
    if role or not (is_titled and has_callback):
        return role if has_callback else ""
    return _role_of_own(call)


def title_of(call: Node) -> str:
    first = call.chain[0]
    for node in (*call.args[:1], *first.args[:1], *filter(None, [_leading_title(call)])):
        if node.kind != "function":
            return " ".join(
                (
                    node.name
                    if node.kind == "string" and node.name and node.text[0] != ":"
                    else node.text
                ).split()
            )
    return call.name


def titles(node: Node) -> list[str]:
    """The names of the suites, tests and functions around a node, outermost first."""
    return list(filter(None, map(_title, node.scopes[::-1])))


def case_around(node: Node) -> Scope | None:
    return next((scope for scope in node.scopes if role_of(scope) == "case"), None)


def tests_in(source: Source) -> list[Test]:
    """Every case, suite and hook, and each function that is in none of them. Outer before inner."""
    return list(_found_in(source.root.parts, None))


def _found_in(nodes: Sequence[Node], parent: Test | None) -> Iterator[Test]:
    pending = list(nodes[::-1])
    while pending:
        node = pending.pop()
        test = _test_at(node, parent) if node.kind in ("call", "function", "class") else None
        if test is None:
            pending += node.parts[::-1] if node.kind != "string" else ()
            continue
        yield test
        is_whole = test.role in ("case", "hook", "")
        if test.scope and (not is_whole or _may_declare(test.scope)):
            found = _found_in(test.scope.parts, test if test.role else parent)
            yield from (each for each in found if each.role or not is_whole)
        if test.role == "suite" and test.node is not test.scope:  # the entries of a table
            yield from _found_in([each for each in node.inputs if each is not test.scope], test)


def _test_at(node: Node, parent: Test | None) -> Test | None:
    scope: Scope | None
    if isinstance(node, Scope):
        name, scope, role = node.name, node, role_of(node) if node.name else ""
        if not name or (node.kind == "class" and not (role or _holds_tests(node))):
            return None
        role = "suite" if node.kind == "class" else role
    elif node.kind == "call" and (role := call_role(node)):
        wrapped = (each.args[0] if len(each.args) == 1 else each for each in node.inputs[::-1])
        name, scope = title_of(node), next((s for s in wrapped if isinstance(s, Scope)), None)
    else:
        return None
    qualified = f"{parent.qualified_name} > {name}" if parent and role else name
    return Test(role, name, qualified, node, scope, parent)


def _holds_tests(owner: Scope) -> bool:
    inner = (each for each in owner.body.parts if isinstance(each, Scope) and each.name)
    return any(role_of(each) or (each.kind == "class" and _holds_tests(each)) for each in inner)


def _may_declare(scope: Scope) -> bool:
    """Whether a test has a word of another's declaration inside it, as Go's `t.Run` is."""
    source = scope.source
    return any(source.offsets(word, scope.body) for word in source.once(_declaring_words))


def _declaring_words(source: Source) -> set[str]:
    return set().union(*(source.packs.words_for(role, source.vocabulary) for role in ROLES))


def _role_of_callee(call: Node) -> str:
    """What a name resolves to counts for more than how it is written: `test as setup`."""
    modifiers, packs = call.source.listed("declaring-modifiers"), call.source.packs
    for spelling in spellings(call)[::-1]:
        meanings = packs.meanings(
            (".".join([n for n in spelling.split(".") if n not in modifiers]),)
        )
        if role := next((role for role in ROLES if role in meanings), ""):
            return role
    return ""


def _role_of_own(call: Node) -> str:
    """That of a test function which the project has extended, or made, under a name of its own."""
    from mihenk.syntax.helpers import origin_of

    source, (first, *rest) = call.source, call.chain
    name = first.parts[0] if first.kind == "call" else first
    later = [
        step.name
        for step in rest
        if step.name and step.name not in source.listed("declaring-modifiers")
    ]
    if name.kind != "name" or len(later) > 1:
        return ""
    origin = origin_of(name) if value_of(name).kind == "module" else None
    is_extended = origin is not None and origin.kind == "call" and _role_of_callee(origin) == "case"
    is_named_so = any(
        source.has_word(name.name, "test-words", end) for end in (slice(1), slice(-1, None))
    )
    if not (is_extended or (is_named_so and not case_around(call))):
        return ""
    meanings = source.packs.meanings((".".join(["^.test", *later]),))
    return next((role for role in ROLES if role in meanings), "")


def _leading_title(call: Node) -> Node | None:
    if call.name not in ("", "config"):
        return None
    first = call.chain[0]
    title = first.parts[0] if first.kind == "call" else first
    return title if title.kind == "string" else None


def _title(scope: Scope) -> str:
    if scope.name or not role_of(scope):
        return scope.name
    call = declaring_call(scope)
    return title_of(call) if call else ""
