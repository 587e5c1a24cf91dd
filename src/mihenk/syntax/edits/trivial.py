"""Edits that would not be worth a test of their own if they survived."""

import re
from itertools import takewhile

from ast_grep_py import SgNode

from mihenk.syntax.edits import side_work
from mihenk.syntax.edits.grammars import GO, Grammar
from mihenk.syntax.edits.model import Break
from mihenk.syntax.edits.nodes import (
    CALLS,
    bare,
    callee_of,
    expression_of,
    is_same,
    parts,
    statements_in,
    statements_of,
    text_of,
)
from mihenk.syntax.edits.returns import is_empty

_CANNOT_HAPPEN = r"(?i)[\"'`]unreachable\b|(?:never|not|n't) happen"
_OTHER_CASE = r"(?i)\b(?:unexpected|unknown|unhandled)\b"
_ON_A_TAG = r"(?:switch \(\w+\.\w+\)|if \(\w+\.\w+ === [\"'])"
_MAKES_AN_ERROR = r"fmt\.Errorf|errors\.New|panic"
_FOR_SPEED = r"(?i)\b(?:fast[ -]?path|optimi[sz]ation|for (?:speed|performance)|speeds? up)\b"
_GIVES_A_FIELD = r"""return (?:\w+\.#?\w+|"[^"]*"|'[^']*');?|&?self\.\w+"""
_AN_ERROR = r"^[\w.&]*(?:\berr|Err)"
_A_TEXT = r"(?:const )?(\w+) = \(?\s*f?[\"'`]"
_SCANNING_LOOPS = ("while_statement", "for_statement")
# TypeScript asks for this, since anything may be thrown.
_TEXT_OF_AN_ERROR = r"(\w+)\s+instanceof Error\s+\?\s+\1(?:\.message|\.stack)?\s+:[^?]+"
_DROPPED = ("dropped assignment", "dropped call")
_GROWS = r"(\w+) \+= "


def is_trivial(found: Break, node: SgNode, function: SgNode | None, grammar: Grammar) -> bool:
    """`found` is an edit of `node`, and `function` the nearest one around that."""
    return function is not None and (
        (found.kind == "dropped error" and _is_defensive(node, function, grammar))
        or (found.kind == "moved boundary" and _reads_past_the_end(node, grammar))
        or (found.kind == "moved boundary" and _is_the_start_of_a_search(node, function))
        or (found.kind == "moved boundary" and _leaves_early_at_zero(node))
        or (found.kind == "empty return" and _is_for_chaining(found.subject, function))
        or (found.kind in _DROPPED and side_work.fills_a_memo(node, function))
        or (_is_of_a_value(found) and side_work.only_feeds_a_log(node, function, grammar))
        or _only_saves_time(found, node)
        or _only_words_an_error(node, function)
        or bool(re.fullmatch(_TEXT_OF_AN_ERROR, node.text()))
    )


def _is_of_a_value(found: Break) -> bool:
    """Not so an edit that also loses what a call in it does."""
    calls = found.kind == "dropped assignment" and "(" in found.subject
    return not (found.is_last_resort or calls)


def only_gives_an_error(statement: SgNode, grammar: Grammar) -> bool:
    """It raises or returns one, or holds the text of the one that the next statement raises."""
    if _is_an_error(expression_of(statement)):
        return bool(parts(statement))
    if grammar is GO and statement.kind() == "return_statement":
        values = [value for listed in parts(statement) for value in parts(listed)]
        return any(re.search(_AN_ERROR, last.text()) for last in values[-1:])
    text, after = re.match(_A_TEXT, statement.text()), statement.next()
    if text is None or after is None:
        return False
    return _is_an_error(after) and bool(re.search(rf"\({text[1]}\b", after.text()))


def only_forwards(function: SgNode) -> bool:
    """Whether all that it does is to call a method of some shared object, with no logic."""
    if len(body := statements_of(function)) != 1:
        return False
    call = body[0]
    while call.kind() not in CALLS and len(inner := parts(call)) == 1:
        call = inner[0]
    callee, given = re.fullmatch(r"(\w+)\.\w+", callee_of(call)), call.field("arguments")
    if callee is None or given is None or (listed := function.field("parameters")) is None:
        return False
    own = {each.text() for each in listed.find_all(kind="identifier")}
    has_logic = re.search(r"[-+/%<>?\[]|\b(?:if|not|and|or)\b", given.text())
    return callee[1] not in own and not has_logic and callee[1] not in ("self", "this")


def is_accessor(function: SgNode) -> bool:
    """Whether it only gives a field or a fixed text, or shows its object to a debugger."""
    name, is_go_method = text_of(function, "name"), function.field("receiver") is not None
    is_a_dump = name == "Dump" and is_go_method and function.field("result") is None
    if is_a_dump or name in ("__repr__", "GoString") or _only_describes(function):
        return True
    body = statements_of(function)
    return len(body) == 1 and bool(re.fullmatch(_GIVES_A_FIELD, body[0].text()))


def _only_describes(function: SgNode) -> bool:
    """In Rust: `Debug`, the text of an error, and what a serde visitor says that it expects."""
    if text_of(function, "name") not in ("fmt", "expecting"):
        return False
    impl = next((each for each in function.ancestors() if each.kind() == "impl_item"), None)
    if impl is None:
        return False
    return bool(re.search(r"Debug|Visitor|Error", text_of(impl, "trait") + text_of(impl, "type")))


def _only_saves_time(found: Break, node: SgNode) -> bool:
    """The comment on a branch says so, and the edit only sends more inputs the long way."""
    if found.kind not in ("false condition", "moved boundary", "dropped operand"):
        return False
    branch = next(filter(_is_statement, (node, *node.ancestors())), node)
    if branch.kind() != "if_statement":
        return False
    # Python's grammar puts the first comment of a block before that block.
    above = branch.prev_all() or (around.prev_all() if (around := branch.parent()) else [])
    inside = (*branch.children(), *(each for part in branch.children() for each in part.children()))
    comments = (*takewhile(_is_comment, above), *filter(_is_comment, inside))
    return any(re.search(_FOR_SPEED, each.text()) for each in comments)


def _is_comment(node: SgNode) -> bool:
    return "comment" in node.kind()


def _is_statement(node: SgNode) -> bool:
    return node.kind().endswith("_statement")


def _is_defensive(node: SgNode, function: SgNode, grammar: Grammar) -> bool:
    """It says so, or it follows the cases of a TypeScript union."""
    if re.search(_CANNOT_HAPPEN, node.text()):
        return True
    body = list(statements_in(function.field("body")))
    if grammar.name not in ("typescript", "tsx") or len(body) < 2 or not is_same(body[-1], node):
        return False
    return bool(re.match(_ON_A_TAG, body[-2].text()) and re.search(_OTHER_CASE, node.text()))


def _reads_past_the_end(node: SgNode, grammar: Grammar) -> bool:
    """In JavaScript, one more turn of a scanning loop only reads `undefined`."""
    if grammar.nothing != "undefined" or not re.search(r" < [\w.]+\.length$", node.text()):
        return False
    loops = (each for each in node.ancestors() if each.kind() in _SCANNING_LOOPS)
    conditions = filter(None, (each.field("condition") for each in loops))
    return any(is_same(bare(expression_of(each)), node) for each in conditions)


def _is_the_start_of_a_search(node: SgNode, function: SgNode) -> bool:
    """A position of the function's own against 0. What stands first is most often known already."""
    compared = re.fullmatch(r"(\w+) [<>]=? 0", node.text())
    if compared is None or re.search(rf"\b{compared[1]}\b", text_of(function, "parameters")):
        return False
    return bool(re.search(rf"[\w)]\[[^]\n]*\b{compared[1]}\b", function.text()))


def _leaves_early_at_zero(node: SgNode) -> bool:
    """With none of a thing, the code below `if n <= 0: return None` most often gives that too."""
    branch = next(filter(_is_statement, node.ancestors()), node)
    body = list(statements_in(branch.field("consequence")))
    return bool(re.fullmatch(r"[\w.]+ <=? 0", node.text())) and len(body) == 1 and is_empty(body[0])


def _is_for_chaining(value: str, function: SgNode) -> bool:
    """It is one of several `return self`, and the function returns nothing else."""
    if value not in ("self", "this"):
        return False
    exits = [each.text().rstrip(";") for each in function.find_all(kind="return_statement")]
    return len(exits) > 1 and set(exits) == {f"return {value}"}


def _only_words_an_error(node: SgNode, function: SgNode) -> bool:
    """Whether its statement adds to a text that nothing but an error reads."""
    statement = next(filter(_is_statement, (node, *node.ancestors())), node)
    if statement.kind() == "if_statement" and statement.field("alternative") is None:
        body = list(statements_in(statement.field("consequence")))
        statement = body[0] if len(body) == 1 else statement
    if not (grown := re.match(_GROWS, statement.text())):
        return False
    name = grown[1]
    if not re.search(rf"(?<![\w.]){name} :?= f?[\"'`]", function.text()):
        return False
    uses = function.find_all(kind="identifier", regex=f"^{name}$")
    reads = (each for each in reversed(uses) if not _is_assigned(each))
    in_errors = (any(map(_is_an_error, each.ancestors())) for each in reads)
    return next(in_errors, False) and all(in_errors)


def _is_assigned(name: SgNode) -> bool:
    around = name.ancestors()[:2]
    return any(
        text_of(each, "left", "name") == name.text()
        and re.search("assignment|declarat", each.kind())
        for each in around
    )


def _is_an_error(node: SgNode) -> bool:
    is_raised = node.kind() in ("raise_statement", "throw_statement")
    return is_raised or bool(re.fullmatch(_MAKES_AN_ERROR, callee_of(node)))
