"""The words of a file and their places, which tell without parsing where a rule need not look."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, islice, takewhile

from mihenk.text import occurrences

_WORDS_ONLY = bytes(c if c < 128 and (chr(c).isalnum() or c == 95) else 32 for c in range(256))
_PIECE = r"(?s).{1,50000}[^ ]*"
# Each search reads the whole text, so past this many it is cheaper to index every word.
_MOST_SEARCHES = 200
_SHORT_PART = 4_000


class Vocabulary:
    """A word is a run of ASCII letters, digits and underscores."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offsets: dict[str, list[int]] = {}
        self._is_indexed = False
        self._texts: dict[str, bool] = {}

    @cached_property
    def words(self) -> set[str]:
        # A piece at a time, as a list of every word takes ten times the memory of the text.
        return {*chain.from_iterable(map(str.split, re.findall(_PIECE, self._spaced)))}

    def holds(self, text: str) -> bool:
        """Whether this stands anywhere in the file, as a word or not."""
        if text not in self._texts:
            self._texts[text] = text in self._text
        return self._texts[text]

    def starting_with(self, stem: str) -> list[str]:
        later = islice(self._sorted, bisect_left(self._sorted, stem), None)
        return list(takewhile(lambda word: word.startswith(stem), later))

    def containing(self, pieces: Iterable[str]) -> list[str]:
        """The words that, in lower case, have one of these in them."""
        present = [piece for piece in pieces if piece in self._lowered]
        return list(
            {word: None for piece in present for word in self.words if piece in word.lower()}
        )

    def offsets(self, word: str) -> list[int]:
        """Where the word starts, in code, comments and strings alike."""
        if not (word.isascii() and word.replace("_", "a").isalnum()):
            return self._offsets_of_name(word)
        if word not in self._offsets and not self._is_indexed and word in self.words:
            if len(self._offsets) < _MOST_SEARCHES:
                self._offsets[word] = _search(word, self._spaced)
            else:
                self._index()
        return self._offsets.get(word, [])

    def between(self, word: str, start: int, end: int) -> list[int]:
        """Its offsets in a part of the text. A local variable needs no search of the whole."""
        if word not in self._offsets and word in self.words and 0 <= end - start < _SHORT_PART:
            found = _search(word, self._spaced[start : end + len(word) + 1])
            return [start + at for at in found]
        found = self.offsets(word)
        return found[bisect_left(found, start) : bisect_left(found, end)]

    def _offsets_of_name(self, name: str) -> list[int]:
        """For one that is not a single word, such as `$t` or `geç`."""
        parts = re.finditer(r"(?a)\w+", name)
        part = max(parts, key=lambda each: len(each[0]), default=None)
        if part is None:
            return occurrences(name, self._text) if name else []
        starts = (offset - part.start() for offset in self.offsets(part[0]))
        return [start for start in starts if start >= 0 and self._text.startswith(name, start)]

    def _index(self) -> None:
        self._offsets, self._is_indexed = {}, True
        for match in re.finditer(r"\S+", self._spaced):
            self._offsets.setdefault(match[0], []).append(match.start() - 1)

    @cached_property
    def _spaced(self) -> str:
        """The text after one more space, with a space for each character that is in no word."""
        return f" {self._text} ".encode("ascii", "replace").translate(_WORDS_ONLY).decode()

    @cached_property
    def _lowered(self) -> str:
        return " ".join(self.words).lower()

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.words)


def _search(word: str, spaced: str) -> list[int]:
    """A search slows down wherever it meets its last character, so that must not be a space."""
    after = len(word) + 1
    return [at for at in occurrences(f" {word}", spaced) if spaced.startswith(" ", at + after)]
