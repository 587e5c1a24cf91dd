"""The edges of a day, a month and a year. The clock only ever moves forward, and runs on."""

import calendar
import itertools
from datetime import datetime, timedelta

from mihenk.prove.stresses.stress import Stress
from mihenk.runners.model import Conditions

_INSTANT, _MINUTE = timedelta(microseconds=1), timedelta(minutes=1)


def stress(now: datetime) -> Stress:
    runs = [Conditions(clock=moment) for moment in edges(now)]
    return Stress("clock edges", ("time-dependency",), iter(runs), enough=len(runs), least=2)


def edges(now: datetime) -> list[datetime]:
    """An instant before midnight, a test sees the date change; a minute before, it does not."""
    today = datetime(now.year, now.month, now.day)
    new_year = datetime(now.year + 1, 1, 1)
    leap_year = next(filter(calendar.isleap, itertools.count(new_year.year)))
    return [
        new_year - _INSTANT,
        new_year,
        new_year.replace(month=2) - _MINUTE,  # a 31st, and the next month has none
        new_year.replace(year=new_year.year + 1) - _MINUTE,
        today + timedelta(days=1) - _INSTANT,
        datetime(leap_year, 2, 29, 12),
        today + timedelta(days=6 - today.weekday() or 7),  # a Sunday
        new_year.replace(month=7) - _INSTANT,
    ]


def controls(edge: datetime) -> list[datetime]:
    """Noon on a Wednesday in the middle of the next month, and half a day before the edge.

    Only the test's own processes see the moved clock. One that compares it with a file's or a
    server's fails at an edge as no real machine would make it, and then fails at these too.
    """
    middle = (edge.replace(day=1) + timedelta(days=31)).replace(day=12)
    wednesday = middle + timedelta(days=(calendar.WEDNESDAY - middle.weekday()) % 7)
    after = wednesday.replace(hour=12, minute=0, second=0, microsecond=0)
    before = edge - timedelta(hours=12)
    return [after, before] if before > datetime.now() + timedelta(hours=1) else [after]
