"""Whether a switch or a number has moved the lenient way.

Each function takes an option's old and new values, and gives those at fault: new ones, or old ones
that are gone.
"""

import re
from collections.abc import Callable

from mihenk.syntax.tooling.options import Effect

Judge = Callable[[list[str], list[str]], list[str]]


def added(was: list[str], now: list[str]) -> list[str]:
    known = set(was)
    return [value for value in now if value not in known]


def fewer(was: list[str], now: list[str]) -> list[str]:
    """One that gives way to another is no loss."""
    return added(now, was) if len({*now}) < len({*was}) else []


def first_or_fewer(was: list[str], now: list[str]) -> list[str]:
    return fewer(was, now) if was and now else now


def switched_on(was: list[str], now: list[str]) -> list[str]:
    return [] if _on(was) else _on(now)


def switched_off(was: list[str], now: list[str]) -> list[str]:
    is_off = all(value.lower() == "false" for value in now)
    return (now or was) if _on(was) and is_off else []


def more_tries(was: list[str], now: list[str]) -> list[str]:
    old, new = _numbers(was), _numbers(now)
    return [new[max(new)]] if new and max(new) > max(old, default=0) else []


def higher_ceiling(was: list[str], now: list[str]) -> list[str]:
    old, new = _numbers(was), _numbers(now)
    if not now:
        return list(old.values())
    return [new[max(new)]] if old and new and max(new) > max(old) else []


def lower_floor(was: list[str], now: list[str]) -> list[str]:
    old, new = _numbers(was), _numbers(now)
    if not now:
        return [value for number, value in old.items() if number > 0]
    if not old or not new or (min(new) > min(old) and max(new) >= max(old)):
        return []
    # One floor of several may have come down to the level of another.
    highest_gone = max(old.keys() - new.keys(), default=None)
    if highest_gone is None or len(now) < len(was):
        return []
    fresh = new.keys() - old.keys() or new.keys()
    return [new[number] for number in sorted(fresh) if number < highest_gone]


def _on(values: list[str]) -> list[str]:
    return [value for value in values if value.lower() == "true"]


def _numbers(values: list[str]) -> dict[float, str]:
    """Those that are written out; others are worked out at run time."""
    return {
        float(found[0]): value for value in values if (found := re.match(r"-?\d*\.?\d+", value))
    }


JUDGES: dict[Effect, Judge] = {
    "covers": fewer,
    "drops-variants": lambda was, now: fewer(now, was),
    "picks-changes": first_or_fewer,
    "drops-changes": added,
    "drops-all": switched_on,
    "tolerates": switched_on,
    "insists": switched_off,
    "fails-retried": switched_off,
    "floor": lower_floor,
    "ceiling": higher_ceiling,
    "retries": more_tries,
    "unmeasured": added,
    "hook-drops": added,
    "hook-passes": added,
    "disables": switched_on,
    "relaxes": switched_on,
    "requires": switched_off,
    "part-of-strict": switched_off,
    "limit": higher_ceiling,
    "allowance": more_tries,
}
