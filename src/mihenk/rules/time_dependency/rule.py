"""An assertion whose outcome depends on the real clock."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.rule import Exemptions

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.rule import Hit
    from mihenk.rules.whole_file import WholeFile
    from mihenk.syntax.facts.clock_checks import ClockCheck

ID = "time-dependency"
QUIET: Exemptions[ClockCheck] = Exemptions()


def check(file: WholeFile) -> Iterator[Hit]:
    for found in file.facts.clock_checks():
        description = "default" if found.shape == "now" else found.shape
        yield QUIET.weigh(file.hit(ID, found.place, description), found)


@QUIET.certain
def stopped_clock(found: ClockCheck) -> bool:
    return found.under_stopped_clock


@QUIET.certain
def bounds_a_wait(found: ClockCheck) -> bool:
    return found.is_polling


@QUIET.certain
def allows_hours(found: ClockCheck) -> bool:
    return found.allows_hours


@QUIET.certain
def given_instant(found: ClockCheck) -> bool:
    return found.is_given


@QUIET.guess
def may_not_be_measured(found: ClockCheck) -> bool:
    return found.is_known_by_name_only
