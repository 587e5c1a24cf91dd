"""In what case a skip happens: always, in CI, for want of a variable, or on a wrong result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.syntax.assertions.claims import claim_of
from mihenk.syntax.assertions.finding import asserts
from mihenk.syntax.assertions.guards import is_about
from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.facts.environment import variable_test
from mihenk.syntax.flow import branches_around, following, preceding, runner_of
from mihenk.syntax.values import truth_of
from mihenk.tuples import NamedTuple

if TYPE_CHECKING:
    from mihenk.syntax.node import Node
    from mihenk.syntax.suites import Test

_CI = ("CI", "GITHUB_ACTIONS", "GITLAB_CI")


class When(NamedTuple):
    """In what case a skip happens. No `how` means always."""

    how: str = ""
    variable: str = ""


def when_it_holds(condition: Node, holds: bool, place: Node | None) -> When | None:
    """None for a real condition."""
    if condition.kind != "string" and truth_of(condition) == holds:
        return When()
    if variable := variable_test(condition):
        if variable.is_set != holds:
            return None if variable.name in _CI else When("variable", variable.name)
        return When("ci") if variable.name in _CI else None
    later = following(place, runner_of(place)) if place and place.kind != "function" else ()
    claims = [
        claim_of(each) for step in later for found in found_in(step) for each in found.comparisons
    ]
    return When("result") if claims and is_about(condition, claims) else None


def when_reached(node: Node, test: Test | None) -> When | None:
    found = When()
    for branch in branches_around(node, runner_of(node) or (test.node if test else None)):
        if branch.condition:
            when = when_it_holds(branch.condition, branch.when, branch.node)
        else:
            # Skipping when an assertion has failed is no condition at all.
            attempt = branch.node.parent if branch.node.kind == "catch" else None
            when = (
                When() if attempt and asserts(attempt.parts[0]) else _after_any_error(branch.node)
            )
        if when is None:
            return None
        found = when if when.how else found
    runner = runner_of(node)
    earlier = preceding(node, runner) if runner else ()
    exits = (
        each for step in earlier for each in step.walk(into_functions=False) if each.kind == "exit"
    )
    return None if any(each.name == "return" for each in exits) else found


def _after_any_error(handler: Node) -> When | None:
    """A skip for whatever goes wrong in working out the result that is checked."""
    attempt, source = handler.parent, handler.source
    takes_any = handler.kind == "catch" and all(
        name in source.listed("any-error") for name in handler.name.split()
    )
    if not (attempt and takes_any):
        return None
    later = following(attempt, runner_of(attempt))
    operands = (
        o
        for step in later
        for found in found_in(step)
        for each in found.comparisons
        for o in each.operands
    )
    is_checked = any(each.kind == "call" and attempt.holds(each.origin) for each in operands)
    return When("result") if is_checked else None
