"""Text that came from outside: decoding it, and keeping it from acting on a terminal."""

import re
from collections.abc import Iterable
from functools import lru_cache

# C0 and C1 controls (less tab and line feed), direction overrides, and undecodable bytes.
_ACTIVE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def decode(data: bytes) -> str:
    """A file's text, without a byte-order mark and with plain line feeds."""
    return data.decode("utf-8", "replace").removeprefix("\ufeff").replace("\r\n", "\n")


def split_lines(text: str) -> list[str]:
    """Lines as git and editors count them; `str.splitlines` also breaks at form feeds."""
    lines = text.split("\n")
    return lines if lines[-1] else lines[:-1]


# For the text of a file, which several steps ask about in turn. The list must not be changed.
lines_of = lru_cache(maxsize=4)(split_lines)


def occurrences(needle: str, text: str) -> list[int]:
    """Every offset at which it starts, also within an earlier one."""
    found, offset = [], text.find(needle)
    while offset >= 0:
        found.append(offset)
        offset = text.find(needle, offset + 1)
    return found


def inert(text: str) -> str:
    """The text with each control character spelt out, so that a terminal only shows it."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_ACTIVE, lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return inert(" ".join(text.split()))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def suggest(word: str, known: Iterable[str]) -> str:
    """`Did you mean x?` for a likely misspelling, else nothing."""
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), list(known), n=1)
    return f"Did you mean {close[0]}?" if close else ""
