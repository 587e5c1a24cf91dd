"""Find the values in a column with a telling name: in CSV, TSV, Markdown or a query's output."""

import re
from collections.abc import Iterable, Iterator

from mihenk.secrets.lines import MARGIN
from mihenk.secrets.literals import within
from mihenk.secrets.names import Strength, strength_of
from mihenk.secrets.values import Span

_HEADING = r"""\ufeff?["'`*]*(?:[^\W\d][\w ./#?-]{0,40}(?: \([\w ]+\))?|#)["'`*]*"""
_RULE = rf"{MARGIN}[ |:+]*-[-|:+ ]*\r?$"
_LONGEST_HEADER = 2000
# A quoted cell may span lines, and a diff leaves some out.
_MOST_OTHER_LINES = 5


def spans(text: str, names: Iterable[tuple[int, str]]) -> Iterator[Span]:
    """`names` are the telling names of the text, in order, each with where it starts."""
    read_to: dict[tuple[str, int], int] = {}  # to read a column twice would take quadratic time
    end = 0
    for position, _ in names:
        if position < end:
            continue
        start, end = text.rfind("\n", 0, position) + 1, _line_end(text, position)
        for sign in "|,;\t" if end - start < _LONGEST_HEADER else "":
            headings = _headings(text, start, end, sign)
            for column, heading in enumerate(headings):
                strength = strength_of(heading.strip("\"'`*"))
                if not strength or read_to.get((sign, column), 0) > start:
                    continue
                if sign in ",;" and f"{sign} " in text[start:end]:  # as in a list of arguments
                    strength = strength.capped
                for row in _rows(text, end, sign, len(headings)):
                    read_to[sign, column] = row[-1][1]
                    for cell in row[column : column + 1]:
                        yield from _value(text, *cell, strength)


def _headings(text: str, start: int, end: int, sign: str) -> list[str]:
    """Nothing if the line is no header."""
    if sign not in text[start:end]:
        return []
    cells = [text[first:last] for first, last in _cells(text, start, end, sign)]
    if sign == "|":
        is_header = bool(re.match(_RULE, text[end + 1 : _line_end(text, end + 1)]))
    else:
        named = cells[1:] if not cells[0] or cells[0].isdigit() else cells
        is_header = len(named) > 1 and all(re.fullmatch(_HEADING, cell) for cell in named)
    return cells if is_header else []


def _rows(text: str, end: int, sign: str, width: int) -> Iterator[list[Span]]:
    others = 0
    while end < len(text) and others <= (0 if sign == "|" else _MOST_OTHER_LINES):
        start, end = end + 1, _line_end(text, end + 1)
        if sign == "|" and re.match(_RULE, text[start:end]):
            continue
        cells = _cells(text, start, end, sign)
        if len(cells) == width or (len(cells) > 1 and not others):
            others = 0
            yield cells
        else:
            others += 1


def _cells(text: str, start: int, end: int, sign: str) -> list[Span]:
    """Without the space around them, or a diff's margin."""
    quoted = r"(?:\\\||[^|])*+" if sign == "|" else rf'(?: *"(?:[^"]|"")*+")?[^{sign}]*+'
    pattern, cells, position = re.compile(quoted), [], start
    while position <= end and (cell := pattern.match(text, position, end)):
        margin = re.match(MARGIN if position == start else r"\s*", cell[0])
        first = position + (margin.end() if margin else 0)
        cells.append((first, max(first, position + len(cell[0].rstrip()))))
        position = cell.end() + 1
    return cells


def _value(text: str, start: int, end: int, strength: Strength) -> Iterator[Span]:
    if quoted := re.fullmatch(r"""(["'`]|\*\*)(.*)\1""", text[start:end]):
        start, end = start + quoted.start(2), start + quoted.end(2)
    if not text.startswith("[masked", start):
        yield from within(text, start, end, strength)


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end
