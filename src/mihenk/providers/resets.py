"""When a limit lifts, for services that say so only in words."""

import re
import time
from datetime import UTC, datetime, timedelta

_WAIT = r"(?i)(?:retry|resets?|try again) (?:after|in) ((?:\d{1,9}(?:\.\d+)?(?:ms|[hms])\s?)+)"
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_UTC_DATE = r"regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC"
_LOCAL_CLOCK = r"(?i)try again at (?:(\w{3}) (\d\d?)\w\w, (\d{4}) )?(\d\d?):(\d\d) ([AP])M"
# Not strptime's %b, which follows the locale.
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def reset_time(message: str) -> float | None:
    """The time that a service's error names, in epoch seconds."""
    try:
        if wait := re.search(_WAIT, message):
            parts = re.findall(r"([\d.]+)([a-z]+)", wait[1].lower())
            return time.time() + sum(float(number) * _SECONDS[unit] for number, unit in parts)
        if date := re.search(_UTC_DATE, message):
            return datetime.fromisoformat(f"{date[1]}T{date[2]}").replace(tzinfo=UTC).timestamp()
        if clock := re.search(_LOCAL_CLOCK, message):
            return _local_time(*clock.groups())
    except (ValueError, OverflowError):
        pass  # such as the 32nd of a month
    return None


def _local_time(month: str | None, day: str, year: str, hour: str, minute: str, half: str) -> float:
    """Codex names the date unless it is today, and drops the seconds."""
    if month is None:
        midnight = datetime.fromtimestamp(time.time()).replace(hour=0, minute=0, second=0)
    else:
        midnight = datetime(int(year), _MONTHS.index(month.lower()) + 1, int(day))
    hours = int(hour) % 12 + (12 if half.upper() == "P" else 0)
    return (midnight + timedelta(hours=hours, minutes=int(minute) + 1)).timestamp() // 1
