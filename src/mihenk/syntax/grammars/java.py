"""Java."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.syntax.children import child, named, text_of
from mihenk.syntax.grammar import Grammar

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ast_grep_py import SgNode

    from mihenk.syntax.node import Node, Scope


class Java(Grammar):
    language = "java"
    packs = ("jvm",)
    comments = ("line_comment", "block_comment")
    blocks = ("program", "block", "class_body", "interface_body", "constructor_body")
    shapes = {
        "nothing": "package_declaration modifiers type_arguments dimensions",
        "name": "identifier this super type_identifier",
        "number": "decimal_integer_literal hex_integer_literal decimal_floating_point_literal",
        "constant": "true false null_literal",
        "string": "string_literal character_literal",
        "inner": "expression_statement parenthesized_expression generic_type class_literal "
        "static_initializer",
        "inner value": "cast_expression",
        "array": "array_creation_expression",
        "member object field": "field_access",
        "member 0 -1": "scoped_type_identifier scoped_identifier method_reference",
        "index": "array_access",
        "method object name": "method_invocation",
        "creation": "object_creation_expression",
        "call name": "annotation marker_annotation",
        "pair key value": "element_value_pair",
        "collection": "array_initializer element_value_array_initializer",
        "unary": "unary_expression",
        "binary": "binary_expression instanceof_expression",
        "ternary 0 1 2": "ternary_expression",
        "declarations": "local_variable_declaration field_declaration",
        "group": "switch_block",
        "assign name value :=": "variable_declarator resource",
        "assign left right": "assignment_expression",
        "update": "update_expression",
        "branch": "if_statement",
        "each name value": "enhanced_for_statement",
        "count init update": "for_statement",
        "repeat": "while_statement do_statement",
        "attempt": "try_statement try_with_resources_statement",
        "catch": "catch_clause",
        "catch finally": "finally_clause",
        "enter": "synchronized_statement",
        "switch": "switch_expression",
        "arm": "switch_block_statement_group switch_rule",
        "exit": "return_statement break_statement continue_statement throw_statement",
        "keyword assert": "assert_statement",
        "function": "method_declaration constructor_declaration lambda_expression",
        "type_ superclass": "class_declaration interface_declaration record_declaration",
        "imports": "import_declaration",
    }

    def array(self, tree: SgNode) -> Node:
        return self.lower(tree.field("value")) or self.other(tree)

    def creation(self, tree: SgNode) -> Node:
        given = self.arguments(tree.field("arguments"))
        if child(tree, "class_body"):
            given.append(self.type_(tree))
        return self.called(tree, self.part(tree, "type"), given)

    def declarations(self, tree: SgNode) -> Node:
        declared = self.lower_all(tree.field_children("declarator"))
        return self.node("group", tree, "", declared)

    def imports(self, tree: SgNode) -> Node:
        path = text_of(child(tree, "scoped_identifier", "identifier"))
        return self.imported(
            tree, "*" if child(tree, "asterisk") else path.rpartition(".")[2], path
        )

    def describe(self, scope: Scope, tree: SgNode) -> None:
        if modifiers := child(tree, "modifiers"):
            words = (each.text() for each in modifiers.children() if not each.is_named())
            scope.modifiers = " ".join([*words, text_of(tree.field("type"))])
            scope.decorate(self.lower_all(named(modifiers)))

    def imported_modules(self) -> Iterable[str]:
        """The classes of its own project whose methods it imports."""
        package = re.search(r"(?m)^package (\w+\.?\w*)", self.source.text)
        listed = re.findall(r"\nimport static ([\w.]+)\.[\w*]+", f"\n{self.source.text}")
        return [each for each in listed if package and each.startswith(package[1])]

    def role_by_name(self, scope: Scope) -> str:
        owner, modifiers = scope.scope, scope.modifiers.split()
        if scope.name in ("setUp", "tearDown"):
            return "hook"
        if not owner or scope.parameters or not {"public", "void"} <= {*modifiers}:
            return ""
        # TestNG takes every public method of a class marked `@Test`, and JUnit 3 goes by name.
        if any(each.name == "Test" for each in owner.decorators):
            return "case"
        is_junit_3 = owner.parameters and "@Test" not in self.source.text
        return "case" if is_junit_3 and scope.name.startswith("test") else ""


GRAMMAR = Java
