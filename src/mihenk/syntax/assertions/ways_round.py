"""Ways round a check that the code under test decides: by being missing, or by failing."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.syntax.bindings import bindings_in
from mihenk.syntax.callees import means
from mihenk.syntax.expansion import plain
from mihenk.syntax.own_code import is_own

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.syntax.assertions.claims import Claim
    from mihenk.syntax.node import Node


def asks_for_the_unit(node: Node, claims: Sequence[Claim]) -> bool:
    """Whether this part of a condition asks if the project has what the claims are on."""
    holder, call = node.parent, node.taker
    if node.kind != "string":  # `typeof shop.total === "function"`
        is_called = any(f"{plain(node)}(" in each for claim in claims for each in claim.subjects)
        return is_called and node.outermost is node and is_own(node.chain[0])
    if node.name not in _names_in(claims):
        return False
    if call and means(call, "asks-for-a-member"):
        return is_own((call.owner or call.args[0]).chain[0])
    is_a_key = holder is not None and holder.kind == "op" and holder.name == "in"
    return holder is not None and is_a_key and is_own(holder.parts[-1])


def way_round(holder: Node, assertion: Node, claims: Sequence[Claim]) -> Node | None:
    """The handler or arm that does nothing, and so passes the test when its subject fails.

    `holder` is a `try` or a `switch`, around the assertion or before it.
    """
    is_around = holder.holds(assertion)
    ways = [each for each in holder.parts if each.kind in ("catch", "arm")]
    taken = next((each for each in holder.parts if each.holds(assertion)), None)
    idle = (each for each in ways if _does_nothing(each, must_leave=not is_around))
    names = _names_in(claims)
    if holder.name == "select":
        return next(idle, None) if is_around and not _is_in_a_loop(holder) else None
    if holder.kind == "switch":
        kept = holder.parent if holder.parent and holder.parent.kind == "assign" else None
        targets = taken.parts[:-1] if taken else kept.parts[:1] if kept else ()
        is_bound = any(n.kind == "name" and n.name in names for t in targets for n in t.walk())
        return next(idle, None) if is_bound and _is_on_one_result(holder) else None
    if taken and taken.kind != "block":
        return None
    made = [each for each in holder.parts[0].walk(into_functions=False) if each.kind == "assign"]
    used = [each for each in made if any(n.name in names for n in each.parts[0].walk())]
    is_run = taken is holder.parts[0] or any(each.parts[-1].kind != "module" for each in used)
    for handler in idle:
        is_imported = any(each.parent in used for each in own_imports_under(handler))
        if is_imported or (is_run and _takes_a_bug(handler)):
            return handler
    return None


def own_imports_under(handler: Node) -> Iterator[Node]:
    """The imports from the project whose failure this handler takes."""
    taken, attempt = handler.source.listed("errors-of-an-import"), handler.parent
    if attempt and any(name in taken for name in handler.name.split()):
        yield from (n for n in attempt.parts[0].walk() if n.kind == "module" and is_own(n))


def _names_in(claims: Sequence[Claim]) -> set[str]:
    subjects = (each for claim in claims for each in (*claim.written, *claim.subjects))
    return set(re.findall(r"[\w$@]+", " ".join(subjects)))


def _does_nothing(way: Node, *, must_leave: bool) -> bool:
    steps = [each for each in way.parts[-1].parts if not means(each, "logs") and each.text != "()"]
    if not steps:
        return not must_leave
    is_plain = all(each.kind != "call" or each.name == "Ok" for each in steps[0].parts)
    # Ruby leaves a test with `next`. In a loop, it only passes one case over.
    exits = ("return",) if _is_in_a_loop(way) else ("return", "continue")
    return steps[0].kind == "exit" and steps[0].name in exits and is_plain


def _is_in_a_loop(node: Node) -> bool:
    return any(each.kind == "loop" for each in node.ancestors(node.scope))


def _is_on_one_result(switch: Node) -> bool:
    """Not so one that picks among the events or the elements that a loop goes over."""
    return switch.parts[0].kind != "arm" and not _is_in_a_loop(switch)


def _takes_a_bug(handler: Node) -> bool:
    """Not so an error of the machine or the network, which says nothing about the code."""
    source, names = handler.source, handler.name.split()
    faults = {*source.listed("any-error"), *source.listed("errors-of-a-bug")}
    imports = (each.value for name in names for each in bindings_in(source.root).get(name, ()))
    return not names or not faults.isdisjoint(names) or any(map(is_own, filter(None, imports)))
