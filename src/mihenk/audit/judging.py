"""An item's status: the worst that its checks read, which the checker can only make stricter."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mihenk.audit.items import Item
from mihenk.audit.results import ItemResult, Opinion, Reading, Status
from mihenk.browser.evidence import Outcome

_WORST_FIRST = (Outcome.FAIL, Outcome.BLOCKED, Outcome.CANNOT_MEASURE, Outcome.PASS)
_STATUS = {Outcome.PASS: Status.PASS, Outcome.FAIL: Status.FAIL}
_NO_CHECK = "It has no check, so it takes a model to judge it."


def measured(item: Item, readings: Sequence[Reading]) -> ItemResult:
    """The result with no model. What only a model could decide is blocked."""
    worst = _worst(readings)
    deciding = [reading for reading in readings if reading.outcome is worst]
    scenarios_of: dict[str, list[str]] = {reading.reason: [] for reading in deciding}
    for reading in deciding if len(item.scenarios) > 1 else ():
        scenarios_of[reading.reason] += [reading.scenario] if reading.scenario else []
    reasons = [
        f"{', '.join(dict.fromkeys(names))}: {reason}" if names else reason
        for reason, names in scenarios_of.items()
    ]
    return ItemResult(
        id=item.id,
        text=item.text,
        status=_STATUS.get(worst, Status.BLOCKED),
        source="measured",
        reason=_joined(reasons) or _NO_CHECK,
        evidence=tuple(dict.fromkeys(name for reading in deciding for name in reading.evidence)),
        readings=tuple(readings),
    )


def is_left_to_checker(result: ItemResult) -> bool:
    return _worst(result.readings) is Outcome.CANNOT_MEASURE


def with_opinion(result: ItemResult, opinion: Opinion) -> ItemResult:
    result = replace(result, opinion=opinion)
    stricter = result.status is Status.PASS and opinion.status is not Status.PASS
    if not (stricter or is_left_to_checker(result)):
        return result
    return replace(
        result,
        status=opinion.status,
        source="model",
        reason=opinion.reason,
        evidence=opinion.evidence,
    )


def unanswered(result: ItemResult) -> ItemResult:
    """The result when the checker failed."""
    if not is_left_to_checker(result):
        return result
    reasons = ["The checker gave no usable answer.", result.reason if result.readings else ""]
    return replace(result, source="model", reason=" ".join(reasons).strip())


def _worst(readings: Sequence[Reading]) -> Outcome:
    outcomes = (reading.outcome for reading in readings)
    return min(outcomes, key=_WORST_FIRST.index, default=Outcome.CANNOT_MEASURE)


def _joined(reasons: Iterable[str]) -> str:
    *first, last = list(dict.fromkeys(reasons)) or [""]
    return " ".join([*(reason.rstrip(".") + "." for reason in first), last])
