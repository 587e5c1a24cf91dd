"""Telling the project's own code from a library's, by where it is defined."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.syntax.bindings import binding_of

if TYPE_CHECKING:
    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source


def is_own(node: Node) -> bool:
    """Whether it is imported from the project, or is a name that the project declares."""
    source, binding = node.source, binding_of(node)
    value = binding.value if binding else node
    if value is None or source.project is None:
        return False
    if value.kind == "module":
        homes = (value.name, value.name.rpartition(".")[0] or ".")
        return any(source.once(_text_of, each) is not None for each in homes)
    # Ruby and PHP need no import.
    declarations = (f"{word} {node.name}" for word in source.listed("declares-a-global"))
    return binding is None and any(
        re.search(rf"(?m)^\s*(\w+ )?{re.escape(each)}\b", source.project.read(path) or "")
        for each in declarations
        for path in source.project.grep(each)
    )


def is_own_collection(imported: str, source: Source) -> bool:
    """Whether a module of the project makes this as a list, a map or a set when it loads."""
    module, _, name = imported.rpartition(".")
    makers = "|".join(map(re.escape, source.listed("starts-a-collection")))
    made = rf"(?m)^(\w+ )*{re.escape(name)}(:[^=\n]+)? = ({makers})"
    return re.search(made, source.once(_text_of, module or ".") or "") is not None


def _text_of(source: Source, module: str) -> str | None:
    project = source.project
    texts = map(project.read, source.grammar.homes(module)) if project else ()
    return next((text for text in texts if text is not None), None)
