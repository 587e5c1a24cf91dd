"""What may be written in another way with the same meaning: brackets, literals and local names."""

import re

from ast_grep_py import SgNode

from mihenk.syntax.edits.nodes import is_same, parts

# A formatter adds and removes these. What brackets mean is kept by marking each operation.
_LAYOUT = (",", ";", "'", '"', "\n")
# As in `(a) => a`, and Go's `var (…)`.
_OPTIONAL_BRACKETS = ("parenthesized_expression", "formal_parameters", "var_spec_list")
_TAKES_A_BARE_TUPLE = ("return_statement", "assignment", "for_statement", "for_in_clause", "yield")
_TAKES_A_BARE_STATEMENT = (
    *("if_statement", "else_clause", "for_statement", "for_in_statement", "while_statement"),
)
_TEXTS = (
    *("string_content", "string_fragment", "raw_string_literal", "regex_pattern"),
    "interpreted_string_literal",
)
_NUMBERS = ("integer", "float", "number", "int_literal", "float_literal", "integer_literal")
_PARAMETER_LISTS = ("parameters", "lambda_parameters", "formal_parameters", "closure_parameters")
_GROUPS = (
    *("expression_list", "pattern_list", "tuple_pattern", "array_pattern", "rest_pattern"),
    *("list_splat_pattern", "dictionary_splat_pattern", "typed_parameter"),
)
# By the kind of node, the field that holds the names which it binds.
_BINDING = {
    **dict.fromkeys(("assignment", "for_statement", "for_in_clause", "for_in_statement"), "left"),
    **dict.fromkeys(("short_var_declaration", "range_clause", "assignment_pattern"), "left"),
    **dict.fromkeys(("default_parameter", "typed_default_parameter"), "name"),
    **dict.fromkeys(("variable_declarator", "parameter_declaration", "var_spec"), "name"),
    **dict.fromkeys(("required_parameter", "optional_parameter", "parameter"), "pattern"),
    **dict.fromkeys(("let_declaration", "for_expression"), "pattern"),
    **dict.fromkeys(("arrow_function", "catch_clause"), "parameter"),
}


def is_layout(leaf: SgNode, parent: SgNode) -> bool:
    kind, around = leaf.kind(), parent.kind()
    if kind in ("(", ")") and around in ("tuple", "tuple_pattern"):
        return len(parts(parent)) > 1 and _is_in(parent, _TAKES_A_BARE_TUPLE)
    if kind in ("{", "}") and around == "statement_block":
        return len(parts(parent)) == 1 and _is_in(parent, _TAKES_A_BARE_STATEMENT)
    if kind in ("var", "const") and around == f"{kind}_declaration":  # Go's, once for a group
        return True
    if kind in ("{", "}") and around == "block" and _is_in(parent, ("match_arm",)):
        return len(inner := parts(parent)) == 1 and not inner[0].text().endswith(";")
    return kind in _LAYOUT or (kind in ("(", ")") and around in _OPTIONAL_BRACKETS)


def is_text(node: SgNode) -> bool:
    """Whether it is one token, of a string or a pattern. Only Python's strings may hold code."""
    start = node.child(0) if node.kind() == "string" else None
    return node.kind() in _TEXTS or (start is not None and start.kind() != "string_start")


def plain_text(leaf: SgNode, parent: SgNode) -> str:
    """The same for each way to write one number or one string."""
    kind, text = leaf.kind(), leaf.text()
    if kind in _NUMBERS and re.fullmatch(r"0[xX][\da-fA-F_]+", text):
        return str(int(text.replace("_", ""), 16))
    if kind in _NUMBERS:
        return re.sub(r"^0(?=\.)|(?<=\.)0$", "", text.replace("_", "").lower())
    if kind == "string":
        return re.sub(r"""\\(['"])|(\\.)""", r"\1\2", text[1:-1])
    if kind == "string_start":
        return re.sub("[ur'\"]", "", text.lower())
    if kind == "string_content" and (start := parent.child(0)) and start.kind() == "string_start":
        if "r" in start.text().lower():
            return text.replace("\\", "\\\\")
        return re.sub(r"\\(.)", _plain_escape, text)
    return text


def binds(leaf: SgNode, parent: SgNode) -> bool:
    """Whether it names a parameter or a variable at the place where that gets its value."""
    if leaf.kind() != "identifier":
        return False
    while parent.kind() in _GROUPS and (around := parent.parent()) is not None:
        leaf, parent = parent, around
    named = parent.field_children(_BINDING[parent.kind()]) if parent.kind() in _BINDING else ()
    return parent.kind() in _PARAMETER_LISTS or any(is_same(each, leaf) for each in named)


def _is_in(node: SgNode, kinds: tuple[str, ...]) -> bool:
    return (around := node.parent()) is not None and around.kind() in kinds


def _plain_escape(escape: re.Match[str]) -> str:
    """A quote needs no backslash, and Python keeps one before a sign that it does not know."""
    if escape[1] in "'\"":
        return escape[1]
    return escape[0] if escape[1] in "\\abfnrtvxNuU01234567" else f"\\{escape[0]}"
