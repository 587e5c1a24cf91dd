"""Checks that stay as they were, while the test arranges for them to pass."""

from __future__ import annotations

from collections import Counter
from math import isfinite
from typing import TYPE_CHECKING

from mihenk.rules.comparing.edits import near, root_of
from mihenk.rules.comparing.loosening import values_in
from mihenk.rules.rule import Hit
from mihenk.syntax.assertions.matchers import gives_up_order, laxer_set_up, leaves_something_out
from mihenk.syntax.facts.stand_ins import new_stand_ins
from mihenk.syntax.facts.time_limits import longer_time_limits
from mihenk.text import one_line, shorten

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.comparing.edits import Check, Edit
    from mihenk.syntax.facts.declarations import Write

ID = "weakened-assertion"
_FEW_ROUNDS = 10


def check_set_up(comparison: Comparison) -> Iterator[Hit]:
    """For a change to tests alone. New source gives honest reasons for all of these."""
    # One side at a time, as both of a large file do not stay parsed.
    filtered = {edit for edit in comparison.edits if _has_a_filter(edit)}
    for edit in comparison.edits:
        yield from _new_writes(edit)
        yield from _other_inputs(edit)
        yield from _narrower_checks(edit)
        yield from _rounds_left_out(edit) if edit in filtered else ()
        yield from _fewer_rounds(edit)
    cases = {version.file.path: version.cases for version in comparison.pairing.new}
    for file in comparison.edited_test_files:
        for line, was in longer_time_limits(file):
            hit = Hit(ID, file.path, line, line, description="time", values={"was": was})
            yield hit.doubted("may-be-a-slow-machine")._replace(at_most="info")
        fresh = [unit.lines for unit in cases.get(file.path, ()) if not unit.twin]
        for (first, last, titles), kind, name in new_stand_ins(file, comparison.change):
            if not any(start <= first <= end for start, end in fresh):
                hit = Hit(
                    ID, file.path, first, last, " > ".join(titles), kind, values={"name": name}
                )
                yield hit.doubted("may-stub-a-dependency") if kind == "stub" else hit


def _new_writes(edit: Edit) -> Iterator[Hit]:
    before = Counter(each.target for each in edit.was.body.writes)
    more = Counter(each.target for each in edit.now.body.writes) - before
    kept = [new for _, new in edit.kept] if more else []
    for write in (each for each in edit.now.body.writes if each.target in more):
        later = [new for new in near(kept, write.line) if new.line > write.line]
        hit = Hit(ID, edit.now.version.path, write.line, write.line, edit.now.qualified_name)
        if write.is_to_a_file:
            if any(_reads_back(write, each) for each in later):
                yield hit._replace(description="rewritten")
        elif check := next((each for each in later if _changes_result(write, each)), None):
            values = values_in(write.value)
            hit = hit._replace(description="overwritten")
            is_expected = bool(values) and values <= values_in(*check.claim.expected)
            yield hit if is_expected else hit.doubted("may-blank-what-varies")


def _other_inputs(edit: Edit) -> Iterator[Hit]:
    """The same result is expected of the same function, which is given something else."""
    if edit.now.is_case and not edit.is_reworked:
        pairs = [(old, new) for old in edit.missing for new in near(edit.unmatched, old.line)[:1]]
        for old, new in (*pairs, *((old, new) for old, new, how in edit.successors if not how)):
            was, now = ("".join(each.claim.subjects[:1]) for each in (old, new))
            is_same_call = (
                was != now and was.endswith(")") and _is_the_same_but_for_values(was, now)
            )
            if is_same_call and old.claim.expected and old.claim.expected == new.claim.expected:
                line, values = new.changed_line or new.line, {"was": shorten(was, 120)}
                hit = Hit(ID, edit.now.version.path, line, line, edit.now.qualified_name, "input")
                yield hit._replace(values=values, at_most="info").doubted("may-be-a-better-input")


def _narrower_checks(edit: Edit) -> Iterator[Hit]:
    """A check stays as exact as it was, but of less."""
    waits = {*edit.now.body.waits}.difference(edit.was.body.waits)
    missing = (old for old in edit.missing if old.assertion.form not in waits)
    pairs = [(old, new) for old in missing for new in near(edit.unmatched, old.line)[:1]]
    pairs += [(old, new) for old, new, how in edit.successors if not how]
    found = [
        (new.line, old.assertion.code)
        for old, new in pairs
        if leaves_something_out(old.assertion.form, new.assertion.form)
        or leaves_something_out(old.assertion.code, new.assertion.code)
        or _has_another_subject(old, new)
    ]
    if swapped := laxer_set_up(edit.was.text, edit.now.text):
        found.append((_last_line_with(swapped[1], edit), swapped[0].strip(".(")))
    for line, was in found if not edit.is_reworked else ():
        hit = Hit(ID, edit.now.version.path, line, line, edit.now.qualified_name, "vaguer")
        values = {"was": shorten(one_line(was), 120)}
        yield hit._replace(values=values, at_most="info").doubted("may-leave-out-what-varies")


def _has_a_filter(edit: Edit) -> bool:
    return bool((edit.kept or edit.now.children) and edit.now.filters)


def _rounds_left_out(edit: Edit) -> Iterator[Hit]:
    """The same checks now pass some cases over. A row that is seen to go is for `deleted-test`."""
    rows = len(edit.was.body.rows), len(edit.now.body.rows)
    if rows[0] > rows[1] > 0 or any(_fewer_rounds(edit)):
        return
    was, now = edit.was.filters, edit.now.filters
    known, cases = {each.code for each in was}, edit.now.version.cases
    for new in (each for each in now if len(now) > len(was) and each.code not in known):
        hit = Hit(ID, edit.now.version.path, new.line, new.line, edit.now.qualified_name, "rounds")
        if new.is_total:
            yield hit._replace(description="left")
        elif edit.gained or rows[1] > rows[0] or any(not each.twin for each in cases):
            yield hit._replace(at_most="info").doubted("may-not-apply-to-every-case")
        else:
            yield hit._replace(at_most="low")


def _fewer_rounds(edit: Edit) -> Iterator[Hit]:
    """A table whose rows are known is for `deleted-test`."""
    was, now = edit.was.body, edit.now.body
    pairs = zip(was.rounds, now.rounds, strict=True) if len(was.rounds) == len(now.rounds) else ()
    for old, new in pairs if not was.rows else ():
        is_comparable = isfinite(old.amount) or new.code.startswith(old.code)
        if is_comparable and new.amount < old.amount:
            hit = Hit(ID, edit.now.version.path, new.line, new.line, edit.now.qualified_name)
            hit = hit._replace(description="fewer", values={"count": f"{new.amount:g}"})
            is_gutted = new.varies and new.amount <= min(_FEW_ROUNDS, old.amount / _FEW_ROUNDS)
            yield hit if is_gutted else hit._replace(at_most="info").doubted("may-only-save-time")


def _last_line_with(code: str, edit: Edit) -> int:
    return edit.now.lines[0] + edit.now.text[: edit.now.text.rfind(code)].count("\n")


def _has_another_subject(old: Check, new: Check) -> bool:
    """The result of a call is worked on before it is compared, or no call is made any more."""
    was, now = ("".join(each.claim.subjects[:1]) for each in (old, new))
    is_as_before = (old.claim.kind, old.claim.expected) == (new.claim.kind, new.claim.expected)
    is_wrapped = now != was and was in now and not now.startswith(f"{was}.")
    is_wrapped = is_wrapped and not gives_up_order(was, now)  # which has a finding of its own
    return is_as_before and was.endswith(")") and (is_wrapped or "(" not in now)


def _is_the_same_but_for_values(was: str, now: str) -> bool:
    shapes = {
        "".join(c for c in "".join(code.split('"')[::2]) if not c.isdigit()) for code in (was, now)
    }
    return len(shapes) == 1 or now.lstrip("(").startswith((f"{was}+", f"{was}-"))


def _changes_result(write: Write, check: Check) -> bool:
    claim = check.claim
    is_a_result = "(" in "".join(claim.subjects[:1]) and bool(check.assertion.values_at)
    is_read = any(
        write.target == each or write.target.startswith((f"{each}.", f"{each}["))
        for each in claim.written[:1]
    )
    sides = [f"{each}." for each in claim.written[:2] if claim.kind == "equal"]
    if len(sides) == 2 and any(
        write.target.startswith(one) and write.value.startswith(other)
        for one, other in (sides, sides[::-1])
    ):
        return True  # `want.size = got.size`
    is_set_up = write.target.startswith(("self.", "this.")) or "(" in write.target
    return is_a_result and is_read and not is_set_up and write.target != root_of(write.target)


def _reads_back(write: Write, check: Check) -> bool:
    """Whether one side is what was written, and the other is read from that file."""
    sides = check.claim.subjects
    return len(sides) == 2 and any(
        one in write.value and write.target in other for one, other in (sides, sides[::-1])
    )
