"""The page checks. Each module has a `measure` that reads a recording."""

from collections.abc import Callable

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Outcome
from mihenk.browser.measuring.checks import (
    aspect_ratio,
    crossfade,
    fps,
    never_blank,
    no_console_errors,
    no_layout_shift,
    scroll_reset,
    visible_during,
)
from mihenk.browser.measuring.checks.result import Result, blocked
from mihenk.browser.recording.recording import Recording

_MEASURES: dict[str, Callable[[Recording, Check], Result]] = {
    "crossfade": crossfade.measure,
    "never-blank": never_blank.measure,
    "no-layout-shift": no_layout_shift.measure,
    "visible-during": visible_during.measure,
    "aspect-ratio": aspect_ratio.measure,
    "scroll-reset": scroll_reset.measure,
    "no-console-errors": no_console_errors.measure,
    "fps": fps.measure,
}
# A fault of these is one whether or not anything happened.
_ALSO_AT_REST = ("aspect-ratio", "no-console-errors")
# What these lack might yet come, in a recording that was cut short.
_NEED_THE_END = ("crossfade", "scroll-reset", "visible-during")


def measure(recording: Recording, check: Check) -> Result:
    """Evidence that could not have shown a fault never passes."""
    scenario = recording.scenario
    if check.name not in _ALSO_AT_REST and not (scenario.action and recording.changed):
        return _nothing_happened(recording)
    result = _MEASURES[check.name](recording, check)
    if result.outcome is Outcome.PASS and scenario.action and not recording.changed:
        return _nothing_happened(recording)
    if not recording.settled and (result.outcome is Outcome.PASS or check.name in _NEED_THE_END):
        return blocked(
            f"The page was still busy when the recording ended after "
            f"{recording.duration_ms / 1000:.0f} s. End `action` with a `wait_for` step for what "
            "shows when it is done."
        )
    return result


def _nothing_happened(recording: Recording) -> Result:
    scenario = recording.scenario
    if not scenario.action:
        return blocked(
            "Nothing is done in this scenario, so there is no change to measure. Add an `action`, "
            f"such as `click: SELECTOR`, or `open: {scenario.open}` for the page's loading."
        )
    return blocked(
        f"`{scenario.action[-1]}` changed nothing on screen. Put the step that starts the change "
        "in `action`, and what it needs first in `setup`."
    )
