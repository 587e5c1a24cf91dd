"""The edits that make one node wrong, less those that often leave its behaviour as it was."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ast_grep_py import SgNode

from mihenk.syntax.edits import arguments, inert, returns
from mihenk.syntax.edits.grammars import GO, PYTHON, RUST, Grammar
from mihenk.syntax.edits.model import Break, Kind
from mihenk.syntax.edits.nodes import (
    CALLS,
    bare,
    callee_of,
    expression_of,
    is_same,
    lines_of,
    operands_of,
    parts,
    span_of,
    statements_in,
    statements_of,
    text_of,
)

_BRANCHES = ("if_statement", "elif_clause", "if_expression", "ternary_expression")
_JUMPS = ("continue_statement", "break_statement", "continue_expression", "break_expression")
_OPPOSITES = {"==": "!=", "===": "!==", "is": "is not", "in": "not in"}
_BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_SWAPS = {"+": "-", "-": "+", "*": "/", "/": "*", "//": "*", "%": "*"}
_UPDATES = (
    *("augmented_assignment", "augmented_assignment_expression", "compound_assignment_expr"),
    *("update_expression", "inc_statement", "dec_statement"),
)
# Only a mock makes such a call give nothing.
_ASKS_THE_MACHINE = r"(?:os|sys|platform|locale|multiprocessing)\.\w+\(\)(?:\.length)?"
_LITERALS = ("string", "integer", "float", "number")
_ASSIGNMENTS = ("assignment", "assignment_expression", "assignment_statement")
_SETTING = (*_ASSIGNMENTS, *_UPDATES)
_DELETES_A_PART = r"del(?:ete)? [\w#]+[.\[]"
# A test cannot well see these: they save time or free a resource.
_UPKEEP = (
    r"(?i)(?:.*\.)?(?:close|flush|r?(?:un)?lock|release|acquire|grow|reserve|sleep|unref|done"
    r"|cleartimeout|__init__|super|drop|cancel)"
)
_CACHE = r"(?i)cache|memo(?!r)|\bpool"
_INVALIDATES = r"(?i)del(?:ete)? |[\w.#]*(?:pop|delete|remove|clear|invalidate)\w*\("
_ASKS_FOR_A_TEXT = r"""(?!.*(?:!|\bnot ))[^"']*["'][^"']+["']"""
_MOST_OPERANDS = 5
_GUARDS = r"(?i)@[\w.]*(?:auth|login|permission|admin|require|role|guard|validate|protect)"
# A branch for one item, or none, most often gives what the general case would.
_SIZE = r"(?:len\([\w.\[\]]+\)|[\w.\[\]]+\.(?:length|size|len\(\)))"
_FEW, _SOME = rf"{_SIZE} (?:(?:===?|<=) [01]|< [12])", rf"{_SIZE} > 0"
# The list behind its size, and a number behind Go's conversion of it.
_SIZE_OF = r"(?:\w+\()?len\(([\w.]+)\)\)?|([\w.]+)\.length|u?int\d*\(([\w.]+)\)"
_CUT = r"([\w.]+)(?:\[0?:([\w.]+)\]|\.(?:slice|substring)\(0, ([\w.]+)\))"
_NEEDS_NO_EDIT = r"(?i:[-\d._]+|true|false)|object\(\)|Symbol(?:\.for)?\(.*\)"
_GIVES_UP = r"return\b|panic\(|log\.(?:Fatal|Panic)"
_CAPACITY = r"make|.*(?:\.Grow|with_capacity|\.reserve|sleep|Sleep)"
# These give the same type that they are called on, so the code still runs without them.
_REFINING = (
    r"(?:lower|upper|casefold|[lr]?strip|remove(?:prefix|suffix)|replace|replaceAll|trim|trimStart"
    r"|trimEnd|to(?:Lower|Upper)Case|toSorted|toReversed|filter)"
)


class Site(NamedTuple):
    grammar: Grammar
    function: SgNode | None  # the nearest one around the node
    lines: list[str]  # of the file
    is_statement: bool


def breaks_at(node: SgNode, parent: SgNode, site: Site) -> Iterator[tuple[Break, range]]:
    """Each with the lines that it may be said to break."""
    condition = _condition_of(node)
    if condition is not None and not inert.is_fixed_here(condition, site.lines):
        yield from ((each, lines_of(condition)) for each in _of_branch(node, condition, site))
    found = [*_of_operator(node, parent), *_of_chain(node, parent)]
    if site.function is not None:
        found += returns.breaks_at(node, parent, site.function, site.grammar)
        found += arguments.breaks_at(node, parent, site.function)
        found += _of_fallback(node, site)
    if node.kind() == "decorator" and re.match(_GUARDS, node.text()):
        found.append(_edit("dropped call", node, ""))
    if site.is_statement:
        found += _of_statement(node, parent, site)
    yield from ((each, lines_of(node)) for each in found)


def spares_what_is_in(node: SgNode, parent: SgNode) -> bool:
    """A size hint, a look in a cache, the wording of an error, or Go's passing on of one."""
    if node.kind() in CALLS:
        return bool(re.fullmatch(_CAPACITY, callee_of(node)))
    if parent.kind() in _BRANCHES and is_same(parent.field("condition"), node):
        return _looks_in_a_cache(node)
    is_branch = is_same(parent.field("consequence"), node)
    return node.kind() in ("raise_statement", "throw_statement") or (
        is_branch and _only_passes_an_error_on(parent)
    )


def _looks_in_a_cache(condition: SgNode) -> bool:
    return bool(re.search(_CACHE, condition.text()))


def _edit(kind: Kind, node: SgNode, text: str, shown: str | None = None) -> Break:
    return Break(kind, *span_of(node), text, text if shown is None else shown, node.text())


def _condition_of(node: SgNode) -> SgNode | None:
    condition = None
    if node.kind() in _BRANCHES:
        condition = node.field("condition")
    elif node.kind() == "conditional_expression":
        condition = parts(node)[1]
    elif node.kind() == "if_clause":
        condition = parts(node)[0]
    is_pattern = condition is not None and condition.kind().startswith("let_")
    return None if condition is None or is_pattern else bare(condition)


def _of_branch(node: SgNode, condition: SgNode, site: Site) -> Iterator[Break]:
    if _looks_in_a_cache(condition) or _only_passes_an_error_on(node):
        return
    yield _edit("negated condition", condition, _negated(condition, site.grammar))
    # A shortcut gives what the long way would. Whether it is reached is asked of its own line.
    body = list(statements_in(node.field("consequence")))
    is_shortcut = len(body) == 1 and returns.leaves_with_little(body[0])
    if not (is_shortcut or re.fullmatch(_FEW, condition.text()) or ":=" in condition.text()):
        never = site.grammar.never.format(condition.text())
        edit = _edit("false condition", condition, never, site.grammar.false)
        yield edit._replace(branch=lines_of(body[0]).start if body else None)
        if body and _is_a_switch(condition, body, site.function):
            always = site.grammar.always.format(condition.text())
            edit = _edit("true condition", condition, always, site.grammar.true)
            yield edit._replace(branch=lines_of(body[0]).start)
    is_refusal = bool(body) and re.search(r"^(raise|throw|panic)|[eE]rr", body[0].text())
    for each in _without_an_operand(condition, site.grammar):
        # One that asks for a text stands for inputs of its own, which no general case takes.
        if is_refusal or not is_shortcut or re.match(_ASKS_FOR_A_TEXT, each.subject):
            yield each


def _is_a_switch(condition: SgNode, body: list[SgNode], function: SgNode | None) -> bool:
    """An option or a caller's predicate. A check that a value is there often changes nothing."""
    own = re.findall(r"\w+", text_of(function, "parameters")) if function else []
    if callee := callee_of(condition):
        outer = (text_of(each, "parameters") for each in condition.ancestors())
        return callee in re.findall(r"\w+", " ".join(outer))
    read = re.fullmatch(r"([\w.]+\.)?(\w+)", condition.text())
    if read is None or not (read[1] or read[2] in own) or re.fullmatch(_SIZE, read[0]):
        return False
    return not any(re.search(rf"\b{read[2]}\b", each.text()) for each in body)


def _without_an_operand(condition: SgNode, grammar: Grammar) -> Iterator[Break]:
    """Of `a or b or c`, the last first."""
    rest, lasts, joint = condition, list[str](), ""
    while (sides := operands_of(rest)) and sides[1] in ("or", "||") and len(lasts) < _MOST_OPERANDS:
        rest, joint = sides[0], f" {sides[1]} "
        lasts.insert(0, sides[2].text())
    operands = [rest.text(), *lasts] if lasts else []
    for at, lost in reversed(list(enumerate(operands))):
        kept = joint.join([*operands[:at], *operands[at + 1 :]])
        text = f"{kept}{joint}{grammar.never.format(lost)}"
        yield _edit("dropped operand", condition, text, kept)._replace(subject=lost)


def _negated(condition: SgNode, grammar: Grammar) -> str:
    if condition.kind() == "not_operator" or (
        condition.kind() == "unary_expression" and condition.text().startswith("!")
    ):
        return parts(condition)[0].text()
    opposites = _OPPOSITES | {other: one for one, other in _OPPOSITES.items()}
    if (sides := operands_of(condition)) and sides[1] in opposites:
        if sides[1] != "in" or grammar is PYTHON:
            return _with_operator(condition, opposites[sides[1]])
    elif re.fullmatch(r"[\w.]+", condition.text()):
        return grammar.negation.replace("({})", condition.text())
    return grammar.negation.format(condition.text())


def _with_operator(node: SgNode, operator: str) -> str:
    left, right = parts(node)
    return f"{left.text()} {operator} {right.text()}"


def _of_operator(node: SgNode, parent: SgNode) -> Iterator[Break]:
    if not (sides := operands_of(node)):
        return
    left, operator, right = sides
    is_boundary = operator in _BOUNDARIES and not re.fullmatch(_SOME, node.text())
    if is_boundary and not _is_the_same_when_equal(node, left.text(), right.text()):
        yield _edit("moved boundary", node, _with_operator(node, _BOUNDARIES[operator]))
    is_outermost = (around := operands_of(parent)) is None or around[1] not in _SWAPS
    if operator in _SWAPS and is_outermost and not re.search("[\"'`]", node.text()):
        yield _edit("swapped operator", node, _with_operator(node, _SWAPS[operator]))


def _is_the_same_when_equal(node: SgNode, left: str, right: str) -> bool:
    """As in `if x > top: x = top`, `a if a < b else b`, `0 if a < b else a - b`, and a cut."""
    around = node.ancestors()
    branch = next((each for each in around[:2] if _condition_of(each) is not None), None)
    if branch is None:
        return False
    taken = branch.field("consequence") or parts(branch)[0]
    results = [re.split(r"^return\b|(?<![=!<>])=", s.text())[-1] for s in statements_in(taken)]
    results = [result.strip(" ;") for result in results]
    if len(results) == 1 and results[0] in (left, right, f"-{left}"):
        return True
    sides = sorted(re.sub(_SIZE_OF, r"\1\2\3", side) for side in (left, right))
    cut = re.fullmatch(_CUT, results[0]) if len(results) == 1 else None
    if cut and sorted(filter(None, cut.groups())) == sides:
        return True
    whole = around[min(around.index(branch) + 1, len(around) - 1)].text()
    has_difference = f"{left} - {right}" in whole or f"{right} - {left}" in whole
    return has_difference and (results == ["0"] or any(" - " in result for result in results))


def _of_fallback(node: SgNode, site: Site) -> Iterator[Break]:
    """The `"guest"` of `name or "guest"`. An empty one is most often there for a type checker."""
    if node.kind() in ("conditional_expression", "ternary_expression"):
        kept, lost = node.field("consequence") or parts(node)[0], parts(node)[-1]
        condition = _condition_of(node)
        if condition is None or inert.is_fixed_here(condition, site.lines):
            return
    elif (sides := operands_of(node)) and sides[1] in ("or", "||", "??"):
        kept, _, lost = sides
    else:
        return
    if re.fullmatch(_ASKS_THE_MACHINE, kept.text()):
        return
    if lost.kind() in _LITERALS and not returns.is_empty_value(lost.text()):
        edit = _edit("dropped fallback", node, f"({kept.text()})", kept.text())
        yield edit._replace(subject=lost.text())


def _of_chain(node: SgNode, parent: SgNode) -> Iterator[Break]:
    member = node.field("function") if node.kind() in CALLS else None
    if member is None or parent.kind() == "expression_statement":
        return
    name, receiver = text_of(member, "attribute", "property"), member.field("object")
    if receiver is not None and re.fullmatch(_REFINING, name) and receiver.text() != "os":
        call = node.text().removeprefix(receiver.text()).strip()
        yield _edit("dropped call", node, receiver.text())._replace(subject=call)


def _of_statement(node: SgNode, parent: SgNode, site: Site) -> Iterator[Break]:
    if site.function is None:
        yield from _of_constant(node, site.grammar)
    elif (inner := expression_of(node)).kind() in _JUMPS or returns.is_empty(inner):
        if parent.kind() != "switch_case" and not returns.ends(node, site.function):
            yield _raising(node, parent, site)
    elif (kind := _effect_of(node, site)) and parent.kind() not in ("for_clause", "for_statement"):
        # Go's `if x = f(); x` and Rust's last expression are not statements that can be left out.
        is_whole = site.grammar is not RUST or node.text().endswith(";")
        if is_whole and (site.grammar is not GO or parent.kind() in GO.blocks):
            dropped = site.grammar.dropped.format(node.text())
            # Without its only `yield`, a function would no longer be a generator.
            if site.grammar is PYTHON and expression_of(node).kind() == "yield":
                dropped = f"False and ({node.text()})"
            in_block = parent.kind() in site.grammar.blocks
            yield _edit(kind, node, dropped if in_block else dropped.lstrip(";"), "")
    # A changed signature is broken by breaking the function's first statement.
    is_function = node.kind() in site.grammar.functions
    body = (node.field("declaration") or node).field("body")
    if is_function or (site.function is None and node.kind() == "export_statement"):
        if body is not None and (first := next(statements_in(body), None)) is not None:
            yield _raising(first, body, site)._replace(is_last_resort=True)
    elif site.function is not None and parent.kind() in site.grammar.blocks:
        yield _raising(node, parent, site)._replace(is_last_resort=True)


def _effect_of(node: SgNode, site: Site) -> Kind | None:
    """What is lost without this statement, if it can be left out."""
    inner = expression_of(node)
    if node.kind() in ("raise_statement", "throw_statement") or callee_of(inner) == "panic":
        return "dropped error" if parts(node) else None
    if inner.kind() in (*CALLS, "yield", "yield_expression"):
        callee = callee_of(inner)
        only_saves = re.search(_CACHE, callee) and not _invalidates(inner)
        return None if re.fullmatch(_UPKEEP, callee) or only_saves else "dropped call"
    if re.match(_DELETES_A_PART, inner.text()):
        only_saves = re.search(_CACHE, inner.text()) and not _invalidates(inner)
        return None if only_saves else "dropped assignment"
    return _effect_of_setting(node, inner, site) if inner.kind() in _SETTING else None


def _effect_of_setting(node: SgNode, inner: SgNode, site: Site) -> Kind | None:
    value = text_of(inner, "right")  # `count++` has none
    target = text_of(inner, "left") if value else inner.text()
    is_empty = bool(value) and returns.is_empty_value(value)
    is_start = is_empty and not _resets(site.function, inner)
    if re.search(_CACHE, target) or target == "_" or is_start:
        return None
    if inner.kind() == "assignment" and site.function and not re.search(r"[.\[]", target):
        # In Python a first assignment is also the declaration.
        before = site.function.text()[: span_of(node)[0] - span_of(site.function)[0]]
        is_declared = re.search(rf"[(,\s*]{re.escape(target)}\s*(?:[:=][^=]|[,)])", before)
        return "dropped assignment" if is_declared else None
    return "dropped assignment"


def _invalidates(call: SgNode) -> bool:
    """Without that, a cache gives stale results. Not so where it only makes room."""
    choices = (text_of(each, "condition") for each in call.ancestors()[:4])
    return bool(re.match(_INVALIDATES, call.text())) and not any(
        re.search(_SIZE, each) for each in choices
    )


def _resets(function: SgNode | None, assignment: SgNode) -> bool:
    """Whether it empties a collection that the function has used, or the function does no more."""
    if function is None or text_of(function, "name") in ("__init__", "constructor"):
        return False
    target = text_of(assignment, "left")
    if "." in target and text_of(assignment, "right") in ("[]", "{}"):
        before = function.text()[: span_of(assignment)[0] - span_of(function)[0]]
        if re.search(rf"(?<![\w.]){re.escape(target)}\b", before):
            return True
    body = statements_of(function)
    return len(body) == 1 and expression_of(body[0]).kind() in _ASSIGNMENTS


def _raising(node: SgNode, parent: SgNode, site: Site) -> Break:
    start = node.range().start
    before, raising = site.lines[start.line][: start.column], site.grammar.raising
    if site.grammar is PYTHON and not before.strip():
        text = f"{raising}\n{before}{node.text()}"
    elif parent.kind() in site.grammar.blocks:
        text = f"{raising}; {node.text()}"
    else:
        text = f"{{ {raising}; {node.text()} }}"
    return _edit("raised error", node, text, re.sub(r"^if \(?true\)? (\{ )?| \}$", "", raising))


def _of_constant(node: SgNode, grammar: Grammar) -> Iterator[Break]:
    """A number or a switch needs none: to undo its change is to break it.

    A sentinel serves just as well with any other value.
    """
    inner = expression_of(node.field("declaration") or node)
    if inner.kind() in ("lexical_declaration", "variable_declaration"):
        inner = parts(inner)[0]
    elif inner.kind() != "assignment":
        return
    value = inner.field("right") or inner.field("value")
    if value is not None and not re.fullmatch(_NEEDS_NO_EDIT, value.text()):
        edit = _edit("empty return", value, grammar.nothing)
        yield edit._replace(subject=text_of(inner, "left", "name"), is_last_resort=True)


def _only_passes_an_error_on(branch: SgNode) -> bool:
    checked = re.fullmatch(r"(\w*(?:err|Err)\w*) != nil", text_of(branch, "condition"))
    body = list(statements_in(branch.field("consequence")))
    return bool(checked) and len(body) == 1 and bool(re.match(_GIVES_UP, body[0].text()))
