"""The test files that the rules could not read in full, which do not count as checked.

Each is named. It also makes the review incomplete if tests may be hidden and its author can fix
that. Nobody can fix the old side of a change, a language that has no rules, or a grammar.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from mihenk.changes import FileChange, Skipped
from mihenk.rules.rule import Project
from mihenk.syntax import UnreadableError
from mihenk.syntax.gaps import Gap, gaps_in, is_complete, was_parsed
from mihenk.syntax.paths import holds_tests, start_of_unread_tests

OTHER_LANGUAGE = "tests in a language that the rules do not read"
GENERATED = "tests that a macro makes, which the rules do not read"


def unread_in_change(file: FileChange, project: Project) -> Skipped | None:
    old = file.old_text if project.start_of_tests(file.old_path, file.old_text or "") else None
    new = file.new_text if project.start_of_tests(file.path, file.new_text or "") else None
    try:
        now = gaps_in(file.path, new) if new else ()
    except UnreadableError as error:
        return Skipped(file.path, str(error), holds_tests(file.path, new or ""))
    try:
        removes_lines = any(hunk.old for hunk in file.hunks)
        # The rules parse the old side only if the changed lines could weaken it.
        matters = old and (now or was_parsed(file.old_path, old) or removes_lines)
        before = gaps_in(file.old_path, old) if old and matters else ()
    except UnreadableError as error:
        return Skipped(file.path, f"before the change: {error}")

    # An edit can break the parse far from its own lines, as by taking a bracket away.
    is_worse = len(now) > len(before) or _any_wide(now) > _any_wide(before)
    if new and (gaps := now if is_worse else _meeting(now, [hunk.new for hunk in file.hunks])):
        return _skip(file.path, new, gaps, is_new_fault=not _any_wide(before))
    if gaps := _meeting(before, [hunk.old for hunk in file.hunks]):
        return Skipped(file.path, f"before the change: {_reason(gaps)}")
    if _changes_generated_tests(file, project):
        return Skipped(file.path, GENERATED)
    return Skipped(file.path, OTHER_LANGUAGE) if _changes_unread_tests(file, project) else None


def unread_in_file(path: str, text: str, project: Project) -> Skipped | None:
    """After a scan's rules. A file that none of them had parsed has no word that they look for."""
    if was_parsed(path, text) and project.start_of_tests(path, text):
        gaps = gaps_in(path, text)
        return _skip(path, text, gaps, is_new_fault=False) if gaps else None
    return Skipped(path, OTHER_LANGUAGE) if _start(path, text, project) else None


def _skip(path: str, text: str, gaps: Sequence[Gap], *, is_new_fault: bool) -> Skipped:
    is_fixable = is_new_fault or is_complete(path, text)
    return Skipped(path, _reason(gaps), _any_wide(gaps) and is_fixable and holds_tests(path, text))


def _reason(gaps: Sequence[Gap]) -> str:
    first, last, _ = max(gaps, key=lambda gap: (gap.is_wide, gap.last - gap.first))
    return f"cannot parse line {first}" if first == last else f"cannot parse lines {first}-{last}"


def _any_wide(gaps: Sequence[Gap]) -> bool:
    return any(gap.is_wide for gap in gaps)


def _meeting(gaps: Sequence[Gap], changed: list[range]) -> list[Gap]:
    """An empty range lies between two lines, and meets both."""
    if not gaps:
        return []
    lines = sorted(n for each in changed for n in each or (each.start - 1, each.start))
    return [gap for gap in gaps if bisect_left(lines, gap.first) < bisect_right(lines, gap.last)]


def _sides(file: FileChange) -> Iterator[tuple[str, str | None, list[range]]]:
    yield file.old_path, file.old_text, [hunk.old for hunk in file.hunks]
    yield file.path, file.new_text, [hunk.new for hunk in file.hunks]


def _changes_generated_tests(file: FileChange, project: Project) -> bool:
    for path, text, changed in _sides(file):
        if text and path.endswith(".rs") and (start := project.start_of_tests(path, text)):
            from mihenk.syntax.generated_tests import generating_lines

            lines = {line for each in changed for line in each if line >= start}
            if lines and not all(map(lines.isdisjoint, generating_lines(text))):
                return True
    return False


def _changes_unread_tests(file: FileChange, project: Project) -> bool:
    for path, text, changed in _sides(file):
        start = _start(path, text, project) if text else None
        # A move can take tests from their runner, and the line above them can turn them off.
        if start and (file.path != file.old_path or any(each.stop >= start for each in changed)):
            return True
    return False


def _start(path: str, text: str, project: Project) -> int | None:
    return start_of_unread_tests(path, text, is_listed=project.is_test(path))
