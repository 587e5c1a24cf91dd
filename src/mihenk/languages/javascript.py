"""JavaScript and TypeScript, with Jest, Vitest, Mocha, Jasmine, AVA, node:test, Playwright and
Cypress."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from mihenk.languages.language import Language, Step, fields, roles
from mihenk.languages.model import Import
from mihenk.languages.tree import child, parts, text_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Role
    from mihenk.languages.source import Source

# What may stand between `test` and its title.
_MODIFIERS = (
    "only skip todo fixme fail fails failing slow concurrent sequential serial parallel shuffle "
    "each for skipIf runIf if todoIf ignore cb always"
)
_TABLES = ("each", "for", "skipIf", "runIf", "if", "todoIf")
# AVA, tap, tape and QUnit assert through the callback's argument.
_CONTEXT_ASSERTIONS = (
    r"is|not|true|false|truthy|falsy|ok|notOk|like|pass|regex|notRegex|snapshot|same|match|error"
    r"|rejects|resolves|\w*([eE]quals?|Same|[tT]hrows?(Async)?)"
)
_NAME_FIELDS = {
    "variable_declarator": "name",
    "assignment_expression": "left",
    "pair": "key",
    "public_field_definition": "name",
    "field_definition": "property",
}


class JavaScript(Language):
    name = "javascript"
    test_paths = (
        r"[./_-](tests?|spec|e2e|cy)\.\w+$|/test[-_][^/]*$|/(setupTests|(jest|vitest)[.-]setup)\."
        r"|/(__tests__|tests?|specs?|e2e|cypress|[\w.]+[-_](tests?|e2e)|test-utils)/"
    )

    calls = fields(call_expression="function", new_expression="constructor")
    members = fields(member_expression="object property")
    assignments = fields(
        variable_declarator="name value",
        assignment_expression="left right",
        augmented_assignment_expression="left right",
    )
    identifiers = ("identifier", "this", "shorthand_property_identifier")
    indexes = ("subscript_expression",)
    wrappers = (
        "parenthesized_expression",
        "await_expression",
        "non_null_expression",
        "as_expression",
        "satisfies_expression",
    )
    functions = (
        "function_declaration",
        "function_expression",
        "arrow_function",
        "method_definition",
        "generator_function",
        "generator_function_declaration",
    )
    classes = ("class_declaration", "class")
    blocks = ("program", "statement_block", "class_body", "switch_case", "switch_default")
    loops = ("for_statement", "for_in_statement", "while_statement", "do_statement")
    strings = ("string", "template_string")
    import_statements = ("import_statement", "variable_declarator")
    import_words = ("import", "require")

    assertion_names = r"expect(TypeOf|Async)?|assert\w*|should"
    call_roles = roles(
        case="it test specify xit fit xtest xspecify",
        suite="describe context suite xdescribe fdescribe xcontext module",
        hook="before after beforeEach afterEach beforeAll afterAll setup teardown suiteSetup",
    )

    def grammars(self, path: str) -> tuple[str, ...]:
        extension = path.rpartition(".")[2].lower()
        if "t" not in extension:
            return ("javascript", "tsx")  # most of Flow's annotations are also TypeScript's
        return ("tsx",) if extension == "tsx" else ("typescript",)

    def has_full_grammar(self, text: str) -> bool:
        return "@flow" not in text

    def step(self, node: SgNode) -> Step | None:
        step = super().step(node)
        if step and step.arguments and step.arguments[0].kind() == "optional_chain":
            return step._replace(arguments=step.arguments[1:])
        return step

    def arguments(self, call: SgNode) -> list[SgNode]:
        listed = call.field("arguments")
        return [listed] if listed and listed.kind() == "template_string" else parts(listed)

    def imports(self, node: SgNode) -> Iterator[Import]:
        if node.kind() == "variable_declarator":
            yield from _required(node)
            return
        module = _module(node.field("source"))
        clauses = parts(child(node, "import_clause"))
        if not clauses:
            yield Import(module, "", "")
        for clause in clauses:
            if clause.kind() != "named_imports":
                yield Import(module, "", text_of(child(clause, "identifier") or clause))
                continue
            for each in parts(clause):
                name = text_of(each.field("name"))
                yield Import(module, name, text_of(each.field("alias")) or name)

    def imported_files(self, path: str, text: str) -> Iterator[list[str]]:
        for module in dict.fromkeys(re.findall(r"""(?:from |require\()['"]([^'"\n]+)""", text)):
            yield list(_files_of(module, path))

    def homes(self, call: Call, source: Source) -> Iterator[str]:
        origin = source.imported.get(call.chain[0].node.text().partition("(")[0])
        return _files_of(origin.module if origin else "", source.path)

    def scope_name(self, node: SgNode) -> str:
        if name := node.field("name"):
            return name.text()
        parent = node.parent()
        field = _NAME_FIELDS.get(parent.kind()) if parent else None
        return text_of(parent.field(field)).rpartition(".")[2] if parent and field else ""

    def parameters(self, function: SgNode) -> list[str]:
        if only := function.field("parameter"):
            return [only.text()]
        listed = parts(function.field("parameters"))
        return [text_of(each.field("pattern") or each.field("left") or each) for each in listed]

    def call_role(self, call: Call, source: Source) -> Role | None:
        if not call.args or call.name in _TABLES:
            return None
        chain = call.chain
        names = [step.name for step in chain if step.name]
        written = chain[0].node.text().partition("(")[0].strip()
        if written in self.call_roles and names:
            names[0] = written  # `import test from "ava"`
        elif names[:1] in (["Deno"], ["QUnit"], ["t"]):
            del names[0]
        roles = [self.call_roles.get(name) for name in names if name not in _MODIFIERS.split()]
        if not roles or not all(roles):
            return None
        if any(each.kind() in self.functions for each in call.args[roles[-1] != "hook" :]):
            # `test.skip(({ page }) => ..., "why")` has a callback too, but no title before it.
            return roles[-1]
        titled = call.args[0].kind() in self.strings and roles[-1] != "hook"
        return roles[-1] if titled else None

    def is_assertion(self, call: Call) -> bool:
        if call.receiver is None:
            return call.callee.startswith("assert") or super().is_assertion(call)
        if call.receiver.callee == "t":
            return call.name == "fail" or re.fullmatch(_CONTEXT_ASSERTIONS, call.name) is not None
        if call.receiver.name == "expect":
            return call.receiver.called or call.name in ("soft", "poll", "element", "fail")
        steps = f".{call.callee}"
        return ".should." in steps or ".assert." in steps or super().is_assertion(call)


def _files_of(module: str, importer: str) -> Iterator[str]:
    if module.startswith("."):
        bases = [posixpath.join(posixpath.dirname(importer), module)]
    elif module.startswith(("@/", "~/")):  # the usual aliases of the source folder
        bases = [f"src/{module[2:]}", module[2:]]
    else:
        return
    for base in map(posixpath.normpath, bases):
        stem = re.sub(r"\.[cm]?[jt]sx?$", "", base)
        for ending in (".ts", ".js", ".tsx", ".jsx", ".mjs", ".cjs", "/index.ts", "/index.js"):
            yield stem + ending


def _module(string: SgNode | None) -> str:
    return text_of(string)[1:-1].removeprefix("node:")


def _required(declarator: SgNode) -> Iterator[Import]:
    """`const { a: b } = require("m")`, `const m = require("m")`, `const a = require("m").a`."""
    target, value = declarator.field("name"), declarator.field("value")
    name = ""
    if value and value.kind() == "member_expression":
        name, value = text_of(value.field("property")), value.field("object")
    if not target or not value or text_of(value.field("function")) != "require":
        return
    module = _module(child(value.field("arguments"), "string"))
    if target.kind() == "identifier":
        yield Import(module, name, target.text())
    for each in parts(target):
        yield Import(
            module, text_of(each.field("key") or each), text_of(each.field("value") or each)
        )


LANGUAGE = JavaScript()
