"""Parsing a file, and finding the lines that its syntax tree does not describe."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from mihenk.languages.tree import find, lines, parse_tree

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from mihenk.languages.language import Language

# A parser that meets syntax newer than its grammar is back on track within this much.
_NARROW_LINES = 2
_NARROW_TEXT = 300


class Gap(NamedTuple):
    first: int
    last: int
    # It may hold whole statements, which no rule then sees.
    is_wide: bool


def best_parse(path: str, text: str, language: Language) -> tuple[SgNode, tuple[Gap, ...]]:
    """By the first of its grammars that reads it whole, or else by the one that reads the most."""
    parses = []
    for grammar in language.grammars(path):
        root = parse_tree(text, grammar)
        parses.append((root, gaps := _gaps(root, text, language)))
        if not gaps:
            break
    return min(parses, key=lambda each: sum(gap.last - gap.first + 1 for gap in each[1]))


def _gaps(root: SgNode, text: str, language: Language) -> tuple[Gap, ...]:
    gaps = []
    # The parser puts an empty node where it takes a token to be missing.
    for node in root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$"}]):
        size, (first, last) = len(node.text()), lines(node)
        if size or node != root:
            gaps.append(Gap(first, last, last - first >= _NARROW_LINES or size > _NARROW_TEXT))
    if "\r" in text:
        # Most compilers end a line at a carriage return, and run what follows it, in a comment too.
        crowded = {n for n, line in enumerate(text.split("\n"), 1) if "\r" in line.rstrip()}
        gaps = [gap._replace(is_wide=True) if gap.first in crowded else gap for gap in gaps]
        hiding = (n for n in find(root, language.comments) if re.search(r"\r[ \t]*\S", n.text()))
        gaps += [Gap(*lines(node), True) for node in hiding if not node.text().startswith("/*")]
    return tuple(gaps)
