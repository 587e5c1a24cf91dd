"""Lists of callees, and the words that a name is made of."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mihenk.languages.model import Call
    from mihenk.languages.vocabulary import Vocabulary


class Names:
    """Callees separated by spaces, which `call in names` looks up.

    `Thread.sleep` fits any callee that ends so, `=sleep` only that whole callee, and `findBy*`
    any last name that starts so. These are not regular expressions, which are slow to compile.
    """

    def __init__(self, listed: str = "") -> None:
        self._listed = listed

    def __contains__(self, call: Call) -> bool:
        return bool(call.name) and self.fits(call.callee)

    def fits(self, callee: str) -> bool:
        path = f"=.{callee}".replace("/", ".")
        owner, _, last = path.rpartition(".")
        return path.endswith(self._exact) or any(
            last.startswith(stem) and owner.endswith(family) for family, stem in self._families
        )

    def spellings(self, vocabulary: Vocabulary) -> set[str]:
        """The last words of those callees for which a file has every word."""
        found, present = set(), vocabulary.words
        for owners, last in self._words:
            if last.endswith("*"):
                if present.issuperset(owners):
                    found.update(vocabulary.starting_with(last[:-1]))
            elif last in present and present.issuperset(owners):
                found.add(last)
        return found

    @cached_property
    def _paths(self) -> list[str]:
        # A callee is compared as `=.a.b`, so that `=` ties a pattern to its start.
        patterns = self._listed.replace("/", ".").split()
        return [f"=.{each[1:]}" if each.startswith("=") else f".{each}" for each in patterns]

    @cached_property
    def _exact(self) -> tuple[str, ...]:
        return tuple(path for path in self._paths if not path.endswith("*"))

    @cached_property
    def _families(self) -> list[tuple[str, str]]:
        return [path[:-1].rpartition(".")[::2] for path in self._paths if path.endswith("*")]

    @cached_property
    def _words(self) -> list[tuple[list[str], str]]:
        split = (re.findall(r"[\w*]+", path) for path in self._paths)
        return [(each[:-1], each[-1]) for each in split if each]


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`waitForDB` and `WAIT_FOR_DB` both give wait, for, db."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


def has_word(name: str, listed: str) -> bool:
    """Whether a word of the name is among those listed, which spaces separate."""
    return not _as_set(listed).isdisjoint(words(name))


def starts_with_word(name: str, listed: str) -> bool:
    return not _as_set(listed).isdisjoint(words(name)[:1])


def ends_with_word(name: str, listed: str) -> bool:
    return not _as_set(listed).isdisjoint(words(name)[-1:])


@lru_cache(maxsize=256)
def _as_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())
