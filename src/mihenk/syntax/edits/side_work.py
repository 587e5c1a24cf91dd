"""Statements that leave a function's result as it is: they feed a log, or fill a memo."""

import re
from itertools import pairwise

from ast_grep_py import SgNode

from mihenk.syntax.edits import inert
from mihenk.syntax.edits.grammars import RUST, Grammar
from mihenk.syntax.edits.nodes import expression_of, span_of, text_of

_SETS = r"(?:const |let (?:mut )?|var )?(\w+)(?:: [^=]+)? ?(?:[-+:]?= |\+\+)"
_PURE = (
    r"(?:Math\.|math\.)?(?:len|round|floor|int|float(?:64)?|str|String|max|min|abs|sum)"
    r"|time\.(?:time|monotonic|perf_counter|Now|Since)|(?:Date|performance)\.now"
)
_STORES = r"([\w.#]+)(?:\[([\w.]+)\] = (\w+)|\.set\(([\w.]+), (\w+)\));?"
# What is made like this has a state of its own, so to keep it is more than a saving.
_NEW_OBJECT = r"new |[&\[{]|(?:\w+\.)?(?:[A-Z]\w*|list|dict|set|make)[({]"
_MOST_VARIABLES = 3
_LARGEST_FUNCTION = 20_000  # in characters: each of its variables costs a search of it


def only_feeds_a_log(node: SgNode, function: SgNode, grammar: Grammar) -> bool:
    """Whether it is part of the value of a local variable that nothing but logging reads."""
    start, end = span_of(function)
    if end - start > _LARGEST_FUNCTION:
        return False
    waiting, seen = [_statement_of(node, grammar)], set[str]()
    while waiting:
        name = _only_variable_set_by(waiting.pop().text())
        if name is None or len(seen) > _MOST_VARIABLES or not _is_local(name, function):
            return False
        if name not in seen:
            seen.add(name)
            uses = (_statement_of(each, grammar) for each in function.find_all(regex=f"^{name}$"))
            readers = [each for each in uses if _only_variable_set_by(each.text()) != name]
            if not readers or _is_in_a_template(name, function, grammar):
                return False
            waiting += (each for each in readers if not _only_logs(each))
    return True


def fills_a_memo(statement: SgNode, function: SgNode) -> bool:
    """`memo[key] = value`, after `value = memo.get(key)` has found nothing."""
    if not (stored := re.fullmatch(_STORES, statement.text())):
        return False
    memo, key, value = map(re.escape, filter(None, stored.groups()))
    before = function.text()[: span_of(statement)[0] - span_of(function)[0]]
    looked_up = re.search(rf"\b{value}(?:, \w+)? :?= {memo}(?:\.get\({key}\)|\[{key}\])", before)
    made = re.findall(rf"(?m)^\s*{value} = (.*)", before[looked_up.end() :]) if looked_up else []
    # A value that does not follow from its key, as a new id, would be another one next time.
    is_of_the_key = len(made) == 1 and bool(re.search(rf"\b{key}\b", made[0]))
    return is_of_the_key and not re.search(rf"\b{value}\b|^(?:{_NEW_OBJECT})", made[0])


def _only_logs(statement: SgNode) -> bool:
    return inert.only_logs(statement) and _is_pure(text_of(expression_of(statement), "condition"))


def _only_variable_set_by(code: str) -> str | None:
    """None if the statement may do more than that."""
    named = re.match(_SETS, code)
    is_all = named is not None and _is_pure(code) and " = " not in code[named.end() :]
    return named[1] if named and is_all else None


def _is_in_a_template(name: str, function: SgNode, grammar: Grammar) -> bool:
    """Rust's `format!("{total}")` reads a variable that its tree does not show."""
    return grammar is RUST and f"{{{name}" in function.text()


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
