"""The checks that a test has lost, or that now accept more."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.languages.tree import lines
from mihenk.rules.comparing.assertions.checks import Check, near, root_of
from mihenk.rules.comparing.assertions.excuses import Excuses
from mihenk.rules.comparing.assertions.weaker_forms import weaker_form
from mihenk.rules.comparing.pairing import likeness
from mihenk.rules.comparing.places import is_replaced_at, removed_lines
from mihenk.rules.rule import Hit
from mihenk.text import one_line, shorten

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.comparing.assertions.arrivals import Arrivals
    from mihenk.rules.comparing.assertions.edits import Edit
    from mihenk.rules.comparing.comparison import Comparison

RULE = "weakened-assertion"

# A new check this many lines from a lost one stands in its place.
_IN_PLACE = 6
# A renamed test that is less like its old self than this is another test.
_SAME_TEST = 0.5


def losses(edit: Edit, comparison: Comparison, arrivals: Arrivals) -> Iterator[Hit]:
    is_renamed = edit.was.name != edit.now.name
    if is_renamed and likeness(edit.was, edit.now) < _SAME_TEST and not _is_gutted(edit):
        return
    excuses = Excuses(edit, comparison, arrivals)
    for old, new, how in edit.successors:
        if how and not excuses.for_loosening(old, new):
            yield edit.weigh(_changed(old, new, how))
    for hit in _missing(edit, excuses):
        yield edit.weigh(hit if _is_gutted(edit) else comparison.removed_code.may_explain(hit))


def _missing(edit: Edit, excuses: Excuses) -> Iterator[Hit]:
    named: set[Check] = set()
    for old in edit.missing:
        candidates = [new for new in near(edit.unmatched, old.line) if _may_replace(edit, old, new)]
        if weaker := weaker_form(old, candidates):
            named.add(weaker)
            yield _changed(old, weaker, "vaguer")
            continue
        if any(_is_as_telling(old, new) for new in candidates):
            continue
        if (edit.is_reworked and not _stands_out(edit, old)) or excuses.for_removal(old):
            continue
        if vaguer := next((new for new in candidates if new not in named), None):
            named.add(vaguer)
            yield _changed(old, vaguer, "vaguer")
        else:
            yield _removed(edit, old)._replace(is_doubtful=excuses.lost_its_condition(old))


def _may_replace(edit: Edit, old: Check, new: Check) -> bool:
    """It stands where the old one stood, or it speaks of the same things."""
    if edit.is_reworked or abs(new.line - old.line) <= _IN_PLACE:
        return True
    roots = {root_of(subject).lstrip("$@") for subject in old.claim.subjects}
    values = {value.strip('"') for value in old.claim.expected}
    return not (roots | values).isdisjoint(new.statement.words)


def _is_as_telling(old: Check, new: Check) -> bool:
    if not new.claim.demands:
        return False
    is_about_the_whole = any(
        was.startswith(now) for was in old.claim.subjects for now in new.claim.subjects
    )
    says_little = new.is_vague and (is_about_the_whole or new.claim.kind == "exists")
    return not says_little or old.is_vague


def _stands_out(edit: Edit, old: Check) -> bool:
    """In a reworked test most checks go with their set-up. Not so one whose subject is intact."""
    if _is_gutted(edit):
        return True
    if old.is_vague or not old.claim.subjects or old.claim.kind == "raises":
        return False
    roots = {root_of(subject).rpartition(".")[2].lstrip("$@") for subject in old.claim.subjects}
    is_replaced = is_replaced_at(edit.was.version.file, lines(old.statement.node)[0])
    return not is_replaced and not roots.isdisjoint(edit.now.words)


def _is_gutted(edit: Edit) -> bool:
    """Whether a test case is left with no check that says anything."""
    return edit.now.is_case and not edit.now.children and edit.checks_nothing


def _changed(old: Check, new: Check, how: str) -> Hit:
    unit, values = new.statement.unit, {"was": shorten(one_line(old.statement.node.text()), 120)}
    first, last = lines(new.statement.node)
    return Hit(RULE, unit.version.file.path, first, last, unit.qualified_name, how, values=values)


def _removed(edit: Edit, old: Check) -> Hit:
    hit = removed_lines(RULE, edit.was.version.file, *lines(old.statement.node))
    first, last = edit.now.lines
    if hit.path != edit.now.version.file.path or not first <= hit.line <= last + 1:  # it moved
        hit = hit._replace(path=edit.now.version.file.path, line=first, line_end=first)
    return hit._replace(scope=edit.now.qualified_name, description="removed")
