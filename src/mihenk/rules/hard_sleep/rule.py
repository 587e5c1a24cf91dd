"""A fixed wait, after which the test relies on something having happened."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.rule import Exemptions

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.rule import Hit
    from mihenk.rules.whole_file import WholeFile
    from mihenk.syntax.facts.sleeps import Sleep

ID = "hard-sleep"
QUIET: Exemptions[Sleep] = Exemptions()


def check(file: WholeFile) -> Iterator[Hit]:
    for sleep in file.facts.sleeps():
        if sleep.needs != "event":
            # Too short a wait cannot make such a test fail, so nobody needs to act before merging.
            hit = file.hit(ID, sleep.place, sleep.needs)._replace(at_most="low")
        elif sleep.precedes_interrupt and sleep.runs != "test":
            # Work that is interrupted before it has begun mostly ends in the same way.
            hit = file.hit(ID, sleep.place, "interrupt")._replace(at_most="low")
        else:
            hit = file.hit(ID, sleep.place)
        yield QUIET.weigh(
            hit._replace(identity=sleep.seconds or sleep.length, degree=sleep.seconds), sleep
        )


@QUIET.certain
def zero_yield(sleep: Sleep) -> bool:
    return sleep.seconds == 0


@QUIET.certain
def polling(sleep: Sleep) -> bool:
    return sleep.is_polling


@QUIET.certain
def fake_clock(sleep: Sleep) -> bool:
    return sleep.under_fake_clock


@QUIET.certain
def not_waited_for(sleep: Sleep) -> bool:
    """It is stored or handed on, as to a race."""
    return not (sleep.is_waited_for or sleep.in_browser)


@QUIET.certain
def cut_short(sleep: Sleep) -> bool:
    return sleep.is_cut_short


@QUIET.certain
def paces_work(sleep: Sleep) -> bool:
    return bool(may_only_pace_work(sleep)) and not (
        sleep.ends_before_checks or sleep.is_said_to_wait
    )


@QUIET.certain
def slow_work(sleep: Sleep) -> bool:
    """A fake, a handler or a task takes its time."""
    return bool(may_be_slow_work(sleep)) and not (sleep.is_among_steps or sleep.is_said_to_wait)


@QUIET.guess
def may_only_be_named_so(sleep: Sleep) -> bool:
    return sleep.is_known_by_name_only


@QUIET.guess
def may_only_pace_work(sleep: Sleep) -> bool:
    return sleep.paces_work and not (sleep.in_browser or sleep.precedes_interrupt)


@QUIET.guess
def may_be_slow_work(sleep: Sleep) -> bool:
    return sleep.runs == "elsewhere" and not (sleep.in_browser or sleep.precedes_interrupt)
