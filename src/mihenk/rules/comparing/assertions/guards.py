"""Assertions that are still there, but can no longer fail their test."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.languages.conditions import constant
from mihenk.languages.flow import Exit, branches_around, exits_in, is_body
from mihenk.languages.guards import Guard, guard_of
from mihenk.languages.tree import end, lines, start
from mihenk.rules.comparing.assertions.checks import Statement, near, root_of
from mihenk.rules.comparing.multisets import grouped
from mihenk.rules.rule import Hit

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.rules.comparing.assertions.edits import Edit

# Every guard and every way out has one of these in its lower-case text.
_WORDS = (
    *("try", "rescue", "suppress", "catch", "retr", "if", "unless", "def ", "function", "=>"),
    *("return", "continue", "break", "next", "skip"),
)
# A condition on these says which case of a table this is, or handles an error; not what came out.
_NOT_RESULTS = ("", "self", "this", "$this", "tt", "tc", "test", "err", "expected", "want")


def guards(edit: Edit) -> Iterator[Hit]:
    added = edit.now.added_text.lower()
    if not any(word in added for word in _WORDS):
        return
    kept = _kept(edit)
    for old, new in kept:
        if (guard := _guard(new)) and not _guard(old):
            yield _hit(edit, guard.node, guard.kind)
        elif (condition := _own_condition(new)) and not _is_conditional(old):
            yield _hit(edit, condition, "conditional")
    statements = [new for _, new in kept]
    before = exits_in(edit.was.version.source, edit.was.node)
    after = exits_in(edit.now.version.source, edit.now.node)
    for each in after if len(after) > len(before) else ():
        if how := _evasion(edit, each, statements):
            yield _hit(edit, each.statement, how)


def _kept(edit: Edit) -> list[tuple[Statement, Statement]]:
    """Each new assertion that is an old one, as it was or changed, after that old one."""
    before = grouped(edit.before, lambda statement: statement.text)
    changed = {new.statement: old.statement for old, new, _ in edit.successors}
    pairs = []
    for new in edit.after:
        same = near(before[new.text], new.line)
        if old := same[0] if same else changed.get(new):
            pairs.append((old, new))
    return pairs


def _guard(statement: Statement) -> Guard | None:
    guard = guard_of(statement.unit.version.source, statement.node, statement.unit.node)
    # In `try { pay(); fail(); } catch (Declined e) {}` the handler is the point.
    return guard if guard and statement.checks[0].claim.kind != "fail" else None


def _is_conditional(statement: Statement) -> bool:
    branches = branches_around(statement.unit.version.source, statement.node, statement.unit.node)
    return any(branch.condition for branch in branches)


def _own_condition(statement: Statement) -> SgNode | None:
    """The `x` of `if (x) { expect(x.name)… }`: it is checked only when it is likely to pass."""
    unit = statement.unit
    for branch in branches_around(unit.version.source, statement.node, unit.node):
        condition = branch.condition
        if condition and not branch.has_other_arm and _is_about(condition, statement):
            return condition
    return None


def _is_about(condition: SgNode, statement: Statement) -> bool:
    """Whether a condition asks about the variable that an assertion checks."""
    asked = re.sub(r"^(?:\W*(?:not |len\(|await ))*[^\w$]*", "", condition.text())
    root = root_of(asked)
    subjects = (subject for check in statement.checks for subject in check.claim.subjects[:1])
    is_variable = root not in _NOT_RESULTS and root not in statement.unit.parameters
    return is_variable and any(root_of(subject) == root for subject in subjects)


def _evasion(edit: Edit, leaving: Exit, kept: list[Statement]) -> str | None:
    """How a new way out of a block keeps old assertions after it from failing, if it does."""
    statement, condition, block, skips = leaving
    first, last = lines(statement)
    if not edit.now.version.file.adds_within(first, last):
        return None
    passed_over = [
        each for each in near(kept, last) if end(statement) <= start(each.node) < end(block)
    ]
    if not passed_over:
        return None
    if condition is None or constant(edit.now.version.source, condition):
        # Leaving the test's own body, or skipping, is `skipped-test`.
        return None if skips or is_body(block, edit.now.body) else "left"
    return "conditional" if any(_is_about(condition, each) for each in passed_over) else None


def _hit(edit: Edit, node: SgNode, how: str) -> Hit:
    rule, line = "added-retry" if how == "retried" else "weakened-assertion", lines(node)[0]
    return Hit(rule, edit.now.version.file.path, line, line, edit.now.qualified_name, how)
