"""What a name stands for at the place where it is used."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.node import Node, Scope

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from mihenk.syntax.node import Block
    from mihenk.syntax.source import Source

SELF = ("self", "this", "cls", "$this", "static", "Self")
_HOLD_STATEMENTS = ("block", "if", "loop", "try", "catch", "finally", "with", "switch", "arm", "op")
_WRITES = re.compile(r"[\w$]+(, *[\w$]+)* *(\+\+|--|[-+*/|&?]{0,2}=(?![=>]))")
_SHARING = ("nonlocal ", "global ", "use (&")
# How many places of a name are looked at, and how many variables are followed.
_MOST_PLACES = 40
_MOST_WRITES = 200
MAX_STEPS = 8


class Binding(NamedTuple):
    name: str
    # The assignment, the declared function or class, the loop, or the function with the parameter.
    node: Node
    value: Node | None

    @property
    def is_parameter(self) -> bool:
        return self.value is None and self.node.kind == "function"


def variable_name(node: Node) -> str:
    """That of a plain variable. A field starts with a dot, however its object is written."""
    if node.kind == "name":
        return f".{node.name[1:]}" if node.name[:1] == "@" else node.name
    is_field = node.kind == "member" and node.parts[0].kind == "name" and node.parts[0].name in SELF
    return f".{node.name.lstrip('$')}" if is_field else ""


def binding_of(use: Node) -> Binding | None:
    """The one that most likely gave this variable the value that it has here."""
    if use.binding is ...:
        name = variable_name(use)
        use.binding = _look_up(name, use) if name else None
    return use.binding


def _look_up(name: str, use: Node) -> Binding | None:
    source, scope, is_own = use.source, use.scope, True
    while True:
        block = scope.body if scope else source.root
        if scope and scope.kind == "class" and not is_own:
            found = _member(scope, name, use)
        else:
            # An annotation is part of its function, whose body need not be lowered for it.
            is_unused = use.start < block.start and not source.offsets(name.lstrip("."), block)
            listed = None if is_unused else bindings_in(block).get(name)
            found = _latest(listed, use, is_own) if listed else None
            if found is None and scope and scope.kind == "function" and name in scope.parameters:
                return Binding(name, scope, None)
        if found and found.node.kind == "assign" and len(found.node.parts) < 2:
            return _set_in_a_hook(block, name) or _set_in_a_callback(found, use) or found
        if found is None and not is_own and name[0] == "." and scope and not scope.parameters:
            found = _set_in_a_hook(block, name)
        if found or scope is None:
            return found
        scope, is_own = scope.scope, False


def value_of(node: Node) -> Node:
    """The expression behind any number of variables, as far as each has one sure value."""
    for _ in range(MAX_STEPS):
        binding = binding_of(node)
        if not (binding and binding.value and is_sure(binding, node)):
            break
        node = binding.value
    return node


def is_sure(binding: Binding, use: Node) -> bool:
    """Whether nothing else can have set the variable by the time of this use."""
    made, value = binding.node, binding.value
    if made.kind != "assign" or not value or value.kind == "module":
        return value is not None
    scope, source = made.scope, made.source
    is_local = scope is not None and scope.kind == "function" and scope.holds(use)
    if scope and not scope.holds(use) and scope.kind == "function" and not _sets_up(scope):
        return False  # a callback sets it, if that is ever called
    if value.kind == "constant" and _is_pointed_to(binding.name, source, scope):
        return False
    for outer in made.ancestors(scope):
        if outer.kind in ("if", "loop", "arm", "catch") and not outer.holds(use):
            return False
    is_own = (
        is_local
        and binding.name[0] != "."
        and (made.name == ":=" or source.grammar.assigning_declares)
    )
    for write in _writes(binding.name, scope if scope and is_own else source.root)[:_MOST_WRITES]:
        if write.scope is scope:
            if made.start < write.start and not (is_local and _runs_after(write, use, made)):
                return False
        # What a hook makes stays the same for this test, whatever another test puts in its place.
        elif _is_shared(write) and (is_own or value.kind != "call" or write.scope is use.scope):
            return False
    return True


def _is_pointed_to(name: str, source: Source, scope: Scope | None) -> bool:
    offsets = source.offsets(name, scope)[:_MOST_PLACES]
    return any(source.text.endswith((" &", "(&", "&mut ", "ref "), 0, at) for at in offsets)


def _runs_after(write: Node, use: Node, made: Node) -> bool:
    """Whether a write follows this use, with no loop to bring it back before `made` is redone."""
    scope = made.scope
    loops = (each for each in use.ancestors(scope) if each.kind == "loop" and not each.holds(made))
    return use.scope is scope and write.start >= max([use.start, *(loop.end for loop in loops)])


def uses_of(assignment: Node) -> list[Node]:
    """The first places that read a variable while it has this value."""
    source, scope = assignment.source, assignment.scope
    found = []
    for binding in _bound_by(assignment):
        is_local = scope and scope.kind == "function" and binding.name[0] != "."
        is_local = is_local and (assignment.name == ":=" or source.grammar.assigning_declares)
        offsets = source.offsets(binding.name.lstrip("."), scope if is_local else None)
        first = bisect_right(offsets, assignment.end - 1)
        for offset in offsets[first : first + _MOST_PLACES]:
            node = source.at(offset)
            is_target = (
                node.parent and node.parent.kind == "assign" and node.parent.parts[0] is node
            )
            if not is_target and (own := binding_of(node)) and own.node is assignment:
                found.append(node)
    return found


def assignment_of(value: Node) -> Node | None:
    """The assignment whose value is, or holds, this expression."""
    for outer in value.ancestors():
        if outer.kind == "assign":
            return None if outer.parts[0].holds(value) and value.kind != "module" else outer
        if outer.kind in ("block", "function"):
            break
    return None


def bindings_in(block: Block) -> Mapping[str, list[Binding]]:
    """Those that a function, class or file makes itself, in order."""
    if block.bindings is None:
        found: dict[str, list[Binding]] = {}
        pending = list(block.parts[::-1])
        while pending:
            node = pending.pop()
            for binding in _bound_by(node):
                found.setdefault(binding.name, []).append(binding)
            if node.kind in _HOLD_STATEMENTS:
                pending += node.parts[::-1]
        block.bindings = found
    return block.bindings


def _bound_by(node: Node) -> Iterator[Binding]:
    kind = node.kind
    if kind == "assign":
        value = node.parts[1] if len(node.parts) > 1 and node.name != "+=" else None
        yield from _unpacked(node, node.parts[0], value)
    elif kind in ("function", "class") and node.name:
        yield Binding(node.name, node, node)
    elif kind == "loop" and node.name == "each":
        yield from _unpacked(node, node.parts[0], None)
    elif kind == "call" and node.name in node.source.listed("declares-variable"):
        name, block = (node.args[0].name if node.args else "", node.parts[-1])
        if isinstance(block, Scope):
            yield Binding(name or node.name.rstrip("!"), node, block.result)


def _unpacked(node: Node, target: Node, value: Node | None) -> Iterator[Binding]:
    if name := variable_name(target):
        yield Binding(name, node, value)
    elif target.kind in ("list", "map", "other"):
        for position, part in enumerate(target.parts):
            inner = _element(value, part, position) if value and target.kind != "other" else None
            yield from _unpacked(node, part.parts[0] if part.kind == "pair" else part, inner)


def _element(whole: Node, target: Node, position: int) -> Node:
    """The part of a value that goes to one of several targets."""
    if whole.kind == "list" and target.kind != "pair" and position < len(whole.parts):
        return whole.parts[position]
    span = whole.start, whole.end, whole.source
    if whole.kind == "module" and target.kind == "pair":
        return Node("module", f"{whole.name}.{target.name}", (), *span)
    is_named = target.kind == "pair"
    part = Node("member" if is_named else "index", target.name if is_named else "", (), *span)
    # Set afterwards, so that the value keeps its place in the file.
    part.parts = [whole] if is_named else [whole, Node("number", str(position), (), *span)]
    part.parent = whole.parent
    return part


def _latest(listed: list[Binding], use: Node, is_own: bool) -> Binding | None:
    index = bisect_right(listed, use.start, key=lambda each: each.node.start)
    for binding in listed[max(index - _MOST_PLACES, 0) : index][::-1]:
        made = binding.node
        is_made = made.end <= use.start or made.kind != "assign" or use.scope is not made.scope
        # What is declared in a block ends with it.
        if is_made and (made.name != ":=" or _is_visible(made, use)):
            return binding
    # A function sees what is set after it is defined, and may be called before that.
    later = (each for each in listed[index : index + 1] if not is_own or each.node.kind != "assign")
    return next(later, None)


def _is_visible(declaration: Node, use: Node) -> bool:
    block = declaration.statement.parent
    return declaration.source.grammar.assigning_declares or not block or block.holds(use)


def _member(owner: Scope, name: str, use: Node) -> Binding | None:
    if name[0] != "." and not owner.source.grammar.sees_members:
        return None
    own = bindings_in(owner.body)
    listed = own.get(name.lstrip(".")) or own.get(f"${name[1:]}") or []
    call = use.parent if use.parent and use.parent.parts[0] is use else None
    count = len(call.parts) - 1 if call and call.kind == "call" else None
    overloads = (b for b in listed if isinstance(b.node, Scope) and len(b.node.parameters) == count)
    found = next(overloads, None) or next(iter(listed), None)
    return found or (_set_in_a_hook(owner.body, name) if name[0] == "." else None)


def _set_in_a_hook(block: Block, name: str) -> Binding | None:
    """What a hook or a constructor beside the tests prepares for them."""
    for write in _writes(name, block)[:_MOST_PLACES]:
        scope = write.scope
        if scope and scope.statement.parent is block and _sets_up(scope):
            return next(
                (b for b in _bound_by(write) if b.name.lstrip(".") == name.lstrip(".")), None
            )
    return None


def _sets_up(scope: Scope) -> bool:
    from mihenk.syntax.suites import role_of  # which resolves names, to tell what a function is

    return scope.kind == "function" and (scope.is_constructor or role_of(scope) == "hook")


def _set_in_a_callback(declared: Binding, use: Node) -> Binding | None:
    scope = declared.node.scope
    is_empty = declared.node.name == ":=" and scope is not None and scope.kind == "function"
    writes = _writes(declared.name, scope) if scope and is_empty else []
    inner = (
        each for each in writes[:_MOST_PLACES] if each.scope is not scope and each.end <= use.start
    )
    return next((b for each in inner for b in _bound_by(each) if b.name == declared.name), None)


def _writes(name: str, within: Scope | Block) -> list[Node]:
    """They are kept with the block, and so go when it forgets its statements."""
    block = within.body if isinstance(within, Scope) else within
    known = block.writes = block.writes or {}
    if (name, within) not in known:
        known[name, within] = _find_writes(name, within)
    return known[name, within]


def _find_writes(name: str, within: Node) -> list[Node]:
    """The assignments to a name, which are found by their text so that little is lowered."""
    source, text, word = within.source, within.source.text, name.lstrip(".")
    holders = [
        assignment_at(source.at(at))
        for at in source.offsets(word, within)
        if _WRITES.match(text, at) or text.endswith(("++", "--"), 0, at)
    ]
    return [
        each
        for each in dict.fromkeys(holders)
        if each and any(b.name.lstrip(".") == word for b in _bound_by(each))
    ]


def assignment_at(target: Node) -> Node | None:
    holder = target.parent
    if holder and holder.kind == "list":
        target, holder = holder, holder.parent
    return holder if holder and holder.kind == "assign" and holder.parts[0] is target else None


def _is_shared(write: Node) -> bool:
    """Whether a function's write is to a variable from outside it, and not to one of its own."""
    grammar, scope = write.source.grammar, write.scope
    if not grammar.assigning_declares or variable_name(write.parts[0])[:1] == ".":
        return write.name != ":="
    is_block = scope is not None and not scope.name and grammar.has_bare_calls
    return scope is not None and (is_block or any(word in scope.text for word in _SHARING))
