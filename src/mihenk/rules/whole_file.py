"""What a rule that reads one whole test file is given."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.rules.catalog import text_of
from mihenk.rules.rule import Hit

if TYPE_CHECKING:
    from mihenk.config.settings import Settings
    from mihenk.syntax.facts import Place
    from mihenk.syntax.facts.whole_file import Facts


class WholeFile(NamedTuple):
    path: str
    facts: Facts
    settings: Settings

    def hit(
        self, rule: str, place: Place, description: str = "default", advice: str = "", **values: str
    ) -> Hit:
        """`advice` outranks that for the file's framework."""
        offered = text_of(rule, "en").suggestion
        suggestion = next(key for key in (advice, *self.facts.advice, "default") if key in offered)
        scope = " > ".join(place.titles)
        return Hit(rule, self.path, place.first, place.last, scope, description, suggestion, values)
