"""Finding the line of a hit in files whose readers give none."""

from bisect import bisect_left

from mihenk.changes import FileChange, Hunk
from mihenk.rules.rule import Hit
from mihenk.text import lines_of


def added_line(file: FileChange, start: int, *needles: str) -> int:
    """The first added line from `start` on that holds the needles, the first counting most."""
    lines = lines_of(file.new_text or "")
    first = bisect_left(file.added, start)
    # A reader that knows lines is exact, so the search need not go far.
    nearby = file.added[first : first + 50] if start > 1 else file.added
    return max(nearby, key=lambda n: _held(needles, lines[n - 1]), default=start)


def removal(rule: str, file: FileChange, start: int, *needles: str) -> Hit:
    """A hit for the removed line from `start` on that holds the needles."""
    lines = lines_of(file.old_text or "")
    first = max(bisect_left(file.hunks, start, key=lambda hunk: hunk.old.start) - 1, 0)
    nearby = [
        number
        for hunk in file.hunks[first : first + 20 if start > 1 else None]
        for number in range(max(hunk.old.start, start), hunk.old.stop)[: 50 if start > 1 else None]
    ]
    old = max(nearby, key=lambda n: _held(needles, lines[n - 1]), default=start)
    return removed_lines(rule, file, old, old)


def _held(needles: tuple[str, ...], line: str) -> list[bool]:
    return [needle.lower() in line.lower() for needle in needles]


def removed_lines(rule: str, file: FileChange, first: int, last: int) -> Hit:
    """A hit for old lines, at the nearest line that remains."""
    line = file.nearest_line(first)
    code = "\n".join(lines_of(file.old_text or "")[first - 1 : last])
    return Hit(rule, file.path, line, line, removed=code)


def hunks_over(file: FileChange, first: int, last: int) -> tuple[Hunk, ...]:
    """Those that remove any of these old lines."""
    begin = bisect_left(file.hunks, first + 1, key=lambda hunk: hunk.old.stop)
    return file.hunks[begin : bisect_left(file.hunks, last + 1, key=lambda hunk: hunk.old.start)]


def is_replaced_at(file: FileChange, old_line: int) -> bool:
    """Whether new lines stand where this one was removed."""
    return any(hunk.new for hunk in hunks_over(file, old_line, old_line))


def texts_under(name: str, file: FileChange) -> tuple[str | None, str | None]:
    """The texts that were and are in force. Under any other name a settings file is not."""
    return (
        file.old_text if file.old_path == name else None,
        file.new_text if file.path == name else None,
    )
