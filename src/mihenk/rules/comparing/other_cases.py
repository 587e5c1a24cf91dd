"""Whether a new test that looks like an old one tries another case, and so is no rename of it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.comparing.words import bare, literals

if TYPE_CHECKING:
    from mihenk.rules.comparing.units import Unit
    from mihenk.syntax.assertions.claims import Claim

_NOTHING = frozenset(("0", "0.0", "", "[]", "{}", "null"))


def cannot_stand_for(old: Unit, new: Unit, *, source_changes: bool) -> bool:
    """New source may call for a new name and new values, but not for a trivial case."""
    return _is_another_case(old, new) and (
        not source_changes or (_is_trivial(new) and not _is_trivial(old))
    )


def _is_another_case(old: Unit, new: Unit) -> bool:
    """Whether its name, its inputs and all that it expects have changed."""
    was, now = _claims(old), _claims(new)
    if bare(old.name) == bare(new.name) or not (was and now) or new.body.rows:
        return False
    if len(now) > len(was) and not _is_trivial(new):
        return False  # a test that is written anew often checks more
    if not {*map(_outcome, was)}.isdisjoint(map(_outcome, now)):
        return False
    expected = {value for claim in was for value in literals("", " ".join(claim.expected))}
    kept = _values(new)
    if expected - _NOTHING and expected <= kept:
        return False  # they are checked in another form
    one, other = (
        {subject for claim in side if claim.kind != "raises" for subject in claim.subjects}
        for side in (was, now)
    )
    # A sentence that the subject does not take is most likely a message.
    inputs = {each for each in _values(old) if " " not in each or any(each in s for s in one)}
    return bool(inputs - expected - kept or (one and other and one.isdisjoint(other)))


def _claims(unit: Unit) -> list[Claim]:
    claims = unit.body.claims
    # Most tests of Go code make sure that there is no error.
    return [c for c in claims if not c.is_vague and (c.kind, *c.written) != ("null", "err")]


def _outcome(claim: Claim) -> object:
    named = tuple(each for each in claim.subjects if "(" not in each) if claim.subjects[1:] else ()
    return claim.expected or named or claim.kind


def _values(unit: Unit) -> set[str]:
    return literals(unit.version.path, unit.version.text[unit.facts.body_span or unit.facts.span])


def _is_trivial(unit: Unit) -> bool:
    """Whether it gives zero or nothing, and expects nothing back, or just what it gave."""
    for claim in _claims(unit):
        given, expected = (literals("", " ".join(e)) for e in (claim.subjects, claim.expected))
        is_plain = claim.kind in ("empty", "null") or (expected and expected <= given | _NOTHING)
        if not is_plain or (given and given.isdisjoint(_NOTHING)):
            return False
    return True
