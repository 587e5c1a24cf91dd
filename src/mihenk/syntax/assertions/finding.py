"""What is an assertion."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.syntax.bindings import SELF
from mihenk.syntax.callees import means
from mihenk.syntax.node import STEPS
from mihenk.syntax.words import words

if TYPE_CHECKING:
    from mihenk.syntax.node import Node


def is_assertion(node: Node) -> bool:
    """Whether this is an `assert`, a plain failure, or the last step of a chain that asserts."""
    if node.kind == "op" and node.parts:  # RSpec's `total.should == 3`
        return stands_alone(node) and node.parts[0].name == "should" and len(node.parts) == 2
    if node.kind not in STEPS:
        return node.kind == "assert" or (node.kind in ("exit", "name") and is_failure(node))
    outer = node.parent
    if (
        outer
        and outer.parts[0] is node
        and (outer.kind in STEPS or (is_assertion(outer) and outer.kind == "op"))
    ):
        return False
    if node.kind != "call" and not stands_alone(node):
        return False
    return any(map(starts_assertion, node.chain)) or is_failure(node)


def starts_assertion(step: Node) -> bool:
    if step.kind != "call":
        return step.name in step.source.listed("asserts-without-brackets")
    return means(step, "assertion") and not means(step, "no-assertion")


def is_failure(node: Node) -> bool:
    """Whether it fails the test outright."""
    if node.kind == "exit":
        return node.name == "throw" and any("Assertion" in each.name for each in node.parts[:1])
    return node.source.is_call(node) and means(node, "failure")


def is_named_as_a_check(node: Node) -> bool:
    """Whether it is a statement that serves as an assertion, going by what it calls."""
    if node.kind != "call" or not stands_alone(node):
        return False
    if means(node, "throwing-query"):
        return True
    # `parser.check_args()` is more likely the code under test than a helper of the test's own.
    is_own = node.owner is None or node.owner.name in (*SELF, "s")
    source, name = node.source, node.name
    return is_own and len(words(name)) > 1 and source.has_word(name, "checking-words", slice(1))


def asserts(node: Node) -> bool:
    """Whether there is a check anywhere in it. A bare `fail()` is none."""
    return any(
        (is_assertion(each) and not _is_bare_failure(each, node)) or is_named_as_a_check(each)
        for each in node.walk()
    )


def stands_alone(node: Node) -> bool:
    """Whether it is a whole statement, or all that a function gives back."""
    outer = node.parent
    return outer is not None and (
        outer.kind == "block" or (outer.kind, outer.name) == ("exit", "return")
    )


def _is_bare_failure(assertion: Node, within: Node) -> bool:
    is_guarded = any(each.kind in ("if", "arm") for each in assertion.ancestors(within.parent))
    return not is_guarded and is_failure(assertion)
