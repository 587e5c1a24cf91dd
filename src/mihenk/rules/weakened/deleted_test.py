"""`deleted-test`: a test is gone, and neither its checks nor the code that it tested went too."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from mihenk.languages.conventions import CONVENTIONS
from mihenk.languages.tables import rows_of
from mihenk.languages.tree import lines
from mihenk.rules.rule import Hit
from mihenk.rules.weakened.places import removed_lines
from mihenk.rules.weakened.units import Unit, Version, tokens
from mihenk.text import one_line, shorten, split_lines

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from mihenk.rules.weakened.comparison import Comparison

RULE = "deleted-test"

# The share of a test's telling words that must turn up in new test code for it to live on there.
_ABSORBED = 0.7


def check(comparison: Comparison) -> Iterator[Hit]:
    return _Search(comparison).hits()


class _Search:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._pairing = comparison.pairing
        self._survivors = {version.file.path: version for version in self._pairing.new}

    def hits(self) -> Iterator[Hit]:
        for old in self._pairing.old:
            new = self._survivors.get(old.file.path)
            if new and _is_out_of_sight(old, new):
                yield _hit([unit for unit in old.units if unit.is_case], "uncollected")
            elif missing := [unit for unit in old.units if _is_missing(unit)]:
                yield from self._missing(old, new, missing)
        for was, now in self._pairing.edited:
            yield from self._dropped_rows(was, now)

    def _missing(self, old: Version, new: Version | None, missing: list[Unit]) -> Iterator[Hit]:
        file = old.file
        if self._comparison.removed_code.was_subject_of(file.old_path):
            return
        remains = _Remains(new)
        frequency = Counter(word for unit in old.units for word in unit.words)
        lost = []
        for unit in missing:
            if former := remains.idle_functions.get(unit.tokens):
                line = former.lines[0]
                yield _hit([unit], "uncollected")._replace(line=line, line_end=line)
            elif not remains.holds(unit) and not self._is_accounted_for(unit, frequency, new):
                lost.append(unit)
        for _, together in groupby(lost, lambda unit: file.nearest_line(unit.lines[0])):
            yield _hit(list(together), "default")

    def _is_accounted_for(self, unit: Unit, frequency: Counter[str], new: Version | None) -> bool:
        names = [unit.name, *(test.name for test in [unit.test and unit.test.parent] if test)]
        words = [*unit.words, *names, *re.findall(r"\w+", unit.name)]
        if self._comparison.removed_code.was_used_by(words, new):
            return True
        # The fewer tests of the file have a word, the more it says about this one.
        weights = {word: 1 / frequency[word] for word in unit.words}
        kept = sum(weight for word, weight in weights.items() if self._is_added(word))
        return kept >= _ABSORBED * sum(weights.values())

    def _dropped_rows(self, was: Unit, now: Unit) -> Iterator[Hit]:
        if not was.test or not now.test:
            return
        old, new = rows_of(was.version.source, was.test), rows_of(now.version.source, now.test)
        if not new or len(new) >= len(old):
            return
        path = was.version.source.path
        kept = {tokens(path, row.text()) for row in new}
        if not kept <= {tokens(path, row.text()) for row in old}:
            return  # the table was rewritten
        for row in old:
            words = tokens(path, row.text())
            if words in kept or all(map(self._is_added, words)):
                continue
            if not self._comparison.removed_code.was_used_by(words, now.version):
                hit = removed_lines(RULE, was.version.file, *lines(row))
                values = {"name": shorten(one_line(now.name), 80)}
                yield hit._replace(scope=now.qualified_name, description="case", values=values)

    def _is_added(self, word: str) -> bool:
        return word in self._added_words

    @cached_property
    def _added_words(self) -> set[str]:
        """Those on the added lines of live test code, and in the tests that these lines are in."""
        words: set[str] = set()
        for version in self._pairing.everything_new:
            file, source = version.file, version.source
            text = split_lines(source.text)
            for comment in source.comments():
                if comment.alone:
                    blank = [""] * (comment.line_end - comment.line + 1)
                    text[comment.line - 1 : comment.line_end] = blank
            words.update(tokens(file.path, "\n".join(text[line - 1] for line in file.added)))
            for unit in version.units:
                if unit.twin and len(unit.words - unit.twin.words) > len(
                    unit.twin.words - unit.words
                ):
                    words.update(unit.words)
        return words


class _Remains:
    """What a test file still has."""

    def __init__(self, version: Version | None) -> None:
        self._units = version.units if version else []
        self._bodies = {unit.tokens for unit in self._units}
        self._tokens = tokens(version.source.path, version.source.text) if version else ()
        uses = Counter(self._tokens)
        # A test that has lost its annotation or its prefix is a function that nothing calls.
        self.idle_functions = {
            unit.tokens: unit
            for unit in self._units
            if not unit.test and not unit.twin and uses[unit.name] < 2 and unit.tokens
        }

    def holds(self, unit: Unit) -> bool:
        """Whether its body is still there: in a twin of it, a helper, or a form unknown to us."""
        if unit.tokens in self._bodies:
            return True
        starts = self._starts.get(unit.tokens[:_LEAD], [])[:50]
        return any(self._tokens[at : at + len(unit.tokens)] == unit.tokens for at in starts)

    @cached_property
    def _starts(self) -> dict[tuple[str, ...], list[int]]:
        starts: dict[tuple[str, ...], list[int]] = {}
        for index in range(len(self._tokens)):
            starts.setdefault(self._tokens[index : index + _LEAD], []).append(index)
        return starts


_LEAD = 3


def _is_missing(unit: Unit) -> bool:
    if unit.twin or not unit.is_case or not unit.body or unit.name.startswith("Benchmark"):
        return False
    return bool(unit.tokens) and not (unit.parent and unit.parent.is_case and not unit.parent.twin)


def _is_out_of_sight(old: Version, new: Version) -> bool:
    """Whether the file has been renamed to what its runner does not collect."""
    pattern = CONVENTIONS[old.source.language.name].collected
    was, now = (re.search(pattern, f"/{side.source.path}") for side in (old, new))
    return bool(was and not now) and any(unit.is_case for unit in old.units)


def _hit(units: Iterable[Unit], description: str) -> Hit:
    first, *rest = units
    hit = removed_lines(RULE, first.version.file, *first.lines)
    values = {"name": shorten(one_line(first.name), 80), "others": f"{len(rest):,}"}
    description = description if description != "default" else "several" if rest else "one"
    scope = " | ".join(unit.qualified_name for unit in (first, *rest))
    return hit._replace(scope=scope, description=description, values=values)
