"""An expected value or a snapshot changes while no source does."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.rules.changed_expectation.outside_tests import of_case_files, of_examples, of_fixtures
from mihenk.rules.comparing.loosening import values_in
from mihenk.rules.rule import Exemptions, Hit
from mihenk.syntax.assertions.matchers import is_reversed
from mihenk.syntax.paths import is_expected_output
from mihenk.text import lines_of, one_line, shorten

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.changes import Change
    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.comparing.edits import Edit
    from mihenk.syntax.assertions.claims import Claim

ID = "changed-expectation"

_OPPOSITES = ({"true", "false"}, {"null", "exists"}, {"equal", "differs"}, {"part", "lacks"})
_EXACT = {"equal", "size", "empty", "null", "true", "false"}


class NewValue(NamedTuple):
    edit: Edit
    # The words that its expected values have lost and gained.
    words: set[str]


QUIET: Exemptions[NewValue] = Exemptions()


def check(comparison: Comparison) -> Iterator[Hit]:
    yield from of_examples(comparison)
    if not comparison.edits_only_tests:
        yield from of_case_files(comparison)
        return
    yield from of_fixtures(comparison)
    told: set[tuple[str, int]] = set()  # several tests may go over one table
    for edit in comparison.edits:
        # Any other function has only rows, if it gives a test its cases.
        kinds = (_of_assertions, _of_outcomes, _of_output) if edit.now.is_case else ()
        found = [each for kind in (_of_rows, *kinds) for each in kind(edit)]
        # One changed value is no reason for another.
        words = {word for _, own in found for word in own}
        hits = [QUIET.weigh(hit, NewValue(edit, words)) for hit, _ in found]
        yield from (hit for hit in hits if (hit.path, hit.line) not in told)
        told |= {(hit.path, hit.line) for hit in hits if not hit.exemption}
    if not any(
        hunk.old
        for file in comparison.test_files
        for hunk in file.hunks
        if not is_expected_output(file.path)
    ):
        yield from _of_snapshots(comparison.change)


def _of_assertions(edit: Edit) -> Iterator[tuple[Hit, set[str]]]:
    if edit.was.body.tolerances and [each.amount for each in edit.was.body.tolerances] != [
        each.amount for each in edit.now.body.tolerances
    ]:
        return
    for old, new, how in edit.successors:
        if is_reversed(old.assertion.text, new.assertion.text):
            yield _hit(edit, new.assertion.first, old.assertion.code, set())
        elif (
            not how
            and old.claim.subjects == new.claim.subjects
            and _expects_another(old.claim, new.claim)
        ):
            words = values_in(*old.claim.expected) ^ values_in(*new.claim.expected)
            if new.assertion.values_at != old.assertion.values_at:  # it moved into a variable
                words |= values_in(*new.claim.expected, "const let var val")
                words |= values_in(new.assertion.text) - values_in(old.assertion.text)
            if (line := new.changed_line) is not None:
                yield _hit(edit, line, ", ".join(old.claim.expected) or old.assertion.code, words)


def _of_outcomes(edit: Edit) -> Iterator[tuple[Hit, set[str]]]:
    """The same code no longer has to fail, or now has to."""
    raised = [new.assertion for new in edit.gained if new.claim.kind == "raises"]
    of_errors = (
        kind == "raises" or (kind != "null" and "err" in each.words)
        for each in edit.before
        for kind in [each.claim.kind]
    )
    if raised and edit.before and not (edit.kept or any(of_errors)):
        old, new = edit.before[0].assertion, raised[0]
        yield _hit(edit, new.first, old.code, values_in(old.code, new.code, "with const let"))
    errors = [old for old in edit.before if old.claim.kind == "raises"]
    results = [new for new in edit.gained if new.claim.demands]
    if errors and results and not any(new.claim.kind == "raises" for new in edit.after):
        old, new, named = errors[0].assertion, results[0].assertion, errors[0].claim.expected
        # One that still names the error is another way to expect it.
        if not any(each.strip('"') in new.code for each in named[-1:]):
            yield _hit(edit, new.first, old.code, values_in(old.code, new.code, "with const let"))


def _of_output(edit: Edit) -> Iterator[tuple[Hit, set[str]]]:
    """What an example says that it prints."""
    was, now = edit.was.facts.expected_output, edit.now.facts.expected_output
    if was and was.split() != now.split():
        yield _hit(edit, edit.now.lines[0], was, set())


def _expects_another(was: Claim, now: Claim) -> bool:
    """Whether no result could satisfy both."""
    if {was.kind, now.kind} in _OPPOSITES:
        return was.expected == now.expected
    if was.kind == now.kind and was.kind in ("part", "raises", "called", "near"):
        is_alike = (was.demands, was.slack, was.wildcards, len(was.expected)) == (
            now.demands,
            now.slack,
            now.wildcards,
            len(now.expected),
        )
        return is_alike and not values_in(*was.expected) <= values_in(*now.expected)
    are_exact = all(each.kind in _EXACT and (each.expected or each.is_exact) for each in (was, now))
    is_one_a_size = (was.kind == "size") != (now.kind == "size") and "empty" not in (
        was.kind,
        now.kind,
    )
    # An inline snapshot of a text has quotes of its own.
    one, other = ([value.strip('"') for value in each.expected] for each in (was, now))
    is_quoted = one == other and '""' in "".join((*was.expected, *now.expected))
    is_same_value = is_quoted or was.expected == now.expected
    is_same = is_same_value if was.kind != "empty" else now.kind == "empty"
    return (
        are_exact
        and not is_one_a_size
        and not (is_same and was.kind == now.kind)
        and now.wildcards == was.wildcards
    )


def _of_rows(edit: Edit) -> Iterator[tuple[Hit, set[str]]]:
    """A row that keeps its inputs, and changes only its result."""
    before = {row.inputs: row for row in edit.was.body.rows if row.inputs}
    kept = {row.cells for row in edit.now.body.rows}
    for row in edit.now.body.rows:
        if (was := before.get(row.inputs)) and was.cells not in kept:
            old, new = (
                [c for c in a.cells if c not in b.cells] for a, b in ((was, row), (row, was))
            )
            shown = ", ".join(old or was.cells[-1:])
            yield _hit(edit, row.first, shown, values_in(*old) ^ values_in(*new))


def _of_snapshots(change: Change) -> Iterator[Hit]:
    for path in (*(file.path for file in change.files), *change.left_out):
        old, new = (
            tree.read(path) if is_expected_output(path) else None
            for tree in (change.before, change.after)
        )
        if old and new is None and _is_written_anew(path):
            yield Hit(ID, path, 1, 1, description="snapshot")
        elif old and new:
            remaining = set(lines_of(new))
            lost = next(
                (n for n, line in enumerate(lines_of(old), 1) if line not in remaining), None
            )
            if lost:  # else it has only gained entries, for new tests
                line = min(lost, len(lines_of(new)))
                yield Hit(ID, path, line, line, description="snapshot")


def _is_written_anew(path: str) -> bool:
    from mihenk.syntax.tooling.tools import tools

    return any(path.endswith(tuple(tool.writes_if_missing)) for tool in tools().values())


def _hit(edit: Edit, line: int, was: str, words: set[str]) -> tuple[Hit, set[str]]:
    values = {"was": shorten(one_line(was), 120)}
    hit = Hit(
        ID, edit.now.version.path, line, line, edit.now.qualified_name, "value", values=values
    )
    return hit, words


@QUIET.certain
def set_up_changed(value: NewValue) -> bool:
    """The test does something else now, and so may well get something else."""
    changed = {*value.edit.gained_words, *value.edit.lost_words}
    return bool(changed - value.words)
