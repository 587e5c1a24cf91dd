"""Match a deleted test to what replaces it: a copy that remains, or new test code."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from functools import cached_property
from math import fsum, inf
from typing import TYPE_CHECKING

from mihenk.rules.comparing.pairing import likeness
from mihenk.rules.comparing.places import hunks_over
from mihenk.rules.comparing.words import last_callee, terms, tokens
from mihenk.syntax.facts.tables import LONGEST_RANGE
from mihenk.syntax.layout import layout_of
from mihenk.text import lines_of

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence, Set

    from mihenk.changes import Tree
    from mihenk.rules.comparing.pairing import Pairing
    from mihenk.rules.comparing.units import Unit, Version

# The share of a test's telling words that must turn up: in all the new test code, as when it
# becomes a row of a table; and in one new test, which is then a rewrite of it.
_ABSORBED = 0.7
_REWRITTEN = 0.5
_SAME_TITLE = 0.6
_SAME_SHAPE = 0.3
# A term in more new tests than this points at none of them, which also keeps the search linear.
_COMMON = 30
_MAX_SEARCHES = 4
_LEAD = 3
_NEAR = 40
_MOST_ROWS = 500


class Remains:
    """Code that is still there, in which the body of a test can be looked for."""

    def __init__(self, listed: tuple[str, ...]) -> None:
        self._tokens = listed

    def hold(self, unit: Unit) -> bool:
        """Whether its body is there: in a duplicate, a helper, or a form that we do not know."""
        return self.count(unit) > 0

    def count(self, unit: Unit) -> int:
        body = unit.tokens
        if len(body) < _LEAD:
            return 0
        leads = (body[at : at + _LEAD] for at in range(len(body) - _LEAD + 1))
        offset, starts = min(
            enumerate(self._starts.get(lead, []) for lead in leads), key=lambda pair: len(pair[1])
        )
        return sum(
            self._tokens[at - offset : at - offset + len(body)] == body for at in starts[:50]
        )

    @cached_property
    def _starts(self) -> dict[tuple[str, ...], list[int]]:
        starts = defaultdict(list)
        for index in range(len(self._tokens)):
            starts[self._tokens[index : index + _LEAD]].append(index)
        return starts


class Copies:
    """The package's other test files. A move may be split over two commits."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._searches = 0
        self._found: dict[str, Remains] = {}

    def hold(self, unit: Unit) -> bool:
        if self._searches < _MAX_SEARCHES and unit.name.isprintable() and len(unit.name) > 8:
            self._searches += 1  # each reads the whole project
            own = unit.version.file.path
            for path in self._tree.grep(unit.name)[:_MAX_SEARCHES]:
                if path != own and _are_of_one_package(path, own):
                    self._found[path] = Remains(tokens(path, self._tree.read(path) or ""))
        return any(remains.hold(unit) for remains in self._found.values())


class NewTestCode:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing = pairing
        self._frequencies: dict[Version, tuple[Counter[str], Counter[str]]] = {}

    def has_all(self, listed: Iterable[str]) -> bool:
        return self._words.issuperset(listed)

    def takes_over(self, unit: Unit) -> bool:
        """Whether it is all in the new code, or has a likeness in its place or in a table."""
        if not self._words or unit.is_commented_out:
            return False
        if self.has_all(unit.words):
            return True
        title = terms([unit.name])
        if any(_is_same_title(title, other) for other, _ in self._rewrites(unit)):
            return True
        if not self._calls_the_like(unit):
            return self._has_a_row_for_a_helper(unit)
        if self._has_a_row_for(unit):
            return True
        return (bool(self._new_rows) or _gave_way_to_code(unit)) and self.resembles(unit)

    def _calls_the_like(self, unit: Unit) -> bool:
        """Values and fixtures are shared by chance, so new code must also make one of its calls."""
        called = {call.name for call in unit.body.calls}
        return not (
            called and called.isdisjoint(self._words) and called.isdisjoint(self._in_tables)
        )

    @cached_property
    def _in_tables(self) -> set[str]:
        """The words of the tests that gain a row."""
        return {word for unit in {unit for unit, _ in self._new_rows} for word in unit.words}

    def resembles(self, unit: Unit) -> bool:
        """Whether new code has most of its words, as a sibling that checks something else may."""
        if not self._words or self.has_only_other_cases(unit):
            return False
        of_words, of_terms = self._frequencies_in(unit.version)
        own = _terms_of(unit)
        return _share(unit.words, self._words, of_words) >= _ABSORBED or any(
            _share(own, theirs, of_terms) >= _REWRITTEN for _, theirs in self._rewrites(unit)
        )

    def has_only_other_cases(self, unit: Unit) -> bool:
        """Whether a new test has its shape, but none that is like it tries what it tried."""
        likely = [] if self._new_rows else [new for new, _ in self._likely(_terms_of(unit))]
        has_its_shape = any(likeness(unit, new) >= _SAME_SHAPE for new in likely)
        return has_its_shape and all(self._pairing.cannot_stand_for(unit, new) for new in likely)

    def checks_the_like(self, unit: Unit) -> bool:
        """Whether a new test is about the same thing by its title, or expects the same."""
        title, claims = terms([unit.name]), _claims_of(unit)
        others = [other for other, _ in self._rewrites(unit)]
        is_titled_alike = any(2 * len(title & terms([each.name])) >= len(title) for each in others)
        return is_titled_alike or any(not claims.isdisjoint(_claims_of(each)) for each in others)

    def holds_elsewhere(self, words: Sequence[str], test: Unit) -> bool:
        """Whether new code outside this test has all of them."""
        others = (unit for unit in self._grown if unit is not test and test.text not in unit.text)
        # With its decorators, where a table may stand.
        listed = (tokens(unit.version.path, unit.text) for unit in others)
        return self.has_all(words) and any(set(each).issuperset(words) for each in listed)

    def goes_over_the_like(self, unit: Unit) -> bool:
        """Whether a new table, range or whole record has all that this one's checks named."""
        claims = unit.body.claims
        said = " ".join(text for claim in claims for text in (*claim.subjects, *claim.expected))
        named = set(tokens("", said))
        return bool(named) and any(
            all(word in words or (is_a_range and word.isdecimal()) for word in named)
            for words, is_a_range in self._tables
        )

    @cached_property
    def _tables(self) -> list[tuple[set[str], bool]]:
        """The words of each such test, and whether it goes over a long range of numbers."""
        counting = (unit for unit in self._grown if unit.is_case and not unit.twin)
        ranges = [
            unit
            for unit in counting
            if any(each.varies and LONGEST_RANGE < each.amount < inf for each in unit.body.rounds)
        ]
        whole = [unit for unit in self._grown[:_MOST_ROWS] if _expects_a_record(unit)]
        units = dict.fromkeys((*(u for u, _ in self._new_rows), *ranges[:_MOST_ROWS], *whole))
        return [({*tokens(u.version.path, u.text)}, u in ranges) for u in units if u.can_fail]

    def _has_a_row_for(self, unit: Unit) -> bool:
        """Whether a new row of a table has every value that it expected, for the same call."""
        claims = unit.body.claims
        expected = [value.strip('"') for claim in claims for value in claim.expected]
        asked = set(filter(None, (last_callee(each) for claim in claims for each in claim.written)))
        return bool(expected) and any(
            asked <= other.words and all(value in row for value in expected)
            for other, row in self._new_rows
        )

    def _has_a_row_for_a_helper(self, unit: Unit) -> bool:
        """Whether a new row has all of its values, in a table whose helper may make the call."""
        claims = unit.body.claims
        said = " ".join(text for claim in claims for text in (*claim.subjects, *claim.expected))
        values = re.findall(r'"[^"]*"|\b\d+', said)
        return bool(values) and any(
            all(value.strip('"') in row for value in values) and _checks_in_a_helper(other)
            for other, row in self._new_rows
        )

    @cached_property
    def _new_rows(self) -> list[tuple[Unit, str]]:
        versions = self._pairing.new
        units = [u for version in versions for u in version.units if version.is_changed(*u.lines)]
        old = {row.cells for unit in units if unit.twin for row in unit.twin.body.rows}
        rows = ((unit, row.cells) for unit in units for row in unit.body.rows)
        return [(unit, " ".join(cells)) for unit, cells in rows if cells not in old][:_MOST_ROWS]

    def _rewrites(self, unit: Unit) -> list[tuple[Unit, frozenset[str]]]:
        """The new tests that may be one of it. A stub is no rewrite."""
        likely = self._likely(_terms_of(unit))
        large = (pair for pair in likely if 3 * len(pair[0].tokens) >= len(unit.tokens))
        return [pair for pair in large if not self._pairing.cannot_stand_for(unit, pair[0])]

    def _frequencies_in(self, version: Version) -> tuple[Counter[str], Counter[str]]:
        """How many of a file's tests have each word, and each term."""
        if version not in self._frequencies:
            self._frequencies[version] = (
                Counter(word for unit in version.units for word in unit.words),
                Counter(term for unit in version.units for term in _terms_of(unit)),
            )
        return self._frequencies[version]

    def _likely(self, own: frozenset[str]) -> list[tuple[Unit, frozenset[str]]]:
        lists = (self._holders.get(term, ()) for term in sorted(own))
        shared = Counter(index for each in lists if len(each) <= _COMMON for index in each)
        return [self._fresh[index] for index, _ in shared.most_common(8)]

    @cached_property
    def _grown(self) -> list[Unit]:
        """The units that are new, or that gained more than they lost."""
        units = (unit for version in self._pairing.new for unit in version.units)
        return [
            unit
            for unit in units
            if not unit.twin
            or len(unit.words - unit.twin.words) > len(unit.twin.words - unit.words)
        ]

    @cached_property
    def _fresh(self) -> list[tuple[Unit, frozenset[str]]]:
        """Each of those with its terms, less any that it had before."""
        return [
            (unit, _terms_of(unit) - _terms_of(unit.twin) if unit.twin else _terms_of(unit))
            for unit in self._grown
        ]

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for index, (_, theirs) in enumerate(self._fresh):
            for term in theirs:
                holders[term].append(index)
        return holders

    @cached_property
    def _words(self) -> set[str]:
        """Those on the added lines of live test code, and in the tests that grew."""
        found = {word for unit in self._grown for word in unit.words}
        for version in self._pairing.new:
            layout = layout_of(version.path, version.text)
            dead = {
                line
                for comment in (layout.comments() if layout else ())
                if comment.alone
                for line in range(comment.line, comment.line_end + 1)
            }
            live = (version.lines[line - 1] for line in version.file.added if line not in dead)
            found.update(tokens(version.file.path, "\n".join(live)))
        return found


def _expects_a_record(unit: Unit) -> bool:
    claims = unit.body.claims
    return any(each.kind == "equal" and "".join(each.expected).startswith("{") for each in claims)


def _checks_in_a_helper(unit: Unit) -> bool:
    body = unit.body
    return any(each.helper for each in body.assertions) or any(c.may_check for c in body.calls)


def _gave_way_to_code(unit: Unit) -> bool:
    """Whether new lines, other than comments, stand where it stood."""
    file = unit.version.file
    hunks = hunks_over(file, *unit.lines)
    lines = lines_of(file.new_text or "")
    # A long hunk is looked at near the test alone, as it may hold thousands of others.
    middle = file.nearest_line(unit.lines[0])
    near = (n for hunk in hunks for n in range(middle - _NEAR, middle + _NEAR) if n in hunk.new)
    return any(tokens(file.path, lines[number - 1]) for number in near)


def _are_of_one_package(one: str, other: str) -> bool:
    """Sibling packages often hold the same test, each for its own code."""
    if posixpath.splitext(one)[1] != posixpath.splitext(other)[1]:
        return False
    first, second = (
        re.split(r"(?:^|/)(?:src|_*tests?_*|spec|t)/", path)[0] for path in (one, other)
    )
    return first == second or posixpath.dirname(one) == posixpath.dirname(other)


def _claims_of(unit: Unit) -> set[object]:
    claims = (claim for claim in unit.body.claims if not claim.is_vague)
    return {(claim.kind, claim.expected or claim.written) for claim in claims}


def _terms_of(unit: Unit) -> frozenset[str]:
    return terms((unit.name, *unit.words))


def _share(own: frozenset[str], theirs: Set[str], frequency: Mapping[str, int]) -> float:
    """How much of `own` is among `theirs`. The fewer tests have a word, the more it counts."""
    whole = fsum(1 / frequency[word] for word in own)
    return fsum(1 / frequency[word] for word in own if word in theirs) / whole if whole else 0


def _is_same_title(title: frozenset[str], other: Unit) -> bool:
    theirs = terms([other.name])
    is_new = not other.twin or other.twin.name != other.name
    return is_new and len(title) > 1 and len(title & theirs) >= _SAME_TITLE * len(title | theirs)
