"""`deleted-test`: a test is gone, and neither its checks nor the code that it tested went too."""

from __future__ import annotations

import re
from itertools import groupby
from typing import TYPE_CHECKING

from mihenk.languages.tables import rows_of
from mihenk.languages.tree import lines
from mihenk.rules.comparing.collection import is_file_collected
from mihenk.rules.comparing.places import removed_lines
from mihenk.rules.comparing.successors import Copies, NewTestCode, Remains
from mihenk.rules.comparing.words import bare, tokens, uses
from mihenk.text import lines_of, one_line, shorten

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.changes import FileChange
    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.comparing.units import Unit, Version
    from mihenk.rules.rule import Hit

RULE = "deleted-test"

# From this many missing tests on, what became of most of them speaks for the others.
_SEVERAL = 3
# All that a test needs in order to pass without checking anything.
_EMPTY_WORD = r"(?i)test\w*|def|self|pass|it|expect|assert|tobe|asserttrue|true|1"


def check(comparison: Comparison) -> Iterator[Hit]:
    search = _Search(comparison)
    survivors = {version.file.path: version for version in comparison.pairing.new}
    for old in comparison.pairing.old:
        new = survivors.get(old.file.path)
        if new and old.cases and is_file_collected(old) and not is_file_collected(new):
            yield _hit(old.cases, "uncollected")
            continue
        yield from _out_of_sight(old)
        if missing := [unit for unit in old.cases if _is_missing(unit)]:
            yield from search.lost_tests(missing, new)
    for was, now in comparison.pairing.edited:
        yield from search.lost_rows(was, now)


class _Search:
    def __init__(self, comparison: Comparison) -> None:
        self._removed_code = comparison.removed_code
        self._new_code = NewTestCode(comparison.pairing)
        self._added_lines = sum(map(_telling_lines, comparison.all_test_files))
        self._copies = Copies(comparison.change.after)

    def lost_tests(self, missing: list[Unit], new: Version | None) -> Iterator[Hit]:
        """`missing` are tests of one file that have no twin, and `new` what is left of it."""
        file = missing[0].version.file
        idle = _idle_functions(new) if new else {}
        yield from (_at(idle[unit.tokens], unit) for unit in missing if unit.tokens in idle)
        missing = [unit for unit in missing if unit.tokens not in idle]
        if self._removed_code.was_subject_of(file.old_path):
            return
        lost = [unit for unit in missing if not self._went_with_code(unit, new)]
        if len(missing) >= _SEVERAL and 2 * len(lost) < len(missing):
            return
        lost = [u for u in _not_in(new, lost) if not self._new_code.takes_over(u)]
        if new and len(missing) >= _SEVERAL and _fresh_cases(new) >= len(missing):
            return  # the file was rewritten
        lost = [unit for unit in lost if not self._copies.hold(unit)]
        for _, group in groupby(lost, lambda unit: file.nearest_line(unit.lines[0])):
            together = list(group)
            hit = _hit(together, "several" if together[1:] else "one")
            hit = self._removed_code.may_explain(hit)
            yield hit._replace(is_doubtful=True) if self._may_live_on(together) else hit

    def lost_rows(self, was: Unit, now: Unit) -> Iterator[Hit]:
        if not (0 < now.row_count < was.row_count and was.test and now.test):
            return
        old, new = rows_of(was.version.source, was.test), rows_of(now.version.source, now.test)
        path = was.version.path
        kept = {tokens(path, row.text()) for row in new}
        if not kept <= {tokens(path, row.text()) for row in old}:
            return  # the table was rewritten
        for row in old:
            words = tokens(path, row.text())
            if words in kept or self._new_code.has_all(words):
                continue
            if not self._is_about_removed_code(words, now.version):
                hit = removed_lines(RULE, was.version.file, *lines(row))
                values = {"name": shorten(one_line(now.name), 80)}
                hit = hit._replace(scope=now.qualified_name, description="case", values=values)
                yield self._removed_code.may_explain(hit)

    def _may_live_on(self, lost: Sequence[Unit]) -> bool:
        """Whether the change adds test code that may have taken these tests in."""
        length = sum(unit.lines[1] - unit.lines[0] + 1 for unit in lost)
        return 2 * self._added_lines >= length or all(map(self._new_code.resembles, lost))

    def _went_with_code(self, unit: Unit, new: Version | None) -> bool:
        used = [*unit.words, unit.name, *unit.name.split(), *filter(None, [unit.suite_name])]
        return self._is_about_removed_code(used, new) or self._removed_code.lost_a_branch_under(
            unit
        )

    def _is_about_removed_code(self, used: Sequence[str], survivor: Version | None) -> bool:
        code = self._removed_code
        kept = code.words_kept_in(survivor)
        own = (word for word in used if bare(word) not in kept)
        return code.was_used_by(used, survivor) or code.lost_a_use_of(own)


def _not_in(new: Version | None, units: list[Unit]) -> list[Unit]:
    """Less duplicates and bodies that moved. Lines that another test always had are neither."""
    if not new or not units:
        return units
    before, after = Remains(units[0].version.tokens), Remains(new.tokens)
    bodies = {unit.tokens for unit in new.cases}
    return [
        unit
        for unit in units
        if unit.tokens not in bodies and after.count(unit) < max(1, before.count(unit))
    ]


def _is_missing(unit: Unit) -> bool:
    """Whether it has no twin, and checked something while it was there."""
    if unit.twin or not unit.has_body or not unit.tokens or unit.name.startswith("Benchmark"):
        return False
    if unit.name.startswith("Example") and not re.search(r"(?i)// .*output:", unit.text):
        return False  # Go only compiles it
    goes_with_parent = unit.parent and unit.parent.is_case and not unit.parent.twin
    return not goes_with_parent and not any(mark.is_whole for mark in unit.marks("skip"))


def _out_of_sight(old: Version) -> Iterator[Hit]:
    """Tests that still look like tests, but that their runner now passes over."""
    hidden = [u for u in old.cases if u.twin and u.is_collected and not u.twin.is_collected]
    for _, group in groupby(hidden, lambda unit: unit.suite_name):
        first = next(group)
        yield _at(first.twin or first, first)


def _idle_functions(version: Version) -> dict[tuple[str, ...], Unit]:
    """By body. A test without its annotation or its prefix is a function that nothing calls."""
    new_helpers = (unit for unit in version.units if unit.is_helper and not unit.twin)
    return {
        unit.tokens: unit for unit in new_helpers if uses(version.path, version.text)[unit.name] < 2
    }


def _fresh_cases(version: Version) -> int:
    return sum(not unit.twin and _says_something(unit.tokens) for unit in version.cases)


def _telling_lines(file: FileChange) -> int:
    """How many lines the change adds to it, if they are more than comments and empty tests."""
    text = lines_of(file.new_text or "")
    added = (tokens(file.path, text[number - 1]) for number in file.added)
    return len(file.added) if any(map(_says_something, added)) else 0


def _says_something(words: Sequence[str]) -> bool:
    return any(not re.fullmatch(_EMPTY_WORD, word) for word in words)


def _at(place: Unit, unit: Unit) -> Hit:
    line = place.lines[0]
    return _hit([unit], "uncollected")._replace(
        path=place.version.file.path, line=line, line_end=line
    )


def _hit(units: Sequence[Unit], description: str) -> Hit:
    first = units[0]
    hit = removed_lines(RULE, first.version.file, *first.lines)
    values = {"name": shorten(one_line(first.name), 80), "others": f"{len(units) - 1:,}"}
    scope = " | ".join(unit.qualified_name for unit in units)
    return hit._replace(scope=scope, description=description, values=values)
