"""Trying to refute findings. A verifier can drop or lower the one that it is given, and no more."""

import re
from collections.abc import Collection
from typing import NamedTuple

from mihenk.findings import Lines, at_least, highest
from mihenk.review.model.anchor import SHORTEST_FRAGMENT, plain_path
from mihenk.review.model.batch import Answer
from mihenk.review.model.reply import Claim, claims_in

_NEAR = 1


class Outcome(NamedTuple):
    claim: Claim | None  # None if it was refuted
    is_verified: bool = True


def needs_verifying(claim: Claim) -> bool:
    return at_least(claim.severity, "medium")


def outcome_of(claim: Claim, answer: Answer, reported: Collection[Claim]) -> Outcome:
    """A verifier that failed, or could not read all that it wanted to, has refuted nothing."""
    if answer.error or answer.reply is None:
        return Outcome(claim, is_verified=False)
    given = claims_in(answer.fields)
    upheld = [other.severity for other in given if not _is_another(claim, other, reported)]
    if upheld and at_least(highest(*upheld), claim.severity):
        return Outcome(claim)
    if answer.reply.is_capped:
        return Outcome(claim, is_verified=False)
    return Outcome(claim._replace(severity=highest(*upheld)) if upheld else None)


def _is_another(claim: Claim, other: Claim, reported: Collection[Claim]) -> bool:
    """A verifier is told to copy the finding, but may reword it, requote it or move it.

    To lose a true finding is worse than to keep a false one, so any likeness counts.
    """
    if _words(claim.title) == _words(other.title):
        return False
    if any(other._replace(severity=each.severity) == each for each in reported):
        return True
    return not (
        _share_code(claim.snippet, other.snippet)
        or any(_meet(one, two) for one in _places(claim) for two in _places(other))
        or _share_words(claim.title, other.title)
        or _share_words(f"{claim.title} {claim.description}", f"{other.title} {other.description}")
    )


def _places(claim: Claim) -> list[Lines]:
    own = Lines(claim.file, claim.line - _NEAR, max(claim.line, claim.line_end) + _NEAR)
    return [own, *claim.evidence]


def _meet(one: Lines, other: Lines) -> bool:
    short, long = sorted((f"/{plain_path(each.file)}" for each in (one, other)), key=len)
    return long.endswith(short) and max(one.line, other.line) <= min(one.line_end, other.line_end)


def _share_code(one: str, other: str) -> bool:
    first, second = (["".join(line.split()) for line in text.split("\n")] for text in (one, other))
    return any(
        len(line) >= SHORTEST_FRAGMENT and line in "".join(whole)
        for lines, whole in ((first, second), (second, first))
        for line in lines
    )


def _share_words(one: str, other: str) -> bool:
    """A third of them, by their first letters, so that "divides" is like "division"."""
    first, second = ({word[:4] for word in _words(text) if len(word) > 3} for text in (one, other))
    return 3 * len(first & second) >= max(1, min(len(first), len(second)))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
