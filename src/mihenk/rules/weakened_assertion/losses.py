"""The checks that tests have lost, or that now accept more, each with what stands in its place."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from mihenk.rules.comparing.edits import Check, Edit, checks_of, function_of, gist_of, near, root_of
from mihenk.rules.comparing.loosening import how_looser, is_blurred, is_weaker_form, values_in

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.comparing.removed_code import RemovedCode

# A new check this many lines from a lost one stands in its place.
_IN_PLACE = 6
# An expected value this long is particular enough to be recognised in another test.
_DISTINCT = 9


class Arrivals:
    """The checks that a change adds anywhere. One that a test loses may be among them."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison

    def include(self, check: Check) -> bool:
        """Not so if it has come to a place where it need not run."""
        is_guarded = check.assertion.flaw == "conditional"
        found = ((key, each) for key in _keys_of(check) for each in (False, is_guarded))
        return not self._keys.isdisjoint(found)

    def may_be_split_from(self, edit: Edit, check: Check) -> bool:
        """A new test has the gist of some lost check, and one expects what this one did."""
        is_split = any(gist_of(old.claim) in self._gists for old in near(edit.missing, check.line))
        return is_split and (check.claim.kind, check.claim.expected) in self._gists

    def may_be_in_a_helper_of(self, edit: Edit, check: Check) -> bool:
        """A new one that the test calls says the like of the same thing, and sets no bound."""
        about = check.claim.kind, check.claim.subjects[:1]
        helpers = self._helpers.get(about, set()) if check.claim.slack is None else set()
        return not helpers.isdisjoint(edit.gained_words)

    @cached_property
    def _helpers(self) -> dict[object, set[str]]:
        found: dict[object, set[str]] = {}
        for each in self._in_new_units:
            if each.unit.is_helper and not each.assertion.flaw:
                about = each.claim.kind, each.claim.subjects[:1]
                found.setdefault(about, set()).add(each.unit.name)
        return found

    @cached_property
    def words_out_of_helpers(self) -> set[str]:
        edits = (edit for edit in self._comparison.edits if not edit.was.is_case)
        return {word for edit in edits for word in edit.lost_words}

    @cached_property
    def _in_new_units(self) -> list[Check]:
        units = (unit for version in self._comparison.pairing.new for unit in version.units)
        return checks_of(unit for unit in units if not unit.twin)

    @cached_property
    def _gists(self) -> set[object]:
        claims = [check.claim for check in self._in_new_units]
        return {*filter(None, map(gist_of, claims)), *((c.kind, c.expected) for c in claims)}

    @cached_property
    def checks(self) -> list[Check]:
        gained = (check for edit in self._comparison.edits for check in edit.unmatched)
        return [*self._in_new_units, *gained]

    @cached_property
    def _keys(self) -> set[object]:
        return {
            (key, check.assertion.flaw == "conditional")
            for check in self.checks
            for key in _keys_of(check)
        }


class Loss(NamedTuple):
    edit: Edit
    old: Check
    # The looser check that follows it, and in what way that is looser.
    new: Check | None
    how: str
    # It has no successor on its own subject. These new checks stand where it stood.
    is_gone: bool
    in_its_place: Sequence[Check]
    removed_code: RemovedCode
    arrivals: Arrivals


def losses_in(comparison: Comparison) -> Iterator[Loss]:
    around = comparison.removed_code, Arrivals(comparison)
    for edit in comparison.edits:
        for old, new, how in edit.successors:
            if how:
                yield Loss(edit, old, new, how, False, (), *around)
        named: set[Check] = set()
        for old in edit.missing:
            candidates = [
                new for new in near(edit.unmatched, old.line) if _may_replace(edit, old, new)
            ]
            weaker = _weaker_form(old, candidates) or _by_element(old, candidates, edit)
            weaker = weaker or _of_the_same_function(old, candidates)
            stand_in = weaker or next((each for each in candidates if each not in named), None)
            named.update(filter(None, [stand_in]))
            yield Loss(
                edit, old, stand_in, "vaguer", not weaker, () if weaker else candidates, *around
            )


def _may_replace(edit: Edit, old: Check, new: Check) -> bool:
    """It stands where the old one stood, or it speaks of the same things."""
    if edit.is_reworked or abs(new.line - old.line) <= _IN_PLACE:
        return True
    roots = {root_of(subject).lstrip("$@") for subject in old.claim.written}
    values = {value.strip('"') for value in old.claim.expected}
    # A helper is told what to look at by name.
    members = {each.rpartition(".")[2] for each in old.claim.written if new.assertion.helper}
    return not (roots | values | members).isdisjoint(new.words)


def _weaker_form(old: Check, candidates: Sequence[Check]) -> Check | None:
    """Of the checks that stand in its place, one that only says less of the same value."""
    parts = [new for new in candidates if _is_about_a_part(old, new)]
    for new in candidates:
        if (is_weaker_form(old, new) and _shares_a_name(old, new)) or (
            is_blurred(old, new) and not parts
        ):
            return new
    return parts[0] if parts and len(parts) == len(candidates) and _are_few(parts, old) else None


def _by_element(old: Check, candidates: Sequence[Check], edit: Edit) -> Check | None:
    """A check of each element, for one of two whole lists. Nothing then compares their lengths."""
    sides = (*old.claim.subjects, *old.claim.expected)
    if old.claim.kind != "equal" or old.assertion.is_repeated or len(sides) != 2:
        return None
    after = (new for new in near(edit.after, old.line) if new.claim.kind in ("size", "equal"))
    wholes = (new.claim for new in after if not new.assertion.is_repeated)
    if any(sides[0] in subject for claim in wholes for subject in claim.subjects):
        return None
    for new in candidates:
        is_for_each = new.assertion.goes_over or new.claim.ranges_over == "every"
        said = f"{new.assertion.goes_over} {new.assertion.form}"
        if is_for_each and all(side in said for side in sides):
            return new
    return None


def _of_the_same_function(old: Check, candidates: Sequence[Check]) -> Check | None:
    """All that stands in its place says less of a call of it, however that call is written."""
    name = function_of(old.claim)
    is_vaguer = (
        function_of(new.claim) == name and how_looser(old, new) == "vaguer" for new in candidates
    )
    return candidates[0] if name and old.claim.expected and candidates and all(is_vaguer) else None


def _shares_a_name(old: Check, new: Check) -> bool:
    was = values_in(*old.claim.subjects, *old.claim.expected)
    return not was.isdisjoint(values_in(*new.claim.subjects)) or was <= new.unit.words


def _is_about_a_part(old: Check, new: Check) -> bool:
    whole, part = ("".join(check.claim.subjects[:1]) for check in (old, new))
    return part.startswith((f"{whole}[", f"{whole}.")) and not is_blurred(old, new)


def _are_few(parts: Sequence[Check], old: Check) -> bool:
    """As `rows[0] == 1` is of `rows == [1, 2, 3]`: half of the value at most, and nothing new."""
    if old.claim.kind == "equal" and len(old.claim.subjects) == 2 and len(parts) == 1:
        # `got.name == want.name`, where it was `got == want`
        pairs = zip(old.claim.subjects, parts[0].claim.subjects, strict=False)
        return (
            sum(now.startswith(f"{was}.") and "(" not in now[len(was) :] for was, now in pairs) == 2
        )
    if old.claim.kind != "equal" or not "".join(old.claim.expected).startswith(("[", "{")):
        return False
    values = values_in(*old.claim.expected)
    still = values_in(*(value for new in parts for value in new.claim.expected))
    named = values.intersection(word for new in parts for word in new.words) | still
    return bool(still) and still <= values and 2 * len(named) <= len(values)


def _keys_of(check: Check) -> list[object]:
    """What a check keeps when it moves to a test whose variables have other names."""
    kind, subjects, expected = check.claim[:3]
    keys: list[object] = [(kind, subjects, expected), (kind, check.claim.written, expected)]
    if len("".join(expected)) >= _DISTINCT:
        keys.append(expected)
    members = [subject.removeprefix(root_of(subject)) for subject in check.claim.written]
    lasts = (member.replace("[", ".").rpartition(".")[2] for member in members if member)
    return keys + [(kind, last, expected) for last in lasts]
