"""Java, with JUnit and TestNG."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.languages.language import Language, Step, dotted_import, fields, roles
from mihenk.languages.tree import child, parts, text_of

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Import, Role, Scope
    from mihenk.languages.source import Source

_ANNOTATIONS = ("annotation", "marker_annotation")


class Java(Language):
    name = "java"
    test_paths = (
        r"(Tests?|TestCase|[a-z0-9]IT|ITCase)\.\w+$"
        r"|/(tests?|e2e)/|/src/(\w+Tests?|it|testFixtures|[a-z]+-tests?)/"
    )

    calls = fields(method_invocation="object name", object_creation_expression="type")
    members = fields(field_access="object field")
    keyword_arguments = fields(element_value_pair="key value")
    assignments = fields(variable_declarator="name value", assignment_expression="left right")
    identifiers = ("identifier", "this", "type_identifier", "scoped_type_identifier")
    indexes = ("array_access",)
    wrappers = ("parenthesized_expression", "cast_expression", "generic_type")
    functions = ("method_declaration", "constructor_declaration", "lambda_expression")
    classes = ("class_declaration", "interface_declaration", "record_declaration")
    blocks = ("program", "block", "class_body", "constructor_body", "switch_block_statement_group")
    loops = ("for_statement", "enhanced_for_statement", "while_statement", "do_statement")
    strings = ("string_literal",)
    import_statements = ("import_declaration",)
    assert_statements = ("assert_statement",)
    comments = ("line_comment", "block_comment")

    assertion_names = r"assert\w*|verify(No\w+|Zero\w+)?|expectThrows|andExpect\w*"
    decorator_roles = roles(
        case="Test ParameterizedTest RepeatedTest TestFactory TestTemplate Theory Property "
        "RetryingTest RepeatedIfExceptionsTest",
        hook="Before After BeforeEach AfterEach BeforeAll AfterAll BeforeClass AfterClass "
        "BeforeMethod AfterMethod BeforeTest AfterTest BeforeSuite AfterSuite",
    )

    def step(self, node: SgNode) -> Step | None:
        if node.kind() in _ANNOTATIONS:
            return Step(None, text_of(node.field("name")), self.arguments(node))
        return super().step(node)

    def imports(self, node: SgNode) -> Iterator[Import]:
        path = text_of(child(node, "scoped_identifier", "identifier"))
        yield dotted_import(f"{path}.*" if child(node, "asterisk") else path)

    def decorators(self, node: SgNode) -> list[SgNode]:
        return [each for each in parts(child(node, "modifiers")) if each.kind() in _ANNOTATIONS]

    def role(self, scope: Scope, decorators: Sequence[Call], source: Source) -> Role | None:
        if scope.is_class:
            return None
        role = super().role(scope, decorators, source)
        if role or "public" not in text_of(child(scope.node, "modifiers")):
            return role
        if scope.name in ("setUp", "tearDown"):
            return "hook"
        # JUnit 3 goes by name, and TestNG takes every public method of a class marked `@Test`.
        owner = scope.parent
        if not owner or text_of(scope.node.field("type")) != "void" or self.parameters(scope.node):
            return None
        if any(each.name == "Test" for each in source.decorators(owner)):
            return "case"
        is_junit_3 = owner.node.field("superclass") and "@Test" not in source.text
        return "case" if is_junit_3 and scope.name.startswith("test") else None


LANGUAGE = Java()
