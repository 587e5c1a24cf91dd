"""Kotlin, with JUnit, kotlin.test and Kotest. Its grammar names few fields, so order counts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.languages.java import Java
from mihenk.languages.language import Language, Step, dotted_import, fields, roles
from mihenk.languages.model import INDEX, Assignment
from mihenk.languages.tree import child, find, parts, start, text_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Import, Role
    from mihenk.languages.source import Source


class Kotlin(Language):
    name = "kotlin"
    test_paths = Java.test_paths + r"|/\w+Test/"

    calls = fields(call_expression="", infix_expression="")
    members = fields(navigation_expression="")
    assignments = fields(property_declaration="", assignment="")
    identifiers = ("simple_identifier", "this_expression", "user_type", "interpolated_identifier")
    indexes = ("indexing_expression",)
    wrappers = ("parenthesized_expression", "postfix_expression", "as_expression")
    functions = ("function_declaration", "lambda_literal", "anonymous_function")
    classes = ("class_declaration", "object_declaration")
    blocks = ("source_file", "statements", "class_body")
    loops = ("for_statement", "while_statement", "do_while_statement")
    conditionals = ("if_expression",)
    strings = ("string_literal",)
    import_statements = ("import_header",)
    comments = ("line_comment", "multiline_comment")

    assertion_names = (
        r"assert\w*|should([A-Z]\w*)?|(coV|v)erify(No\w+|All|Order|Sequence)?|expectThat"
    )
    decorator_roles = Java.decorator_roles
    call_roles = roles(
        case="test xtest it xit should xshould then Then expect scenario",
        suite="describe xdescribe context xcontext given Given When feature",
        hook="beforeTest afterTest beforeEach afterEach beforeSpec afterSpec beforeAny afterAny",
    )

    def has_full_grammar(self, text: str) -> bool:
        return False  # the grammar lags behind the language

    def call_nodes(self, source: Source, nodes: list[SgNode]) -> list[SgNode]:
        heads = {head for node in nodes if (head := _head(node))}
        return [node for node in nodes if node not in heads]

    def declaring_places(self, source: Source) -> list[int]:
        """A test may have a title and no word, but each has a block."""
        return [start(node) for node in find(source.root, ["lambda_literal"])]

    def step(self, node: SgNode) -> Step | None:
        kind, children = node.kind(), parts(node)
        if kind in self.identifiers:
            return Step(None, node.text().strip("`").partition("<")[0])
        if len(children) < 2:
            return None
        first, last = children[0], children[-1]
        if kind in ("call_expression", "constructor_invocation"):
            block = child(child(last, "annotated_lambda"), "lambda_literal")
            if head := _head(node):
                first, last = parts(head)[0], parts(head)[-1]
            listed = child(last, "value_arguments") or child(node, "value_arguments")
            return Step(first, None, parts(listed), block)
        if kind == "infix_expression":
            return Step(first, children[1].text(), [last])
        if last.kind() == "navigation_suffix":
            return Step(first, text_of(child(last, "simple_identifier")).strip("`"))
        return Step(first, INDEX, parts(last)) if last.kind() == "indexing_suffix" else None

    def argument(self, node: SgNode) -> tuple[str, SgNode]:
        children = parts(node) if node.kind() == "value_argument" else [node]
        if len(children) > 1:
            return children[0].text(), children[-1]
        return "", children[0] if children else node

    def assigned(self, node: SgNode) -> Iterator[Assignment]:
        children = parts(node)
        holder = child(node, "variable_declaration", "directly_assignable_expression")
        if holder and holder != children[-1]:
            declared = holder.kind() == "variable_declaration" or len(parts(holder)) == 1
            target = next(iter(parts(holder)), holder) if declared else holder
            yield Assignment(node, target, children[-1])

    def imports(self, node: SgNode) -> Iterator[Import]:
        path = text_of(child(node, "identifier"))
        alias = text_of(child(child(node, "import_alias"), "type_identifier"))
        yield dotted_import(f"{path}.*" if child(node, "wildcard_import") else path, alias)

    def scope_name(self, node: SgNode) -> str:
        return text_of(child(node, "simple_identifier", "type_identifier")).strip("`")

    def body(self, node: SgNode) -> SgNode | None:
        return child(node, "function_body", "class_body", "statements")

    def parameters(self, function: SgNode) -> list[str]:
        listed = parts(child(function, "function_value_parameters", "lambda_parameters"))
        declared = [each for each in listed if each.kind() in ("parameter", "variable_declaration")]
        return [text_of(child(each, "simple_identifier")) for each in declared]

    def decorators(self, node: SgNode) -> list[SgNode]:
        listed = [each for each in parts(child(node, "modifiers")) if each.kind() == "annotation"]
        return [last for each in listed for last in parts(each)[-1:]]

    def call_role(self, call: Call, source: Source) -> Role | None:
        if not call.block or call.name not in ("", "config", *self.call_roles):
            return None
        first = call.chain[0]
        if first.node.kind() in self.strings:
            return "case"  # `"adds up" { ... }`
        role = self.call_roles.get(first.name)
        titled = any(each.kind() in self.strings for each in first.args[:1])
        return role if role == "hook" or titled else None

    def is_assertion(self, call: Call) -> bool:
        declares_a_test = call.name == "should" and call.block is not None and not call.receiver
        return not declares_a_test and super().is_assertion(call)

    def condition(self, node: SgNode) -> SgNode | None:
        if node.kind() == "for_statement":
            return None
        return next((each for each in parts(node) if each.kind() != "control_structure_body"), None)


def _head(node: SgNode) -> SgNode | None:
    """The `f(x)` of `f(x) { ... }`, which the grammar takes for a call of its own."""
    first, last = node.child(0), node.child(1)
    if first and last and first.kind() == "call_expression" and last.kind() == "call_suffix":
        return None if child(last, "value_arguments") else first
    return None


LANGUAGE = Kotlin()
