"""Remember the values that a project's commands can read, to mask them in what those print."""

import os
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from mihenk.secrets.addresses import passwords
from mihenk.secrets.entries import entries
from mihenk.secrets.hints import places
from mihenk.secrets.names import Strength, strength_of, word_set
from mihenk.secrets.spellings import spellings
from mihenk.secrets.values import (
    HARMLESS,
    Span,
    is_like_password,
    is_location,
    is_random,
    is_secret,
)

# Spellings of random values, which can be masked anywhere,
strong: set[str] = set()
# and of the rest, each with whether it is masked only where it stands alone.
_weak: dict[str, bool] = {}
_seen: set[tuple[str, str]] = set()
# Every value as it is, to find it where a test runner has cut out its middle.
_whole: set[str] = set()
_SHORTEST_END = 4
_ELLIPSES = ("...", "…")

# As passwords these protect nothing, and a log is full of them.
_COMMON = HARMLESS | word_set("""test testing pass password secret token key user error dev local
    localhost development production""")
_IN_ADDRESS = r"://([^\s/:@]{16,}+)@|^[\w.-]++:([^\s/]+)@"
_PARAMETER = r"(?<![\w.-])([\w.-]++)=([^\s&;]+)"
# After a colour code, an escape or `-p`, a word starts although a letter stands before it.
_ALONE_BEFORE = r"(?<![\w/\\])(?<!\w[.-])|(?<=[\d\[]m)|(?<=\\[nrt])|(?<= -[A-Za-z])"
_ALONE_AFTER = r"(?![\w/]|[.-]\w|://)"


def telling_variables() -> Iterator[tuple[str, str]]:
    for name, value in os.environ.items():
        if is_telling_variable(name):
            yield name, value
        else:
            yield from _credentials_within(value)


def is_telling_variable(name: str) -> bool:
    # Terminals and agents name folders after their sessions.
    return bool(strength_of(name)) and not name.endswith(("SESSION_ID", "SESSION", "OLDPWD"))


def remember(values: Iterable[tuple[str, str]]) -> None:
    """Take values with their names. An empty name marks one that is private for where it lies."""
    for name, value in values:
        if (name, value) in _seen:
            continue
        _seen.add((name, value))
        remember(_credentials_within(value))
        if value.startswith(("{", '["')):
            remember(("", field) for _name, field in entries(value) if field != value)
        lines = [line.strip() for line in value.strip().splitlines()]
        for line in lines:
            # One line of several says little, unless it is part of a key.
            if is_random(line) or len(lines) == 1 or line.endswith("="):
                _remember(line, name)


def weak_values(text: str) -> Iterator[Span]:
    for value, alone in tuple(_weak.items()):
        if value in text:
            exact = re.escape(value)
            pattern = f"(?:{_ALONE_BEFORE}){exact}{_ALONE_AFTER}" if alone else exact
            yield from (match.span() for match in re.finditer(pattern, text))


def cut_values(text: str) -> Iterator[Span]:
    """The start of a value before an ellipsis, and its end after one."""
    if not any(ellipsis in text for ellipsis in _ELLIPSES):
        return
    for value in tuple(_whole):
        for start in places(value[:_SHORTEST_END], text):
            end = start + _shared_length(value, text[start : start + len(value)])
            if text.startswith(_ELLIPSES, end):
                yield start, end
        for end in (at + _SHORTEST_END for at in places(value[-_SHORTEST_END:], text)):
            before = text[max(0, end - len(value)) : end]
            start = end - _shared_length(value[::-1], before[::-1])
            if text.endswith(_ELLIPSES, 0, start):
                yield start, end


def _shared_length(one: str, other: str) -> int:
    return next((at for at, char in enumerate(other) if char != one[at]), len(other))


def _remember(value: str, name: str) -> None:
    if (
        value.lower() in _COMMON
        or value.startswith("-----")
        or (value.isdigit() and len(value) < 4)
    ):
        return
    if not is_location(value):
        if is_random(value):
            _whole.add(value)
            strong.update(spelling for spelling in spellings(value) if "\n" not in spelling)
        elif is_secret(value, strength_of(name)) if name else _may_be_private(value):
            _remember_weak(value)
    elif "://" in value:  # the secret part of a webhook's address
        remember(("", part) for part in re.split("[/?&=]", value)[3:] if is_random(part))
    elif strength_of(name) is Strength.SURE and not os.path.exists(value):
        _remember_weak(value)  # a password that only looks like a path


def _remember_weak(value: str) -> None:
    alone = not is_like_password(value) or value.isdigit()
    _weak.update({each: alone and (each == value or len(each) < 8) for each in spellings(value)})
    if len(value) >= 3 * _SHORTEST_END:  # nobody cuts a shorter one
        _whole.add(value)


def _may_be_private(value: str) -> bool:
    """Unlike `development`, `3000`, `us-east-1` or `db.local:5432`."""
    runs = re.findall(r"[^\s._:/,-]+", value)
    is_mixed = any(is_like_password(run) and not run.isdigit() for run in runs)
    return is_mixed or len(value) >= 20


def _credentials_within(value: str) -> Iterator[tuple[str, str]]:
    """Those in an address, a connection string, a header or JSON."""
    if value.startswith(("{", "[{")):
        yield from (entry for entry in entries(value) if strength_of(entry[0]))
    parts = [value[start:end] for start, end in passwords(value)]
    parts += [part for match in re.finditer(_IN_ADDRESS, value) for part in match.groups("")]
    yield from (("password", each) for part in parts for each in (part, unquote(part)))
    for name, part in re.findall(_PARAMETER, value):
        if strength_of(name) > Strength.FAINT:
            yield "password", part.strip("'\"")
    if header := re.match(r"(?:Bearer|Basic|Token) (\S+)$", value):
        yield "token", header[1]
