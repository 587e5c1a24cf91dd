"""Names that change from run to run, because they hold a time, an address or a random value."""

import re

WILDCARD = "{*}"
_TOKEN = r"[\w.:+-]+|."


def common(first: str, second: str) -> str:
    """What two names of one test share, with a wildcard for the words that differ."""
    one, other = re.findall(_TOKEN, first, re.DOTALL), re.findall(_TOKEN, second, re.DOTALL)
    start = _shared_length(one, other)
    end = _shared_length(one[start:][::-1], other[start:][::-1])
    middle = [WILDCARD]
    if len(one) == len(other):
        pairs = list(zip(one, other, strict=True))[start : len(one) - end]
        # Two dates share their year, and two random names may share a digit.
        middle = [a if a == b and not re.search(r"\d", a) else WILDCARD for a, b in pairs]
    return "".join([*one[:start], *middle, *one[len(one) - end :]])


def _shared_length(one: list[str], other: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def matches(pattern: str, name: str) -> bool:
    expression = ".*".join(map(re.escape, pattern.split(WILDCARD)))
    return bool(re.fullmatch(expression, name, re.DOTALL))
