"""Where a called function is defined: in the same file, or in the project's test support."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from mihenk.syntax import UnreadableError, grammar_name
from mihenk.syntax.bindings import MAX_STEPS, SELF, binding_of, bindings_in
from mihenk.syntax.node import Scope
from mihenk.syntax.paths import is_test_path, start_of_inline_tests
from mihenk.syntax.source import Source

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from mihenk.changes import Tree
    from mihenk.syntax.node import Block, Node

_MOST_HOMES = 60
_MOST_CALLERS = 30
_SUPPORT = ("util", "helper", "testing", "fixture", "support", "common")
_BEFORE_A_DECLARED_NAME = r"(\b(?!return|await|go|defer)\w+[>\]]? |def self\.|(?m:^))\Z"
_LARGEST_SUPPORT_FILE = 256 * 2**10


def definition_of(call: Node) -> Scope | None:
    """The function that a call runs."""
    value = origin_of(call.origin.parts[0] if call.kind == "call" else call.origin)
    if not isinstance(value, Scope) or value.kind != "function":
        return None
    # In a source file that holds its own tests, what stands before them is the code under test.
    first = value.source.once(start_of_tests)
    return value if value.start >= first or call.start < first else None


def origin_of(node: Node) -> Node | None:
    """What a name or a static member was set to, through aliases and imports."""
    for _ in range(MAX_STEPS):
        if node.kind not in ("name", "member", "module"):
            return node
        binding = binding_of(node)
        value = binding.value if binding else _from_elsewhere(node)
        if value is None:
            return None
        node = value
    return None


def callers_of(function: Scope) -> list[Node]:
    """The first calls of a function in its own file."""
    return function.source.once(_callers, function)


def arguments_of(call: Node, function: Scope) -> dict[str, Node]:
    """What each parameter is given in this call."""
    names = [name for name in function.parameters if name not in SELF or call.owner is None]
    return {**function.defaults, **dict(zip(names, call.args, strict=False)), **call.options}


def name_of(function: Scope) -> str:
    """Its own, or that of the variable that holds it."""
    holder = function.parent
    is_stored = holder is not None and holder.kind == "assign"
    return function.name or (holder.parts[0].name if holder and is_stored else "")


def imported_files(source: Source) -> Iterator[Source]:
    """The files of test support that it imports. Nothing is parsed."""
    for module in dict.fromkeys(source.grammar.imported_modules()):
        yield from support_files(source, source.grammar.homes(module))[:1]


def neighbour(source: Source, path: str) -> Source | None:
    is_readable = source.project is not None and path != source.path
    return _read(source.project, path) if is_readable else None


def start_of_tests(source: Source) -> int:
    line = None if is_test_path(source.path) else start_of_inline_tests(source.path, source.text)
    return source.offset_of(line or 1)


def _callers(source: Source, function: Scope) -> list[Node]:
    named = (
        each
        for each in source.named([name_of(function)])
        if source.is_call(each) or each.kind == "name"
    )
    calls = [call for call in named if not function.holds(call)][:_MOST_CALLERS]
    is_method = function.scope is not None and function.scope.kind == "class"
    return [
        call
        for call in calls
        if (call.kind == "call" or source.grammar.has_bare_calls)
        and (
            definition_of(call) is function
            or (is_method and _is_on_self(call))
            or (source.grammar.is_private_method(function) and call.owner is not None)
        )
    ]


def _is_on_self(call: Node) -> bool:
    return call.owner is not None and call.owner.name in SELF


def _from_elsewhere(node: Node) -> Node | None:
    source = node.source
    if node.kind == "module":
        module, _, name = node.name.rpartition(".")
        module += "." * (node.name[0] == "." and not module.strip("."))  # `from . import name`
        return _defined_in(source, source.grammar.homes(module), name)
    if node.kind == "name" or node.parts[0].name in SELF:
        return source.once(_inherited, node.name, tuple(node.scopes[-1:]))
    owner = binding.value if (binding := binding_of(node.parts[0])) else node.parts[0]
    if isinstance(owner, Scope):
        return _defined(owner.body, node.name)
    is_static = owner is not None and (
        owner.kind == "module" or (owner.kind == "name" and not binding)
    )
    return (
        _defined_in(source, source.grammar.homes(owner.name), node.name)
        if owner and is_static
        else None
    )


def _inherited(source: Source, name: str, outermost: tuple[Scope, ...]) -> Node | None:
    """From a base class, a wildcard import or another file of the package."""
    modules = [each.value.name for each in bindings_in(source.root).get("*", []) if each.value]
    for base in (b for scope in outermost if scope.kind == "class" for b in scope.parameters):
        known = bindings_in(source.root).get(base, [])
        value = known[0].value if known else None
        if isinstance(value, Scope) and (own := _defined(value.body, name)):
            return own
        modules += [value.name, value.name.rpartition(".")[0]] if value else [base]
    homes = (home for module in modules for home in source.grammar.homes(module))
    return _defined_in(source, (*homes, *source.grammar.siblings()), name)


def _defined_in(source: Source, homes: Iterable[str], name: str) -> Node | None:
    for other in support_files(source, homes):
        if _may_declare(other.text, name):
            try:
                if found := _defined(other.root, name):
                    return found
            except UnreadableError:
                continue
    return None


def _may_declare(text: str, name: str) -> bool:
    """Spares parsing each file that only calls it. A search by the name alone is quickest."""
    is_declaring = re.compile(_BEFORE_A_DECLARED_NAME).search
    starts = (each.start() for each in re.finditer(rf"{re.escape(name)}\b", text))
    return any(is_declaring(text, max(start - 30, 0), start) for start in starts)


def _defined(block: Block, name: str) -> Node | None:
    own = bindings_in(block)
    if listed := own.get(name):
        return listed[-1].value
    classes = (each for each in block.parts if isinstance(each, Scope) and each.kind == "class")
    return next(filter(None, (_defined(each.body, name) for each in classes)), None)


def support_files(source: Source, homes: Iterable[str]) -> list[Source]:
    project = source.project
    wanted = (home for home in homes if project and ("*" in home or is_support(home)))
    paths = (path for home in wanted for path in _paths(project, home) if is_support(path))
    return list(filter(None, (neighbour(source, path) for path in paths)))


def is_support(path: str) -> bool:
    return is_test_path(path) or any(word in path.lower() for word in _SUPPORT)


@lru_cache(maxsize=256)
def _paths(project: Tree, home: str) -> list[str]:
    return project.glob(home)[:_MOST_HOMES] if "*" in home else [home]


def _read(project: Tree | None, path: str) -> Source | None:
    return _source(project, path) if project and _exists(project, path) else None


@lru_cache(maxsize=4096)
def _exists(project: Tree, path: str) -> bool:
    return _source(project, path) is not None


@lru_cache(maxsize=64)
def _source(project: Tree, path: str) -> Source | None:
    text, language = project.read(path), grammar_name(path)
    is_small = text is not None and len(text) <= _LARGEST_SUPPORT_FILE
    return Source(path, text, language, project) if text and language and is_small else None
