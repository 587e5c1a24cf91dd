"""Statements that leave a function's result as it is: they feed a log, or fill a memo."""

import re
from itertools import pairwise

from ast_grep_py import SgNode

from mihenk.syntax.edits import inert
from mihenk.syntax.edits.grammars import Grammar
from mihenk.syntax.edits.nodes import CALLS, callee_of, expression_of, span_of, text_of

_SETS = r"(?:const |let (?:mut )?|var )?(\w+)(?:: [^=]+)? ?(?:[-+:]?= |\+\+)"
_PURE = r"(?:Math\.|math\.)?(?:len|round|floor|int|float(?:64)?|str|String|max|min|abs|sum)"
_STORES = r"([\w.#]+)(?:\[([\w.]+)\] = (\w+)|\.set\(([\w.]+), (\w+)\));?"
# What is made like this has a state of its own, so to keep it is more than a saving.
_NEW_OBJECT = r"new |[&\[{]|(?:\w+\.)?(?:[A-Z]\w*|list|dict|set|make)[({]"
_MOST_STEPS = 3
_LARGEST_FUNCTION = 20_000  # in characters: each of its variables costs a search of it


def only_feeds_a_log(node: SgNode, function: SgNode, grammar: Grammar) -> bool:
    """Whether it is part of the value of a local variable that nothing but logging reads."""
    start, end = span_of(function)
    if end - start > _LARGEST_FUNCTION:
        return False
    statement = _statement_of(node, grammar)
    around = (each for each in node.ancestors() if span_of(each)[0] > span_of(statement)[0])
    if any(each.kind() in CALLS and not re.fullmatch(_PURE, callee_of(each)) for each in around):
        return False
    return _is_only_logged(statement, function, grammar, _MOST_STEPS)


def fills_a_memo(statement: SgNode, function: SgNode) -> bool:
    """`memo[key] = value`, after `value = memo.get(key)` has found nothing."""
    if not (stored := re.fullmatch(_STORES, statement.text())):
        return False
    memo, key, value = map(re.escape, filter(None, stored.groups()))
    before = function.text()[: span_of(statement)[0] - span_of(function)[0]]
    looked_up = re.search(rf"\b{value}(?:, \w+)? :?= {memo}(?:\.get\({key}\)|\[{key}\])", before)
    made = re.findall(rf"(?m)^\s*{value} = (.*)", before[looked_up.end() :]) if looked_up else []
    return len(made) == 1 and not re.search(rf"\b{value}\b|^(?:{_NEW_OBJECT})", made[0])


def _is_only_logged(statement: SgNode, function: SgNode, grammar: Grammar, steps: int) -> bool:
    named = re.match(_SETS, statement.text())
    if not (named and steps and _is_local(named[1], function)):
        return False
    uses = (_statement_of(each, grammar) for each in function.find_all(regex=f"^{named[1]}$"))
    readers = [each for each in uses if not _only_sets(each.text(), named[1])]
    return bool(readers) and all(
        (inert.only_logs(each) and _is_pure(text_of(expression_of(each), "condition")))
        or (_is_pure(each.text()) and _is_only_logged(each, function, grammar, steps - 1))
        for each in readers
    )


def _only_sets(code: str, name: str) -> bool:
    named = re.match(_SETS, code)
    return named is not None and named[1] == name


def _is_local(name: str, function: SgNode) -> bool:
    """Not so a variable that the function only adds to, or a result that Go names."""
    code = function.text()
    is_declared = re.search(
        rf"\b(?:(?:const|let|mut|var) {name}\b|{name}(?:: [^=\n]+)? :?= )", code
    )
    is_shared = re.search(rf"\b(?:global|nonlocal) .*\b{name}\b", code)
    return bool(is_declared) and not (is_shared or name in text_of(function, "result"))


def _is_pure(code: str) -> bool:
    return all(re.fullmatch(_PURE, name) for name in re.findall(r"([\w.]+)\(", code))


def _statement_of(node: SgNode, grammar: Grammar) -> SgNode:
    pairs = pairwise((node, *node.ancestors()))
    return next((inner for inner, outer in pairs if outer.kind() in grammar.blocks), node)
