"""A test that listens on a port that it has not been given by the system."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.rule import Exemptions

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.rule import Hit
    from mihenk.rules.whole_file import WholeFile
    from mihenk.syntax.facts.ports import Port

ID = "fixed-port"
QUIET: Exemptions[Port] = Exemptions()


def check(file: WholeFile) -> Iterator[Hit]:
    for port in file.facts.ports():
        hit = file.hit(
            ID, port.place, "called" if port.is_called else "number", port=str(port.number)
        )
        yield QUIET.weigh(hit._replace(identity=port.number), port)


@QUIET.certain
def meant_to_fail(port: Port) -> bool:
    return port.may_fail


@QUIET.guess
def may_be_kept_free(port: Port) -> bool:
    return port.is_called
