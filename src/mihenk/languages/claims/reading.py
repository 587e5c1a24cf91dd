"""Finding what a piece of test code checks, and what each check claims."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.languages.claims.chains import chain_claims
from mihenk.languages.claims.claim import Claim, plain
from mihenk.languages.claims.comparisons import condition_claims
from mihenk.languages.claims.matchers import demands_of
from mihenk.languages.flow import branches_around
from mihenk.languages.model import Assertion
from mihenk.languages.names import words
from mihenk.languages.tree import find

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from mihenk.languages.model import Call
    from mihenk.languages.source import Source

# Testing Library's queries throw when they find nothing.
_QUERIES = ("getBy", "getAllBy", "findBy", "findAllBy")
_QUERIED = ("Text", "Role", "TestId")
_STATEMENTS = ("expression_statement", "statements", "body_statement")


def checks_in(source: Source, node: SgNode) -> list[Assertion]:
    """Its assertions, and the statements that serve as one without being named so."""
    found = {assertion.node: assertion for assertion in source.assertions_in(node)}
    for call in source.calls_in(node):
        if _is_named_as_a_check(call) and call.node not in found and _stands_alone(call.node):
            found[call.node] = Assertion(call.node, call, None)
    if source.language.name == "javascript":
        text = node.text()
        members = find(node, ["member_expression"]) if ".should." in text else []
        for member in members:  # Chai's `x.should.be.ok`
            if _stands_alone(member) and ".should." in member.text():
                found[member] = Assertion(member, source.read(member), None)
    return list(found.values())


def claims_of(source: Source, assertion: Assertion) -> list[Claim]:
    call = assertion.call
    if call is None:
        return list(condition_claims(source, assertion.condition or assertion.node, holds=True))
    if source.language.is_failure(call):
        branch = next(branches_around(source, call.node, None), None)
        if assertion.condition and branch and branch.condition:
            return list(condition_claims(source, branch.condition, holds=not branch.when))
        return [Claim("fail", (), (), demands_of("fail"))]
    if not any(map(source.language.is_assertion, call.chain)):
        return [Claim("helper", (call.name,), tuple(map(plain, call.inputs)), demands_of("helper"))]
    return list(chain_claims(source, call.chain))


def _is_named_as_a_check(call: Call) -> bool:
    if call.name.startswith(_QUERIES):
        return call.name.endswith(_QUERIED)
    if not call.name.lstrip("_").lower().startswith(("check", "verify", "expect")):
        return False
    # `parser.check_args()` is more likely the code under test than a helper of the test's own.
    is_own = call.receiver is None or call.receiver.name in ("self", "this", "$this", "s")
    first, *rest = words(call.name)
    return is_own and first in ("check", "verify", "expect") and bool(rest)


def _stands_alone(node: SgNode) -> bool:
    holders = (each.kind() for each in node.ancestors() if not each.kind().startswith("await"))
    return next(holders, "") in _STATEMENTS
