"""Conditions that only ask whether an environment variable is set."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.syntax.bindings import MAX_STEPS, value_of
from mihenk.syntax.callees import means
from mihenk.syntax.values import string_of
from mihenk.tuples import NamedTuple

if TYPE_CHECKING:
    from mihenk.syntax.node import Node


class Variable(NamedTuple):
    name: str
    is_set: bool  # when the condition holds

    def negated(self) -> Variable:
        return self._replace(is_set=not self.is_set)


def variable_test(node: Node, steps: int = MAX_STEPS) -> Variable | None:
    written, node = node, value_of(node)
    if not steps:
        return None
    if name := _read(node):
        return Variable(name, True)
    if written.kind in ("name", "member") and written.name in node.source.listed("in-ci-names"):
        return Variable("CI", True)
    if node.kind == "call" and node.name in node.source.listed("says-it-is-set"):
        inner = variable_test(next(iter(node.args), node.owner or node), steps - 1)
        return (
            inner.negated() if inner and node.name in ("is_err", "nil?", "IsNullOrEmpty") else inner
        )
    return _operation(node, steps - 1) if node.kind == "op" else None


def _operation(node: Node, steps: int) -> Variable | None:
    left, right = node.parts[0], node.parts[-1]
    if node.name in ("in", "not in") and means(right, "environment") and (name := string_of(left)):
        return Variable(name, node.name == "in")
    found = variable_test(left, steps)
    if found is None or node.name not in ("not", "==", "!=", "is", "is not"):
        return None
    if node.name == "not":
        return found.negated()
    if right.kind not in ("string", "constant"):
        return None
    is_blank = right.name in ("", "null", "false", "0")
    return found.negated() if is_blank == (node.name in ("==", "is")) else found


def _read(node: Node) -> str | None:
    if node.kind == "call":
        return string_of(node.args[0]) if node.args and means(node, "reads-environment") else None
    if node.kind in ("member", "index") and means(node.parts[0], "environment"):
        return node.name or string_of(node.parts[-1])
    return None
