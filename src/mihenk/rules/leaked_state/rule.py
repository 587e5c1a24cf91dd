"""A test that changes what its whole process shares, and never restores it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.rule import Exemptions

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.rule import Hit
    from mihenk.rules.whole_file import WholeFile
    from mihenk.syntax.facts.shared_state import Write

ID = "leaked-state"
QUIET: Exemptions[Write] = Exemptions()


def check(file: WholeFile) -> Iterator[Hit]:
    for write in file.facts.writes():
        hit = file.hit(ID, write.place, "named", state=write.state)
        yield QUIET.weigh(hit._replace(identity=write.state), write)


@QUIET.certain
def restored(write: Write) -> bool:
    return write.is_undone


@QUIET.certain
def ends_with_the_file(write: Write) -> bool:
    return write.ends_with_the_file
