"""Read the values out of the files that a rubric's `copy` brings."""

import json
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from mihenk.secrets.files import holds_secrets
from mihenk.secrets.names import strength_of
from mihenk.text import decode

_MOST_LISTED = 20_000
_MOST_FILE_BYTES = 2**20
_MOST_BYTES = 4 * 2**20
# Of a file's values under ordinary names. More make it data, and each costs a search of all output.
_MOST_UNNAMED = 500
_SETTINGS = ("", ".json", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".conf", ".properties", ".txt")
_PACKAGES = ("node_modules", "site-packages", "__pycache__", ".git")
# One pattern reads every format, so that a file which its own parser would refuse is still read.
_ENTRY = r"""(?xm)
    (?<![\w.-]) (?P<around>["']?) (?P<name>[\w.-]++) (?P=around) \]?
    [ \t]*+ (?:=>?|:(?!//)|>) [ \t]*+
    (?: (?P<quote>"{3}|'{3}|["'`]) (?P<quoted>(?:\\.|[^\\]){0,16000}?) (?P=quote)
      | [|>][+-]?\n (?P<block>(?P<indent>[ \t]++).*+ (?:\n(?P=indent).*+)*+)
      | (?P<bare>[^\s\[{"'<] (?:(?!</|,[ ]?")[^\n])*+) )
    | "(?P<item>(?:\\.|[^"\\\n])*+)"
    | ^[ \t]*+ (?:-[ ])? (?P<line>[^\s"'=:<\[{\#]++=*+) [ \t]*$
"""


def values_under(path: Path) -> Iterator[tuple[str, str]]:
    """Each value with its name, or with none if the name is not a telling one."""
    room = _MOST_BYTES
    for file in _files(path):
        try:
            with file.open("rb") as stream:
                data = stream.read(min(room, _MOST_FILE_BYTES))
        except OSError:  # then no command can read it either
            continue
        if b"\0" in data:
            continue
        room -= len(data)
        entries = list(_entries(decode(data)))
        yield from (entry for entry in entries if strength_of(entry[0]))
        if file == path or holds_secrets(file.as_posix()) or len(entries) == 1:
            yield from (("", value) for _name, value in entries[:_MOST_UNNAMED])
        if len(entries) == 1 and not entries[0][0]:  # the file's name is the value's
            yield file.stem, entries[0][1]


def _files(path: Path) -> list[Path]:
    """Those that may hold settings, with the likeliest first."""
    listed = [
        file
        for file in islice(_walk(path), _MOST_LISTED)
        if file.suffix.lower() in _SETTINGS or holds_secrets(file.as_posix())
    ]
    listed.sort(key=lambda file: (not holds_secrets(file.as_posix()), len(file.parts)))
    return [file for file in (path, *listed) if os.path.isfile(file)]


def _walk(path: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(path):
        if os.path.basename(folder) in _PACKAGES:
            folders.clear()
        else:
            yield from (Path(folder, name) for name in sorted(names))


def _entries(text: str) -> Iterator[tuple[str, str]]:
    for match in re.finditer(_ENTRY, text):
        name = match["name"] or ""
        if bare := match["bare"]:
            # Formats differ on whether a comment or a comma ends the value.
            readings = [bare, re.split(r"\s[#;]", bare)[0].rstrip(" ,;}")]
        else:
            written = match["quoted"] or match["block"] or match["item"] or match["line"] or ""
            readings = [written, _unescaped(written)]
        yield from ((name, value) for value in dict.fromkeys(map(str.strip, readings)) if value)


def _unescaped(written: str) -> str:
    try:
        return str(json.loads(f'"{written}"', strict=False))
    except ValueError:
        return re.sub(r"\\(.)", r"\1", written)
