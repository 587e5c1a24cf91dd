"""Splitting a change into pieces that each fit a model's context. Nothing is dropped."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

from mihenk.changes import FileChange
from mihenk.findings import Lines
from mihenk.review.model import excerpts

# Code runs to about 3.5 bytes a token, and numbered or dense lines to fewer.
BYTES_PER_TOKEN = 2.5
_CONTINUED = f"{'':6} ~ "
_CUT = "\n(The rest is not shown.)"


class Piece(NamedTuple):
    paths: tuple[str, ...]
    text: str


def tokens_in(text: str) -> int:
    """An estimate that errs on the high side."""
    return round(_size(text) / BYTES_PER_TOKEN)


def shortened(text: str, tokens: int) -> str:
    if tokens_in(text) <= tokens:
        return text
    room = max(0, int(tokens * BYTES_PER_TOKEN) - len(_CUT))
    return text.encode(errors="replace")[:room].decode(errors="ignore") + _CUT


def only_files(piece: Piece, paths: Collection[str]) -> str:
    return "".join(text for path, text in _sections(piece) if path in paths)


def only_near(piece: Piece, places: Collection[Lines], reach: int) -> str:
    """The rows within `reach` of these places. Removed rows go with the numbered one above."""
    kept = []
    for path, text in _sections(piece):
        heading, *rows = text.removesuffix("\n").split("\n")
        lines, number, near = [p.line for p in places if p.file == path], 0, list[str]()
        for row in rows:
            number = int(found[1]) if (found := re.match(r" {0,5}(\d+) ", row)) else number
            is_near = any(abs(number - line) <= reach for line in lines)
            if is_near or near[-1:] != [excerpts.GAP]:
                near.append(row if is_near else excerpts.GAP)
        kept += [heading, *near] if set(near) - {excerpts.GAP} else []
    return "".join(f"{row}\n" for row in kept)


def lines_in(piece: Piece) -> Iterator[Lines]:
    for path, text in _sections(piece):
        for number in re.findall(r"(?m)^ {0,5}(\d+) ", text):
            yield Lines(path, int(number), int(number))


def _sections(piece: Piece) -> Iterator[tuple[str, str]]:
    """Each file's path, and its heading and rows."""
    for text in re.split(r"(?m)^(?=FILE )", piece.text)[1:]:
        yield json.JSONDecoder().raw_decode(text, len("FILE "))[0], text


def split(files: Iterable[FileChange], tokens: int) -> list[Piece]:
    """The files in pieces of at most `tokens`. A file that holds secrets is withheld."""
    room = int(tokens * BYTES_PER_TOKEN)
    parts = [
        Piece((file.path,), text)
        for file in files
        if not file.is_withheld and (file.hunks or file.old_path != file.path)
        for text in _parts(file, room)
    ]
    return [
        Piece(tuple(dict.fromkeys(p.paths[0] for p in group)), "".join(p.text for p in group))
        for group in _grouped(parts, room)
    ]


def _parts(file: FileChange, room: int) -> Iterator[str]:
    heading = excerpts.heading(file)
    room = max(room - _size(heading) - len(" continued\n"), 200)
    rows: list[str] = []
    used, title = 0, heading
    for row in (short for whole in excerpts.rows(file) for short in _cut(whole, room)):
        if used + _size(row) + 1 > room:
            yield "\n".join([title, *rows, ""])
            rows, used, title = [], 0, f"{heading} continued"
        rows.append(row)
        used += _size(row) + 1
    yield "\n".join([title, *rows, ""])


def _cut(row: str, room: int) -> list[str]:
    if _size(row) < room:
        return [row]
    step = room // 4 - len(_CONTINUED)  # a character takes at most four bytes
    return [(_CONTINUED if at else "") + row[at : at + step] for at in range(0, len(row), step)]


def _grouped(parts: list[Piece], room: int) -> list[list[Piece]]:
    """Neighbours stay together, and the cuts depend on paths rather than on running totals.

    So an edit to one file leaves the other pieces, and their cached replies, as they were.
    """
    if sum(_size(part.text) for part in parts) <= room:
        return [parts] if parts else []
    if len(parts) == 1:
        return [parts]
    middle = range(max(1, len(parts) // 4), len(parts) - len(parts) // 4)
    cut = max(middle, key=lambda index: _digest(parts[index].paths[0]))
    return _grouped(parts[:cut], room) + _grouped(parts[cut:], room)


def _digest(path: str) -> bytes:
    return sha256(path.encode(errors="replace")).digest()


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
