"""Whether one check of a subject accepts all that another does, and more."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.languages.conditions import number
from mihenk.rules.comparing.assertions.weaker_forms import is_laxer_spelling

if TYPE_CHECKING:
    from mihenk.languages.claims.claim import Claim
    from mihenk.rules.comparing.assertions.checks import Check

_WILDCARD = (
    r"\b(ANY|anything|any(?:[A-Z]\w*|_args)?\(|\w+Containing|stringMatching|Anything(OfType)?"
    r"|IsAny|hash_including|(an_)?(kind|instance)_of)"
)


def how_looser(old: Check, new: Check) -> str | None:
    """`vaguer`, `message` or `tolerance`; None for a tighter check or a different one."""
    was, now = old.claim, new.claim
    if is_laxer_spelling(old, new) or _takes_in_nothing(was, now):
        return "vaguer"
    if now.demands < was.demands:
        return _with_fewer_demands(was, now)
    if now.demands != was.demands:
        return None
    if now.kind == was.kind and was.slack is not None and now.slack is not None:
        how = "vaguer" if now.kind == "either" else "tolerance"
        return how if (now.slack, now.is_inclusive) > (was.slack, was.is_inclusive) else None
    return _with_looser_value(was, now)


def _takes_in_nothing(old: Claim, new: Claim) -> bool:
    """Whether a value that had to be zero or empty now may be, which the demands cannot tell."""
    if old.kind != "empty":
        return False
    listed = "".join(new.expected)[1:-1].split(",")
    return new.kind == "type" or (new.kind == "among" and "".join(old.expected) in listed)


def _with_fewer_demands(old: Claim, new: Claim) -> str | None:
    if new.is_exact or _expects_the_opposite(old, new):
        return None
    if old.demands - new.demands == {"message"}:
        return "message"
    return "tolerance" if new.kind == "near" else "vaguer"


def _with_looser_value(old: Claim, new: Claim) -> str | None:
    was, now = (" ".join((*claim.subjects[1:], *claim.expected)) for claim in (old, new))
    if was == now or not was:
        return None
    if _wildcards(now) > _wildcards(was) and _words(was) - _words(now):
        return "vaguer"
    if new.kind != old.kind:
        return None
    if new.kind == "among" and _words(was) < _words(now):
        return "vaguer"
    if new.kind == "part" and {*new.subjects, *new.expected} < {*old.subjects, *old.expected}:
        return "vaguer"
    # Where only the listed fields must match, fewer fields accept more.
    is_partial = (new.kind == "part" and now.startswith("{")) or "Containing({" in now
    if is_partial and _words(now) < _words(was) and now.count(":") < was.count(":"):
        return "vaguer"
    if new.kind in ("part", "raises") and _is_cut_short(was, now):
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
    return margin < 0 or (margin == 0 and old.kind == "empty" and not new.is_inclusive)


def _is_cut_short(was: str, now: str) -> bool:
    """Whether a text that must be found has shrunk to a small part of itself."""
    old, new = _final_text(was), _final_text(now)
    return bool(old and new) and new in old and 2 * len(new) < len(old)


def _final_text(code: str) -> str:
    """What is inside a string or a regular expression that ends the code."""
    quote = code[-1:]
    return code[:-1].partition(quote)[2] if quote and quote in '"/' else ""


def _wildcards(text: str) -> int:
    is_likely = any(part in text.lower() for part in ("any", "ing(", "_of"))
    return len(re.findall(_WILDCARD, text)) if is_likely else 0


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
