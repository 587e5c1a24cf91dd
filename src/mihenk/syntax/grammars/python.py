"""Python."""

from __future__ import annotations

import posixpath
import re
import sys
from typing import TYPE_CHECKING

from mihenk.syntax.children import child, named, text_of
from mihenk.syntax.grammar import Grammar
from mihenk.syntax.grammars.python_indentation import badly_indented
from mihenk.syntax.node import Node, Scope
from mihenk.syntax.paths import folders_above, is_collected_path

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.syntax.gaps import Gap

_HOOKS = ("setup", "teardown", "asyncsetup", "asyncteardown")
_HOOK_LEVELS = ("", "class", "module", "testdata", "_method", "_class", "_module", "_function")


class Python(Grammar):
    language = "python"
    packs = ("python",)
    blocks = ("module", "block")
    shapes = {
        "nothing": "pass_statement ellipsis type line_continuation",
        "name": "identifier",
        "number": "integer float",
        "constant": "true false none",
        "string interpolation": "string",
        "joined": "concatenated_string",
        "inner": "expression_statement parenthesized_expression interpolation with_item "
        "decorator as_pattern_target else_clause",
        "awaited": "await",
        "member object attribute": "attribute",
        "index": "subscript",
        "call function": "call",
        "pair name value": "keyword_argument",
        "pair key value": "pair",
        "collection": "list set",
        "collection tuple": "tuple expression_list pattern_list tuple_pattern list_pattern",
        "collection map": "dictionary",
        "unary": "not_operator unary_operator",
        "binary": "binary_operator boolean_operator",
        "comparison": "comparison_operator",
        "ternary 1 0 2": "conditional_expression",
        "assign left right": "assignment augmented_assignment",
        "assign name value :=": "named_expression",
        "assign -1 0 :=": "as_pattern",
        "branch": "if_statement elif_clause",
        "each left right": "for_statement",
        "repeat": "while_statement",
        "attempt": "try_statement",
        "catch": "except_clause",
        "catch finally": "finally_clause",
        "enter": "with_statement",
        "group": "with_clause",
        "switch": "match_statement",
        "arm": "case_clause",
        "exit": "return_statement break_statement continue_statement",
        "exit throw": "raise_statement",
        "keyword assert": "assert_statement",
        "keyword op delete": "delete_statement",
        "keyword op yield": "yield",
        "function": "function_definition lambda",
        "type_ argument_list": "class_definition",
        "decorated": "decorated_definition",
        "imports": "import_statement import_from_statement",
    }
    sees_members = False
    assigning_declares = has_lazy_promises = True
    may_be_empty = ("block",)

    @classmethod
    def rewritten(cls, text: str, gaps: Sequence[Gap]) -> str:
        from mihenk.syntax.grammars.python_rewriting import rewritten

        return rewritten(text, gaps)

    @classmethod
    def refused_lines(cls, root: SgNode, text: str) -> Iterable[int]:
        return badly_indented(root, text)

    def joined(self, tree: SgNode) -> Node:
        pieces = self.lower_all(tree.named_children())
        inside = [part for piece in pieces for part in piece.parts]
        return self.node("string", tree, "".join(piece.name for piece in pieces), inside)

    def comparison(self, tree: SgNode) -> Node:
        """`a < b < c` as `a < b and b < c`."""
        operands = named(tree)
        if len(operands) < 3:
            return self.binary(tree)
        signs = [each.text() for each in tree.children() if not each.is_named()]
        links = [
            self.node("op", tree, sign, self.lower_all(operands[n : n + 2]))
            for n, sign in enumerate(signs[: len(operands) - 1])
        ]
        return self.node("op", tree, "and", [link for link in links if len(link.parts) == 2])

    def each(self, tree: SgNode, target: str, values: str, body: str = "body") -> Node:
        loop = super().each(tree, target, values)
        otherwise = self.lower_all([tree.field("alternative")])
        loop.end = loop.parts[-1].end
        return self.node("group", tree, "", [loop, *otherwise])

    def decorated(self, tree: SgNode) -> Node | None:
        scope = self.lower(tree.field("definition"))
        if isinstance(scope, Scope):
            scope.decorate(self.lower_all(named(tree)[:-1]))
            scope.start = self.span(tree)[0]
        return scope

    def imports(self, tree: SgNode) -> Node:
        module, found = text_of(tree.field("module_name")), []
        prefix = module if module.endswith(".") or not module else f"{module}."
        if child(tree, "wildcard_import"):
            found.append(self.imported(tree, "*", module))
        for each in tree.field_children("name"):
            name, alias = text_of(each.field("name") or each), text_of(each.field("alias"))
            name = name if module or alias else name.partition(".")[0]
            found.append(self.imported(each, alias or name, prefix + name))
        return self.node("group", tree, "", found)

    def caught(self, head: str) -> str:
        return " ".join(re.findall(r"[\w.]+", head.partition(":")[0].partition(" as ")[0])[1:])

    def role_by_name(self, scope: Scope) -> str:
        if scope.kind == "class":
            return "suite" if scope.name.startswith("Test") else ""
        if scope.scope and scope.scope.kind != "class":
            return ""
        if scope.name.startswith("test"):
            # A file that no runner collects may have a handler or a tool of that name.
            if scope.decorators and not scope.scope and not is_collected_path(self.source.path):
                return ""
            return "case"
        name = scope.name.lower()
        is_hook = any(name.startswith(h) and name[len(h) :] in _HOOK_LEVELS for h in _HOOKS)
        return "hook" if is_hook else ""

    def is_collected(self, case: Scope) -> bool:
        # pytest goes by a class's name, and unittest by its base. A mixin has users.
        suite = case.scope
        if suite and case.is_async and not case.decorators and self._is_plain_unittest(suite):
            return False  # it is called, and the coroutine that it gives is dropped
        if suite is None or suite.parameters or suite.name.startswith("Test"):
            return True
        return len(self.source.vocabulary.offsets(suite.name)) > 1

    def _is_plain_unittest(self, suite: Scope) -> bool:
        """Django's `TestCase` does await a test."""
        is_imported = re.search(
            r"\nfrom unittest import .*(?<!as )\bTestCase\b", f"\n{self.source.text}"
        )
        bases = list(suite.parameters)
        is_plain = bases == ["unittest.TestCase"] or (bases == ["TestCase"] and bool(is_imported))
        return is_plain and not suite.decorators

    def homes(self, module: str) -> Iterator[str]:
        relative = module.lstrip(".").replace(".", "/")
        folders, dots = folders_above(self.source.path), len(module) - len(relative)
        if module.partition(".")[0] not in sys.stdlib_module_names:
            for folder in folders[dots - 1 : dots] if dots else [*folders, "src"]:
                yield posixpath.join(folder, f"{relative}.py")
                yield posixpath.join(folder, relative, "__init__.py")

    def imported_modules(self) -> Iterable[str]:
        statements = re.findall(r"\n(?:from ([\w.]+) )?import ([\w.]*)", f"\n{self.source.text}")
        return (f"{module or name}{name * module.endswith('.')}" for module, name in statements)


GRAMMAR = Python
