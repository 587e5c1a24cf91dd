"""Rust. A macro or an attribute holds only tokens in its tree, so those are parsed anew."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from mihenk.syntax.children import child, named, pick, text_of
from mihenk.syntax.grammar import Grammar
from mihenk.syntax.node import Block, Node, Scope
from mihenk.syntax.parsing import parse_tree
from mihenk.syntax.paths import folders_above

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ast_grep_py import SgNode

# Each macro in another is parsed once more, so deeper ones are left as tokens.
_MOST_NESTED_MACROS = 6
_SETTLED = {"test": True, "true": True, "false": False}


class Rust(Grammar):
    language = "rust"
    packs = ("rust",)
    comments = ("line_comment", "block_comment")
    blocks = ("source_file", "block", "declaration_list")
    shapes = {
        "nothing": "type_arguments mutable_specifier struct_item enum_item type_item label "
        "empty_statement",
        "own_macro": "macro_definition",
        "name": "identifier self type_identifier crate super primitive_type",
        "number": "integer_literal float_literal",
        "constant": "boolean_literal",
        "string": "string_literal raw_string_literal char_literal",
        "inner": "expression_statement parenthesized_expression generic_function generic_type "
        "type_cast_expression unsafe_block",
        "inner -1": "reference_expression mut_pattern",
        "guarded": "match_pattern",
        "tried": "try_expression",
        "awaited": "await_expression",
        "member value field": "field_expression",
        "member path name": "scoped_identifier scoped_type_identifier",
        "index": "index_expression",
        "call function": "call_expression",
        "macro": "macro_invocation",
        "attribute": "attribute_item inner_attribute_item",
        "pair field value": "field_initializer",
        "pair 0 0": "shorthand_field_initializer",
        "collection": "array_expression slice_pattern",
        "collection tuple": "tuple_expression tuple_pattern",
        "structure": "struct_expression",
        "collection map": "field_initializer_list",
        "unary": "unary_expression",
        "binary": "binary_expression range_expression",
        "group": "match_block",
        "declaration": "let_declaration",
        "assign pattern value :=": "let_condition",
        "assign name value :=": "const_item static_item",
        "assign left right": "assignment_expression compound_assignment_expr",
        "branch": "if_expression",
        "each pattern value": "for_expression",
        "repeat": "while_expression loop_expression",
        "switch": "match_expression",
        "arm": "match_arm",
        "exit": "return_expression break_expression continue_expression",
        "function": "function_item closure_expression",
        "function -1": "async_block",
        "type_": "mod_item impl_item trait_item",
        "imports": "use_declaration",
    }
    returns_last_value = has_lazy_promises = True
    depth = 0

    def statements(self, trees: Iterable[SgNode | None]) -> list[Node]:
        """An attribute stands before the item that it is on."""
        nodes: list[Node] = []
        attributes: list[Node] = []
        for node in super().statements(trees):
            if node.kind == "attribute":
                is_inner = node.text.startswith("#!")
                (nodes if is_inner else attributes).extend(node.parts)
                continue
            if isinstance(node, Scope):
                node.decorate(attributes)
                node.head = node.start = node.start - 2 * bool(attributes)
            elif attributes[:1] and _is_a_choice(attributes[0], node):
                span = attributes[0].start, node.end, self.source
                body = Block([node].copy, node.start, node.end, self.source)
                node = Node("if", "", [attributes[0], body], *span)
            nodes.append(node)
            attributes = []
        return nodes

    def name(self, tree: SgNode) -> Node:
        word = tree.text()
        return self.node("constant", tree, "null") if word == "None" else super().name(tree)

    def guarded(self, tree: SgNode) -> Node | None:
        """The pattern of an arm, with any `if` after it."""
        parts = self.lower_all(named(tree))
        return self.node("op", tree, "and", parts) if len(parts) > 1 else next(iter(parts), None)

    def tried(self, tree: SgNode) -> Node:
        """`x?` fails the test as `x.unwrap()` does."""
        return self.called(tree, self.node("member", tree, "unwrap", [self.part(tree, "0")]), ())

    def structure(self, tree: SgNode) -> Node:
        node = self.part(tree, "body")
        node.start, node.name = self.span(tree)[0], text_of(tree.field("name"))
        return node

    def declaration(self, tree: SgNode) -> Node:
        assignment = self.assign(tree, "pattern", "value", ":=")
        if not (otherwise := tree.field("alternative")):
            return assignment
        unmet = self.node("op", tree, "not", [assignment])
        return self.node("if", tree, "", [unmet, self.body(otherwise, tree)])

    def macro(self, tree: SgNode) -> Node:
        callee, tokens = self.part(tree, "macro"), pick(tree, "-1")
        if tokens is None or tokens.kind() != "token_tree":
            return callee
        if not tokens.text().startswith("{"):
            given = self._listed(tokens)
            if callee.name == "vec":
                return self.node("list", tree, "", given)
            return self.called(tree, callee, given)
        body = Block(lambda: self._reparsed(tokens, "fn f()", ""), *self.span(tokens), self.source)
        if callee.name == "select":
            return self.node("switch", tree, "select", [self.node("arm", tokens, "", [body])])
        return body

    def own_macro(self, tree: SgNode) -> Node | None:
        """One with a single rule that only checks its arguments is a helper like any other."""
        rules, text = [each for each in named(tree) if each.kind() == "macro_rule"], tree.text()
        tokens = rules[0].field("right") if len(rules) == 1 else None
        if tokens is None or "assert" not in text or "fn " in text or "$(" in text:
            return None
        body = Block(lambda: self._reparsed(tokens, "fn f()", ""), *self.span(tokens), self.source)
        parameters = [f"_{name}" for name in re.findall(r"\$(\w+) *:", text)]
        return Scope("function", self.title(tree), body, self.span(tree), parameters)

    def attribute(self, tree: SgNode) -> Node:
        inner = named(tree)[0] if named(tree) else tree
        tokens = inner.field("arguments")
        given = self._listed(tokens) if tokens else self.lower_all([inner.field("value")])
        call = self.called(inner, self.part(inner, "0"), given)
        for each in call.walk():
            if each.kind == "assign" and len(each.parts) == 2:  # `start_paused = true`
                each.kind, each.name, each.parts = "pair", each.parts[0].name, each.parts[1:]
        if call.name != "cfg_attr" or not given:
            return self.node("attribute", tree, "", [call])
        if _holds_under_test(given[0]):
            own = [c if c.kind == "call" else self._as_call(inner, c) for c in given[1:]]
            return self.node("attribute", tree, "", own)
        needs_a_feature = given[0].name == "not" and "feature" in given[0].options
        if needs_a_feature and any(each.name == "ignore" for each in given[1:]):
            # Ignored without a feature, a test runs just where `cfg` of that feature builds it.
            name = Node("name", "cfg", (), call.start, call.start + len("cfg"), self.source)
            call = self.called(inner, name, given[0].parts[1:])
        return self.node("attribute", tree, "", [call])

    def _as_call(self, tree: SgNode, word: Node) -> Node:
        """`ignore`, or `ignore = "why"`."""
        if word.kind != "pair":
            return self.called(tree, word, ())
        name = Node("name", word.name, (), word.start, word.start + len(word.name), self.source)
        return self.called(tree, name, word.parts)

    def _listed(self, tokens: SgNode) -> list[Node]:
        """What is between a macro's brackets, as the elements of an array."""
        statements = self._reparsed(tokens, "fn f(){", "}", brackets="[]")
        is_array = len(statements) == 1 and statements[0].kind == "list"
        return list(statements[0].parts if is_array else statements)

    def _reparsed(
        self, tokens: SgNode, before: str, after: str, brackets: str = "{}"
    ) -> list[Node]:
        if self.depth >= _MOST_NESTED_MACROS:
            return []
        # A macro's own variables become names of the same length.
        is_a_rule = (tokens.parent() or tokens).kind() == "macro_rule"
        inside = tokens.text()[1:-1].replace("$", "_" if is_a_rule else "$")
        code = f"{before}{brackets[0]}{inside}{brackets[1]}{after}"
        inner = Rust(self.source, self.span(tokens)[0] - len(before))
        inner.depth = self.depth + 1
        root = parse_tree(code, "rust")
        function = child(root, "function_item")
        return inner.statements(named(function.field("body") if function else root))

    def imports(self, tree: SgNode) -> Node:
        return self.node("group", tree, "", list(self._used(tree.field("argument") or tree, "")))

    def _used(self, tree: SgNode, prefix: str) -> Iterator[Node]:
        kind, path = tree.kind(), tree.field("path")
        if kind in ("scoped_use_list", "use_list"):
            prefix += f"{text_of(path)}::" if path else ""
            for each in named(tree.field("list") or tree):
                yield from self._used(each, prefix)
            return
        written = text_of(path) if kind == "use_as_clause" else tree.text()
        whole = (prefix + written).removesuffix("::self").replace("::", ".")
        local = text_of(tree.field("alias")) or whole.rpartition(".")[2]
        yield self.imported(tree, local, whole.removesuffix(".*"))

    def title(self, tree: SgNode) -> str:
        return text_of(tree.field("name") or tree.field("type"))

    def describe(self, scope: Scope, tree: SgNode) -> None:
        modifiers = text_of(child(tree, "function_modifiers"))
        scope.is_async = "async" in modifiers or tree.kind() == "async_block"

    def homes(self, module: str) -> Iterator[str]:
        names = [name for name in module.split(".") if name not in ("crate", "super", "self")]
        if names and names[0] not in ("std", "core"):
            for folder in folders_above(self.source.path)[:2]:
                yield posixpath.join(folder, f"{'/'.join(names)}.rs")
                yield posixpath.join(folder, *names, "mod.rs")


GRAMMAR = Rust


def _holds_under_test(condition: Node) -> bool | None:
    """Of what `cfg_attr` asks. None where it depends on the build."""
    sides = {_holds_under_test(each) for each in condition.parts[1:]}
    if condition.kind != "call":
        return None if condition.parts else _SETTLED.get(condition.name)
    decisive = condition.name == "any"
    holds = decisive if decisive in sides else None if None in sides else not decisive
    return not holds if condition.name == "not" and holds is not None else holds


def _is_a_choice(attribute: Node, statement: Node) -> bool:
    """Not so for an import or a constant, or a step that only tests have, such as a counter."""
    only_logs = re.match(r"\w*(?:log|trac)\w*::", statement.text)
    is_left_out = "not(test)" in attribute.text and statement.kind != "assign" and not only_logs
    return attribute.name == "cfg" and (is_left_out or _leaves(statement))


def _leaves(statement: Node) -> bool:
    last = statement.parts[-1:] if statement.kind == "block" else [statement]
    return any(each.kind == "exit" for each in last)
