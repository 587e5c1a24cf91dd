"""What differs from one programming language to the next.

Importing this package costs nothing: a language's module, and the parser, load on first use.
"""

from __future__ import annotations

import re
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mihenk.languages.gaps import Gap
    from mihenk.languages.language import Language
    from mihenk.languages.source import Source

_NAMES = {
    "py": "python",
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), "javascript"),
    **dict.fromkeys(("ts", "tsx", "mts", "cts"), "typescript"),
    "go": "go",
    "java": "java",
    **dict.fromkeys(("kt", "kts"), "kotlin"),
    "cs": "csharp",
    "php": "php",
    "rb": "ruby",
}
# A tree takes some 55 times the memory of its text.
_MOST_PARSED_TEXT = 256 * 2**10
_parsed: dict[tuple[str, str], Source] = {}  # the one used longest ago comes first
# These outlast the trees, so that no file is parsed again for them. By path and hash of the text.
_gaps: dict[tuple[str, int], tuple[Gap, ...]] = {}


class UnreadableError(Exception):
    """The file is minified or nested too deeply to be checked. The message is the reason."""


def language_name(path: str) -> str | None:
    _, dot, extension = path.rpartition(".")
    return _NAMES.get(extension.lower()) if dot else None


def language_of(path: str) -> Language | None:
    name = language_name(path)
    return _load("javascript" if name == "typescript" else name) if name else None


@lru_cache(maxsize=256)
def is_test_path(path: str) -> bool:
    """Whether its ecosystem would take this for a test, or for a test's helper or set-up."""
    language = language_of(path)
    return language is not None and re.search(language.test_paths, f"/{path}") is not None


def parse(path: str, text: str, *, alone: bool = False) -> Source | None:
    """The file's syntax, or None in a language that we do not read. May raise UnreadableError.

    Ask again rather than keep the result: only the latest files stay parsed. The one before
    stays however large it is, as it may be this one's other side, unless this is needed `alone`.
    """
    source = _parsed.pop((path, text), None)
    if source is None:
        language = language_of(path)
        if language is None:
            return None
        from mihenk.languages.source import Source

        _make_room(len(text), spared=0 if alone else 1)
        source = Source(path, text, language)
        _gaps[path, hash(text)] = source.gaps
    _parsed[path, text] = source
    return source


def was_parsed(path: str, text: str) -> bool:
    return (path, hash(text)) in _gaps


def gaps_in(path: str, text: str) -> tuple[Gap, ...]:
    """The lines that do not parse. May raise UnreadableError."""
    if not was_parsed(path, text):
        parse(path, text, alone=True)
    return _gaps.get((path, hash(text)), ())


def _make_room(needed: int, spared: int) -> None:
    for age, (path, text) in enumerate(list(_parsed)[::-1]):
        needed += len(text)
        if age >= spared and needed > _MOST_PARSED_TEXT:
            _parsed.pop((path, text), None)


@cache
def _load(name: str) -> Language:
    language: Language = import_module(f"{__name__}.{name}").LANGUAGE
    return language
