"""What one file says about running tests, before and after a change."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.rules.narrowed_tests.commands import Command, commands_in, steps_in
from mihenk.rules.narrowed_tests.entries import read_entries
from mihenk.rules.narrowed_tests.keys import setting_options

if TYPE_CHECKING:
    from mihenk.changes import FileChange
    from mihenk.rules.narrowed_tests.formats import Format
    from mihenk.rules.narrowed_tests.options import Option


class Side(NamedTuple):
    settings: list[Option]
    commands: list[Command]
    # All that it runs, known to us or not.
    steps: set[str]


class Sides(NamedTuple):
    file: FileChange
    old: Side
    new: Side


def read_sides(file: FileChange, form: Format) -> Sides | None:
    """None if either cannot be read."""
    old = read_side(file.old_path, file.old_text, form)
    new = read_side(file.path, file.new_text, form)
    return Sides(file, old, new) if old and new else None


def read_side(path: str, text: str | None, form: Format) -> Side | None:
    entries = read_entries(text, form) if text else []
    if entries is None:
        return None
    settings = list(setting_options(path.rpartition("/")[2], entries))
    return Side(settings, list(commands_in(entries)), steps_in(entries))
