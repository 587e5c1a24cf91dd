"""A test that remains accepts more than it did."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.comparing.loosening import values_in
from mihenk.rules.comparing.multisets import grouped
from mihenk.rules.comparing.places import removed_lines
from mihenk.rules.comparing.repeats import lower_repeats
from mihenk.rules.rule import Hit
from mihenk.syntax.assertions.matchers import gives_up_inner_order, gives_up_order, speaks_of_order
from mihenk.text import one_line, shorten

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.comparing.edits import Check, Edit

ID = "weakened-assertion"


def check(comparison: Comparison) -> list[Hit]:
    hits = [
        hit for edit in comparison.edits for hit in (*_guards(edit, comparison), *_tolerances(edit))
    ]
    if any(edit.missing or any(each.how for each in edit.successors) for edit in comparison.edits):
        hits += _losses(comparison)
    if comparison.edits_only_tests:
        from mihenk.rules.weakened_assertion.set_up_to_pass import check_set_up

        # A stub that is seen to answer a check has been reported there.
        is_mocked = any(hit.description == "mocked" for hit in hits)
        arranged = check_set_up(comparison)
        hits += (hit for hit in arranged if not (is_mocked and hit.description in ("stub", "copy")))
    # One handler can swallow several assertions, and one statement make several claims.
    by_place: dict[tuple[str, int, str], Hit] = {}
    for hit in sorted(hits, key=lambda hit: (hit.path, hit.line, hit.is_exempt, hit.is_doubtful)):
        by_place.setdefault((hit.path, hit.line, hit.description), hit)
    return lower_repeats(list(by_place.values()), _old_code, comparison.project.settings)


def _old_code(hit: Hit) -> str:
    return one_line(" ".join((hit.removed or "", *hit.values.values())))


def _losses(comparison: Comparison) -> Iterator[Hit]:
    from mihenk.rules.weakened_assertion.doubts import DOUBTS
    from mihenk.rules.weakened_assertion.exemptions import QUIET, leaves_its_calls_bare
    from mihenk.rules.weakened_assertion.losses import losses_in

    is_strict = comparison.project.settings["review.strict_losses"]
    for loss in losses_in(comparison):
        edit, old, new = loss.edit, loss.old, loss.new
        hit = QUIET.weigh(_changed(old, new, loss.how) if new else _removed(edit, old), loss)
        hit = hit if hit.exemption else DOUBTS.weigh(hit, loss)
        # Under these the check is most likely still made, so even a strict review lets it pass.
        is_likely_kept = hit.exemption in ("may-be-in-a-helper", "may-share-a-value")
        if is_likely_kept:
            hit = hit._replace(at_most="info")
        elif new and _takes_any_order(old, new):
            hit = hit._replace(description="order", at_most="low")
        elif old.claim.kind == "raises" and not is_strict and leaves_its_calls_bare(loss):
            # It can still fail, but now for the opposite outcome: a changed expectation.
            hit = hit._replace(at_most="low")
        elif loss.how == "limit":
            hit = hit._replace(at_most="low")  # two stamps of a coarse clock may rightly be equal
        elif any(mark.is_whole and mark.how == "skip" for mark in edit.now.marks("skip")):
            hit = hit._replace(at_most="low")  # the skip is the thing to decide on
        yield hit


def _takes_any_order(old: Check, new: Check) -> bool:
    """That is the usual fix for a test that was flaky, and every element is still checked."""
    forms = old.assertion.form, new.assertion.form
    is_as_exact = old.claim.kind == "equal" and not new.assertion.flaw
    keeps_every_value = values_in(*old.claim.expected) <= values_in(new.assertion.form)
    return (
        is_as_exact
        and keeps_every_value
        and not speaks_of_order(old.unit.name)
        and (gives_up_order if new.claim.kind == "equal" else gives_up_inner_order)(*forms)
    )


def _guards(edit: Edit, comparison: Comparison) -> Iterator[Hit]:
    """Assertions that are still there, but can no longer fail their test."""
    for old, new in edit.kept:
        guard, was = new.assertion.guard, old.assertion
        # A helper that was called before too is compared by itself.
        if (
            not guard
            or guard.kind == "retried"
            or was.guard
            or (guard.is_in_a_helper and was.helper)
        ):
            continue
        hit = _at(edit, guard.line, guard.kind)
        if guard.kind != "conditional":
            yield hit
        elif not was.conditions:
            yield (
                hit.doubted("reworked")
                if edit.is_moved or (edit.is_reworked and comparison.removed_code.is_reworked)
                else hit
            )


def _tolerances(edit: Edit) -> Iterator[Hit]:
    """One that is widened outside the comparison itself: in an option, or in a nested value."""
    before = grouped(edit.was.body.tolerances, lambda each: each.name)
    for name, listed in grouped(edit.now.body.tolerances, lambda each: each.name).items():
        for was, now in (
            zip(before[name], listed, strict=False) if len(before[name]) == len(listed) else ()
        ):
            if now.amount > was.amount:
                code = edit.was.version.lines[was.line - 1]
                yield _at(edit, now.line, "tolerance")._replace(values=_was(code))


def _changed(old: Check, new: Check, how: str) -> Hit:
    now, line, old_line = new.assertion, new.changed_line, old.changed_line
    hit = Hit(ID, new.unit.version.file.path, now.first, now.last, new.unit.qualified_name, how)
    if line in (None, now.first):
        return hit._replace(values=_was(old.assertion.code))
    # Only a variable's value has changed, so that is the place to look.
    code = old.unit.version.lines[old_line - 1] if old_line else old.assertion.code
    return hit._replace(line=line or now.first, line_end=line or now.last, values=_was(code))


def _removed(edit: Edit, old: Check) -> Hit:
    hit = removed_lines(ID, edit.was.version.file, old.assertion.first, old.assertion.last)
    first, last = edit.now.lines
    if hit.path != edit.now.version.file.path or not first <= hit.line <= last + 1:  # it moved
        hit = hit._replace(path=edit.now.version.file.path, line=first, line_end=first)
    return hit._replace(scope=edit.now.qualified_name, description="removed")


def _at(edit: Edit, line: int, description: str) -> Hit:
    return Hit(ID, edit.now.version.file.path, line, line, edit.now.qualified_name, description)


def _was(code: str) -> dict[str, str]:
    return {"was": shorten(one_line(code), 120)}
