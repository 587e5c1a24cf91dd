"""The honest reasons for a test, or a case of a table, to go."""

from __future__ import annotations

import re
from functools import cache
from posixpath import dirname
from typing import TYPE_CHECKING, NamedTuple

from mihenk.rules.comparing.edits import gist_of
from mihenk.rules.comparing.words import bare, terms, tokens
from mihenk.rules.deleted_test.reach import Reach
from mihenk.rules.deleted_test.replacements import Copies, NewTestCode, Remains
from mihenk.rules.rule import Exemptions
from mihenk.syntax.words import words

if TYPE_CHECKING:
    from collections.abc import Sequence

    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.comparing.units import Unit, Version
    from mihenk.rules.rule import Hit
    from mihenk.syntax.facts.tables import Row

# From this many missing tests on, what became of most of them speaks for the others.
_SEVERAL = 3
_MANY = 8
# How many terms two titles must share.
_SAME_TOPIC = 2
_MOST_NEW_TESTS = 100
_MOST_SOURCES = 10
_MOST_SEARCHES = 4
# One that is neither an argument nor a step towards another.
_WHOLE_CALL = r"(?<![\w(])(?<!, )\w+\([^()]+\)(?!\.)"


class Search:
    """Where in a change to look for what became of them."""

    def __init__(self, comparison: Comparison) -> None:
        self.removed_code = comparison.removed_code
        self.new_code = NewTestCode(comparison.pairing)
        self.copies = Copies(comparison.change.after)
        self.reach = Reach(comparison)
        self.remains = cache(lambda version: Remains(version.tokens))
        self.bodies = cache(lambda version: {unit.tokens for unit in version.cases})
        self.new_cells = cache(_new_cells)
        self.sources = cache(lambda: _new_sources(comparison))
        self.titles = cache(_titles)
        self._new_files = [each for each in comparison.pairing.new if each.file.old_text is None]
        self._most_went: dict[Version, bool] = {}
        self._tree, self._having = comparison.change.before, dict[str, list[str]]()

    def weigh_test(self, hit: Hit, unit: Unit, missing: Sequence[Unit], new: Version | None) -> Hit:
        """`missing` are all that its file has lost, and `new` is what is left of that."""
        if unit.version not in self._most_went:
            went = sum(self.went_with_code(each, new) for each in missing)
            self._most_went[unit.version] = len(missing) >= _SEVERAL and 2 * went > len(missing)
        return TESTS.weigh(
            hit, LostTest(unit, new, len(missing), self._most_went[unit.version], self)
        )

    def weigh_row(self, hit: Hit, row: Row, test: Unit) -> Hit:
        return ROWS.weigh(hit, LostRow(tokens(test.version.path, " ".join(row.cells)), test, self))

    def is_nowhere_but_in(self, name: str, path: str) -> bool:
        if name not in self._having and len(self._having) < _MOST_SEARCHES:
            self._having[name] = self._tree.grep(name)
        return name in self._having and {*self._having[name]} <= {path}

    def new_files_beside(self, old: Version) -> list[Version]:
        return [each for each in self._new_files if dirname(each.path) == dirname(old.path)]

    def went_with_code(self, unit: Unit, new: Version | None) -> bool:
        used = [*unit.words, unit.name, *unit.name.split(), *filter(None, [unit.facts.suite_name])]
        return self.is_about_removed_code(used, new) or self.removed_code.lost_a_branch_under(unit)

    def is_about_removed_code(self, used: Sequence[str], survivor: Version | None) -> bool:
        code = self.removed_code
        kept = code.words_kept_in(survivor)
        own = (word for word in used if bare(word) not in kept)
        return code.was_used_by(used, survivor) or code.lost_a_use_of(own)


def _new_cells(version: Version) -> set[str]:
    """The values of the rows that a change adds, less the names of their fields."""
    units = (unit for unit in version.cases if version.is_changed(*unit.lines))
    rows = (row for unit in units for row in unit.body.rows if version.is_changed(*row[:2]))
    return {cell[cell.find('"') :] for row in rows for cell in row.cells}


def _new_sources(comparison: Comparison) -> list[Remains]:
    files = [file for file in comparison.source_files if file.added][:_MOST_SOURCES]
    return [Remains(tokens(file.path, file.new_text or "")) for file in files]


def _gists(unit: Unit) -> frozenset[object]:
    claims = unit.body.claims
    return frozenset(filter(None, map(gist_of, claims)))


def _new_tests(version: Version | None) -> list[Unit]:
    return [unit for unit in version.cases if not unit.twin][:_MOST_NEW_TESTS] if version else []


def _titles(version: Version) -> tuple[frozenset[str], list[tuple[frozenset[str], int]]]:
    """The terms of those that stay; and of each new test that can fail, with its size."""
    new = _new_tests(version)
    kept = terms(unit.name for unit in version.cases if unit.twin)
    return kept, [(terms([unit.name]), len(unit.tokens)) for unit in new if unit.can_fail]


class LostTest(NamedTuple):
    unit: Unit
    survivor: Version | None  # what is left of its file
    lost_in_file: int
    most_went_with_code: bool
    search: Search


class LostRow(NamedTuple):
    words: Sequence[str]
    test: Unit
    search: Search


TESTS: Exemptions[LostTest] = Exemptions()
ROWS: Exemptions[LostRow] = Exemptions()


@TESTS.certain
def went_with_its_code(test: LostTest) -> bool:
    search = test.search
    is_file_gone = search.removed_code.was_subject_of(test.unit.version.path)
    return (
        is_file_gone or test.most_went_with_code or search.went_with_code(test.unit, test.survivor)
    )


@TESTS.certain
def duplicate(test: LostTest) -> bool:
    """Its body is still in the file. Lines that another test always had do not count."""
    unit, new, search = test.unit, test.survivor, test.search
    if new is None:
        return False
    before, after = search.remains(unit.version), search.remains(new)
    return unit.tokens in search.bodies(new) or after.count(unit) >= max(1, before.count(unit))


@TESTS.certain
def taken_over(test: LostTest) -> bool:
    """By a new test, or by a row of a table."""
    return test.search.new_code.takes_over(test.unit)


@TESTS.certain
def became_a_row(test: LostTest) -> bool:
    """A row that is new in its file has its title."""
    return test.survivor is not None and f'"{test.unit.name}"' in test.search.new_cells(
        test.survivor
    )


@TESTS.certain
def copy_in_another_file(test: LostTest) -> bool:
    return test.search.copies.hold(test.unit)


@TESTS.guess
def checked_nothing(test: LostTest) -> bool:
    return test.unit.why_hollow in ("constant", "own")


@TESTS.guess
def similar_test_added(test: LostTest) -> bool:
    unit, new_code = test.unit, test.search.new_code
    return not unit.is_commented_out and new_code.resembles(unit) and new_code.checks_the_like(unit)


@TESTS.guess
def may_be_rewritten(test: LostTest) -> bool:
    """A new test of its file is named for what no test that stays there is named for."""
    if test.survivor is None or test.unit.is_commented_out:
        return False
    kept, new = test.search.titles(test.survivor)
    own = terms([test.unit.name]) - kept
    return any(
        len(own & title) >= _SAME_TOPIC and 2 * size >= len(test.unit.tokens) for title, size in new
    ) and not test.search.new_code.has_only_other_cases(test.unit)


@TESTS.guess
def call_is_now_refused(test: LostTest) -> bool:
    """A new test makes the very same call, and expects an error that the source has gained."""
    subjects = (s for each in test.unit.body.assertions for c in each.claims for s in c.subjects)
    calls = {found[0] for each in subjects if (found := re.match(r"[\w.]+\([^()]*\)", each))}
    new = _new_tests(test.survivor)
    same = (each for each in new if any(call in each.text for call in calls))
    claims = (claim for unit in same for claim in unit.body.claims)
    said = (text for claim in claims if claim.kind == "raises" for text in claim.expected)
    return test.search.removed_code.gains_a_use_of(text[1:-1] for text in said if text[0] == '"')


@TESTS.guess
def call_now_succeeds(test: LostTest) -> bool:
    """It only expected an error, and a new test checks the result of the very same call."""
    old, assertions = test.unit, test.unit.body.assertions
    if {claim.kind for claim in old.body.claims} != {"raises"}:
        return False
    new = _new_tests(test.survivor)
    code = "\n".join(old.version.lines[assertions[0].first - 1 : old.lines[1]]).replace("'", '"')
    calls = {each.replace(", ", ",") for each in re.findall(_WHOLE_CALL, code)}
    claims = (claim for unit in new for claim in unit.body.claims)
    subjects = ("".join(claim.subjects[:1]) for claim in claims if not claim.is_vague)
    return any(call in subject for subject in subjects for call in calls)


@TESTS.guess
def may_be_merged(test: LostTest) -> bool:
    return not test.unit.is_commented_out and test.search.new_code.goes_over_the_like(test.unit)


@TESTS.guess
def may_be_split(test: LostTest) -> bool:
    """Most of what it checked is now shared out among new tests of its file."""
    own = _gists(test.unit)
    new = _new_tests(test.survivor)
    shares = {own & _gists(each) for each in new} - {frozenset()}
    return len(shares) > 1 and 2 * len(frozenset().union(*shares)) > len(own)


@TESTS.guess
def may_be_in_a_shared_suite(test: LostTest) -> bool:
    """It is now outside the tests' folders, and its old file has new code that may call it."""
    is_called = test.survivor is not None and bool(test.survivor.file.added)
    return is_called and any(each.hold(test.unit) for each in test.search.sources())


@TESTS.guess
def file_reorganised(test: LostTest) -> bool:
    """Several tests give way to several others that can fail, there or in new files beside it."""
    places = [test.survivor] if test.survivor else test.search.new_files_beside(test.unit.version)
    new = [each for version in places for each in test.search.titles(version)[1]]
    as_large = [size for _, size in new if 2 * size >= len(test.unit.tokens)]
    # The longest tests of a file that is written anew are often cut into smaller ones.
    is_as_much = sum(size for _, size in new) >= len(test.unit.tokens)
    is_cut_up = test.survivor is None and len(new) >= _MANY and is_as_much
    return test.lost_in_file >= _SEVERAL and (is_cut_up or len(as_large) >= _SEVERAL)


@TESTS.guess
def folded_into_tables(test: LostTest) -> bool:
    """Its file loses many tests, and its tables gain more values than that."""
    cells = test.search.new_cells(test.survivor) if test.survivor else ()
    return _MANY <= test.lost_in_file <= len(cells)


@TESTS.guess
def code_went_earlier(test: LostTest) -> bool:
    """It is named for something that it calls, and that the project no longer has."""
    unit, own = test.unit, test.unit.version
    called = {call.name for call in unit.body.calls} - {each.name for each in own.units}
    title = {"new", *words(unit.qualified_name)}
    named = (name for name in sorted(called) if words(name)[1:] and title.issuperset(words(name)))
    return any(test.search.is_nowhere_but_in(name, own.path) for name in named)


@TESTS.guess
def code_reworked(test: LostTest) -> bool:
    code, unit = test.search.removed_code, test.unit
    own = (word for word in unit.words if bare(word) not in code.words_kept_in(test.survivor))
    if code.is_reworked and not test.search.reach.stops_short_of_the_change(unit):
        return True
    return code.changes_what_is_named(own) or code.lost_a_use_of(unit.name.split())


@ROWS.certain
def case_moved(row: LostRow) -> bool:
    return bool(row.words) and row.search.new_code.holds_elsewhere(row.words, row.test)


@ROWS.certain
def case_went_with_its_code(row: LostRow) -> bool:
    return row.search.is_about_removed_code(row.words, row.test.version)


@ROWS.guess
def code_of_case_reworked(row: LostRow) -> bool:
    code = row.search.removed_code
    return code.is_reworked or code.changes_what_is_named(row.words)
