"""An assertion on the order of things that come in no set order."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.rule import Exemptions

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.rule import Hit
    from mihenk.rules.whole_file import WholeFile
    from mihenk.syntax.facts.orders import OrderCheck

ID = "unordered-result"
QUIET: Exemptions[OrderCheck] = Exemptions()


def check(file: WholeFile) -> Iterator[Hit]:
    for found in file.facts.order_checks():
        yield QUIET.weigh(file.hit(ID, found.place, "origin", origin=found.origin), found)


@QUIET.guess
def may_have_an_order(found: OrderCheck) -> bool:
    return found.may_have_an_order
