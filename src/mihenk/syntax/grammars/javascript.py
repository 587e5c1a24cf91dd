"""JavaScript and TypeScript."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from mihenk.syntax.children import child, named, text_of
from mihenk.syntax.grammar import Grammar

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.syntax.node import Node, Scope

_ENDINGS = (".ts", ".js", ".tsx", ".jsx", ".mjs", ".cjs", "/index.ts", "/index.js")


class JavaScript(Grammar):
    language = "javascript"
    packs = ("javascript",)
    blocks = ("program", "statement_block", "class_body")
    shapes = {
        "nothing": "type_annotation type_arguments optional_chain empty_statement "
        "interface_declaration type_alias_declaration",
        "name": "identifier this import super property_identifier",
        "number": "number",
        "constant": "true false null undefined",
        "string": "string",
        "string template_substitution": "template_string",
        "pattern": "regex",
        "inner": "expression_statement parenthesized_expression non_null_expression as_expression "
        "satisfies_expression template_substitution jsx_expression assignment_pattern",
        "awaited": "await_expression",
        "member object property": "member_expression",
        "index": "subscript_expression",
        "call function": "call_expression",
        "call constructor": "new_expression",
        "pair key value": "pair pair_pattern",
        "pair 0 1": "jsx_attribute",
        "shorthand": "shorthand_property_identifier shorthand_property_identifier_pattern",
        "collection": "array array_pattern",
        "collection map": "object object_pattern",
        "unary": "unary_expression",
        "binary": "binary_expression",
        "ternary 0 1 2": "ternary_expression",
        "group": "lexical_declaration variable_declaration export_statement switch_body",
        "assign name value :=": "variable_declarator public_field_definition",
        "assign property value :=": "field_definition",
        "assign left right": "assignment_expression augmented_assignment_expression",
        "update": "update_expression",
        "branch": "if_statement",
        "each left right": "for_in_statement",
        "count initializer increment": "for_statement",
        "repeat": "while_statement do_statement",
        "attempt": "try_statement",
        "catch": "catch_clause",
        "catch finally": "finally_clause",
        "switch": "switch_statement",
        "arm": "switch_case switch_default",
        "exit": "return_statement break_statement continue_statement throw_statement",
        "keyword op yield": "yield_expression",
        "function": "function_declaration function_expression arrow_function method_definition "
        "generator_function generator_function_declaration",
        "type_ class_heritage": "class_declaration class",
        "imports": "import_statement",
    }
    sees_members = False

    @classmethod
    def parsers(cls, path: str) -> Sequence[str]:
        extension = path.rpartition(".")[2].lower()
        if "t" not in extension:
            return ("javascript", "tsx")  # most of Flow's annotations are also TypeScript's
        return ("tsx",) if extension == "tsx" else ("typescript",)

    @classmethod
    def is_complete(cls, text: str) -> bool:
        return "@flow" not in text

    def stored_name(self, target: Node) -> str:
        return target.text.rpartition(".")[2]

    def pair(self, tree: SgNode, key: str, value: str) -> Node:
        pair = super().pair(tree, key, value)
        if pair.parts[0].kind == "function" and not pair.parts[0].name:
            pair.parts[0].name = text_of(tree.field("key")).rpartition(".")[2]
        return pair

    def pattern(self, tree: SgNode) -> Node:
        return self.node("string", tree, text_of(tree.field("pattern")))

    def shorthand(self, tree: SgNode) -> Node:
        return self.node("pair", tree, tree.text(), [self.name(tree)])

    def called(self, tree: SgNode, callee: Node, given: Sequence[Node]) -> Node:
        is_import = callee.kind == "name" and callee.name in ("require", "import")
        if is_import and given and given[0].kind == "string":
            return self.node("module", tree, given[0].name.removeprefix("node:"))
        return super().called(tree, callee, given)

    def imports(self, tree: SgNode) -> Node:
        module, found = text_of(tree.field("source"))[1:-1].removeprefix("node:"), []
        for clause in named(child(tree, "import_clause")):
            if clause.kind() != "named_imports":
                found.append(
                    self.imported(tree, text_of(child(clause, "identifier") or clause), module)
                )
                continue
            for each in named(clause):
                name = text_of(each.field("name"))
                local = text_of(each.field("alias")) or name
                found.append(self.imported(each, local, f"{module}.{name}"))
        return self.node("group", tree, "", found)

    def describe(self, scope: Scope, tree: SgNode) -> None:
        scope.is_async = self.source.text.startswith(("async", "static async"), scope.start)

    def caught(self, head: str) -> str:
        return ""

    def homes(self, module: str) -> Iterator[str]:
        bases = []
        if module.startswith("."):
            bases = [posixpath.join(posixpath.dirname(self.source.path), module)]
        elif module.startswith(("@/", "~/")):  # the usual aliases of the source folder
            bases = [f"src/{module[2:]}", module[2:]]
        for base in map(posixpath.normpath, bases):
            stem, _, ending = base.rpartition(".")
            stem = stem if f".{ending}" in _ENDINGS else base
            yield from (stem + each for each in _ENDINGS)

    def imported_modules(self) -> Iterable[str]:
        return re.findall(r"""(?:from |require\()['"]([^'"\n]+)""", self.source.text)


GRAMMAR = JavaScript
