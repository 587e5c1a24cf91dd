"""Go."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from mihenk.syntax.children import child, named, text_of
from mihenk.syntax.grammar import Grammar

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.syntax.node import Node, Scope

_HOOKS = ("Setup", "SetUp", "TearDown", "Before", "After")


class Go(Grammar):
    language = "go"
    packs = ("go",)
    blocks = ("source_file", "block", "statement_list")
    shapes = {
        "nothing": "package_clause type_declaration type_arguments",
        "name": "identifier",
        "number": "int_literal float_literal",
        "constant": "true false nil",
        "string": "interpreted_string_literal raw_string_literal rune_literal",
        "inner": "expression_statement parenthesized_expression literal_element variadic_argument "
        "type_assertion_expression",
        "inner operand": "type_conversion_expression",
        "inner -1": "labeled_statement",
        "member operand field": "selector_expression",
        "index": "index_expression",
        "call function": "call_expression",
        "pair key value": "keyed_element",
        "collection": "literal_value",
        "composite": "composite_literal",
        "values": "expression_list",
        "unary": "unary_expression",
        "binary": "binary_expression send_statement",
        "group": "statement_list var_declaration const_declaration var_spec_list "
        "import_declaration import_spec_list",
        "assign left right :=": "short_var_declaration",
        "assign left right": "assignment_statement",
        "assign name value :=": "var_spec const_spec",
        "receive": "receive_statement",
        "update": "inc_statement dec_statement",
        "branch": "if_statement",
        "loop": "for_statement",
        "switch": "expression_switch_statement type_switch_statement",
        "switch select": "select_statement",
        "arm": "expression_case type_case default_case communication_case",
        "exit": "return_statement break_statement continue_statement goto_statement",
        "keyword later go": "go_statement",
        "keyword later defer": "defer_statement",
        "function": "function_declaration method_declaration func_literal",
        "imports": "import_spec",
    }

    def stored_name(self, target: Node) -> str:
        return target.text

    def values(self, tree: SgNode) -> Node | None:
        return self.collection(tree, "tuple") if len(named(tree)) > 1 else self.inner(tree)

    def composite(self, tree: SgNode) -> Node:
        node = self.part(tree, "body")
        node.start, node.name = self.span(tree)[0], text_of(tree.field("type"))[:40]
        return node

    def unary(self, tree: SgNode) -> Node:
        return self.part(tree, "-1") if tree.text()[0] == "&" else super().unary(tree)

    def receive(self, tree: SgNode) -> Node:
        has_target = tree.field("left") is not None
        return self.assign(tree, "left", "right", ":=") if has_target else self.part(tree, "right")

    def branch(self, tree: SgNode, then: str = "consequence") -> Node:
        first = self.statements([tree.field("initializer")])
        return self.preceded(tree, first, super().branch(tree))

    def loop(self, tree: SgNode) -> Node:
        if head := child(tree, "for_clause"):
            return self.count(tree, "initializer", "update", head)
        if head := child(tree, "range_clause"):
            parts = [self.part(head, "left"), self.part(head, "right")]
            return self.node("loop", tree, "each", [*parts, self.body(tree.field("body"), tree)])
        return self.repeat(tree, "-2")

    def imports(self, tree: SgNode) -> Node:
        path = re.sub(r"/v\d+$", "", text_of(tree.field("path"))[1:-1])
        local = text_of(tree.field("name")) or path.rpartition("/")[2]
        return self.imported(tree, "*" if local == "." else local, path)

    def parameters(self, listed: SgNode | None) -> tuple[list[str], dict[str, Node]]:
        return [name.text() for group in named(listed) for name in group.field_children("name")], {}

    def describe(self, scope: Scope, tree: SgNode) -> None:
        scope.modifiers = text_of(tree.field("receiver"))

    def role_by_name(self, scope: Scope) -> str:
        name = scope.name
        if scope.scope:
            return ""
        is_hook = name.startswith(_HOOKS) and name.endswith(("Test", "Suite"))
        if is_hook or name in ("TestMain", "init"):
            return "hook"
        if scope.parameters[1:]:  # as a fake's `TestConnection(ctx, out)` has
            return ""
        return "case" if re.match(r"(Test|Benchmark|Fuzz|Example)(?![a-z])", name) else ""

    def is_private_method(self, function: Scope) -> bool:
        return bool(function.modifiers) and function.name[:1].islower()

    def homes(self, module: str) -> Iterator[str]:
        package = module.rpartition("/")[2]
        if "test" in package and "." in module and not module.endswith("/testify"):
            yield f"**/{package}/*.go"

    def siblings(self) -> Iterator[str]:
        yield posixpath.join(posixpath.dirname(self.source.path), "*_test.go")


GRAMMAR = Go
