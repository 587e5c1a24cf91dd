"""The lines of JavaScript tests, for a runner whose report does not give them."""

import re

from mihenk.runners.names import WILDCARD, matches

# The first argument of `test(`, `it.skip(`, `describe(` or the second call of `test.each(...)(`.
_TITLE = (
    r"""(?:\b(?:test|it|describe|suite)(?:\.\w+)*|[)`])\s*\(\s*(["'`])((?:\\.|(?!\1).)*)\1\s*,"""
)
_FILLED_IN = r"%[sdifjo#$]|\$\{[^}]*\}|\$[\w.]+"


def lines_of(tests: dict[str, list[str]], source: str) -> dict[str, int | None]:
    """By name, from each test's titles, the outermost first."""
    written = [
        (source.count("\n", 0, match.start()) + 1, _pattern(match[2]))
        for match in re.finditer(_TITLE, source)
    ]

    def line_of(titles: list[str]) -> int | None:
        line, found = 0, None
        for title in titles:
            later = [each for each in written if each[0] >= line]
            exact = (number for number, text in later if text == title)
            filled = (number for number, text in later if WILDCARD in text and matches(text, title))
            found = next(exact, None) or next(filled, None)
            line = found or line
        return found

    return {name: line_of(titles) for name, titles in tests.items()}


def _pattern(literal: str) -> str:
    return re.sub(r"\\(.)", r"\1", re.sub(_FILLED_IN, WILDCARD, literal))
