"""Ruby, with RSpec, Minitest and Capybara."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.languages.language import Language, fields, folders_above, roles
from mihenk.languages.tree import child, parts, text_of

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Import, Role, Scope
    from mihenk.languages.source import Source


class Ruby(Language):
    name = "ruby"
    test_paths = (
        r"(_(spec|test)|/test_[^/]*)\.\w+$|/(spec|tests?|features/(step_definitions|support))/"
    )

    calls = fields(call="receiver method")
    members = fields(scope_resolution="scope name")
    keyword_arguments = fields(pair="key value")
    assignments = fields(assignment="left right", operator_assignment="left right")
    identifiers = ("identifier", "constant", "instance_variable", "global_variable", "self")
    indexes = ("element_reference",)
    wrappers = ("parenthesized_statements",)
    functions = ("method", "singleton_method", "block", "do_block")
    classes = ("class", "module")
    blocks = ("program", "body_statement", "block_body", "then", "else", "do", "begin", "ensure")
    loops = ("while", "until", "for", "while_modifier", "until_modifier")
    conditionals = ("if", "unless", "elsif", "if_modifier", "unless_modifier")
    strings = ("string",)
    import_statements = import_words = ()

    has_local_hooks = has_bare_calls = True

    assertion_names = r"expect|is_expected|should(_not)?|(assert|refute)(_\w+)?|(must|wont)_\w+"
    failure_names = "flunk"
    call_roles = roles(
        case="it specify example scenario test its xit fit xspecify xexample xscenario fspecify",
        suite="describe context feature xdescribe xcontext fdescribe fcontext xfeature "
        "shared_examples shared_examples_for shared_context",
        hook="before after around setup teardown background let let! subject subject!",
    )

    @property
    def kinds_for_calls(self) -> Sequence[str]:
        return ("call", "identifier", "method", "singleton_method")

    def call_nodes(self, source: Source, nodes: list[SgNode]) -> list[SgNode]:
        """A bare word such as `skip` or `rand` is a call too, unless it names a variable."""
        names = {node.field("method") or node.field("name") for node in nodes}

        def is_bare_call(node: SgNode) -> bool:
            is_word = node.kind() == "identifier" and node not in names
            return is_word and node.text() not in source.variables

        return [node for node in nodes if node.kind() == "call" or is_bare_call(node)]

    def block(self, call: SgNode) -> SgNode | None:
        return call.field("block")

    def imports(self, node: SgNode) -> Iterator[Import]:
        return iter(())

    def homes(self, call: Call, source: Source) -> Iterator[str]:
        if call.receiver is None:
            for root in (f for f in folders_above(source.path) if f.endswith(("spec", "test"))):
                yield f"{root}/*helper.rb"
                yield f"{root}/support/**/*.rb"

    def role(self, scope: Scope, decorators: Sequence[Call], source: Source) -> Role | None:
        if scope.is_class:
            parent = text_of(child(scope.node, "superclass"))
            return "suite" if parent.endswith(("Test", "TestCase")) else None
        if scope.name in ("setup", "teardown"):
            return "hook"
        return (
            "case" if scope.name.startswith("test_") and not self.parameters(scope.node) else None
        )

    def call_role(self, call: Call, source: Source) -> Role | None:
        role = self.call_roles.get(call.name)
        if not role or (call.receiver and call.receiver.name not in ("RSpec", "config")):
            return None
        pending = role == "case" and any(each.kind() == "string" for each in call.args[:1])
        return role if call.block or pending else None

    def unwrap(self, node: SgNode) -> SgNode:
        while node.kind() in self.wrappers and (children := parts(node)):
            node = children[-1]
        return node


LANGUAGE = Ruby()
