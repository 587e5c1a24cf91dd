"""New checks that are an old one in a weaker form, though they may seem to have another subject."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.comparing.words import tokens

if TYPE_CHECKING:
    from collections.abc import Sequence

    from mihenk.rules.comparing.assertions.checks import Check

# Where nothing else in a statement changes, the second lets through more than the first.
_LAXER_SPELLINGS = (
    (".toStrictEqual(", ".toEqual("),
    (".toBe(true)", ".toBeTruthy()"),
    *((exact, ".toBeFalsy()") for exact in (".toBe(false)", ".toBeNull()", ".toBeUndefined()")),
    (".toBeVisible(", ".toBeAttached("),
    (".strictEqual(", ".equal("),
    (".deepStrictEqual(", ".deepEqual("),
    ("->assertSame(", "->assertEquals("),
    ("::assertSame(", "::assertEquals("),
    *((exact, ".tobe_truthy") for exact in (".tobe(true)", ".tobetrue")),
    *((exact, ".tobe_falsey") for exact in (".tobe(false)", ".tobefalse", ".tobe_nil")),
    # In any order.
    (".assertEqual(", ".assertCountEqual("),
    (".Equal(", ".ElementsMatch("),
    (".containsExactly(", ".containsExactlyInAnyOrder("),
    (".toeq(", ".tomatch_array("),
)
# These do so only where the result must be true.
_ONE_FOR_ALL = (("all(", "any("), (".every(", ".some("), (".allMatch(", ".anyMatch("))
# Of a value, these drop the order, the letter case, the sign or the fraction.
_BLURRING = (
    *("sorted({})", "set({})", "newSet({})", "{}.sort()", "[...{}].sort()", "{}.sort"),
    *("{}.lower()", "{}.upper()", "{}.toLowerCase()", "{}.toUpperCase()", "{}.downcase"),
    *("abs({})", "Math.abs({})", "round({})", "Math.round({})"),
)


def is_laxer_spelling(old: Check, new: Check) -> bool:
    was, now = old.statement.text, new.statement.text
    pairs = _LAXER_SPELLINGS + (_ONE_FOR_ALL if old.claim.kind == "true" else ())
    return any(a in was and was.replace(a, b) == now for a, b in pairs)


def weaker_form(old: Check, candidates: Sequence[Check]) -> Check | None:
    """Of the checks that stand in its place, one that only says less of the same value."""
    parts = [new for new in candidates if _is_about_a_part(old, new)]
    for new in candidates:
        if is_laxer_spelling(old, new) or (_is_blurred(old, new) and not parts):
            return new
    return parts[0] if parts and len(parts) == len(candidates) and _are_few(parts, old) else None


def _is_about_a_part(old: Check, new: Check) -> bool:
    whole, part = ("".join(check.claim.subjects[:1]) for check in (old, new))
    return part.startswith((f"{whole}[", f"{whole}.")) and not _is_blurred(old, new)


def _is_blurred(old: Check, new: Check) -> bool:
    """Whether it expects the same of the value, once that has lost a detail or gained a default."""
    if not old.claim.kind == new.claim.kind == "equal":
        return False
    was, now = ("".join(check.claim.subjects[:1]) for check in (old, new))
    if not (now.startswith(f"{was}??") or any(now == form.format(was) for form in _BLURRING)):
        return False
    return _other_side(old) <= _other_side(new)


def _other_side(check: Check) -> set[str]:
    """The words, in lower case, of what the subject is compared with."""
    code = " ".join((*check.claim.subjects[1:], *check.claim.expected))
    return set(tokens(check.statement.unit.version.path, code.lower()))


def _values(check: Check) -> set[str]:
    return set(tokens(check.statement.unit.version.path, " ".join(check.claim.expected)))


def _are_few(parts: Sequence[Check], old: Check) -> bool:
    """As `rows[0] == 1` is of `rows == [1, 2, 3]`: half of the value at most, and nothing new."""
    if old.claim.kind != "equal" or not "".join(old.claim.expected).startswith(("[", "{")):
        return False
    values, still = _values(old), set[str]().union(*map(_values, parts))
    named = values.intersection(word for new in parts for word in new.statement.words)
    return bool(still) and still <= values and 2 * len(named) <= len(values)
