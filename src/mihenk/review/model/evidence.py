"""Keeping, of the lines that a finding cites, those that the model was really shown."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from mihenk.findings import Lines
from mihenk.providers.base import Lookup
from mihenk.review.model.pieces import Piece, lines_in

_MOST_CITED = 8


def read_among(
    cited: Iterable[Lines], piece: Piece, lookups: Sequence[Lookup], from_root: Callable[[str], str]
) -> tuple[Lines, ...]:
    """Each is narrowed to the part of it that was shown."""
    path_of = cache(from_root)
    shown = [*lines_in(piece), *(lines for lookup in lookups for lines in lookup.shown)]
    kept = []
    for said, first, last in cited:
        file = path_of(said)
        met = [
            s for s in shown if s.line <= last and first <= s.line_end and path_of(s.file) == file
        ]
        if met:
            start, end = min(s.line for s in met), max(s.line_end for s in met)
            kept.append(Lines(file, max(first, start), min(last, end)))
    return tuple(dict.fromkeys(kept))[:_MOST_CITED]
