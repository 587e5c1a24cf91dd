"""What stands between the start of a test and one of its statements."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from mihenk.languages.conditions import constant
from mihenk.languages.tree import contains, find, parts

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.languages.source import Source

HANDLERS = ("catch_clause", "except_clause", "catch_block", "rescue")
_CHOICES = ("conditional", "ternary", "switch", "case", "when", "match", "select", "binary")
_OTHER_ARMS = ("else", "elif", "elsif", "preproc_el")
_LEAVING = ("return", "continue", "break", "next")
_SKIPPING = ("skip", "Skip")
# A function is defined even where a `return` stands before it.
_HOISTED = ("function_declaration", "local_function_statement")
# What is left of a conditional that only leaves, once its condition is cut out. It may log first.
_ONLY_LEAVES = (
    r"(if|unless)?[\s(){:]*(#.*\s*|//.*\s*|(console\.\w+|print\w*|t\.Logf?)\(.*\s*)*"
    r"(?:(return|continue|break|next)( None| true)?|(?P<skip>[\w.$>-]*[sS]kip\w*(\(.*\)| .*?)?))"
    r"[\s;}]*((if|unless)\s*)?"
)


class Branch(NamedTuple):
    """Code that runs only `when` the condition has that value, or in some other choice."""

    node: SgNode
    condition: SgNode | None
    when: bool = True
    handles: SgNode | None = None  # for an exception handler, the code that it guards

    @property
    def has_other_arm(self) -> bool:
        return any(each.kind().startswith(_OTHER_ARMS) for each in self.node.children())


class Exit(NamedTuple):
    """A statement that leaves its block before the end, if its condition holds or it has none."""

    statement: SgNode
    condition: SgNode | None
    block: SgNode
    skips: bool = False


def branches_around(source: Source, node: SgNode, limit: SgNode | None) -> Iterator[Branch]:
    """Innermost first, up to `limit`."""
    language, inner = source.language, node
    for outer in node.ancestors():
        if outer == limit:
            return
        kind = outer.kind()
        if kind in language.conditionals or kind == "preproc_if":
            condition = language.condition(outer)
            if condition and not contains(condition, node):
                when = _is_first_arm(outer, inner) != kind.startswith("unless")
                yield Branch(outer, condition, when)
        elif kind in HANDLERS:
            whole = outer.parent()
            yield Branch(outer, None, handles=next(iter(parts(whole)), None))
        elif kind.startswith(_CHOICES) or kind.endswith("_case") or kind in language.loops:
            yield Branch(outer, None)
        inner = outer


def _is_first_arm(conditional: SgNode, arm: SgNode) -> bool:
    before = arm.prev()
    is_other = arm.kind().startswith(_OTHER_ARMS)
    return not is_other and not (before and before.kind() == "else")


def always_false_around(source: Source, node: SgNode, limit: SgNode | None) -> SgNode | None:
    for branch in branches_around(source, node, limit):
        if branch.condition and constant(source, branch.condition) == (not branch.when):
            return branch.condition
    return None


def exits_in(source: Source, node: SgNode) -> list[Exit]:
    """Those of every block in this code."""
    text = node.text()
    if not any(word in text for word in (*_LEAVING, *_SKIPPING)):
        return []
    return [each for block in find(node, source.language.blocks) for each in _exits(source, block)]


def exits_of(source: Source, body: SgNode) -> list[Exit]:
    """Those among a function's own statements."""
    text = body.text()
    return list(_exits(source, _unwrapped(body))) if "return" in text or "next" in text else []


def is_body(block: SgNode, body: SgNode | None) -> bool:
    return body is not None and block == _unwrapped(body)


def _unwrapped(body: SgNode) -> SgNode:
    """Some grammars put a node of its own between a body and its statements."""
    listed = parts(body)
    is_wrapped = len(listed) == 1 and listed[0].kind() in ("statement_list", "statements")
    return listed[0] if is_wrapped else body


def _exits(source: Source, block: SgNode) -> Iterator[Exit]:
    statements = [each for each in parts(block) if each.kind() not in _HOISTED]
    for statement in statements[:-1]:
        text = statement.text()
        if statement.kind() not in source.language.conditionals:
            if _leaves(source, text):
                yield Exit(statement, None, block)
        elif any(word in text for word in (*_LEAVING, *_SKIPPING)) and len(text) < 1_000:
            condition = source.language.condition(statement)
            rest = text.replace(condition.text(), "", 1) if condition else text
            if found := re.fullmatch(_ONLY_LEAVES, rest):
                yield Exit(statement, condition, block, skips=bool(found["skip"]))


def _leaves(source: Source, statement: str) -> bool:
    if not statement.startswith(_LEAVING):
        return False
    if statement.startswith("next"):
        return source.language.name == "ruby" and statement == "next"
    return re.match(r"(return|continue|break)\b", statement) is not None
