"""PHP."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.syntax.children import child, named, text_of
from mihenk.syntax.grammar import Grammar

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from mihenk.syntax.node import Node, Scope

_HOOKS = ("setUp", "tearDown", "setUpBeforeClass", "tearDownAfterClass", "_before", "_after")


class Php(Grammar):
    language = "php"
    packs = ("php",)
    blocks = ("program", "compound_statement", "declaration_list")
    shapes = {
        "nothing": "php_tag visibility_modifier static_modifier attribute_list empty_statement",
        "name": "name variable_name relative_scope",
        "number": "integer float",
        "constant": "boolean null",
        "string": "string",
        "string variable_name member_access_expression member_call_expression "
        "subscript_expression": "encapsed_string",
        "inner": "expression_statement parenthesized_expression error_suppression_expression",
        "inner value": "cast_expression",
        "inner body": "namespace_definition",
        "path": "qualified_name",
        "member object name": "member_access_expression nullsafe_member_access_expression",
        "member 0 -1": "scoped_property_access_expression class_constant_access_expression",
        "index": "subscript_expression",
        "call function": "function_call_expression",
        "method object name": "member_call_expression nullsafe_member_call_expression",
        "method scope name": "scoped_call_expression",
        "creation": "object_creation_expression attribute",
        "argument": "argument array_element_initializer",
        "collection": "array_creation_expression list_literal pair",
        "unary": "unary_op_expression",
        "binary": "binary_expression",
        "ternary condition body alternative": "conditional_expression",
        "group": "const_declaration property_declaration switch_block",
        "assign 0 -1 :=": "const_element property_element",
        "assign left right": "assignment_expression augmented_assignment_expression",
        "update": "update_expression",
        "branch body": "if_statement else_if_clause",
        "each 1 0": "foreach_statement",
        "count initialize update": "for_statement",
        "repeat": "while_statement do_statement",
        "attempt": "try_statement",
        "catch": "catch_clause",
        "catch finally": "finally_clause",
        "switch": "switch_statement",
        "arm": "case_statement default_statement",
        "exit": "return_statement break_statement continue_statement throw_expression",
        "keyword op yield": "yield_expression",
        "keyword op delete": "unset_statement",
        "function": "function_definition method_declaration anonymous_function arrow_function",
        "type_ base_clause": "class_declaration trait_declaration anonymous_class",
        "imports": "namespace_use_declaration",
    }
    sees_members = False
    assigning_declares = True

    def path(self, tree: SgNode) -> Node:
        dotted = _dotted(tree)
        return self.node("module" if "." in dotted else "name", tree, dotted)

    def creation(self, tree: SgNode) -> Node:
        return self.called(tree, self.part(tree, "0"), self.arguments(child(tree, "arguments")))

    def binary(self, tree: SgNode) -> Node:
        node = super().binary(tree)
        node.name = "+" if node.name == "." else node.name
        return node

    def imports(self, tree: SgNode) -> Node:
        prefix, found = _dotted(child(tree, "namespace_name")), []
        for clause in named(tree.field("body") or tree):
            if name := _dotted(child(clause, "qualified_name", "name")):
                local = text_of(clause.field("alias")) or name.rpartition(".")[2]
                found.append(self.imported(clause, local, f"{prefix}.{name}".lstrip(".")))
        return self.node("group", tree, "", found)

    def describe(self, scope: Scope, tree: SgNode) -> None:
        above = tree.prev() if scope.name else None
        comment = above.text() if above and above.kind() == "comment" else ""
        scope.modifiers = f"{comment}\n{text_of(child(tree, 'visibility_modifier'))}"
        groups = named(child(tree, "attribute_list"))
        scope.decorate(self.lower_all(each for group in groups for each in named(group)))

    def role_by_name(self, scope: Scope) -> str:
        if scope.kind == "class" or not scope.scope or scope.scope.kind != "class":
            return ""
        if scope.name in _HOOKS:
            return "hook"
        is_named = scope.name.startswith(("test", "it_")) or self.source.path.endswith("Cest.php")
        is_test = is_named or re.search(r"@test\b", scope.modifiers)
        return "case" if is_test and self.is_collected(scope) else ""

    def is_collected(self, case: Scope) -> bool:
        return case.modifiers.rpartition("\n")[2] in ("", "public")


def _dotted(name: SgNode | None) -> str:
    return text_of(name).strip("\\").replace("\\", ".")


GRAMMAR = Php
