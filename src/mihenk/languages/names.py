"""Lists of callees, and the words that a name is made of."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mihenk.languages.model import Call


class Names:
    """Callees separated by spaces, which `call in names` looks up.

    `Thread.sleep` fits any callee that ends so, `=sleep` only that whole callee, and `findBy*`
    any last name that starts so. These are not regular expressions, which are slow to compile.
    """

    def __init__(self, listed: str = "") -> None:
        self._exact: dict[str, list[str]] = {}
        self._families: list[tuple[str, str]] = []
        for pattern in listed.split():
            # A callee is compared as `=.a.b`, so that `=` ties a pattern to its start.
            path = f"=.{pattern[1:]}" if pattern.startswith("=") else f".{pattern}"
            owner, _, last = path.rpartition(".")
            if last.endswith("*"):
                self._families.append((owner, last[:-1]))
            else:
                self._exact.setdefault(last.rpartition("/")[2], []).append(path.replace("/", "."))

    def may_fit(self, name: str) -> bool:
        """Whether a call with this last name could be listed."""
        return name in self._exact or any(name.startswith(stem) for _, stem in self._families)

    def fits(self, callee: str) -> bool:
        path = f"=.{callee}".replace("/", ".")
        owner, _, last = path.rpartition(".")
        return path.endswith(tuple(self._exact.get(last, ()))) or any(
            last.startswith(stem) and owner.endswith(family.replace("/", "."))
            for family, stem in self._families
        )

    def __contains__(self, call: Call) -> bool:
        return bool(call.name) and self.fits(call.callee)


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`waitForDB` and `WAIT_FOR_DB` both give wait, for, db."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


def has_word(name: str, listed: str) -> bool:
    """Whether a word of the name is among those listed, which spaces separate."""
    listed = f" {listed} "
    return any(f" {word} " in listed for word in words(name))


def starts_with_word(name: str, listed: str) -> bool:
    return any(f" {word} " in f" {listed} " for word in words(name)[:1])
