"""What one file says about tests and checkers, before and after a change."""

from __future__ import annotations

import posixpath
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.tooling.facts import Tooling, read_tooling
from mihenk.syntax.tooling.formats import Format, format_of

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from mihenk.changes import Change, FileChange
    from mihenk.syntax.tooling.commands import Command

_MOST_CI_FILES = 30


class Sides(NamedTuple):
    file: FileChange
    old: Tooling
    new: Tooling


def read_sides(files: Iterable[tuple[FileChange, Format]]) -> Iterator[Sides]:
    """Less the files of which a side cannot be read."""
    for file, form in files:
        old = read_tooling(file.old_path, file.old_text, form)
        new = read_tooling(file.path, file.new_text, form)
        if old and new:
            yield Sides(file, old, new)


class Surroundings:
    """What the rest of the change and of the project say about something that one file lost."""

    def __init__(self, change: Change) -> None:
        self.change = change

    @cached_property
    def paths(self) -> list[str]:
        return self.change.after.glob("**")

    @cached_property
    def ci_files(self) -> list[Tooling]:
        paths = [path for path in self.paths if format_of(path, "") == "yaml"][:_MOST_CI_FILES]
        read = (read_tooling(path, self.change.after.read(path), "yaml") for path in paths)
        return [facts for facts in read if facts]

    @cached_property
    def commands_in_ci(self) -> list[Command]:
        return [command for facts in self.ci_files for command in facts.commands]

    def went_with_its_package(self, file: FileChange) -> bool:
        return file.new_text is None and self._deletions[posixpath.dirname(file.path)] > 2

    @cached_property
    def _deletions(self) -> Counter[str]:
        return Counter(posixpath.dirname(f.path) for f in self.change.files if f.new_text is None)
