"""Expected values that stand outside any test: in a docstring, a fixture or a file of cases."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.comparing.places import added_line
from mihenk.rules.rule import Hit
from mihenk.syntax.doc_tests import changed_results
from mihenk.syntax.paths import is_prose
from mihenk.text import shorten

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.changes import FileChange
    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.syntax.tooling.case_files import Case


def of_examples(comparison: Comparison) -> Iterator[Hit]:
    files = [file for file in comparison.source_files if not is_prose(file.path)]
    if all(map(changed_results, files)) and all(map(is_prose, comparison.change.left_out)):
        yield from (_hit(file, *each) for file in files for each in changed_results(file))


def of_fixtures(comparison: Comparison) -> Iterator[Hit]:
    """If the file changes in nothing else, as the tests may otherwise do something new."""
    for file in comparison.edited_test_files:
        if "fixture" in (file.old_text or "") and file.new_text:
            from mihenk.syntax.facts.expected_values import expected_values_in

            old, new = (
                expected_values_in(file.path, text or "") for text in (file.old_text, file.new_text)
            )
            if old.values and old.rest == new.rest:
                for was, now in zip(old.values, new.values, strict=False):
                    if was.code != now.code:
                        yield _hit(file, added_line(file, now.line), was.code)


def of_case_files(comparison: Comparison) -> Iterator[Hit]:
    """A case that keeps all its values but its result."""
    paths = (*(file.path for file in comparison.change.files), *comparison.change.left_out)
    if not 0 < sum(not is_prose(path) for path in paths) <= len(comparison.case_files):
        return
    from mihenk.syntax.tooling.case_files import as_one_case, cases_in, readers_of

    edited = [file.path for file in comparison.case_files]
    readers = readers_of(edited, comparison.change.after, comparison.project.is_test)
    for file in comparison.case_files:
        texts = file.old_text or "", file.new_text or ""
        reader = readers.get(file.path, "")
        old, new = (
            cases_in(file.path, text, reader) or as_one_case(file.path, text) for text in texts
        )
        yield from _with_another_result(file, old, new)


def _with_another_result(
    file: FileChange, old: Sequence[Case], new: Sequence[Case]
) -> Iterator[Hit]:
    kept = {case.values for case in new}
    before = {case.inputs: case for case in old if case.inputs and case.values not in kept}
    for case in new:
        if (was := before.get(case.inputs)) and was.values - case.values:
            lost = ", ".join(sorted(value for _, value in was.values - case.values))
            yield _hit(file, added_line(file, case.first), lost)


def _hit(file: FileChange, line: int, was: str) -> Hit:
    values = {"was": shorten(was, 120)}
    return Hit("changed-expectation", file.path, line, line, description="value", values=values)
