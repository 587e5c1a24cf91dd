"""Which command after a change is which before it, and which are no longer run at all."""

from __future__ import annotations

import posixpath
from functools import cached_property
from typing import TYPE_CHECKING

from mihenk.rules.comparing.multisets import grouped, unshared
from mihenk.rules.narrowed_tests.formats import format_of
from mihenk.rules.narrowed_tests.sides import read_side

if TYPE_CHECKING:
    from collections.abc import Hashable, Iterator, Sequence

    from mihenk.changes import Change, FileChange
    from mihenk.rules.narrowed_tests.commands import Command
    from mihenk.rules.narrowed_tests.sides import Sides

_MAX_OTHER_FILES = 30


def changed_commands(sides: Sides) -> Iterator[tuple[Command, Command]]:
    """Each command that was edited, after its old self."""
    gone, come = (grouped(side, lambda command: command.tool) for side in _unshared(sides))
    settings = {option.identity for option in (*sides.old.settings, *sides.new.settings)}
    for tool, commands in come.items():
        is_split = len(commands) > len(gone[tool])
        for was, now in _pairs(gone[tool], commands):
            # Of a command that became several, each may take a share of the tests.
            shares = ("picks", "drops") if is_split else ()
            before = tuple(o for o in was.options if o.identity not in settings)
            after = (o for o in now.options if o.identity not in settings)
            yield (
                was._replace(options=before),
                now._replace(options=tuple(o for o in after if not o.effect.startswith(shares))),
            )


class Runs:
    """What the change, and the rest of the project, say about a command that one file lost."""

    def __init__(self, read: Sequence[Sides], change: Change) -> None:
        self._read = read
        self._change = change

    def lost_from(self, sides: Sides) -> Iterator[Command]:
        file, old, new = sides
        if not new.steps <= old.steps:
            return  # something new is run, which may be the same thing in another way
        kept = {(command.place, command.tool) for command in new.commands}
        lost = [c for c in _unshared(sides)[0] if (c.place, c.tool) not in kept]
        lost = [c for c in lost if c.is_lint not in self._arrivals and c.tool != "nyc"]
        if not lost or self.went_with_its_package(file):
            return
        places, tools = {c.place for c in new.commands}, {c.tool for c in new.commands}
        is_ci = format_of(file.old_path, "") == "yaml"
        for command in lost:
            if is_ci:
                is_needed = command.task not in self._tasks_in_ci | {c.task for c in new.commands}
            else:  # a script for people to call, such as `test:watch`, guards nothing
                is_needed = file.new_text is not None and (
                    command.place in places or (not command.is_spare and command.tool not in tools)
                )
            if is_needed and not self._calls_what_is_gone(command):
                yield command

    def went_with_its_package(self, file: FileChange) -> bool:
        folder = posixpath.dirname(file.path)
        return file.new_text is None and len(self._deleted_by_folder[folder]) > 2

    @cached_property
    def has_new_floor(self) -> bool:
        return any(
            sum(o.effect == "floor" for o in new.settings)
            > sum(o.effect == "floor" for o in old.settings)
            for _, old, new in self._read
        )

    def _calls_what_is_gone(self, command: Command) -> bool:
        """Whether it only called a script, or ran a file, that the change removes."""
        words = set(command.text.split())
        return not words.isdisjoint(self._removed_names)

    @cached_property
    def _removed_names(self) -> set[str]:
        names = set()
        for _, old, new in self._read:
            places = {c.place for c in old.commands} - {c.place for c in new.commands}
            names |= {place.removeprefix("scripts.") for place in places} - {"test", "lint"}
        return names | {file.path for file in self._change.files if file.new_text is None}

    @cached_property
    def _deleted_by_folder(self) -> dict[str, list[FileChange]]:
        deleted = (file for file in self._change.files if file.new_text is None)
        return grouped(deleted, lambda file: posixpath.dirname(file.path))

    @cached_property
    def _arrivals(self) -> set[bool]:
        """Whether the change brings a command that lints (True), or one that tests (False)."""
        return {command.is_lint for sides in self._read for command in _unshared(sides)[1]}

    @cached_property
    def _tasks_in_ci(self) -> set[str]:
        tree = self._change.after
        paths = [path for path in tree.glob("**") if format_of(path, "") == "yaml"]
        sides = (read_side(path, tree.read(path), "yaml") for path in paths[:_MAX_OTHER_FILES])
        return {command.task for side in sides if side for command in side.commands}


def _unshared(sides: Sides) -> tuple[list[Command], list[Command]]:
    """The commands of each side that have no equal on the other."""

    def identity(command: Command) -> Hashable:
        return command.text, tuple(option[:3] for option in command.options)

    old, new = sides.old.commands, sides.new.commands
    return unshared(old, new, lambda command: (command.place, identity(command)), identity)


def _pairs(gone: list[Command], come: list[Command]) -> Iterator[tuple[Command, Command]]:
    """Old and new commands in the same place, in order; or the only one on each side."""
    if len(gone) == len(come) == 1 and not (gone[0].is_spare and gone[0].place != come[0].place):
        yield gone[0], come[0]
        return
    old = grouped(gone, lambda command: command.place)
    for place, commands in grouped(come, lambda command: command.place).items():
        if len(old[place]) == len(commands):
            yield from zip(old[place], commands, strict=True)
