"""Cases that are dropped from a file of data."""

from collections.abc import Iterator
from typing import NamedTuple

from mihenk.changes import FileChange
from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.comparing.places import removed_lines
from mihenk.rules.rule import Exemptions, Hit
from mihenk.syntax.paths import is_prose, is_test_data
from mihenk.syntax.tooling.case_files import Case, cases_in, readers_of


class LostCase(NamedTuple):
    case: Case
    file: FileChange
    comparison: Comparison


QUIET: Exemptions[LostCase] = Exemptions()


def lost_cases(comparison: Comparison) -> Iterator[Hit]:
    """One hit for each file that has fewer, and no other ones."""
    files = [each for each in comparison.case_files if any(hunk.old for hunk in each.hunks)]
    readers = readers_of(
        [f.path for f in files], comparison.change.after, comparison.project.is_test
    )
    for file in files:
        reader = readers.get(file.path, "")
        old = cases_in(file.old_path, file.old_text or "", reader)
        new = cases_in(file.path, file.new_text or "", reader) if old else ()
        kept = {case.values for case in new}
        if kept and kept < {case.values for case in old}:
            lost = next(case for case in old if case.values not in kept)
            hit = removed_lines("deleted-test", file, lost.first, lost.last)
            hit = hit._replace(description="case", values={"name": file.path.rpartition("/")[2]})
            yield QUIET.weigh(hit, LostCase(lost, file, comparison))


@QUIET.certain
def case_in_another_file(lost: LostCase) -> bool:
    """Of data or of tests, that has gained lines."""
    others = (f for f in lost.comparison.change.files if f.added and f is not lost.file)
    texts = (
        file.new_text or ""
        for file in others
        if is_test_data(file.path) or lost.comparison.project.is_test(file.path)
    )
    return any(all(value in text for _, value in lost.case.values) for text in texts)


@QUIET.guess
def case_may_go_with_code(lost: LostCase) -> bool:
    files = lost.comparison.source_files
    return any(not (is_test_data(file.path) or is_prose(file.path)) for file in files)
