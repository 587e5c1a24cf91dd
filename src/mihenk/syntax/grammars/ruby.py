"""Ruby."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.syntax.children import named
from mihenk.syntax.grammar import Grammar
from mihenk.syntax.node import Block, Node
from mihenk.syntax.paths import folders_above

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ast_grep_py import SgNode

    from mihenk.syntax.node import Scope


class Ruby(Grammar):
    language = "ruby"
    packs = ("ruby",)
    blocks = ("program", "body_statement", "block_body", "then", "else", "do")
    shapes = {
        "nothing": "empty_statement heredoc_body",
        "name": "identifier constant instance_variable class_variable global_variable self",
        "number": "integer float",
        "constant": "true false nil",
        "string interpolation": "string regex",
        "symbol": "simple_symbol bare_string bare_symbol",
        "inner -1": "parenthesized_statements interpolation in pattern block_argument",
        "inner body": "lambda",
        "member scope name": "scope_resolution",
        "index": "element_reference",
        "method receiver method": "call",
        "pair key value": "pair",
        "collection": "array string_array symbol_array",
        "collection tuple": "left_assignment_list right_assignment_list",
        "collection map": "hash",
        "values": "argument_list",
        "unary": "unary",
        "binary": "binary range",
        "ternary 0 1 2": "conditional",
        "group": "begin",
        "assign left right": "assignment operator_assignment",
        "assign pattern value :=": "test_pattern",
        "branch": "if elsif",
        "branch body": "if_modifier",
        "unless consequence": "unless",
        "unless body": "unless_modifier",
        "each pattern value": "for",
        "repeat": "while while_modifier",
        "until": "until until_modifier",
        "rescued": "rescue_modifier",
        "catch": "rescue",
        "ensure": "ensure",
        "switch": "case case_match",
        "arm": "when in_clause",
        "exit": "return break retry",
        "exit continue": "next",
        "function": "method singleton_method block do_block",
        "type_ superclass": "class module",
    }
    has_bare_calls = returns_last_value = assigning_declares = True

    def statements(self, trees: Iterable[SgNode | None]) -> list[Node]:
        """Any body may end in handlers, and is then one `try`."""
        nodes = super().statements(trees)
        first = next((n for n, each in enumerate(nodes) if each.kind in ("catch", "finally")), 0)
        if not first:
            return nodes
        body = Block(lambda: nodes[:first], nodes[0].start, nodes[first - 1].end, self.source)
        return [Node("try", "", [body, *nodes[first:]], body.start, nodes[-1].end, self.source)]

    def method(self, tree: SgNode, owner: str, name: str) -> Node:
        call = super().method(tree, owner, name)
        if call.name in ("raise", "fail") and call.owner is None:
            return self.node("exit", tree, "throw", call.parts[1:])
        return call

    def values(self, tree: SgNode) -> Node | None:
        return self.collection(tree, "tuple") if len(named(tree)) > 1 else self.inner(tree)

    def unless(self, tree: SgNode, then: str) -> Node:
        return self._negated(self.branch(tree, then))

    def until(self, tree: SgNode) -> Node:
        return self._negated(self.repeat(tree))

    def _negated(self, node: Node) -> Node:
        test, *rest = node.parts
        negation = Node("op", "not", [test], test.start, test.end, self.source)
        return Node(node.kind, node.name, [negation, *rest], node.start, node.end, self.source)

    def rescued(self, tree: SgNode) -> Node:
        handler = tree.field("handler") or tree
        caught = self.node("catch", handler, "", [self.body(tree.field("handler"), tree)])
        return self.node("try", tree, "", [self.body(tree.field("body"), tree), caught])

    def ensure(self, tree: SgNode) -> Node:
        return self.node("finally", tree, "", [self.block(tree)])

    def caught(self, head: str) -> str:
        """With no type, a handler takes StandardError, which a failed assertion is not."""
        types = head.partition("\n")[0].partition("=>")[0].replace("::", ".")
        return " ".join(re.findall(r"[\w.]+", types)[1:]) or "StandardError"

    def role_by_name(self, scope: Scope) -> str:
        if scope.kind == "class":
            return "suite" if "".join(scope.parameters).endswith(("Test", "TestCase")) else ""
        if scope.name in ("setup", "teardown"):
            return "hook"
        # In a spec, only a class that derives from a test's has such tests.
        is_collected = not self.source.path.endswith("_spec.rb") or bool(
            scope.scope and scope.scope.parameters
        )
        return (
            "case"
            if scope.name.startswith("test_") and is_collected and not scope.parameters
            else ""
        )

    def siblings(self) -> Iterator[str]:
        for root in (f for f in folders_above(self.source.path) if f.endswith(("spec", "test"))):
            yield f"{root}/*helper.rb"
            yield f"{root}/support/**/*.rb"


GRAMMAR = Ruby
