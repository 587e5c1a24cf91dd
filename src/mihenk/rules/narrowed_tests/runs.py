"""How a change rearranges commands and options: which are the same as before, and which moved."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from mihenk.rules.comparing.multisets import grouped, unshared
from mihenk.rules.narrowed_tests.selection import Selection
from mihenk.rules.tooling.sides import Surroundings

if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterator, Sequence

    from mihenk.changes import Change
    from mihenk.rules.tooling.sides import Sides
    from mihenk.syntax.tooling.commands import Command

_FEW_LINES = 6


class Runs(Surroundings):
    def __init__(
        self, read: Sequence[Sides], change: Change, is_test: Callable[[str], bool]
    ) -> None:
        super().__init__(change)
        self._read = read
        self.selection = Selection(self, is_test)

    @cached_property
    def is_rearranged(self) -> bool:
        """When several files change how tests run, they often run in a place that we miss."""
        files = [file for file, *sides in self._read if any(s.steps or s.settings for s in sides)]
        return len(files) > 1 and sum(len(file.added) for file in files) > _FEW_LINES

    @cached_property
    def moved_options(self) -> set[tuple[str, str]]:
        lost: set[tuple[str, str]] = set()
        gained: set[tuple[str, str]] = set()
        for _, *sides in self._read:
            old, new = ({option.identity for option in side.options} for side in sides)
            lost |= old - new
            gained |= new - old
        # Tests that one command now leaves out, and that another now picks, still run.
        picked = {("drops-names", name) for effect, name in gained if effect == "picks-names"}
        return (lost | picked) & gained

    @cached_property
    def has_new_floor(self) -> bool:
        return any(
            sum(o.effect == "floor" for o in new.settings)
            > sum(o.effect == "floor" for o in old.settings)
            for _, old, new in self._read
        )

    @cached_property
    def removed_names(self) -> set[str]:
        """Of the scripts and files that the change removes."""
        names = set()
        for _, old, new in self._read:
            places = {c.place for c in old.commands} - {c.place for c in new.commands}
            names |= {place.removeprefix("scripts.") for place in places} - {"test", "lint"}
        return names | {file.path for file in self.change.files if file.new_text is None}

    @cached_property
    def arrivals(self) -> set[bool]:
        """Whether the change brings a command that lints (True), or one that tests (False)."""
        return {command.is_lint for sides in self._read for command in unshared_commands(sides)[1]}


def edited_commands(sides: Sides) -> Iterator[tuple[Command, Command, bool]]:
    """Each command that was edited, after its old self, and whether it became several."""
    gone, come = (
        grouped(side, lambda command: command.family) for side in unshared_commands(sides)
    )
    for family, commands in come.items():
        for was, now in _pairs(gone[family], commands):
            yield was, now, len(commands) > len(gone[family])


def unshared_commands(sides: Sides) -> tuple[list[Command], list[Command]]:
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
