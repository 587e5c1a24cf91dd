"""An expression with its variables replaced by their values, and its text in one plain form.

So `x = f(); assert x == 1` and `assert f() == 1` read the same, however they are formatted.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.syntax.bindings import MAX_STEPS, binding_of, is_sure, variable_name
from mihenk.syntax.callees import means, own_name
from mihenk.syntax.node import LITERALS, Node
from mihenk.syntax.words import plain_number

if TYPE_CHECKING:
    from collections.abc import Mapping

    from mihenk.syntax.bindings import Binding

# How much text the values of one expression may add to it.
_MOST_ADDED = 4_000
_KEPT = ("function", "class", "block", "number", "constant", "module")
_VARIABLES = ("name", "member")
_NEARBY_USES = 20
_BY_REFERENCE = ("&", "&mut ", "ref ", "out ")


class Expander:
    """`given` has the arguments of the helper that the expressions stand in."""

    def __init__(self, given: Mapping[str, Node] | None = None) -> None:
        self._given = given or {}
        self._room = _MOST_ADDED
        # The assignments whose values it has taken.
        self.used: list[Node] = []

    def expand(self, node: Node, steps: int = MAX_STEPS) -> Node:
        if node.kind in _KEPT:
            return node
        if node.kind in _VARIABLES and (name := variable_name(node)):
            return self._variable(node, name, steps)
        if not node.parts:
            return node
        parts = [self.expand(part, steps) for part in node.parts]
        return node if parts == list(node.parts) else node.copy(parts)

    def _variable(self, use: Node, name: str, steps: int) -> Node:
        binding = binding_of(use) if steps else None
        if binding is None:
            return use
        if binding.is_parameter:
            given = self._given.get(name)
            return use if given is None else given.copy(given.parts, plain(given, written=True))
        value = binding.value
        if value is None or value.kind in ("function", "class", "module", "block"):
            return use
        if value.end - value.start > self._room or not is_sure(binding, use):
            return use
        if value.kind in (*LITERALS, "list", "map") and _is_touched(binding, use):
            return use
        self._room -= value.end - value.start
        self.used.append(binding.node)
        value = self.expand(value, steps - 1)
        return value.copy(value.parts, plain(use, written=True))


def expanded(node: Node) -> Node:
    return Expander().expand(node)


def _is_touched(binding: Binding, use: Node) -> bool:
    """Whether a value that was written out may have been filled or changed since."""
    made, source = binding.node, use.source
    is_collection = binding.value is not None and binding.value.kind in ("list", "map")
    if is_collection and not (binding.value and binding.value.parts):
        return True
    scope = made.scope if made.scope and made.scope.holds(use) else use.scope
    offsets = [at for at in source.offsets(binding.name.lstrip("."), scope) if at >= made.end]
    for other in map(source.at, offsets[:_NEARBY_USES]):
        is_earlier = other.start < use.statement.start or other.scope is not use.scope
        is_a_use = is_earlier and variable_name(other) == binding.name
        if is_a_use and (_is_lent(other) or (is_collection and not _is_only_read(other))):
            return True
    return False


def _is_lent(use: Node) -> bool:
    """Whether it is passed by reference, appended to, or has a method called for its effect."""
    holder, whole = use.parent, use.outermost
    if use.source.text.endswith(_BY_REFERENCE, 0, use.start) or (holder and holder.name == "<<"):
        return True
    return whole is not use and whole is use.statement and not _is_only_read(use)


def _is_only_read(use: Node) -> bool:
    statement = use.statement
    if statement.kind == "loop" or (use.parent and use.parent.kind == "op"):
        return True
    return statement.kind == "assert" or any(means(step, "assertion") for step in statement.chain)


def plain(node: Node, *, written: bool = False) -> str:
    """The same for any layout, quotes and import alias. `written` keeps the variables' names."""
    if written and node.alias:
        return node.alias
    kind, name = node.kind, node.name
    if kind in ("number", "constant"):
        return name if kind == "constant" or name.isdigit() else plain_number(name)
    if kind == "name":
        return name if written else own_name(node)
    if kind in ("function", "class", "block"):
        return "".join(node.text.split()).replace("'", '"').replace(";", "").replace(",)", ")")
    if kind == "string":
        return f'"{name}"'
    if kind == "member":
        return f"{plain(node.parts[0], written=written)}.{name}"
    return _joined(kind, name, [plain(part, written=written) for part in node.parts])


def _joined(kind: str, name: str, parts: list[str]) -> str:
    if kind in ("call", "index") and parts:
        opening, closing = "()" if kind == "call" else "[]"
        return f"{parts[0]}{opening}{','.join(parts[1:])}{closing}"
    if kind == "pair":
        return f"{name}:{parts[0]}"
    if kind in ("list", "map"):
        opening, closing = "[]" if kind == "list" else "{}"
        return f"{opening}{','.join(parts)}{closing}"
    if kind == "op":
        return f"({f' {name} '.join(parts)})" if len(parts) > 1 else f"({name} {''.join(parts)})"
    return f"<{' '.join(parts)}>" if parts else name
