"""In what case a skip happens: always, in CI, for want of a variable, or on a wrong result."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.claims import claim_of
from mihenk.syntax.assertions.finding import asserts
from mihenk.syntax.assertions.guards import is_about, take_a_failure
from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.bindings import binding_of, value_of
from mihenk.syntax.callees import means
from mihenk.syntax.facts.environment import CI, variable_test
from mihenk.syntax.flow import branches_around, following, preceding, runner_of
from mihenk.syntax.values import truth_of

if TYPE_CHECKING:
    from mihenk.syntax.node import Node
    from mihenk.syntax.suites import Test

_IDLE = ("pass", "return", "return None")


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
            return None if variable.name in CI else When("variable", variable.name)
        return When("ci") if variable.name in CI else None
    if _on_linux(condition) == holds:
        return When("platform")
    if place is None:
        return None
    later = [place.parts[-1]] if place.kind == "function" else following(place, runner_of(place))
    claims = [
        claim_of(each) for step in later for found in found_in(step) for each in found.comparisons
    ]
    return When("result") if claims and is_about(condition, claims) else None


def _on_linux(condition: Node) -> bool | None:
    """What a comparison with the system's name gives there."""
    if condition.kind == "op" and condition.name in ("and", "or"):
        decisive = condition.name == "or"
        return decisive if decisive in map(_on_linux, condition.parts) else None
    if condition.kind != "op" or condition.name not in ("==", "!="):
        return None
    read, name = map(value_of, condition.parts)
    if name.kind != "string" or not means(read, "names-the-system"):
        return None
    return (name.name.lower() in ("linux", "posix")) == (condition.name == "==")


def when_reached(node: Node, test: Test | None) -> When | None:
    found = When()
    for branch in branches_around(node, runner_of(node) or (test.node if test else None)):
        if branch.condition:
            when = when_it_holds(branch.condition, branch.when, branch.node)
        else:
            attempt = branch.node.parent if branch.node.kind == "catch" else None
            is_after_checks = attempt and asserts(attempt.parts[0])
            when = _after_checks(branch.node) if is_after_checks else _after_any_error(branch.node)
        if when is None:
            return None
        found = when if when.how else found
    runner = runner_of(node)
    earlier = preceding(node, runner) if runner else ()
    exits = (
        each for step in earlier for each in step.walk(into_functions=False) if each.kind == "exit"
    )
    return None if any(each.name == "return" for each in exits) else found


def forgives(decorator: Node) -> bool:
    """Whether it is one of the file's own, that runs a test and lets its failure go."""
    binding = binding_of(decorator.parts[0] if decorator.kind == "call" else decorator)
    helper = binding.value if binding else None
    nodes = list(helper.walk()) if helper and helper.kind == "function" else []
    handlers = [each for each in nodes if each.kind == "catch"]
    taken = {*decorator.source.listed("any-error"), "AssertionError"}
    only_logs = (
        all(means(step, "logs") or step.text in _IDLE for step in each.parts[0].parts)
        for each in handlers
        if taken.issuperset(each.name.split()) and each.parent and _calls_a_parameter(each.parent)
    )
    return any(only_logs) and not any(each.name == "throw" for each in nodes)


def _calls_a_parameter(attempt: Node) -> bool:
    callees = (binding_of(n.parts[0]) for n in attempt.parts[0].walk() if n.kind == "call")
    is_the_last_try = not any(each.kind == "loop" for each in attempt.ancestors(attempt.scope))
    return is_the_last_try and any(each and each.is_parameter for each in callees)


def _after_checks(handler: Node) -> When:
    """Skipping when an assertion has failed is no condition at all."""
    taken, source = handler.name.split(), handler.source
    wide = {*source.listed("any-error"), *source.listed("errors-of-a-bug")}
    is_particular = taken and wide.isdisjoint(taken) and not take_a_failure(taken, source)
    return When("error") if is_particular else When()


def _after_any_error(handler: Node) -> When | None:
    """A skip for a bug, or for whatever goes wrong, in working out the result that is checked."""
    attempt, source = handler.parent, handler.source
    faults = {*source.listed("any-error"), *source.listed("errors-of-a-bug")}
    takes_any = handler.kind == "catch" and faults.issuperset(handler.name.split())
    if not (attempt and takes_any):
        from mihenk.syntax.assertions.ways_round import own_imports_under

        return next((When("module", each.name) for each in own_imports_under(handler)), None)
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
