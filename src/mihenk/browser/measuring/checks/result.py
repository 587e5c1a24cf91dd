"""What a check finds."""

from typing import NamedTuple

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure, Outcome
from mihenk.browser.recording.recording import Frame


class Shown(NamedTuple):
    frame: Frame
    why: str


class Result(NamedTuple):
    outcome: Outcome
    reason: str
    shown: tuple[Shown, ...] = ()  # the frames that decided it; none where the facts did
    figure: Figure | None = None


def judged(passes: bool, reason: str, figure: Figure, *shown: Shown) -> Result:
    return Result(Outcome.PASS if passes else Outcome.FAIL, reason, shown, figure)


def blocked(reason: str) -> Result:
    return Result(Outcome.BLOCKED, reason)


def nothing_to_measure(check: Check, *, matches: bool) -> Result:
    if matches:
        return blocked(
            f"`{check.selector}` is not on screen when the action starts. Add the `scroll` or "
            "`wait_for` step that brings it there to `setup`."
        )
    return blocked(
        f"`{check.selector}` matches nothing. Correct the selector, or add "
        f"`wait_for: {check.selector}` to `setup`."
    )
