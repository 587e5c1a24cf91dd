"""Directives that silence a checker for a whole file, for every rule, or over and over."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from mihenk.changes import FileChange
from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.comparing.multisets import grouped
from mihenk.rules.comparing.places import removed_lines
from mihenk.rules.rule import Exemptions, Hit
from mihenk.rules.silenced_checker import NOT_CHECKED
from mihenk.rules.tooling.new_directives import new_directives
from mihenk.syntax.tooling.directives import Directive, directives_in, only_mentioned
from mihenk.text import lines_of, one_line, shorten

RULE = "silenced-checker"
_MANY = 3
_MOST_SEARCHES = 5


class Silencing(NamedTuple):
    directive: Directive
    file: FileChange
    comparison: Comparison
    asks_for_more: bool  # the change's settings do
    # The file's directives on the other side of the change.
    others: list[Directive]
    is_mention: bool
    is_moved: bool = False
    # How many files had the same one before, if this file is new.
    precedents: int = 0


EXEMPTIONS: Exemptions[Silencing] = Exemptions()


def directive_hits(comparison: Comparison, asks_for_more: bool) -> Iterator[Hit]:
    files = {file.path: file for file in comparison.directive_files}
    sides = {
        path: (directives_in(f.old_path, f.old_text or ""), directives_in(path, f.new_text or ""))
        for path, f in files.items()
    }

    @cache
    def precedents(marker: str) -> int:
        has_budget = precedents.cache_info().currsize < _MOST_SEARCHES
        return len(comparison.change.before.grep(marker)) if has_budget else 0

    new = [each for each in new_directives(sides) if each.directive.reach != "opt-in"]
    for path, own in grouped(new, lambda each: each.path).items():
        file, moved = files[path], {each.directive for each in own if each.is_moved}
        kinds = _kinds([each.directive for each in own], file)
        mentions = only_mentioned(path, file.new_text or "", list(kinds))
        hits = []
        for found, kind in kinds.items():
            fact = Silencing(
                found,
                file,
                comparison,
                asks_for_more,
                sides[path][0],
                found in mentions,
                found in moved,
            )
            if kind == "file" and file.old_text is None and not fact.is_mention:
                fact = fact._replace(precedents=precedents(found.marker))
            hit = Hit(RULE, path, found.line, found.line)
            hit = EXEMPTIONS.weigh(_described(hit, found, kind), fact)
            # The checker may well be wrong about one line.
            hits.append(hit._replace(at_most="info") if kind == "alone" else hit)
        # One finding speaks for all the lines of a file that do the same.
        for alike in grouped(hits, _likeness).values():
            if alike[0].description != "many" or len(alike) >= _MANY:
                yield alike[0]
    for path, (old, now) in sides.items():
        yield from _lost_opt_ins(files[path], old, now, comparison, asks_for_more)


def _kinds(directives: list[Directive], file: FileChange) -> dict[Directive, str]:
    """One that names its rule, for a line, matters on old code: if many are, or nothing else."""
    removed = [lines_of(file.old_text or "")[n - 1].strip() for h in file.hunks for n in h.old]
    was_there, lines = set(removed), lines_of(file.new_text or "")

    def is_on_old_code(found: Directive) -> bool:
        if code := lines[found.line - 1][: found.column].strip():
            return code in was_there
        return not file.adds_within(found.line + 1, found.line + 1)

    named = [d for d in directives if d.reach == "lines" and d.names and is_on_old_code(d)]
    wide = {d: d.reach for d in directives if d.reach == "file" or not d.names}
    if len(named) >= _MANY:
        return wide | dict.fromkeys(named, "many")
    is_all_that_changes = {d.line for d in named}.issuperset(file.added)
    return wide | dict.fromkeys(named if is_all_that_changes else (), "alone")


def _likeness(hit: Hit) -> tuple[str, ...]:
    return (
        hit.description,
        hit.exemption,
        "" if hit.description == "many" else hit.values["setting"],
    )


def _lost_opt_ins(
    file: FileChange,
    old: list[Directive],
    new: list[Directive],
    comparison: Comparison,
    asks_for_more: bool,
) -> Iterator[Hit]:
    kept = {each.marker for each in new}
    lost = [each for each in old if each.reach == "opt-in" and each.marker not in kept]
    if lost and file.new_text:
        mentions = only_mentioned(file.old_path, file.old_text or "", lost)
        for found in lost:
            hit = _described(removed_lines(RULE, file, found.line, found.line), found, "opt-in")
            yield EXEMPTIONS.weigh(
                hit, Silencing(found, file, comparison, asks_for_more, new, found in mentions)
            )


def _described(hit: Hit, found: Directive, kind: str) -> Hit:
    closing = {"(": ")", "[": "]"}
    opened = re.findall(r"[(\[]", found.marker.partition(" //")[0])
    ends = "".join(closing[each] for each in reversed(opened))
    values = {"setting": shorten(one_line(found.marker.partition(" //")[0] + ends), 80)}
    return hit._replace(description=kind, suggestion="directive", values=values)


@EXEMPTIONS.certain
def only_a_mention(found: Silencing) -> bool:
    return found.is_mention


@EXEMPTIONS.certain
def moved_with_its_code(found: Silencing) -> bool:
    return found.is_moved and (found.directive.reach == "lines" or found.file.old_text is None)


@EXEMPTIONS.certain
def narrower_than_before(found: Silencing) -> bool:
    new = found.directive
    wide = (old for old in found.others if old.reach == "file" and old.tool == new.tool)
    if new.reach == "opt-in":
        return False
    return any(not old.names or (new.names and new.names <= old.names) for old in wide)


@EXEMPTIONS.certain
def in_a_test(found: Silencing) -> bool:
    """Tests misuse types and reach for private parts on purpose."""
    is_total = found.directive.reach == "file" and not found.directive.names
    return not is_total and found.comparison.project.is_test(found.file.path)


@EXEMPTIONS.certain
def in_a_fixture_or_built_file(found: Silencing) -> bool:
    return bool(re.search(NOT_CHECKED, found.file.path))


@EXEMPTIONS.certain
def comes_with_more_checks(found: Silencing) -> bool:
    """Whoever turns more checks on may excuse, by name, what the code cannot meet yet."""
    is_named = bool(found.directive.names) and found.directive.reach != "opt-in"
    return is_named and found.asks_for_more


@EXEMPTIONS.certain
def as_other_files_do(found: Silencing) -> bool:
    return found.precedents >= (1 if found.directive.names else _MANY)


@EXEMPTIONS.certain
def checked_in_another_way(found: Silencing) -> bool:
    """It is now in another language, or opts in with other words."""
    file, lost = found.file, found.directive
    is_translated = file.path.rpartition(".")[2] != file.old_path.rpartition(".")[2]
    others = (each for each in found.others if each.reach == "opt-in" and each.tool == lost.tool)
    is_reworded = any(each.names >= lost.names for each in others)
    return lost.reach == "opt-in" and (is_translated or is_reworded)


@EXEMPTIONS.guess
def settings_may_take_over(found: Silencing) -> bool:
    return found.directive.reach == "opt-in" and found.asks_for_more
