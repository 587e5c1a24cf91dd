"""What stands between the start of a test and one of its statements."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from mihenk.languages.conditions import constant
from mihenk.languages.tree import contains, end, parts, start

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.languages.model import Test
    from mihenk.languages.source import Source

_HANDLERS = ("catch_clause", "except_clause", "catch_block", "rescue")
_CHOICES = ("conditional", "ternary", "switch", "case", "when", "match", "select", "binary")
# A handler with no type, or one of these, also takes a failed assertion.
_CATCH_ALL = (
    r"\b(Base)?Exception\b|Throwable|\bError\b|Assert|Expectation|Xunit|StandardError"
    r"|^(except|rescue|catch)\s*(\(?\w*(: *\w+)?\)?|=> *\w+)\s*[:{]?\s*$"
)


class Branch(NamedTuple):
    """Code that runs only `when` the condition has that value, or in some other choice."""

    node: SgNode
    condition: SgNode | None
    when: bool = True
    handles: SgNode | None = None  # for an exception handler, the code that it guards


class Guard(NamedTuple):
    """What keeps an assertion from failing its test."""

    kind: Literal["swallowed", "retried", "unreachable"]
    node: SgNode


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
        elif kind in _HANDLERS:
            whole = outer.parent()
            yield Branch(outer, None, handles=next(iter(parts(whole)), None))
        elif kind.startswith(_CHOICES) or kind.endswith("_case") or kind in language.loops:
            yield Branch(outer, None)
        inner = outer


def _is_first_arm(conditional: SgNode, arm: SgNode) -> bool:
    before = arm.prev()
    is_other = arm.kind().startswith(("else", "elif", "elsif", "preproc_el"))
    return not is_other and not (before and before.kind() == "else")


def always_false_around(source: Source, node: SgNode, limit: SgNode | None) -> SgNode | None:
    for branch in branches_around(source, node, limit):
        if branch.condition and constant(source, branch.condition) == (not branch.when):
            return branch.condition
    return None


def statements_of(body: SgNode | None) -> list[SgNode]:
    listed = parts(body)
    is_wrapped = len(listed) == 1 and listed[0].kind() in ("statement_list", "statements")
    return parts(listed[0]) if is_wrapped else listed


def exits_early(source: Source, test: Test) -> tuple[SgNode, SgNode | None] | None:
    """A statement that leaves the test before an assertion, and its condition if it has one."""
    leaves = r"(return|next)\b(?! *[.=(\[])|return\b"
    if not test.body or not re.search(r"\b(return|next)\b", test.body.text()):
        return None
    word = leaves if source.language.name == "ruby" else r"return\b"
    statements = statements_of(test.body)
    for index, statement in enumerate(statements[:-1]):
        if statement.kind() in source.language.conditionals:
            condition = source.language.condition(statement)
            rest = statement.text().replace(condition.text() if condition else "", "", 1)
            if not re.fullmatch(r"\s*(if)?[\s(){:]*(return|next)[\s;}]*(if\s*)?", rest):
                continue
        elif re.match(word, statement.text()) and not statement.kind().endswith("_modifier"):
            condition = None
        else:
            continue
        hoisted = ("function_declaration", "local_function_statement")
        if any(each.kind() not in hoisted for each in statements[index + 1 :]):
            return statement, condition
    return None


def guard_of(source: Source, assertion: SgNode, limit: SgNode) -> Guard | None:
    if dead := always_false_around(source, assertion, limit):
        return Guard("unreachable", dead)
    if re.search(
        r"\.catch\(\(?\w*\)? *=> *(\{\s*\}|null|undefined|console.*)\)$", assertion.text()
    ):
        return Guard("swallowed", assertion)
    swallower = None
    for outer in assertion.ancestors():
        swallower = swallower or _swallows(source, outer, assertion)
        if swallower and (outer.kind() in source.language.loops or _repeats(outer)):
            header = outer.text().partition("\n")[0]
            if re.search(r"(?i)attempt|tries|retr|range\(|while|times|< *=? *\d|\d\.\.", header):
                return Guard("retried", outer)
        if outer == limit:
            break
        if outer.kind() in source.language.calls and outer.text()[:20].lower().startswith(_RETRY):
            return Guard("retried", outer)
    if swallower and re.search(r"(?m)^\s*retry\b", swallower.text()):
        return Guard("retried", swallower)
    return Guard("swallowed", swallower) if swallower and _is_silent(source, swallower) else None


_RETRY = ("retry(", "retry ", "withretry", "with_retr", "pretry(")


def _repeats(node: SgNode) -> bool:
    return bool(re.match(r"\d+\.times\b|repeat\(", node.text()[:20]))


def _swallows(source: Source, outer: SgNode, assertion: SgNode) -> SgNode | None:
    """The part of `outer` that takes the assertion's failure."""
    kind = outer.kind()
    if kind.startswith("try") or kind in ("begin", "body_statement"):
        for handler in parts(outer):
            if handler.kind() in _HANDLERS:
                if start(handler) < end(assertion) or _in_callback(source, assertion, outer):
                    return None
                if re.search(_CATCH_ALL, re.split(r"[{\n]|:\s", handler.text(), maxsplit=1)[0]):
                    return handler
    elif kind == "with_statement":
        if re.match(r"with [\w.]*suppress\(.*(Assert|\b(Base)?Exception)", outer.text()):
            return parts(outer)[0]
    elif kind == "rescue_modifier":
        return parts(outer)[-1]
    elif kind in source.language.calls:
        call = source.read(outer)
        if call.name == "runCatching" and source.outermost(call) is call:
            return outer.child(0)
    return None


def _in_callback(source: Source, assertion: SgNode, outer: SgNode) -> bool:
    scope = source.scope_at(assertion)
    return bool(scope and scope.name and contains(outer, scope.node))


def _is_silent(source: Source, handler: SgNode) -> bool:
    passes_it_on = (
        r"\b(raise|throw|fail\w*|flunk|skip\w*|done|reject|push|append|add|[sS]et\w*|next|cb)\b"
        r"|\w *(=|<<) *\$?(e|ex|exc|err|error|t|true|True|false|False)\b"
    )
    code = re.sub(r"""(//|#).*|"[^"\n]*"|'[^'\n]*'""", "", handler.text())
    return not source.assertions_in(handler) and not re.search(passes_it_on, code)
