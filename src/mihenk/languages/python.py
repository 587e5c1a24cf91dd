"""Python, with pytest and unittest."""

from __future__ import annotations

import posixpath
import re
import sys
from typing import TYPE_CHECKING

from mihenk.languages.language import Language, fields, folders_above, roles
from mihenk.languages.model import Import
from mihenk.languages.tree import child, parts, text_of

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Role, Scope
    from mihenk.languages.source import Source

_HOOKS = ("setup", "teardown", "asyncsetup", "asyncteardown")
_HOOK_LEVELS = ("", "class", "module", "testdata", "_method", "_class", "_module", "_function")


class Python(Language):
    name = "python"
    test_paths = (
        r"/(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$"
        r"|/(tests?|e2e|\w+_tests?|tests_\w+|unittests)/"
    )

    calls = fields(call="function")
    members = fields(attribute="object attribute")
    keyword_arguments = fields(keyword_argument="name value")
    assignments = fields(
        assignment="left right", augmented_assignment="left right", named_expression="name value"
    )
    indexes = ("subscript",)
    wrappers = ("parenthesized_expression", "await")
    functions = ("function_definition", "lambda")
    classes = ("class_definition",)
    blocks = ("module", "block")
    loops = ("for_statement", "while_statement")
    conditionals = ("if_statement", "elif_clause")
    strings = ("string",)
    import_statements = ("import_statement", "import_from_statement")
    assert_statements = ("assert_statement",)

    has_local_hooks = True

    assertion_names = r"_?assert\w*|expect|raises|warns|deprecated_call|fail(If|Unless)\w*"
    decorator_roles = roles(hook="fixture yield_fixture")

    def arguments(self, call: SgNode) -> list[SgNode]:
        listed = call.field("arguments")
        return [listed] if listed and listed.kind() == "generator_expression" else parts(listed)

    def imports(self, node: SgNode) -> Iterator[Import]:
        module = text_of(node.field("module_name"))
        if child(node, "wildcard_import"):
            yield Import(module, "*", "*")
        for each in node.field_children("name"):
            name, alias = text_of(each.field("name") or each), text_of(each.field("alias"))
            yield Import(module, name, alias or name) if module else Import(name, "", alias or name)

    def imported_files(self, path: str, text: str) -> Iterator[list[str]]:
        statements = re.findall(r"\n(?:from ([\w.]+) )?import ([\w.]*)", f"\n{text}")
        modules = (f"{module or name}{name * module.endswith('.')}" for module, name in statements)
        for module in dict.fromkeys(modules):
            if module.partition(".")[0] not in sys.stdlib_module_names:
                yield list(_files_of(module, path))

    def homes(self, call: Call, source: Source) -> Iterator[str]:
        if call.chain[0].node.text().partition("(")[0] in source.imported:
            module, _, name = call.callee.rpartition(".")
            if name and module.partition(".")[0] not in sys.stdlib_module_names:
                yield from _files_of(module, source.path)

    def declaration(self, node: SgNode) -> SgNode:
        parent = node.parent()
        return parent if parent and parent.kind() == "decorated_definition" else node

    def decorated(self, node: SgNode) -> SgNode | None:
        decorator = next((n for n in node.ancestors()[:4] if n.kind() == "decorator"), None)
        declaration = decorator.parent() if decorator else None
        return declaration.field("definition") if declaration else None

    def decorators(self, node: SgNode) -> list[SgNode]:
        listed = parts(self.declaration(node))
        return [part for each in listed if each.kind() == "decorator" for part in parts(each)]

    def role(self, scope: Scope, decorators: Sequence[Call], source: Source) -> Role | None:
        if scope.is_class:
            return "suite" if scope.name.startswith("Test") else None
        if role := super().role(scope, decorators, source):
            return role
        if scope.parent and not scope.parent.is_class:
            return None
        if scope.name.startswith("test"):
            return "case"
        name = scope.name.lower()
        is_hook = any(name.startswith(h) and name[len(h) :] in _HOOK_LEVELS for h in _HOOKS)
        return "hook" if is_hook else None


def _files_of(module: str, importer: str) -> Iterator[str]:
    relative = module.lstrip(".").replace(".", "/")
    folders, dots = folders_above(importer), len(module) - len(relative)
    for folder in folders[dots - 1 : dots] if dots else [*folders, "src"]:
        yield posixpath.join(folder, f"{relative}.py")
        yield posixpath.join(folder, relative, "__init__.py")


LANGUAGE = Python()
