"""How a run is going, from round to round."""

from collections.abc import Iterator
from enum import StrEnum

from mihenk.audit.results import ItemResult, Status, Verdict
from mihenk.browser.evidence import Outcome
from mihenk.loop.record import Round, Run, Step

ROUNDS_WITHOUT_PROGRESS = 2


class Mark(StrEnum):
    """An item in a round. The first three are its status."""

    PASS = "pass"
    FAIL = "fail"
    BLOCKED = "blocked"
    REGRESSED = "regressed"
    SIGNED_OFF = "signed-off"
    UNJUDGED = "unjudged"  # it takes the checker, who was not asked


def mark_of(run: Run, round_: Round, item: ItemResult) -> Mark:
    if item.source == "human":
        return Mark.SIGNED_OFF
    if _is_unjudged(run, round_, item):
        return Mark.UNJUDGED
    return Mark.REGRESSED if _has_regressed(run, round_, item) else Mark(item.status)


def regressions(run: Run, round_: Round) -> list[str]:
    """The ids of the items that had passed, and that this round's build broke."""
    return [item.id for item in round_.audit.items if mark_of(run, round_, item) is Mark.REGRESSED]


def blocked_by_a_build(run: Run, round_: Round) -> list[str]:
    """The ids of blocked items that had passed under this rubric, so that it is not to blame."""
    return [
        item.id
        for item in round_.audit.items
        if item.status is Status.BLOCKED
        and _is_unmeasurable(item)
        and any(each.status is Status.PASS for each in _earlier_results(run, round_, item))
    ]


def _is_unmeasurable(item: ItemResult) -> bool:
    return any(reading.outcome is Outcome.BLOCKED for reading in item.readings)


def failures(round_: Round) -> frozenset[tuple[str, str]]:
    items = (("item", item.id) for item in round_.audit.items if item.status is Status.FAIL)
    gates = (("gate", gate.command) for gate in round_.audit.gates if gate.status is Status.FAIL)
    findings = (("finding", finding.fingerprint) for finding in round_.closing)
    return frozenset((*items, *gates, *findings))


def is_stalled(run: Run) -> bool:
    rounds = _comparable(run)
    latest = [r for r in rounds if r.number > run.retried_after][-ROUNDS_WITHOUT_PROGRESS:]
    return len(latest) == ROUNDS_WITHOUT_PROGRESS and all(_repeats(r, rounds) for r in latest)


def best(run: Run) -> Round | None:
    """The one with the least left to do; of equals, the one with better numbers, then the first."""
    rounds = _comparable(run)
    if not rounds or rounds[-1].verdict is Verdict.APPROVE:
        return rounds[-1] if rounds else None
    least = min(map(_left_to_do, rounds))
    equals = [round_ for round_ in rounds if _left_to_do(round_) == least]
    return max(equals, key=lambda round_: sum(_numbers_won(round_, other) for other in equals))


def _comparable(run: Run) -> list[Round]:
    """The finished rounds under the latest rubric to have any, each by its last judgement."""
    done = [round_ for round_ in run.rounds if round_.step is Step.DONE]
    return list({r.number: r for r in done if r.rubric == done[-1].rubric}.values())


def _repeats(round_: Round, rounds: list[Round]) -> bool:
    alike = [r for r in rounds if r.number < round_.number and failures(r) == failures(round_)]
    numbers = _numbers(round_)
    records = ([_numbers(other).get(key) for other in alike] for key in numbers)
    improved = any(
        all(earlier is None or number > earlier for earlier in record)
        for number, record in zip(numbers.values(), records, strict=True)
    )
    return bool(alike) and not improved


def _numbers(round_: Round) -> dict[tuple[str, str, str | None], float]:
    """Those of the checks that fail, signed so that higher is better."""
    return {
        (item.id, reading.check, reading.scenario): figure.value
        * (1 if figure.better == "higher" else -1)
        for item in round_.audit.items
        for reading in item.readings
        if (figure := reading.figure) and reading.outcome is Outcome.FAIL
    }


def _numbers_won(round_: Round, other: Round) -> int:
    theirs = _numbers(other)
    return sum(number > theirs.get(key, number) for key, number in _numbers(round_).items())


def _left_to_do(round_: Round) -> tuple[int, int]:
    blocked = sum(item.status is Status.BLOCKED for item in round_.audit.items)
    return len(failures(round_)) + blocked, len(failures(round_))


def _is_unjudged(run: Run, round_: Round, item: ItemResult) -> bool:
    if item.status is not Status.BLOCKED or item.opinion:
        return False
    if _is_unmeasurable(item):
        return False
    # With no checker at all, nothing but a person will ever judge it.
    return (
        round_.verdict is not Verdict.BLOCKED or round_.step is not Step.DONE or round_ is run.start
    )


def _has_regressed(run: Run, round_: Round, item: ItemResult) -> bool:
    if item.status is Status.PASS or not round_.build:
        return False
    earlier = next(_earlier_results(run, round_, item), None)
    if earlier is None or earlier.status is not Status.PASS or earlier.source == "human":
        return False
    # What a checker finds at its first look was not broken by this round.
    return item.source == "measured" or earlier.opinion is not None


def _earlier_results(run: Run, round_: Round, item: ItemResult) -> Iterator[ItemResult]:
    """Latest first, under the same rubric."""
    for earlier in reversed(run.history[: run.place_of(round_)]):
        if earlier.rubric == round_.rubric and earlier.audit.items:
            result = earlier.audit.items[int(item.id) - 1]
            if not _is_unjudged(run, earlier, result):
                yield result
