"""Find the values of a map that has a telling name, whose own keys may have any name."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from mihenk.secrets import lines
from mihenk.secrets.literals import QUOTE, literal_at, within
from mihenk.secrets.named.bare import is_variable, word_at
from mihenk.secrets.named.reader import Reader
from mihenk.secrets.names import Strength, words_of
from mihenk.secrets.values import Span, is_random

_MOST_LINES = 50
_OPENING = r"(?:map\[\w+\]\w+)?[\[{]|(?:dict|array)\("
_AFTER_KEY = rf"(?<=[\w\"']){QUOTE}?(?::|[ ]*+=>?)[ ]*+"


def in_map(reader: Reader, name: str, position: int, strength: Strength) -> Iterator[Span]:
    """`position` follows the separator after the name."""
    text = reader.text
    rest = text[position : position + 1000].partition("\n")[0]
    if not _holds_several(name, strength) or (rest.strip() and not re.match(_OPENING, rest)):
        return
    if (closing := re.search(r"[}\])]", rest[rest.find("{") + 1 :])) is not None:
        end = position + rest.find("{") + 1 + closing.start()
    else:
        below = islice(lines.nested(text, position - 1), _MOST_LINES)
        end = max((line.end for line in below), default=position + len(rest))
    yield from _values(text, position, end, name, strength)


def in_section(reader: Reader, name: str, position: int, strength: Strength) -> Iterator[Span]:
    """Of TOML or INI. `position` is at the start of the line below its heading."""
    if _holds_several(name, strength):
        below = islice(lines.starting_at(reader.text, position), _MOST_LINES)
        own = takewhile(lambda line: not line.content.startswith("["), below)
        end = max((line.end for line in own), default=position)
        yield from _values(reader.text, position, end, name, strength)


def _holds_several(name: str, strength: Strength) -> bool:
    last = words_of(name)[-1]
    return strength > Strength.FAINT or last in ("keys", "tokens", "oauth", "bearer", "webhooks")


def _values(text: str, start: int, end: int, name: str, strength: Strength) -> Iterator[Span]:
    # Under `password` or `auth` stand a field's options, and under `passwords` the passwords.
    last = words_of(name)[-1]
    strength = strength.capped if last.endswith("s") else Strength.FAINT
    quoted = Strength.SURE if last in ("passwords", "secrets") else strength
    bare = Strength.SURE if last == "passwords" else strength
    while key := re.compile(_AFTER_KEY).search(text, start, min(end, start + 2000)):
        if literal := literal_at(text, key.end()):
            yield from within(text, *literal[:2], quoted)
            start = literal[2]
        else:
            word = word_at(text, key.end())
            start = key.end() + (0 if re.search(r"[(\[{]", word) else len(word))
            has_line = "=" not in key[0] and text[start : start + 1] in "\r\n" and word.isalnum()
            if start > key.end() and (has_line or is_random(word) or not is_variable(word)):
                yield from within(text, key.end(), start, bare)
