"""C#, with xUnit, NUnit and MSTest."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.languages.language import Language, Step, dotted_import, fields, roles
from mihenk.languages.model import INDEX, Assignment
from mihenk.languages.tree import child, parts, text_of

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Import, Role, Scope
    from mihenk.languages.source import Source


class CSharp(Language):
    name = "csharp"
    test_paths = r"(Tests?|Specs|Facts)\.\w+$|/(?i:tests?|e2e|specs)/|(Tests?|\.Specs)(\.[\w.]+)?/"

    calls = fields(
        invocation_expression="function",
        object_creation_expression="type",
        implicit_object_creation_expression="type",
    )
    members = fields(member_access_expression="expression name")
    assignments = fields(
        variable_declarator="name",
        assignment_expression="left right",
        property_declaration="name value",
    )
    identifiers = ("identifier", "this", "qualified_name", "generic_name", "predefined_type")
    indexes = ("element_access_expression",)
    wrappers = (
        "parenthesized_expression",
        "await_expression",
        "cast_expression",
        "postfix_unary_expression",
        "arrow_expression_clause",
    )
    functions = (
        "method_declaration",
        "constructor_declaration",
        "local_function_statement",
        "lambda_expression",
        "anonymous_method_expression",
    )
    classes = ("class_declaration", "record_declaration", "struct_declaration")
    blocks = ("compilation_unit", "declaration_list", "block", "switch_section")
    loops = ("for_statement", "foreach_statement", "while_statement", "do_statement")
    strings = (
        "string_literal",
        "verbatim_string_literal",
        "raw_string_literal",
        "interpolated_string_expression",
    )
    import_statements = ("using_directive",)
    import_words = ("using",)

    assertion_names = r"Should\w*|Expect|Assert\w*|Verify(All|NoOtherCalls)?|(DidNot)?Received?"
    failure_names = "Fail"
    decorator_roles = roles(
        case="Fact Theory Test TestCase TestCaseSource TestMethod DataTestMethod",
        hook="SetUp TearDown OneTimeSetUp OneTimeTearDown TestInitialize TestCleanup "
        "ClassInitialize ClassCleanup",
    )

    def has_full_grammar(self, text: str) -> bool:
        return False  # `#if` may stand in the middle of any construct

    def step(self, node: SgNode) -> Step | None:
        kind = node.kind()
        if kind == "attribute":
            name = text_of(node.field("name")).removesuffix("Attribute")
            return Step(None, name, parts(child(node, "attribute_argument_list")))
        if kind == "implicit_object_creation_expression":
            return Step(_declared_type(node), None, parts(child(node, "argument_list")))
        if kind == "element_access_expression":
            return Step(node.field("expression"), INDEX, parts(node.field("subscript")))
        if kind == "conditional_access_expression":
            name = parts(node)[-1].text().lstrip(".")
            return Step(node.field("condition"), name.partition("<")[0])
        step = super().step(node)
        if step and step.name and "<" in step.name:
            return step._replace(name=step.name.partition("<")[0])
        return step

    def argument(self, node: SgNode) -> tuple[str, SgNode]:
        children = parts(node)
        return text_of(node.field("name")), children[-1] if children else node

    def assigned(self, node: SgNode) -> Iterator[Assignment]:
        if node.kind() != "variable_declarator":
            yield from super().assigned(node)
        elif len(children := parts(node)) > 1:
            yield Assignment(node, children[0], children[-1])

    def imports(self, node: SgNode) -> Iterator[Import]:
        alias = text_of(node.field("name"))
        for path in parts(node)[-1:]:
            yield dotted_import(path.text(), alias) if alias else dotted_import(f"{path.text()}.*")

    def body(self, node: SgNode) -> SgNode | None:
        return node.field("body") or child(node, "block")

    def decorators(self, node: SgNode) -> list[SgNode]:
        lists = [each for each in parts(node) if each.kind() == "attribute_list"]
        return [each for listed in lists for each in parts(listed) if each.kind() == "attribute"]

    def role(self, scope: Scope, decorators: Sequence[Call], source: Source) -> Role | None:
        # Projects derive their own, such as `[SkippableFact]`.
        if any(each.name.endswith(("Fact", "Theory")) for each in decorators):
            return "case"
        return super().role(scope, decorators, source)

    def is_assertion(self, call: Call) -> bool:
        owner = call.receiver.name if call.receiver else ""
        if owner.endswith("Assert") or owner == "Should":
            return call.name not in ("Ignore", "Inconclusive", "Skip", "SkipWhen", "SkipUnless")
        return super().is_assertion(call)


def _declared_type(creation: SgNode) -> SgNode | None:
    """The `Random` of `Random r = new()`."""
    holders = (node for node in creation.ancestors()[:2] if node.kind().endswith("declaration"))
    return next((node.field("type") for node in holders), None)


LANGUAGE = CSharp()
