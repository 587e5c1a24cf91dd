"""A timed wait of a second or less that the test needs to succeed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.rule import Exemptions

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.rule import Hit
    from mihenk.rules.whole_file import WholeFile
    from mihenk.syntax.facts.races import CloseTimers
    from mihenk.syntax.facts.timed_waits import TimedWait

ID = "short-timeout"
QUIET: Exemptions[TimedWait] = Exemptions()
MARGINS: Exemptions[CloseTimers] = Exemptions()


def check(file: WholeFile) -> Iterator[Hit]:
    for wait in file.facts.timed_waits():
        hit = file.hit(ID, wait.place, "limit", limit=f"{wait.seconds * 1000:g} ms")
        yield QUIET.weigh(hit._replace(identity=wait.seconds, degree=-wait.seconds), wait)
    for timers in file.facts.close_timers():
        hit = file.hit(ID, timers.place, "margin", limit=f"{timers.margin * 1000:.0f} ms")
        yield MARGINS.weigh(hit, timers)


@QUIET.certain
def polling(wait: TimedWait) -> bool:
    return wait.is_polling


@QUIET.certain
def may_give_up(wait: TimedWait) -> bool:
    return wait.may_give_up


@QUIET.certain
def fake_clock(wait: TimedWait) -> bool:
    return wait.under_fake_clock


@QUIET.certain
def outside_tests(wait: TimedWait) -> bool:
    return not wait.serves_a_test


@QUIET.guess
def may_be_meant_to_run_out(wait: TimedWait) -> bool:
    return wait.is_a_setting


@QUIET.guess
def named_for_timing_out(wait: TimedWait) -> bool:
    return wait.is_named_for_timing_out


@MARGINS.certain
def timers_are_fake(timers: CloseTimers) -> bool:
    return timers.under_fake_clock


@MARGINS.guess
def order_may_not_matter(_timers: CloseTimers) -> bool:
    return True
