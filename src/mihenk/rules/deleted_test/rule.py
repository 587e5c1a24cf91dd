"""A test is gone, and neither its checks nor the code that it tested went too."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

from mihenk.rules.comparing.multisets import grouped
from mihenk.rules.comparing.places import removed_lines
from mihenk.rules.comparing.words import uses
from mihenk.syntax import language_name
from mihenk.syntax.paths import is_collected_path
from mihenk.text import one_line, shorten

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.changes import Change, FileChange
    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.comparing.units import Unit, Version
    from mihenk.rules.deleted_test.exemptions import Search
    from mihenk.rules.rule import Hit
    from mihenk.syntax.facts.tables import Row

ID = "deleted-test"


def check(comparison: Comparison) -> Iterator[Hit]:
    if comparison.case_files:
        from mihenk.rules.deleted_test.case_files import lost_cases

        yield from lost_cases(comparison)
    if comparison.shrunk_module_lists:
        from mihenk.rules.deleted_test.lost_modules import lost_modules

        yield from lost_modules(comparison)
    survivors = {version.file.path: version for version in comparison.pairing.new}
    missing: list[tuple[list[Unit], Version | None]] = []
    for old in comparison.pairing.old:
        new, file = survivors.get(old.file.path), old.file
        if new and old.cases and _is_renamed_out_of_the_runs(file, comparison.change):
            yield _hit(old.cases, "uncollected")
            continue
        yield from _out_of_sight(old)
        gone = [unit for unit in old.cases if _is_missing(unit)]
        idle = _idle_functions(new) if new and gone else {}
        yield from (_at(idle[unit.tokens], unit) for unit in gone if unit.tokens in idle)
        if gone := [unit for unit in gone if unit.tokens not in idle]:
            missing.append((gone, new))
    shorter = [
        (was, now)
        for was, now in comparison.pairing.edited
        if len(now.body.rows) < len(was.body.rows)
    ]
    if comparison.edits_only_tests:
        yield from (hit for each in comparison.pairing.edited for hit in _swapped_rows(*each))
    if missing or shorter:
        from mihenk.rules.deleted_test.exemptions import Search

        search = Search(comparison)
        yield from (hit for each in missing for hit in _lost_tests(search, *each))
        # Several tests may go over one table.
        rows = [hit for each in shorter for hit in _lost_rows(search, *each)]
        yield from {(hit.path, hit.line, hit.removed): hit for hit in rows[::-1]}.values()


def _is_renamed_out_of_the_runs(file: FileChange, change: Change) -> bool:
    if file.path == file.old_path or not is_collected_path(file.old_path):
        return False
    from mihenk.syntax.tooling.exclusions import is_excluded_from_runs

    return not is_collected_path(file.path) or (
        is_excluded_from_runs(file.path, change.after)
        and not is_excluded_from_runs(file.old_path, change.before)
    )


def _lost_tests(search: Search, missing: list[Unit], new: Version | None) -> Iterator[Hit]:
    """One hit for the tests that stood together, and that share their exemption or have none."""
    file = missing[0].version.file
    weighed = [
        (unit, search.weigh_test(_hit([unit], "one"), unit, missing, new)) for unit in missing
    ]
    is_put_aside = file.new_text is not None and not language_name(file.path)  # `a_test.py.off`
    place_of = (lambda _line: 0) if is_put_aside else file.nearest_line
    places = grouped(weighed, lambda pair: (place_of(pair[0].lines[0]), pair[1].exemption))
    for group in places.values():
        units, hits = zip(*group, strict=True)
        together = _hit(units, "uncollected" if is_put_aside else "several" if units[1:] else "one")
        yield together._replace(exemption=hits[0].exemption, is_doubtful=hits[0].is_doubtful)


def _lost_rows(search: Search, was: Unit, now: Unit) -> Iterator[Hit]:
    kept = {row.cells for row in now.body.rows}
    values = {row.values for row in now.body.rows}
    lost = [row for row in was.body.rows if row.values not in values]
    if not kept or not kept <= {row.cells for row in was.body.rows}:
        return  # the table was rewritten, or is out of our sight
    for row in {row.first: row for row in lost[::-1]}.values():
        yield search.weigh_row(_row_hit(was, now, row), row, now)


def _swapped_rows(was: Unit, now: Unit) -> Iterator[Hit]:
    """Cases that give way to other inputs and results, in a table that otherwise stays."""
    old, new = was.body.rows, now.body.rows
    before, after = ({row.cells for row in rows} for rows in (old, new))
    if len(new) >= len(old) and before & after:
        kept = {part for cells in after - before for part in (cells[:-1], cells[1:])}
        for row in (each for each in old if each.cells not in after):
            if row.cells[1:] and kept.isdisjoint((row.cells[:-1], row.cells[1:])):
                yield (
                    _row_hit(was, now, row).doubted("may-be-a-better-case")._replace(at_most="low")
                )


def _row_hit(was: Unit, now: Unit, row: Row) -> Hit:
    hit = removed_lines(ID, was.version.file, row.first, row.last)
    values = {"name": shorten(one_line(now.name), 80)}
    return hit._replace(scope=now.qualified_name, description="case", values=values)


def _is_missing(unit: Unit) -> bool:
    """Whether it has no twin, and checked something while it was there."""
    facts = unit.facts
    if unit.twin or not facts.body_span or not unit.tokens or facts.checks_nothing_by_design:
        return False
    goes_with_parent = unit.parent and unit.parent.is_case and not unit.parent.twin
    return (
        facts.is_collected
        and not goes_with_parent
        and not any(mark.is_whole for mark in unit.marks("skip"))
    )


def _out_of_sight(old: Version) -> Iterator[Hit]:
    """Tests that still look like tests, but that their runner now passes over."""
    hidden = [
        u for u in old.cases if u.twin and u.facts.is_collected and not u.twin.facts.is_collected
    ]
    for _, group in groupby(hidden, lambda unit: unit.facts.suite_name):
        first = next(group)
        yield _at(first.twin or first, first)


def _idle_functions(version: Version) -> dict[tuple[str, ...], Unit]:
    """By body. A test without its annotation or its prefix is a function that nothing calls."""
    new_helpers = (unit for unit in version.units if unit.is_helper and not unit.twin)
    return {
        unit.tokens: unit for unit in new_helpers if uses(version.path, version.text)[unit.name] < 2
    }


def _at(place: Unit, unit: Unit) -> Hit:
    line = place.lines[0]
    return _hit([unit], "uncollected")._replace(
        path=place.version.file.path, line=line, line_end=line
    )


def _hit(units: Sequence[Unit], description: str) -> Hit:
    first = units[0]
    hit = removed_lines(ID, first.version.file, *first.lines)
    values = {"name": shorten(one_line(first.name), 80), "others": f"{len(units) - 1:,}"}
    scope = " | ".join(unit.qualified_name for unit in units)
    return hit._replace(scope=scope, description=description, values=values)
