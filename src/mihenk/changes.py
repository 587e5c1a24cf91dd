"""A change under review, as plain data. Paths are relative to the repository's root."""

from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple, Protocol

from mihenk.secrets import holds_secrets
from mihenk.text import split_lines


class Hunk(NamedTuple):
    """Old lines that gave way to new ones, with no context. Lines count from 1.

    An empty range starts at the line before which the other side's lines stand.
    """

    old: range
    new: range


class FileChange(NamedTuple):
    """One text file. Its text has no byte-order mark and only plain line feeds."""

    path: str
    old_path: str
    old_text: str | None  # None for an added file
    new_text: str | None  # None for a deleted file
    hunks: tuple[Hunk, ...]
    # Sorted lines that count as new code; in a merge, those that no parent has.
    added: tuple[int, ...]

    @property
    def is_withheld(self) -> bool:
        """Whether no model may see it: under either name, it exists to hold credentials."""
        return holds_secrets(self.path) or holds_secrets(self.old_path)

    def adds_within(self, first: int, last: int) -> bool:
        index = bisect_left(self.added, first)
        return index < len(self.added) and self.added[index] <= last

    def up_to(self, old_line: int | None, new_line: int | None) -> "FileChange":
        """The change to what stands before these lines. None is the end of that side."""
        old_text, old_end = _head(self.old_text, old_line)
        new_text, new_end = _head(self.new_text, new_line)
        hunks = (Hunk(_before(old, old_end), _before(new, new_end)) for old, new in self.hunks)
        return self._replace(
            old_text=old_text,
            new_text=new_text,
            hunks=tuple(hunk for hunk in hunks if hunk.old or hunk.new),
            added=self.added[: bisect_left(self.added, new_end)],
        )

    def nearest_line(self, old_line: int) -> int:
        """Where an old line is now or, if it was removed, the nearest line that remains."""
        if not self.new_text:
            return 1
        line = old_line
        index = bisect_left(self.hunks, old_line + 1, key=lambda hunk: hunk.old.start) - 1
        if index >= 0:
            old, new = self.hunks[index]
            if old_line in old:
                line = min(new.start + old_line - old.start, max(new.start, new.stop - 1))
            else:
                line = old_line - old.stop + new.stop
        return min(line, _last_line(self.new_text))


def _head(text: str | None, line: int | None) -> tuple[str | None, int]:
    lines = split_lines(text or "")[: line and line - 1]
    return None if text is None else "".join(f"{each}\n" for each in lines), len(lines) + 1


def _before(lines: range, end: int) -> range:
    return range(min(lines.start, end), min(lines.stop, end))


@lru_cache(maxsize=4)  # it reads the whole text, and is asked for each removed line
def _last_line(text: str) -> int:
    return text.count("\n") + (not text.endswith("\n"))


class Tree(Protocol):
    """The whole project on one side of a change, read on demand."""

    def __hash__(self) -> int:
        """Rules cache what they learn of a tree."""

    def read(self, path: str) -> str | None:
        """The text of a file, or None when there is no such text file."""

    def glob(self, pattern: str) -> list[str]:
        """Paths that match a glob such as `**/Waits.java`. May cost a git call."""

    def grep(self, word: str) -> list[str]:
        """Paths of the files that hold this whole word. Reads the project: use it sparingly."""


class Change(NamedTuple):
    files: tuple[FileChange, ...]
    before: Tree
    after: Tree
    # The changed files that are not among `files`, such as lock files and snapshots.
    left_out: tuple[str, ...] = ()


class Skipped(NamedTuple):
    """A file that was left out. `unchecked` marks one that should have been read."""

    file: str
    reason: str
    unchecked: bool = False
    hint: str = "Fix it, or list it in .mihenkignore."  # the next step, if it is unchecked
