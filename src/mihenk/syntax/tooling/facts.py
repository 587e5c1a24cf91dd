"""All that one file says about running tests and checkers."""

from functools import lru_cache
from typing import NamedTuple

from mihenk.syntax.tooling.commands import Command, commands_in, scripts_in, steps_in
from mihenk.syntax.tooling.entries import read_entries
from mihenk.syntax.tooling.formats import Format
from mihenk.syntax.tooling.jobs import needs_in, triggers_in
from mihenk.syntax.tooling.options import Option, setting_options


class Tooling(NamedTuple):
    settings: list[Option]
    commands: list[Command]
    # All that it runs, known to us or not.
    steps: set[str]
    # The scripts, targets and jobs that hold those.
    places: set[str]
    # What each job or target waits for, with the line that says so.
    needs: dict[str, dict[str, int]]

    @property
    def options(self) -> list[Option]:
        return [*self.settings, *(each for command in self.commands for each in command.options)]


@lru_cache(maxsize=64)
def read_tooling(path: str, text: str | None, form: Format) -> Tooling | None:
    """None for a file that cannot be read. The result is shared, so it must not be changed."""
    entries = read_entries(text, form) if text else []
    if entries is None:
        return None
    settings = [*setting_options(path.rpartition("/")[2], entries), *triggers_in(entries)]
    if text and form in ("code", "hooks"):
        from mihenk.syntax.tooling.hooks import hook_options

        settings += hook_options(path, text)
    places = {script.name for script in scripts_in(entries)}
    needs = needs_in(entries) if form in ("make", "yaml") else {}
    return Tooling(settings, list(commands_in(entries)), steps_in(entries), places, needs)
