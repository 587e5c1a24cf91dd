"""What a test adds to a list or a map that a module of the project holds."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.bindings import assignment_at, binding_of
from mihenk.syntax.callees import means
from mihenk.syntax.in_force import set_up_files
from mihenk.syntax.own_code import is_own_collection
from mihenk.syntax.suites import case_around

if TYPE_CHECKING:
    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

_MOST_USES = 40


class Addition(NamedTuple):
    call: Node
    collection: str
    is_undone: bool


def addition_at(method: Node) -> Addition | None:
    call, source = method.outermost, method.source
    collection, (root, *members) = call.owner, call.chain[:-1] or [call]
    binding = binding_of(root)
    module = binding.value if binding else None
    if not (collection and module and module.kind == "module" and call.kind == "call"):
        return None
    if not is_own_collection(".".join(each.name for each in (module, *members)), source):
        return None
    uses = map(source.at, source.offsets(collection.name)[:_MOST_USES])
    others = list(set_up_files(source))
    is_undone = (
        any(_may_restore(use) for use in uses if use.scope and use.outermost is not call)
        or any(collection.name in each.vocabulary.words for each in others)
        or any(each.once(_resets_something) for each in (source, *others))
    )
    return Addition(call, collection.text, is_undone)


def _may_restore(use: Node) -> bool:
    """Whether it is anything but a test that reads the collection or adds to it."""
    source, whole, taker = use.source, use.outermost, use.taker
    is_read = taker is None or means(taker, "assertion") or taker.name in source.listed("measures")
    return (
        use.kind == "string"  # as a patch names it
        or not (is_read and case_around(use))
        or whole.name in source.listed("takes-from-a-collection")
        or whole.statement.name == "delete"
        or assignment_at(whole) is not None
    )


def _resets_something(source: Source) -> bool:
    """A function of the project's, such as `reset_handlers`, does its work out of our sight."""
    return any(source.has_word(word, "resetting-words") for word in source.vocabulary.words)
