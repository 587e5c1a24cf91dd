"""Kotlin. Its tree names few fields, so order counts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.syntax.children import child, named, pick, text_of
from mihenk.syntax.grammar import Grammar
from mihenk.syntax.node import Scope

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from mihenk.syntax.node import Block, Node


class Kotlin(Grammar):
    language = "kotlin"
    packs = ("kotlin", "jvm")
    comments = ("line_comment", "multiline_comment")
    blocks = ("source_file", "statements", "class_body")
    shapes = {
        "nothing": "package_header modifiers type_arguments binding_pattern_kind",
        "name": "simple_identifier this_expression user_type interpolated_identifier",
        "number": "integer_literal real_literal long_literal hex_literal",
        "constant": "boolean_literal null_literal",
        "string interpolated_identifier interpolated_expression": "string_literal",
        "inner": "parenthesized_expression as_expression interpolated_expression when_subject "
        "variable_declaration delegation_specifier anonymous_initializer",
        "inner -1": "annotation annotated_lambda",
        "navigation": "navigation_expression directly_assignable_expression indexing_expression",
        "invocation": "call_expression constructor_invocation",
        "infix": "infix_expression",
        "argument": "value_argument",
        "collection": "collection_literal",
        "collection tuple": "multi_variable_declaration",
        "unary": "prefix_expression",
        "update": "postfix_expression",
        "binary": "additive_expression multiplicative_expression comparison_expression "
        "equality_expression conjunction_expression disjunction_expression check_expression "
        "elvis_expression range_expression",
        "declaration": "property_declaration",
        "assign 0 -1": "assignment",
        "group": "import_list",
        "branch": "if_expression",
        "each 0 1 2": "for_statement",
        "repeat 0 1": "while_statement",
        "repeat -1 0": "do_while_statement",
        "attempt": "try_expression",
        "catch": "catch_block",
        "catch finally": "finally_block",
        "switch": "when_expression",
        "arm": "when_entry",
        "exit": "jump_expression",
        "routine": "function_declaration lambda_literal anonymous_function",
        "holder": "class_declaration object_declaration companion_object object_literal",
        "imports": "import_header",
    }
    returns_last_value = True

    @classmethod
    def is_complete(cls, text: str) -> bool:
        return False  # the parser lags behind the language

    def name(self, tree: SgNode) -> Node:
        return self.node("name", tree, tree.text().strip("`").partition("<")[0])

    def body(self, tree: SgNode | None, holder: SgNode) -> Block:
        is_wrapped = tree is not None and tree.kind() == "control_structure_body"
        return super().body(pick(tree, "0") if tree and is_wrapped else tree, tree or holder)

    def navigation(self, tree: SgNode) -> Node:
        node = self.part(tree, "0")
        for suffix in named(tree)[1:]:
            if suffix.kind() == "indexing_suffix":
                node = self.node("index", tree, "", [node, *self.lower_all(named(suffix))])
            else:
                name = text_of(child(suffix, "simple_identifier")).strip("`")
                node = self.node("member", tree, name, [node]) if name else node
        return node

    def invocation(self, tree: SgNode) -> Node:
        callee, suffix = self.part(tree, "0"), child(tree, "call_suffix") or tree
        listed = child(suffix, "value_arguments")
        given = [*self.arguments(listed), *self.lower_all([child(suffix, "annotated_lambda")])]
        if generic := child(suffix, "type_arguments"):
            given.append(self.node("pair", generic, "type", [self.name(named(generic)[0])]))
        if callee.kind == "call" and listed is None:  # the tree has `f(x) { }` as two calls
            return self.called(tree, callee.parts[0], [*callee.parts[1:], *given])
        return self.called(tree, callee, given)

    def infix(self, tree: SgNode) -> Node:
        callee = self.member(tree, "0", "1")
        given = self.lower_all([pick(tree, "2")])
        callee.end = given[0].start - 1 if given else callee.end
        return self.called(tree, callee, given)

    def declaration(self, tree: SgNode) -> Node:
        target = child(tree, "variable_declaration", "multi_variable_declaration")
        value = pick(tree, "-1")
        parts = self.lower_all([target, value if value != target else None])
        return self.node("assign" if parts else "other", tree, ":=", parts)

    def exit(self, tree: SgNode, how: str = "") -> Node:
        return super().exit(tree, text_of(tree.child(0)).partition("@")[0])

    def routine(self, tree: SgNode) -> Scope:
        holder = child(tree, "function_body")
        body = self.body(pick(holder, "0") if holder else child(tree, "statements"), tree)
        listed = named(child(tree, "function_value_parameters", "lambda_parameters"))
        declared = [each for each in listed if each.kind() in ("parameter", "variable_declaration")]
        names = [text_of(child(each, "simple_identifier")) for each in declared]
        scope = Scope("function", self.title(tree), body, self.span(tree), names)
        self.describe(scope, tree)
        return scope

    def holder(self, tree: SgNode) -> Scope:
        """Kotest's tests are in the arguments of a class's base."""
        bases = self.lower_all(
            each for each in named(tree) if each.kind() == "delegation_specifier"
        )
        body = self.body(child(tree, "class_body"), tree)
        by_name = {base.name: base for base in bases}
        scope = Scope("class", self.title(tree), body, self.span(tree), list(by_name), by_name)
        self.describe(scope, tree)
        return scope

    def imports(self, tree: SgNode) -> Node:
        path = text_of(child(tree, "identifier"))
        alias = text_of(child(child(tree, "import_alias"), "type_identifier"))
        local = "*" if child(tree, "wildcard_import") else alias or path.rpartition(".")[2]
        return self.imported(tree, local, path)

    def title(self, tree: SgNode) -> str:
        return text_of(child(tree, "simple_identifier", "type_identifier")).strip("`")

    def describe(self, scope: Scope, tree: SgNode) -> None:
        listed = named(child(tree, "modifiers"))
        scope.modifiers = " ".join(each.text() for each in listed if each.kind() != "annotation")
        scope.decorate(self.lower_all(each for each in listed if each.kind() == "annotation"))

    def caught(self, head: str) -> str:
        return head.partition(":")[2].partition(")")[0].strip()


GRAMMAR = Kotlin
