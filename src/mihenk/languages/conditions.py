"""Operators and constants, which all the grammars write in much the same way."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from mihenk.languages.source import Source

_BINARY = ("binary", "comparison", "boolean_op", "equality", "conjunction", "disjunction")
_TYPE_TESTS = ("check_expression", "instanceof", "is_expression", "is_pattern")
_SPELLINGS = {"&&": "and", "||": "or", "===": "==", "!==": "!=", "<>": "!=", "!in": "not in"}
_LONGEST = 2_000


class Operation(NamedTuple):
    operator: str
    left: SgNode
    right: SgNode  # for `not`, the same node


def operation(source: Source, node: SgNode) -> Operation | None:
    node = source.language.unwrap(node)
    children = [child for child in node.children() if not child.kind().endswith("comment")]
    if len(children) < 2 or len(node.text()) > _LONGEST:
        return None
    first, last = children[0], children[-1]
    if len(children) == 2 and first.text() in ("!", "not"):
        return Operation("not", last, last)
    if len(children) > 2 and node.kind().startswith(_BINARY + _TYPE_TESTS):
        operator = " ".join(child.text() for child in children[1:-1])
        return Operation(_SPELLINGS.get(operator, operator), first, last)
    return None


def constant(source: Source, node: SgNode, depth: int = 8) -> bool | None:
    """Whether a condition always holds, never does, or (None) depends on something."""
    text = source.language.unwrap(node).text()
    if text.lower() in ("true", "false", "1", "0"):
        return text.lower() in ("true", "1")
    if not depth:
        return None
    if text.isidentifier() and text.isupper():
        values = [each.value for each in source.assignments if each.target.text() == text]
        return constant(source, values[0], depth - 1) if len(values) == 1 else None
    found = operation(source, node)
    if found is None:
        return None
    sides = {constant(source, side, depth - 1) for side in {found.left, found.right}}
    match found.operator:
        case "not":
            return None if None in sides else False in sides
        case "or":
            return True if True in sides else None if None in sides else False
        case "and":
            return False if False in sides else None if None in sides else True
    if found.operator in ("==", "is") and found.left.text() == found.right.text():
        return None if "(" in text else True
    # Every Python that runs today is past these.
    return bool(re.fullmatch(r"sys\.version_info *>=? *\((2\b.*|3,? *0?)\)", text)) or None


def number(node: SgNode | str) -> float | None:
    """The value of a numeric literal or of a length of time, such as `5 * time.Second`."""
    text = (node if isinstance(node, str) else node.text()).replace("_", "")
    if re.fullmatch(r"-?(\d+\.?\d*|\.\d+)([eE]-?\d+)?[fFdDlLmMn]?", text):
        return float(text.rstrip("fFdDlLmMn"))
    unit = re.search(r"(?i)(milli|micro|nano)?(second|minute|hour)|\.ms\b", text)
    amounts = re.findall(r"\d+\.?\d*", text)
    if not unit or len(amounts) > 1 or len(text) > 40 or re.search(r"[-+/]", text):
        return None
    scale = {"mil": 1e-3, ".ms": 1e-3, "mic": 1e-6, "nan": 1e-9, "sec": 1, "min": 60, "hou": 3600}
    return float(amounts[0] if amounts else 1) * scale[unit[0][:3].lower()]
