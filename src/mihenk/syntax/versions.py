"""Comparisons with the language's version that come out the same wherever the project runs."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.paths import folders_above

if TYPE_CHECKING:
    from collections.abc import Callable

    from mihenk.syntax.node import Node
    from mihenk.syntax.packs import Entry
    from mihenk.syntax.source import Source

Version = tuple[int, ...]
_FIRST_PART = ("major", "parseInt")


def on_every_version(
    read: Node, compare: Callable[[Version, Version], bool], bound: Node
) -> bool | None:
    """None if it depends on the version, or if `read` is not the language's."""
    whole = read.args[0] if read.args and not read.owner else read.owner or read
    entry = entry_for(read, "version") or entry_for(whole, "version")
    numbers = bound.parts if bound.kind == "list" else [bound]
    written = ".".join(each.name if each.kind in ("number", "string") else "?" for each in numbers)
    part = _part(read)
    if entry is None or part is None or not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})*", written):
        return None
    wanted = _version(written)
    if entry.get("is_one_number"):  # 80102 for 8.1.2
        wanted = wanted[0] // 10_000, wanted[0] // 100 % 100, wanted[0] % 100
    oldest, newest = (*_oldest(read.source, entry), 0, 0)[part], _version(entry["newest"])[part]
    between = [wanted] if oldest <= wanted <= newest else []
    outcomes = {compare(each, wanted) for each in (oldest, newest, *between)}
    return outcomes.pop() if len(outcomes) == 1 else None


def _part(read: Node) -> slice | None:
    """Which of the version's numbers it takes."""
    key = "".join(read.parts[-1].text.split()) if read.kind == "index" else ""
    if read.name in _FIRST_PART or key == "0":
        return slice(1)
    if key in (":2", "0:2"):
        return slice(2)
    if read.name == "minor" or key == "1":
        return slice(1, 2)
    return slice(None) if not key and means(read, "version") else None


def _oldest(source: Source, entry: Entry) -> Version:
    """The one that the nearest manifest asks for, or else the oldest that is still in use."""
    for folder in folders_above(source.path):
        for name in entry["declared_in"]:
            text = source.project.read(f"{folder}/{name}".lstrip("/")) if source.project else None
            if found := re.search(entry["declared_as"] + r"(\d{1,3}(?:\.\d{1,3})?)", text or ""):
                return _version(found[1])
    return _version(entry["oldest"])


def _version(text: str) -> Version:
    return tuple(map(int, text.split(".")))
