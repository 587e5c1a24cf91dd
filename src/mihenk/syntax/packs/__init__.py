"""What the calls of each library mean. A pack is one TOML file, in the folder of its language.

A key is a meaning, and its value lists callees: `sleep = "=time.sleep asyncio.sleep"`. Where a
meaning has details, it is an array of tables that each list their callees under `names`. A table
with `needs` counts only in a file that has one of those texts, and one with `unless` in none such.

| Callee | Fits |
|---|---|
| `Thread.sleep` | Any that ends so, after its imports and variables are resolved |
| `=sleep` | Only that whole callee, and never a variable or function of the file's own |
| `^test.skip` | The same, or with `test` imported from anywhere |
| `findBy*` | Any last name that starts so |

`[lists]` holds plain words and texts, which are no callees. `[advice]` names the advice that fits a
file with one of its `signs`.
"""

from __future__ import annotations

import os
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from mihenk.data_files import read_toml

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from mihenk.syntax.vocabulary import Vocabulary

    Entry = Mapping[str, Any]
    Meanings = Mapping[str, Sequence[Entry]]

FOLDER = os.path.dirname(__file__)


class Pattern(NamedTuple):
    owner: str  # what the callee must end in before its last name, as `=.time` or `.Thread`
    name: str
    meaning: str
    entry: Entry


class Packs:
    """Those of one language."""

    def __init__(self, folders: Sequence[str]) -> None:
        self.advice: list[Entry] = []
        self.lists: dict[str, dict[str, None]] = {}  # sets that keep their order
        self.patterns: dict[str, list[Pattern]] = {}  # by meaning
        self._by_name: dict[str, list[Pattern]] = {}
        self._by_stem: dict[str, list[Pattern]] = {}  # by their first two letters
        for folder in ("common", *folders):
            for name in sorted(os.listdir(f"{FOLDER}/{folder}")):
                if name.endswith(".toml"):
                    self._add(read_toml(f"{FOLDER}/{folder}/{name}"))
        self.meanings = lru_cache(maxsize=4096)(self._meanings)
        self._named = cache(self._by_word)

    def words_for(self, meaning: str, vocabulary: Vocabulary) -> set[str]:
        """The last names of those callees for which a file has every word."""
        found, present = set(), vocabulary.words
        by_word, others = self._named(meaning)
        named = [each for word in by_word.keys() & present for each in by_word[word]]
        for owner, name, _, entry in (*named, *others):
            is_family = name[-1] == "*"
            is_there = is_family or name in present or vocabulary.holds(name)
            if is_there and present.issuperset(_words(owner)) and applies(entry, vocabulary):
                found.update(vocabulary.starting_with(name[:-1]) if is_family else [name])
        return found

    def _by_word(self, meaning: str) -> tuple[dict[str, list[Pattern]], list[Pattern]]:
        """The patterns whose last name is a plain word, and the others."""
        by_word: dict[str, list[Pattern]] = {}
        others: list[Pattern] = []
        for each in self.patterns.get(meaning, ()):
            is_a_word = each.name.isascii() and each.name.isidentifier()
            (by_word.setdefault(each.name, []) if is_a_word else others).append(each)
        return by_word, others

    def _meanings(self, spellings: tuple[str, ...]) -> Meanings:
        found: dict[str, list[Entry]] = {}
        for spelling in spellings:
            owner, _, name = spelling.rpartition(".")
            stems = (*self._by_stem.get(name[:2], ()), *self._by_stem.get("", ()))
            fitting = (each for each in stems if name.startswith(each.name[:-1]))
            for pattern in (*self._by_name.get(name, ()), *fitting):
                if owner.endswith(pattern.owner):
                    found.setdefault(pattern.meaning, []).append(pattern.entry)
        return found

    def _add(self, pack: Mapping[str, Any]) -> None:
        for key, value in pack.items():
            if key == "advice":
                self.advice.append(value)
            elif key == "lists":
                for name, listed in value.items():
                    items = listed.split() if isinstance(listed, str) else listed
                    self.lists.setdefault(name, {}).update(dict.fromkeys(items))
            else:
                patterns = list(_patterns(key, value))
                self.patterns.setdefault(key, []).extend(patterns)
                for pattern in patterns:
                    if (name := pattern.name)[-1] == "*":
                        self._by_stem.setdefault(name[:-1][:2], []).append(pattern)
                    else:
                        self._by_name.setdefault(name, []).append(pattern)


@cache
def packs_in(folders: Sequence[str]) -> Packs:
    return Packs(folders)


def _patterns(meaning: str, value: str | list[Entry]) -> Iterator[Pattern]:
    for entry in [{"names": value}] if isinstance(value, str) else value:
        for callee in entry["names"].replace("/", ".").split():
            path = f"{callee[0]}.{callee[1:]}" if callee[0] in "=^" else f".{callee}"
            owner, _, name = path.rpartition(".")
            yield Pattern(owner, name, meaning, entry)


def applies(entry: Entry, vocabulary: Vocabulary) -> bool:
    """Whether a file has what the entry needs."""
    if len(entry) == 1:
        return True
    is_met = "needs" not in entry or any(map(vocabulary.holds, entry["needs"]))
    return is_met and not any(map(vocabulary.holds, entry.get("unless", ())))


@cache
def _words(path: str) -> list[str]:
    return "".join([c if c.isalnum() or c == "_" else " " for c in path]).split()
