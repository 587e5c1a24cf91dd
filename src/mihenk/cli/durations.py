"""Durations as options take them, such as `90s`, `5m` or `1h30m`. A bare number is seconds."""

import argparse
import re

_SECONDS = {"h": 3600, "m": 60, "s": 1}


def duration(text: str) -> float:
    """In seconds."""
    number = r"\d+(?:\.\d+)?"
    written = f"{text}s" if re.fullmatch(number, text) else text.lower()
    parts = re.findall(rf"({number})([hms])", written)
    seconds = sum(float(amount) * _SECONDS[unit] for amount, unit in parts)
    if not seconds or "".join(amount + unit for amount, unit in parts) != written:
        raise argparse.ArgumentTypeError(f"{text} is not a duration such as 90s, 5m or 1h30m")
    return seconds
