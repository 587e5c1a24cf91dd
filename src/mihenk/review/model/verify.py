"""Trying to refute findings. A verifier can drop or lower the one that it is given, and no more."""

from typing import NamedTuple

from mihenk.findings import at_least, highest
from mihenk.review.model.batch import Answer
from mihenk.review.model.reply import Claim, claims_in


class Outcome(NamedTuple):
    claim: Claim | None  # None if it was refuted
    is_verified: bool = True


def needs_verifying(claim: Claim) -> bool:
    return at_least(claim.severity, "medium")


def outcome_of(claim: Claim, answer: Answer) -> Outcome:
    """A verifier that failed, or could not read all that it wanted to, has refuted nothing."""
    if answer.error or answer.reply is None:
        return Outcome(claim, is_verified=False)
    upheld = [other.severity for other in claims_in(answer.fields) if _is_same(claim, other)]
    if upheld and at_least(highest(*upheld), claim.severity):
        return Outcome(claim)
    if answer.reply.is_capped:
        return Outcome(claim, is_verified=False)
    return Outcome(claim._replace(severity=highest(*upheld)) if upheld else None)


def _is_same(claim: Claim, other: Claim) -> bool:
    """It is told to copy the finding, but may still reword it or correct its line."""
    if claim.title.casefold().split() == other.title.casefold().split():
        return True
    is_same_code = bool(claim.snippet.strip()) and claim.snippet.split() == other.snippet.split()
    meets = max(claim.line, other.line) <= min(
        max(claim.line, claim.line_end), max(other.line, other.line_end)
    )
    return claim.file == other.file and (is_same_code or meets)
