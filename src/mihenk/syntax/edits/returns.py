"""Making a function return an empty or a wrong value of the type that it should."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from mihenk.syntax.edits import wrong_values
from mihenk.syntax.edits.grammars import GO, PYTHON, RUST, Grammar
from mihenk.syntax.edits.model import Break, Kind
from mihenk.syntax.edits.nodes import (
    bare,
    is_same,
    operands_of,
    parts,
    span_of,
    statements_in,
    text_of,
)

_EMPTY = (
    r"None|nil|null|undefined|[Ff]alse|0(?:\.0*)?|b?(?:''|\"\"|``)|\[\]|\{\}|\(\)|Ok\(\(\)\)|set\(\)"
    r"|NotImplemented|[\w.\[\]]+(?:\{\}|\(nil\))|(?:String|Vec)::new\(\)|"
)
_NUMBERS = r"u?int\d*|float\d*|byte|rune|number|[iuf](?:\d+|size)"
# By the type that a function declares. The first that matches wins.
_BY_TYPE = {
    "python": {"str": '""', _NUMBERS: "0", r"(?i:list)\b.*": "[]", r"(?i:dict)\b.*": "{}"},
    "javascript": {"string": '""', _NUMBERS: "0", r"[^|]*\[\]|Array<.*>": "[]"},
    "go": {
        "string": '""',
        "bool": "false",
        _NUMBERS: "0",
        r"error|any|(?:\*|\[\]|map\[|func\b|interface\b|chan\b).*": "nil",
    },
    "rust": {
        "String": "String::new()",
        r"&(?:'\w+ )?str": '""',
        _NUMBERS: "0",
        "Option<.*": "None",
        "Vec<.*": "Vec::new()",
        r"(?:\w+::)*Result\b.*": "Ok(Default::default())",
    },
}
# By the look of the value, where no type is declared.
_BY_KIND = {
    **dict.fromkeys(("string", "template_string", "concatenated_string"), '""'),
    **dict.fromkeys(("list", "list_comprehension", "array"), "[]"),
    **dict.fromkeys(("dictionary", "dictionary_comprehension", "object"), "{}"),
    **dict.fromkeys(("integer", "float", "number"), "0"),
}
_NOT_EMPTY = {"0": "7", '""': '"x"', "String::new()": 'String::from("x")'}
_TESTS = ("==", "!=", "===", "!==", "<", "<=", ">", ">=", "is", "is not", "in", "not in")
_RETURNS = ("return_statement", "return_expression")
_BRANCHING = ("block", "if_expression", "match_expression", "expression_statement", "else_clause")


def breaks_at(node: SgNode, parent: SgNode, function: SgNode, grammar: Grammar) -> Iterator[Break]:
    if node.kind() in _RETURNS and parts(node) and not is_empty(node):
        value, shape = parts(node)[0], "return {}" + ";" * node.text().endswith(";")
    elif _is_result(node, parent, function, grammar) and not is_empty_value(node.text()):
        value, shape = node, "{}"
    else:
        return
    for kind, empty in _empty_values(value, function, grammar):
        is_plain = value is node and grammar is not RUST
        text = f"({empty})" if is_plain else grammar.returning.format(node.text(), value=empty)
        if empty != value.text():
            yield Break(kind, *span_of(node), text, shape.format(empty), value.text())
    if _is_boolean(value, function, grammar) or not wrong_values.can_be_checked(value, function):
        return
    if grammar not in (GO, RUST):
        text = wrong_values.in_place_of(value, grammar)
        yield Break("wrong value", *span_of(value), text, f"wrong({value.text()})", value.text())
    elif wrong := _NOT_EMPTY.get(_empty_of(_declared(function), grammar) or ""):
        text = grammar.returning.format(node.text(), value=wrong)
        yield Break("wrong value", *span_of(node), text, shape.format(wrong), value.text())


def is_empty_value(text: str) -> bool:
    return all(re.fullmatch(_EMPTY, each.strip()) for each in text.split(","))


def is_empty(statement: SgNode) -> bool:
    """Whether it returns nothing, or only empty values. `false` has an opposite, so it is not."""
    value = statement.text().removeprefix("return").strip(" ;")
    return statement.kind() in _RETURNS and value.lower() != "false" and is_empty_value(value)


def ends(statement: SgNode, function: SgNode) -> bool:
    """Whether it is the last of several in the function."""
    body = list(statements_in(function.field("body")))
    return len(body) > 1 and is_same(body[-1], statement)


def leaves_with_little(statement: SgNode) -> bool:
    """Whether it leaves a loop or function, with at most a value that is at hand."""
    left = re.fullmatch(r"(?s)(?:return|continue|break|raise|throw)\b(.*?);?", statement.text())
    if left is None:
        return False
    is_error = statement.kind() in ("raise_statement", "throw_statement")
    values = (each.strip() for each in left[1].split(","))
    return is_error or all(is_empty_value(v) or re.fullmatch(r"-?[\w.]+", v) for v in values)


def _is_result(node: SgNode, parent: SgNode, function: SgNode, grammar: Grammar) -> bool:
    """Whether its value is the function's, with no `return` before it."""
    if grammar is not RUST:
        is_named = (around := function.parent()) and around.kind() == "variable_declarator"
        is_body = is_same(function.field("body"), node) and node.kind() not in grammar.blocks
        return bool(is_named) and is_body
    is_value = parent.kind() == "block" or is_same(parent.field("value"), node)
    if node.kind() in (*_BRANCHING, *_RETURNS) or not is_value or not function.field("return_type"):
        return False
    for around in node.ancestors():
        if is_same(function, around):
            return True
        if not _gives_its_value_to(node, around):
            return False
        node = around
    return False


def _gives_its_value_to(node: SgNode, around: SgNode) -> bool:
    if around.kind() in ("block", "match_arm"):
        return is_same(parts(around)[-1], node) and not node.text().endswith(";")
    is_subject = is_same(around.field("condition") or around.field("value"), node)
    return around.kind() in (*_BRANCHING, "match_block") and not is_subject


def _declared(function: SgNode) -> str:
    declared = text_of(function, "return_type", "result").lstrip(": ")
    return re.sub(r"^Promise<(.*)>$", r"\1", declared)


def _is_boolean(value: SgNode, function: SgNode, grammar: Grammar) -> bool:
    sides = operands_of(bare(value))
    is_literal = value.text() in (grammar.true, grammar.false)
    return (
        is_literal
        or _declared(function) in ("bool", "boolean")
        or bool(sides and sides[1] in _TESTS)
    )


def _empty_values(value: SgNode, function: SgNode, grammar: Grammar) -> list[tuple[Kind, str]]:
    declared = _declared(function)
    if _is_boolean(value, function, grammar):
        return [("empty return", grammar.false), ("empty return", grammar.true)]
    if grammar is GO:
        return _zero_results(value, function)
    kind: Kind = "dropped error" if value.text().startswith("Err(") else "empty return"
    empty = _empty_of(declared, grammar) or (grammar is not RUST and _BY_KIND.get(value.kind()))
    return [(kind, empty or grammar.nothing)]


def _empty_of(declared: str, grammar: Grammar) -> str | None:
    table = _BY_TYPE[grammar.name if grammar in (PYTHON, GO, RUST) else "javascript"]
    return next((empty for each, empty in table.items() if re.fullmatch(each, declared)), None)


def _zero_results(values: SgNode, function: SgNode) -> list[tuple[Kind, str]]:
    result = function.field("result")
    if result is None:
        return []
    types = [result.text()]
    if result.kind() == "parameter_list":
        declared = ((text_of(p, "type"), len(p.field_children("name"))) for p in parts(result))
        types = [name for name, times in declared for _ in range(times or 1)]
    zeros = [_empty_of(each, GO) or f"*new({each})" for each in types]
    given = [each.text() for each in parts(values)]
    # A named constant may itself be its type's zero.
    if (
        len(zeros) == 1
        and zeros[0].startswith("*new(")
        and re.fullmatch(r"(\w+\.)?[A-Z]\w*", given[0])
    ):
        return []
    # Callers ignore the values that come with a `false`.
    if len(given) > 1 and given[-1] == GO.false:
        return [("empty return", ", ".join([*given[:-1], GO.true]))]
    is_error = types[-1:] == ["error"] and re.search(r"(?i)err", given[-1])
    return [("dropped error" if is_error else "empty return", ", ".join(zeros))]
