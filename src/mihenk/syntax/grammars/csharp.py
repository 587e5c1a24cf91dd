"""C#."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.syntax.children import child, named, pick, text_of
from mihenk.syntax.grammar import Grammar
from mihenk.syntax.node import LITERALS

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ast_grep_py import SgNode

    from mihenk.syntax.node import Node, Scope


class CSharp(Grammar):
    language = "csharp"
    packs = ("csharp",)
    blocks = ("compilation_unit", "declaration_list", "block")
    shapes = {
        "nothing": "modifier attribute_list file_scoped_namespace_declaration empty_statement",
        "name": "identifier this base generic_name predefined_type",
        "number": "integer_literal real_literal",
        "constant": "boolean_literal null_literal",
        "string": "string_literal verbatim_string_literal raw_string_literal character_literal",
        "string interpolation": "interpolated_string_expression",
        "inner": "expression_statement parenthesized_expression arrow_expression_clause "
        "collection_element expression_element constant_pattern typeof_expression global_statement",
        "inner 1": "interpolation",
        "inner value": "cast_expression",
        "inner -1": "implicit_array_creation_expression array_creation_expression "
        "local_declaration_statement field_declaration",
        "awaited": "await_expression",
        "member expression name": "member_access_expression",
        "member 0 -1": "qualified_name",
        "optional": "conditional_access_expression",
        "index": "element_access_expression",
        "call function": "invocation_expression",
        "creation": "object_creation_expression implicit_object_creation_expression",
        "attribute": "attribute",
        "argument": "argument attribute_argument",
        "collection": "initializer_expression collection_expression",
        "unary": "prefix_unary_expression negated_pattern",
        "update": "postfix_unary_expression",
        "binary": "binary_expression is_expression is_pattern_expression",
        "ternary 0 1 2": "conditional_expression",
        "declarations": "variable_declaration",
        "namespace": "namespace_declaration",
        "group": "bracketed_argument_list switch_body",
        "assign name -1 :=": "variable_declarator",
        "assign name value :=": "property_declaration",
        "assign left right": "assignment_expression",
        "branch": "if_statement",
        "directive": "preproc_if",
        "each left right": "foreach_statement",
        "count initializer update": "for_statement",
        "repeat": "while_statement do_statement",
        "attempt": "try_statement",
        "catch": "catch_clause",
        "catch finally": "finally_clause",
        "enter": "using_statement lock_statement",
        "switch": "switch_statement switch_expression",
        "arm": "switch_section switch_expression_arm",
        "exit": "return_statement break_statement continue_statement throw_statement "
        "throw_expression",
        "function": "method_declaration constructor_declaration local_function_statement "
        "lambda_expression",
        "function -1": "anonymous_method_expression",
        "type_ base_list": "class_declaration record_declaration struct_declaration",
        "imports": "using_directive",
    }

    @classmethod
    def is_complete(cls, text: str) -> bool:
        return False  # `#if` may stand in the middle of any construct

    def name(self, tree: SgNode) -> Node:
        return self.node("name", tree, tree.text().partition("<")[0])

    def optional(self, tree: SgNode) -> Node:
        name = text_of(pick(tree, "-1")).lstrip(".").partition("<")[0]
        return self.node("member", tree, name, [self.part(tree, "condition")])

    def called(self, tree: SgNode, callee: Node, given: Sequence[Node]) -> Node:
        generic = callee.text.rpartition("<")[2][:-1] if callee.text.endswith(">") else ""
        if generic:
            start = callee.end - len(generic) - 1
            named_type = self.node("name", tree, generic)
            given = [*given, pair := self.node("pair", tree, "type", [named_type])]
            pair.start, pair.end = named_type.start, named_type.end = start, callee.end - 1
        return super().called(tree, callee, given)

    def creation(self, tree: SgNode) -> Node:
        holders = (each for each in tree.ancestors()[:2] if each.kind().endswith("declaration"))
        # `Random random = new()`
        kind = tree.field("type") or next((each.field("type") for each in holders), None)
        callee = self.lower(kind) or self.node("name", tree, "new")
        if not tree.field("type"):
            callee.start = callee.end = self.span(tree)[0]
        listed = self.arguments(child(tree, "argument_list"))
        return self.called(tree, callee, [*listed, *self.lower_all([tree.field("initializer")])])

    def attribute(self, tree: SgNode) -> Node:
        callee = self.part(tree, "name")
        callee.name = callee.name.removesuffix("Attribute")
        given = self.arguments(child(tree, "attribute_argument_list"))
        for each in given:
            if each.kind == "assign" and len(each.parts) == 2:  # `Skip = "why"`
                each.kind, each.name, each.parts = "pair", each.parts[0].name, each.parts[1:]
        return self.called(tree, callee, given)

    def argument(self, tree: SgNode) -> Node | None:
        return self.pair(tree, "name", "-1") if tree.field("name") else self.inner(tree, "-1")

    def binary(self, tree: SgNode) -> Node:
        node = super().binary(tree)
        if node.name == "is" and node.kind == "op":
            return self._matched(tree, *node.parts)
        return node

    def _matched(self, tree: SgNode, subject: Node, pattern: Node) -> Node:
        is_negated = pattern.kind == "op" and pattern.name == "not"
        own = pattern.parts[0] if is_negated else pattern
        if own.kind == "op" and own.name in ("and", "or"):
            # The parser takes all of `1 && b is 2` for the pattern of `a is`.
            first = self.node("op", tree, "not", own.parts[:1]) if is_negated else own.parts[0]
            test = self._matched(tree, subject, first)
            test.end = own.parts[0].end
            return self.node("op", tree, own.name, [test, own.parts[1]])
        signs = ("==", "!=") if own.kind in LITERALS else ("instanceof", "not instanceof")
        return self.node("op", tree, signs[is_negated], [subject, own])

    def declarations(self, tree: SgNode) -> Node:
        return self.node("group", tree, "", self.lower_all(named(tree)[1:]))

    def namespace(self, tree: SgNode) -> Node:
        return self.node("group", tree, "", self.statements(named(tree.field("body"))))

    def directive(self, tree: SgNode) -> Node:
        """`#if`, as a branch only where its condition is a constant, or it leaves its function."""
        arm = self.arm(tree)
        if arm.parts[0].kind == "constant" or child(tree, "return_statement"):
            return self.node("if", tree, "", arm.parts)
        return self.node("group", tree, "", arm.parts[-1].parts)

    def imports(self, tree: SgNode) -> Node:
        return self.imported(tree, text_of(tree.field("name")) or "*", text_of(pick(tree, "-1")))

    def parameters(self, listed: SgNode | None) -> tuple[list[str], dict[str, Node]]:
        declared = named(listed) or ([listed] if listed and listed.text() != "()" else [])
        return [text_of(each.field("name") or each) for each in declared], {}

    def describe(self, scope: Scope, tree: SgNode) -> None:
        children = named(tree)
        scope.modifiers = " ".join(each.text() for each in children if each.kind() == "modifier")
        scope.is_async = "async" in scope.modifiers
        either = (one for each in children for one in _plainest_arm(each))
        lists = (each for each in (*children, *either) if each.kind() == "attribute_list")
        listed = (each for own in lists for each in named(own) if each.kind() == "attribute")
        scope.decorate(self.lower_all(listed))

    def caught(self, head: str) -> str:
        return "".join(head.partition("(")[2].partition(")")[0].split()[:1])

    def role_by_name(self, scope: Scope) -> str:
        # Projects derive their own, such as `[SkippableFact]`.
        if any(each.name.endswith(("Fact", "Theory")) for each in scope.decorators):
            return "case"
        return ""


def _plainest_arm(tree: SgNode) -> list[SgNode]:
    """Of attributes under `#if` and `#else`, those of the build that puts least on a method."""
    other = child(tree, "preproc_else") if tree.kind() == "preproc_if_in_attribute_list" else None
    if other is None:
        return []
    condition, *own, _ = named(tree)
    arms = {"true": own, "false": named(other)}
    plainest = min(arms.values(), key=lambda arm: sum(len(each.text()) for each in arm))
    return arms.get(condition.text(), plainest)


GRAMMAR = CSharp
