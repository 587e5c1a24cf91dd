"""Whether one claim about a subject accepts all that another does, and more."""

import re

from mihenk.languages.claims import Claim
from mihenk.languages.conditions import number

_WILDCARD = (
    r"\b(ANY|anything|any(?:[A-Z]\w*|_args)?\(|\w+Containing|stringMatching|Anything(OfType)?"
    r"|IsAny|hash_including|(an_)?(kind|instance)_of)"
)


def how_looser(old: Claim, new: Claim) -> str | None:
    """`vaguer`, `message` or `tolerance`; None for a tighter claim or a different one."""
    if new.demands < old.demands:
        if _expects_the_opposite(old, new):
            return None
        if old.demands - new.demands == {"message"}:
            return "message"
        return "tolerance" if new.kind == "near" else "vaguer"
    if new.demands != old.demands:
        return None
    if new.kind == old.kind and old.slack is not None and new.slack is not None:
        return "tolerance" if new.slack > old.slack else None
    was, now = (" ".join((*claim.subjects[1:], *claim.expected)) for claim in (old, new))
    if len(re.findall(_WILDCARD, now)) > len(re.findall(_WILDCARD, was)):
        return "vaguer" if _words(was) - _words(now) else None
    if new.kind == old.kind == "among":
        return "vaguer" if _words(was) < _words(now) else None
    if new.kind == old.kind and new.kind in ("part", "raises") and _is_cut_short(was, now):
        return "message" if new.kind == "raises" else "vaguer"
    return None


def _expects_the_opposite(old: Claim, new: Claim) -> bool:
    """The new claim would refuse the value that the old one expected."""
    if new.kind == "differs":
        return (old.expected, set(old.subjects)) == (new.expected, set(new.subjects))
    value = number(old.expected[0]) if old.expected else 0 if old.kind == "empty" else None
    if value is None or new.slack is None or new.kind not in ("above", "below"):
        return False
    margin = new.slack - value if new.kind == "below" else new.slack + value
    return margin < 0 or (margin == 0 and old.kind == "empty")


def _is_cut_short(was: str, now: str) -> bool:
    """Whether a text that must be found has shrunk to a small part of itself."""
    old, new = (" ".join(re.findall(r'(?<=")[^"]+(?="$)|(?<=/).+(?=/$)', t)) for t in (was, now))
    return bool(old and new) and new in old and 2 * len(new) < len(old)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
