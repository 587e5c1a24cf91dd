"""Conditions that only ask whether an environment variable is set."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.bindings import MAX_STEPS, value_of
from mihenk.syntax.callees import means
from mihenk.syntax.helpers import definition_of
from mihenk.syntax.node import LITERALS
from mihenk.syntax.values import string_of

if TYPE_CHECKING:
    from collections.abc import Sequence

    from mihenk.syntax.node import Node

CI = ("CI", "GITHUB_ACTIONS", "GITLAB_CI")
_BLANK = ("", "null")


class Variable(NamedTuple):
    name: str
    is_set: bool  # when the condition holds


def variable_test(node: Node) -> Variable | None:
    found = _when_unset(node, MAX_STEPS)
    return Variable(found[0], not _holds(found[1])) if found else None


def _when_unset(node: Node, steps: int) -> tuple[str, str] | None:
    """The variable that an expression reads, and what it comes to while that is not set."""
    written, node = node, value_of(node)
    if not steps:
        return None
    if found := _read(node):
        return found
    if written.kind in ("name", "member") and written.name in node.source.listed("in-ci-names"):
        return "CI", ""
    if node.kind == "op" and node.parts:
        return _operation(node, steps - 1)
    return _call(node, steps - 1) if node.kind == "call" else None


def _call(call: Node, steps: int) -> tuple[str, str] | None:
    source, given = call.source, [*call.args[:2], *filter(None, [call.owner])]
    if call.name in source.listed("compares-texts") and given[1:]:
        return _compared(given[0], given[1:2], steps) or _compared(given[1], given[:1], steps)
    is_negated = call.name in source.listed("says-it-is-not-set")
    if given and (is_negated or call.name in source.listed("says-it-is-set")):
        return _negated(_when_unset(given[0], steps), is_negated)
    helper = None if given else definition_of(call)
    is_plain = helper is not None and len(helper.body.parts) == 1
    return _when_unset(helper.result, steps) if helper and helper.result and is_plain else None


def _operation(node: Node, steps: int) -> tuple[str, str] | None:
    sign, left, right = node.name, node.parts[0], node.parts[-1]
    if sign == "not":
        return _negated(_when_unset(left, steps))
    if sign in ("and", "or"):
        # One side decides. To be in CI on some platform is a real condition.
        sides = filter(None, (_when_unset(each, steps // 2) for each in node.parts))
        return next((s for s in sides if _holds(s[1]) == (sign == "or") and s[0] not in CI), None)
    if sign in ("in", "not in") and means(right, "environment") and (name := string_of(left)):
        return _negated((name, ""), sign == "not in")
    if sign not in ("==", "!=", "is", "is not", "in", "not in"):
        return None
    values = value_of(right).parts if sign.endswith("in") else [right]
    return _negated(_compared(left, values, steps), sign == "!=" or "not" in sign)


def _compared(subject: Node, values: Sequence[Node], steps: int) -> tuple[str, str] | None:
    found = _when_unset(subject, steps) if values else None
    if found is None or any(each.kind not in LITERALS for each in values):
        return None
    same = _BLANK if found[1] in _BLANK else (found[1],)
    return found[0], "true" if any(each.name in same for each in values) else "false"


def _negated(found: tuple[str, str] | None, is_negated: bool = True) -> tuple[str, str] | None:
    if found is None or not is_negated:
        return found
    return found[0], "false" if _holds(found[1]) else "true"


def _holds(value: str) -> bool:
    return value not in (*_BLANK, "false", "0")


def _read(node: Node) -> tuple[str, str] | None:
    if node.kind == "index" and node.parts[0].kind == "call":  # `_, isSet := os.LookupEnv(name)`
        node = node.parts[0]
    name: str | None = None
    if node.kind == "call" and node.args and means(node, "reads-environment"):
        name = string_of(node.args[0])
    elif node.kind in ("member", "index") and means(node.parts[0], "environment"):
        name = node.name or string_of(node.parts[-1])
    defaults = node.inputs[1:2]
    is_known = all(each.kind in LITERALS for each in defaults)
    return (name, "".join(each.name for each in defaults)) if name and is_known else None
