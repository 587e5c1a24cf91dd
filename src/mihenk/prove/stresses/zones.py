"""Other time zones."""

import os
import zoneinfo
from collections.abc import Iterator
from datetime import datetime

from mihenk.errors import MihenkError
from mihenk.prove.stresses.stress import Stress
from mihenk.runners.model import Conditions

# At any hour, one of the first two is on another date than UTC. Two others have odd offsets,
# and the last two have summer time in opposite halves of the year.
ZONES = (
    *("Pacific/Kiritimati", "Pacific/Pago_Pago", "Asia/Kathmandu", "UTC"),
    *("America/St_Johns", "Australia/Sydney"),
)


def stress() -> Stress:
    return Stress("time zones", ("time-dependency",), _runs(), enough=len(ZONES), least=2)


def _runs() -> Iterator[Conditions]:
    for zone in ZONES:
        if not is_installed(zone):
            raise MihenkError(f"this machine lacks {zone}; install tzdata")
        yield Conditions(timezone=zone)


def is_installed(zone: str) -> bool:
    """A program that is given a zone which the system lacks quietly runs in UTC."""
    return any(os.path.isfile(os.path.join(folder, zone)) for folder in zoneinfo.TZPATH)


def local_zone() -> str:
    name = (os.environ.get("TZ") or os.path.realpath("/etc/localtime")).rpartition("zoneinfo/")[2]
    return name if is_installed(name) and not os.path.isabs(name) else "UTC"


def local_time(moment: datetime, zone: str) -> datetime:
    return moment.astimezone(zoneinfo.ZoneInfo(zone)).replace(tzinfo=None, microsecond=0)
