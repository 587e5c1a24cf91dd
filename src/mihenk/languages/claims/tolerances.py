"""How far an assertion lets a number stray."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.languages.conditions import number

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call

_DIGIT_KEYWORDS = ("places", "decimal", "precision")
_AMOUNT_KEYWORDS = (
    *("abs", "rel", "delta", "atol", "rtol", "abs_tol", "rel_tol"),
    *("tolerance", "absoluteTolerance"),
)
# Matchers whose last argument counts digits, and their defaults.
_DIGITS = {
    "toBeCloseTo": 2,
    "closeTo": 2,
    "assertAlmostEqual": 7,
    "assertAlmostEquals": 7,
    "assert_almost_equal": 7,
    "assert_array_almost_equal": 6,
}
_DEFAULT_AMOUNTS = {"approx": 1e-6, "assert_allclose": 1e-7}
_AMOUNT_WRAPPERS = ("within", "offset", "withPrecision", "withPercentage")


def slack_of(call: Call, extras: Sequence[SgNode]) -> float | None:
    """The tolerance that a matcher is given. `extras` are its arguments past the two compared."""
    if call.name.lower().endswith("within") and len(call.args) == 1:
        extras = call.args  # `be_within(0.1).of(2)`
    if digits := [call.keywords[name] for name in _DIGIT_KEYWORDS if name in call.keywords]:
        return _from_digits(number(digits[0]))
    named = [call.keywords[name] for name in _AMOUNT_KEYWORDS if name in call.keywords]
    if not named and _counts_digits(call, extras):
        return _from_digits(number(extras[0]) if extras else _DIGITS[call.name])
    if not named and not extras:
        return _DEFAULT_AMOUNTS.get(call.name)
    amounts = [_amount(node) for node in (*named, *extras[:1])]
    return max((amount for amount in amounts if amount is not None), default=None)


def _counts_digits(call: Call, extras: Sequence[SgNode]) -> bool:
    if call.name == "closeTo":  # Chai's and Hamcrest's take an amount
        return call.is_a("expect.closeTo")
    is_xunit = call.is_a("Assert.Equal") and bool(extras) and extras[0].text().isdigit()
    return is_xunit or call.name in _DIGITS


def _from_digits(digits: float | None) -> float | None:
    return None if digits is None else 10 ** -min(max(digits, -99), 99)


def _amount(node: SgNode) -> float | None:
    """Also that of `within(0.1)` and `Offset.offset(0.1)`."""
    callee, _, argument = node.text().partition("(")
    return number(argument[:-1] if callee.endswith(_AMOUNT_WRAPPERS) else node)
