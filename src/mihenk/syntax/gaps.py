"""The lines of a file that do not parse. They outlast its tree, to spare another parse."""

from typing import NamedTuple


class Gap(NamedTuple):
    first: int
    last: int
    # It may hold whole statements, which no rule then sees.
    is_wide: bool


_known: dict[tuple[str, int], tuple[Gap, ...]] = {}  # by path and hash of the text


def remember(path: str, text: str, gaps: tuple[Gap, ...]) -> None:
    _known[path, hash(text)] = gaps


def was_parsed(path: str, text: str) -> bool:
    return (path, hash(text)) in _known


def gaps_in(path: str, text: str) -> tuple[Gap, ...]:
    """May raise UnreadableError."""
    if not was_parsed(path, text):
        from mihenk.syntax.source import source_of

        if source := source_of(path, text):
            _ = source.tree
    return _known.get((path, hash(text)), ())


def is_complete(path: str, text: str) -> bool:
    """Whether valid code of this kind hardly ever has several lines that do not parse."""
    from mihenk.syntax.source import source_of

    source = source_of(path, text)
    return source is not None and source.grammar.is_complete(text)
