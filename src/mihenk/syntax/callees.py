"""What a call means to the packs, once its imports, aliases and variables are resolved."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.syntax.bindings import binding_of, bindings_in
from mihenk.syntax.packs import applies

if TYPE_CHECKING:
    from collections.abc import Sequence

    from mihenk.syntax.node import Node
    from mihenk.syntax.packs import Entry
    from mihenk.syntax.source import Source

_MOST_VARIABLES = 4
_MOST_SPELLINGS = 40


def means(node: Node, meaning: str) -> bool:
    known = node.origin.meanings
    return (known is None or meaning in known) and bool(entries_for(node, meaning))


def entry_for(node: Node, meaning: str) -> Entry | None:
    return next(iter(entries_for(node, meaning)), None)


def entries_for(node: Node, meaning: str) -> Sequence[Entry]:
    """Those of the packs' entries that give this call, member or name that meaning."""
    node = node.origin
    if node.meanings is None:
        node.meanings = node.source.packs.meanings(spellings(node))
    entries = node.meanings.get(meaning)
    return [each for each in entries if applies(each, node.source.vocabulary)] if entries else ()


def spellings(
    node: Node, *, is_owner: bool = False, steps: int = _MOST_VARIABLES
) -> tuple[str, ...]:
    """The ways in which a pack may name this: as it is written, and as its names resolve."""
    while node.kind in ("call", "index"):
        node = node.parts[0]
    if node.kind == "module":
        path = node.name.replace("/", ".")
        return f"=.{path}", f"^.{path.rpartition('.')[2]}"
    if (node.kind, node.name) == ("op", "?") and steps:  # `slow ? it : it.skip`
        return spellings(node.parts[1], is_owner=is_owner, steps=steps - 1)
    if node.kind not in ("name", "member"):
        return ("?",)
    source, binding = node.source, binding_of(node)
    value = binding.value if binding and steps else None
    if node.kind == "member":
        owners = spellings(node.parts[0], is_owner=True, steps=steps)
        is_same = node.name in source.listed("gives-the-same")
        written = owners if is_same else tuple([f"{owner}.{node.name}" for owner in owners])
    elif binding is None:
        wildcards = (f"=.{module}.{node.name}" for module in source.once(_wildcards))
        written = f"=.{node.name}", f"^.{node.name}", *wildcards
    else:
        written = (f"{'^' if value and value.kind == 'module' else '~'}.{node.name}",)
    if value and value.name in source.listed("imports-by-name") and value.args:
        return *written, f"=.{value.args[0].name}"
    # The result of a call is not that call: `m = Mock()` makes no mock of each `m()`.
    is_result = value and value.kind == "call" and value.name not in source.listed("gives-the-same")
    if value is None or value.kind in ("function", "class") or (is_result and not is_owner):
        return written
    return (*written, *spellings(value, is_owner=is_owner, steps=steps - 1))[:_MOST_SPELLINGS]


def own_name(step: Node) -> str:
    """A step's name; for an imported one, the name that its module gave it."""
    node = step.origin
    callee = node.parts[0] if node.kind == "call" else node
    binding = binding_of(callee) if callee.kind == "name" else None
    module = binding.value if binding else callee
    if module and module.kind == "module":
        last = module.name.replace("/", ".").rpartition(".")[2]
        return last if last.isidentifier() else step.name
    return step.name


def _wildcards(source: Source) -> list[str]:
    listed = bindings_in(source.root).get("*", [])
    return [each.value.name.replace("/", ".") for each in listed if each.value]
