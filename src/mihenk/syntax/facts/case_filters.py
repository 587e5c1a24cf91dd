"""What lets some of a test's cases, or some calls of a helper, go unchecked."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.finding import asserts, is_failure
from mihenk.syntax.assertions.guards import leaves
from mihenk.syntax.bindings import SELF, binding_of, value_of
from mihenk.syntax.callees import means
from mihenk.syntax.expansion import plain
from mihenk.syntax.facts.tables import names_taken, table_marks
from mihenk.syntax.flow import asserts_after, preceding
from mihenk.syntax.values import sliced

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.syntax.node import Node, Scope
    from mihenk.syntax.suites import Test

# How far into the expression of a table a filter is looked for.
_DEPTH = _MOST_PARTS = 4
# Most tests have none of these, and their bodies need not be read again.
_SIGNS = r"(?i)\b(if|unless|for|return|continue)\b|each|skip|assume"
_CONDITIONAL = ("passes-over", "skip-if", "skip-unless")
_SKIPPING = ("skip", "xfail", "skip-if", "applies-a-mark")


class Filter(NamedTuple):
    line: int
    code: str  # plain
    # It is a way out that is always taken.
    is_total: bool = False


def filters_of(test: Test) -> Iterator[Filter]:
    given = table_marks(test)
    # Where there are no fixtures, only a provider of cases gives a test method its arguments.
    is_provided = test.node is test.scope and "fixture" not in test.node.source.packs.patterns
    values = [each for step in given for each in step.parts[1:]]
    around = list(test.node.ancestors()) if test.node.kind == "call" else []
    inside = test.node.walk() if re.search(_SIGNS, test.node.text) else ()
    for node in (*inside, *around, *_before_it_in_a_loop(test.node, around)):
        if table := _gone_over_by(node):
            values.append(table)
        elif node.kind in ("catch", "arm") and _only_goes_on(node):
            yield Filter(node.lines[0], " ".join((node.name, *map(plain, node.parts[:-1]))))
        elif test.scope and node not in around:
            asked = _asked_by(node, test.scope)
            if asked and _reads_a_case(asked, test, bool(given) or is_provided):
                yield Filter(node.lines[0], plain(asked))
    yield from (Filter(n.lines[0], plain(n)) for each in values for n in _cuts(each))
    for step in test.scope.body.parts if test.scope and inside and not test.role else ():
        if (step.kind, step.name) == ("exit", "return") and asserts_after(step, test.scope):
            yield Filter(step.lines[0], "", is_total=True)


def _gone_over_by(node: Node) -> Node | None:
    is_a_loop = (node.kind, node.name) == ("loop", "each")
    table = node.parts[1] if is_a_loop else node.owner if means(node, "repeats") else None
    return table if table and asserts(node.parts[-1]) else None


def _before_it_in_a_loop(test: Node, around: Sequence[Node]) -> Iterator[Node]:
    loop = next(filter(_gone_over_by, around), None)
    return (each for each in preceding(test, loop) if each.kind == "if") if loop else iter(())


def _only_goes_on(branch: Node) -> bool:
    return [each.name for each in branch.parts[-1].parts] == ["continue"]


def _asked_by(node: Node, scope: Scope) -> Node | None:
    """The condition on which checks are left, skipped or made."""
    if node.kind == "call" and any(means(node, each) for each in _CONDITIONAL):
        return next((each for each in node.args if each.kind != "string"), None)
    if (node.kind, node.name) == ("op", "?") and not scope.holds(node):
        return node.parts[0] if node.outermost is not node else None  # it picks `it` or `it.skip`
    if node.kind != "if" or len(node.parts) != 2:
        return None
    steps = node.parts[1].parts
    if leaves(node) or any(means(step, each) for step in steps for each in _SKIPPING):
        return node.parts[0] if node.end <= scope.start or asserts_after(node, scope) else None
    is_optional = node.parts[0].kind == "op" and node.parts[0].parts[-1].name in ("", "null")
    is_a_check = any(map(is_failure, steps))
    return node.parts[0] if asserts(node.parts[1]) and not (is_a_check or is_optional) else None


def _reads_a_case(condition: Node, test: Test, has_table: bool) -> bool:
    """A test's parameters are fixtures, unless it has a table or its values are drawn."""
    is_drawn = condition.taker is not None and means(condition.taker, "passes-over")
    takes_cases = has_table or is_drawn or test.role != "case"
    scopes = (each for each in condition.scopes if takes_cases or each is not test.scope)
    taken = {name for each in scopes if each.kind == "function" for name in names_taken(each)}
    for name in (each for each in condition.walk() if each.kind == "name"):
        binding = binding_of(name)
        if name.name in taken - {*SELF, "t"} or (binding and binding.node.kind == "loop"):
            return True
    return False


def _cuts(values: Node, steps: int = _DEPTH) -> Iterator[Node]:
    """The parts of a table's expression that keep only some of it. Its rows are not looked into."""
    node = value_of(values)
    is_named_so = node.name in node.source.listed("picks-cases")
    is_a_choice = is_named_so and node.kind in ("call", "other", "pair")
    if is_a_choice or sliced(node) or (node.kind, node.name) == ("op", "-"):
        yield node
    elif node.kind in ("call", "other", "member", "pair") and node.name != "range" and steps:
        yield from (each for part in node.parts[:_MOST_PARTS] for each in _cuts(part, steps - 1))
