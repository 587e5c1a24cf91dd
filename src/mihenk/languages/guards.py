"""What can keep an assertion from failing its test: a handler, a retry, or code that never runs."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from mihenk.languages.flow import HANDLERS, always_false_around
from mihenk.languages.names import words
from mihenk.languages.tree import contains, end, parts, start

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from mihenk.languages.source import Source

# A handler with no type, or one of these, also takes a failed assertion.
_CATCH_ALL = (
    r"\b(Base)?Exception\b|Throwable|\bError\b|Assert|Expectation|Xunit|StandardError"
    r"|^(except|rescue|catch)\s*(\(?\w*(: *\w+)?\)?|=> *\w+)\s*[:{]?\s*$"
)
# Here a failed assertion is not among the errors that the most usual handler takes.
_PASSES_OVER = {
    "java": r"catch *\( *(final )?Exception \w+ *\)",
    "kotlin": r"catch *\( *\w+: *Exception *\)",
    "ruby": r"rescue( StandardError)?( *=> *\w+)?\s*",
}
_PASSES_IT_ON = (
    r"\b(raise|throw|fail\w*|flunk|skip\w*|done|reject|push|append|add|[sS]et\w*|next|cb)\b"
    r"|\w *(=|<<) *\$?(e|ex|exc|err|error|t|true|True|false|False)\b"
)
_IDLE_CATCH = r"\.catch\(\(?\w*\)? *=> *(\{\s*\}|null|undefined|console.*)\)$"
_COUNTS_TRIES = r"(?i)attempt|tries|retr|range\(|while|times|repeat|< *=? *\d|\d\.\."


class Guard(NamedTuple):
    kind: Literal["swallowed", "retried", "unreachable"]
    node: SgNode


def guard_of(source: Source, assertion: SgNode, limit: SgNode) -> Guard | None:
    """Looks no further out than `limit`, which is the test."""
    if dead := always_false_around(source, assertion, limit):
        return Guard("unreachable", dead)
    if ".catch(" in assertion.text() and re.search(_IDLE_CATCH, assertion.text()):
        return Guard("swallowed", assertion)
    handler = None
    for outer in assertion.ancestors():
        handler = handler or _taker_of_failure(source, outer, assertion)
        if outer == limit:
            break
        if (handler and _counts_tries(source, outer)) or _is_retry_call(source, outer):
            return Guard("retried", outer)
    if handler and "retry" in handler.text().split():
        return Guard("retried", handler)
    return Guard("swallowed", handler) if handler and _is_silent(source, handler) else None


def _counts_tries(source: Source, node: SgNode) -> bool:
    """Whether it is a loop that a pass leaves. One over cases would go on."""
    text = node.text()
    header = text.partition("\n")[0]
    is_loop = node.kind() in source.language.loops or re.match(r"\d+\.times\b|repeat\(", header)
    return bool(is_loop and re.search(_COUNTS_TRIES, header) and re.search("break|return", text))


def _is_retry_call(source: Source, node: SgNode) -> bool:
    if node.kind() not in source.language.calls or "etr" not in node.text()[:20]:
        return False
    return words(source.read(node).name)[-1:] in (("retry",), ("retries",))


def _taker_of_failure(source: Source, outer: SgNode, assertion: SgNode) -> SgNode | None:
    """The part of `outer` that takes the assertion's failure."""
    kind = outer.kind()
    if kind.startswith("try") or kind in ("begin", "body_statement"):
        return _handler(source, outer, assertion)
    if kind == "with_statement":
        suppresses = re.match(r"with [\w.]*suppress\(.*(Assert|\b(Base)?Exception)", outer.text())
        return parts(outer)[0] if suppresses else None
    if kind in source.language.calls and outer.text().startswith("runCatching"):
        call = source.read(outer)
        is_dropped = call.name == "runCatching" and source.outermost(call) is call
        return outer.child(0) if is_dropped else None
    return None


def _handler(source: Source, attempt: SgNode, assertion: SgNode) -> SgNode | None:
    scope = source.scope_at(assertion)
    if scope and scope.name and contains(attempt, scope.node):
        return None  # in a function that is only defined here
    harmless = _PASSES_OVER.get(source.language.name)
    for handler in (each for each in parts(attempt) if each.kind() in HANDLERS):
        if start(handler) < end(assertion):
            return None
        header = re.split(r"[{\n]|:$|: (?!\w+\))", handler.text(), maxsplit=1)[0].strip()
        if re.search(_CATCH_ALL, header) and not (harmless and re.fullmatch(harmless, header)):
            return handler
    return None


def _is_silent(source: Source, handler: SgNode) -> bool:
    """Whether it neither fails the test nor keeps the error for later."""
    code = re.sub(r"""(//|#).*|"[^"\n]*"|'[^'\n]*'""", "", handler.text())
    return not source.assertions_in(handler) and not re.search(_PASSES_IT_ON, code)
