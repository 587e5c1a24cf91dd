"""An element of a page that is found by its position, or by its whole path from the root."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.rule import Exemptions

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.rule import Hit
    from mihenk.rules.whole_file import WholeFile
    from mihenk.syntax.facts.locators import Locator

ID = "brittle-selector"
QUIET: Exemptions[Locator] = Exemptions()


def check(file: WholeFile) -> Iterator[Hit]:
    for locator in file.facts.locators():
        hit = file.hit(ID, locator.place, "absolute" if locator.is_absolute else "default")
        yield QUIET.weigh(hit, locator)


@QUIET.guess
def at_least_one(locator: Locator) -> bool:
    return locator.only_has_to_exist


@QUIET.guess
def only_looked_at(locator: Locator) -> bool:
    return locator.is_only_looked_at


@QUIET.guess
def picks_among_equals(locator: Locator) -> bool:
    return locator.picks_among_equals


@QUIET.guess
def read_in_turn(locator: Locator) -> bool:
    return locator.is_read_in_turn


@QUIET.guess
def asserts_order(locator: Locator) -> bool:
    return locator.is_asserted_for_order
