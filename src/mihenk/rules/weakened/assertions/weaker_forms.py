"""New checks that are an old one in a weaker form, though they may seem to have another subject."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.weakened.words import tokens

if TYPE_CHECKING:
    from collections.abc import Sequence

    from mihenk.rules.weakened.assertions.checks import Check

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
# Of a value, these drop the order, the letter case, the sign or the fraction, or fill a gap.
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
    for new in candidates:
        if is_laxer_spelling(old, new) or _is_blurred(old, new):
            return new
    return candidates[0] if _are_few_parts(candidates, old) else None


def _is_blurred(old: Check, new: Check) -> bool:
    if not (old.claim.kind == new.claim.kind == "equal" and old.claim.subjects):
        return False
    was, now = old.claim.subjects[0], new.claim.subjects[0] if new.claim.subjects else ""
    return now.startswith(f"{was}??") or any(now == form.format(was) for form in _BLURRING)


def _are_few_parts(candidates: Sequence[Check], old: Check) -> bool:
    """As `rows[0] == 1` is of `rows == [1, 2, 3]`: half of the value at most, and nothing new."""
    kind, subjects, expected = old.claim[:3]
    if kind != "equal" or not subjects or not "".join(expected).startswith(("[", "{")):
        return False
    parts = (f"{subjects[0]}[", f"{subjects[0]}.")
    if not all("".join(new.claim.subjects[:1]).startswith(parts) for new in candidates):
        return False
    path = old.statement.unit.version.path
    values = set(tokens(path, " ".join(expected)))
    still = {word for new in candidates for word in tokens(path, " ".join(new.claim.expected))}
    named = values.intersection(word for new in candidates for word in new.statement.words)
    return bool(still) and still <= values and 2 * len(named) <= len(values)
