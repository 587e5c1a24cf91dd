"""Go, with the testing package, testify and Ginkgo."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from mihenk.languages.language import Language, fields, roles
from mihenk.languages.model import Assignment, Import
from mihenk.languages.tree import find, parts, text_of

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Role, Scope
    from mihenk.languages.source import Source

# What a testify suite offers on itself.
_SUITE_ASSERTIONS = (
    r"(Not?)?(Equal\w*|Nil|Error\w*|Empty|Contains|Zero|Panics|Same|Regexp)f?"
    r"|(True|False|Len|Greater\w*|Less\w*|InDelta|WithinDuration|ElementsMatch|Eventually)f?"
)


class Go(Language):
    name = "go"
    test_paths = r"_test\.go$|/(tests?|e2e|testutils?|testhelpers?)/"

    calls = fields(call_expression="function")
    members = fields(selector_expression="operand field")
    assignments = fields(
        short_var_declaration="left right",
        assignment_statement="left right",
        var_spec="name value",
        const_spec="name value",
    )
    indexes = ("index_expression",)
    functions = ("function_declaration", "method_declaration", "func_literal")
    blocks = ("source_file", "statement_list")
    loops = ("for_statement",)
    strings = ("interpreted_string_literal", "raw_string_literal")
    import_statements = ("import_declaration",)

    assertion_names = r"Expect|ExpectWithOffset|Ω|Eventually|Consistently|So|[aA]ssert\w*"
    failure_names = r"(Fatal|Error)f?|Fail(Now)?"
    other_declaring_words = ("Run",)
    call_roles = roles(
        case="It FIt PIt XIt Specify FSpecify PSpecify XSpecify Entry FEntry PEntry XEntry",
        suite="Describe FDescribe PDescribe XDescribe Context FContext PContext XContext "
        "When FWhen PWhen XWhen DescribeTable FDescribeTable PDescribeTable XDescribeTable",
        hook="BeforeEach JustBeforeEach AfterEach BeforeAll AfterAll BeforeSuite AfterSuite",
    )

    def assigned(self, node: SgNode) -> Iterator[Assignment]:
        left, right = self.assignments[node.kind()]
        targets = parts(node.field(left)) or node.field_children(left)
        values = parts(node.field(right))
        if len(values) == 1:
            values *= len(targets)
        return (Assignment(node, *pair) for pair in zip(targets, values, strict=False))

    def imports(self, node: SgNode) -> Iterator[Import]:
        for spec in find(node, ["import_spec"]):
            path = re.sub(r"/v\d+$", "", text_of(spec.field("path"))[1:-1])
            local = text_of(spec.field("name")) or path.rpartition("/")[2]
            yield Import(path, "*", "*") if local == "." else Import(path, "", local)

    def homes(self, call: Call, source: Source) -> Iterator[str]:
        if call.receiver is None:
            yield posixpath.join(posixpath.dirname(source.path), "*_test.go")
        elif call.receiver.name.startswith("test") and call.receiver.name in source.imported:
            yield f"**/{call.receiver.name}/*.go"

    def scope_name(self, node: SgNode) -> str:
        if node.kind() != "func_literal":
            return super().scope_name(node)
        holder = next(iter(node.ancestors()[1:]), None)
        listed = self.assigned(holder) if holder and holder.kind() in self.assignments else ()
        return next((each.target.text() for each in listed if each.value == node), "")

    def parameters(self, function: SgNode) -> list[str]:
        groups = parts(function.field("parameters"))
        return [name.text() for group in groups for name in group.field_children("name")]

    def role(self, scope: Scope, decorators: Sequence[Call], source: Source) -> Role | None:
        if scope.parent:
            return None
        if re.fullmatch(
            r"TestMain|init|(Setup|SetUp|TearDown|Before|After)(Test|Suite)", scope.name
        ):
            return "hook"
        return "case" if re.match(r"(Test|Benchmark|Fuzz|Example)(?![a-z])", scope.name) else None

    def call_role(self, call: Call, source: Source) -> Role | None:
        has_callback = bool(call.args) and call.args[-1].kind() == "func_literal"
        if call.name == "Run":
            return "case" if has_callback and len(call.args) == 2 else None
        role = self.call_roles.get(call.name)
        if not role or (call.receiver and call.receiver.name != "ginkgo") or not call.args:
            return None
        return role if has_callback or call.args[0].kind() in self.strings else None

    def is_assertion(self, call: Call) -> bool:
        owner = call.receiver.name if call.receiver else ""
        if owner in ("assert", "require", "Assert", "Require", "is", "must", "qt"):
            return call.name != "New"
        if owner in ("s", "suite") and call.args and re.fullmatch(_SUITE_ASSERTIONS, call.name):
            return True
        return super().is_assertion(call)

    def is_failure(self, call: Call) -> bool:
        if not re.fullmatch(self.failure_names, call.name):
            return False
        owner = call.receiver.name if call.receiver else ""
        return owner in ("t", "tb", "tt", "T", "b", "f") or (not owner and call.name == "Fail")

    def condition(self, node: SgNode) -> SgNode | None:
        if node.kind() != "for_statement":
            return super().condition(node)
        head = parts(node)[0]
        if head.kind() in ("block", "range_clause"):
            return None
        return head.field("condition") if head.kind() == "for_clause" else head


LANGUAGE = Go()
