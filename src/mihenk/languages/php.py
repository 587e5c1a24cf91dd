"""PHP, with PHPUnit, Pest and Codeception."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.languages.language import Language, Step, dotted_import, fields, roles
from mihenk.languages.model import Assignment
from mihenk.languages.tree import child, parts, text_of

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Import, Role, Scope
    from mihenk.languages.source import Source


class Php(Language):
    name = "php"
    test_paths = r"(Test|TestCase|Cest|Cept)\.\w+$|/([tT]ests?|spec|e2e)/"

    calls = fields(
        function_call_expression="function",
        member_call_expression="object name",
        nullsafe_member_call_expression="object name",
        scoped_call_expression="scope name",
        object_creation_expression="",
    )
    members = fields(
        member_access_expression="object name",
        nullsafe_member_access_expression="object name",
        scoped_property_access_expression="scope name",
    )
    assignments = fields(
        assignment_expression="left right",
        augmented_assignment_expression="left right",
        const_element="",
    )
    identifiers = ("name", "variable_name", "relative_scope")
    indexes = ("subscript_expression",)
    wrappers = ("parenthesized_expression", "cast_expression", "error_suppression_expression")
    functions = (
        "function_definition",
        "method_declaration",
        "anonymous_function",
        "arrow_function",
    )
    classes = ("class_declaration", "trait_declaration", "anonymous_class")
    blocks = ("program", "compound_statement", "declaration_list", "case_statement")
    loops = ("for_statement", "foreach_statement", "while_statement", "do_statement")
    conditionals = ("if_statement", "else_if_clause")
    strings = ("string", "encapsed_string")
    import_statements = ("namespace_use_declaration",)
    import_words = ("use",)

    assertion_names = r"assert\w*|expect(s|Exception\w*|Output\w+)?|(see|dontSee)([A-Z]\w*)?"
    decorator_roles = roles(case="Test", hook="Before After BeforeClass AfterClass")
    call_roles = roles(
        case="it test", suite="describe", hook="beforeEach afterEach beforeAll afterAll"
    )

    def step(self, node: SgNode) -> Step | None:
        kind = node.kind()
        if kind == "qualified_name":
            return Step(None, _dotted(node))
        if kind in ("object_creation_expression", "attribute"):
            return Step(next(iter(parts(node)), None), None, parts(child(node, "arguments")))
        if kind == "class_constant_access_expression" and len(children := parts(node)) > 1:
            return Step(children[0], children[-1].text())
        return super().step(node)

    def argument(self, node: SgNode) -> tuple[str, SgNode]:
        if node.kind() == "argument" and (children := parts(node)):
            return text_of(node.field("name")), children[-1]
        return "", node

    def assigned(self, node: SgNode) -> Iterator[Assignment]:
        if len(children := parts(node)) > 1:
            yield Assignment(node, children[0], children[-1])

    def imports(self, node: SgNode) -> Iterator[Import]:
        prefix = _dotted(child(node, "namespace_name"))
        for clause in parts(node.field("body") or node):
            if name := _dotted(child(clause, "qualified_name", "name")):
                path = f"{prefix}.{name}" if prefix else name
                yield dotted_import(path, text_of(clause.field("alias")))

    def decorators(self, node: SgNode) -> list[SgNode]:
        return [each for group in parts(child(node, "attribute_list")) for each in parts(group)]

    def role(self, scope: Scope, decorators: Sequence[Call], source: Source) -> Role | None:
        if scope.node.kind() != "method_declaration":
            return None
        if role := super().role(scope, decorators, source):
            return role
        if re.fullmatch(r"(setUp|tearDown)(BeforeClass|AfterClass)?|_before|_after", scope.name):
            return "hook"
        if text_of(child(scope.node, "visibility_modifier")) not in ("", "public"):
            return None
        above = scope.node.prev()
        marked = above and above.kind() == "comment" and re.search(r"@test\b", above.text())
        named = scope.name.startswith(("test", "it_")) or source.path.endswith("Cest.php")
        return "case" if marked or named else None

    def call_role(self, call: Call, source: Source) -> Role | None:
        return self.call_roles.get(call.name) if call.args and not call.receiver else None


def _dotted(name: SgNode | None) -> str:
    return text_of(name).strip("\\").replace("\\", ".")


LANGUAGE = Php()
