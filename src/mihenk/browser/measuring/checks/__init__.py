"""The page checks. Each module has a `measure` that reads a recording."""

from collections.abc import Callable

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Outcome
from mihenk.browser.measuring.checks import (
    accessible,
    aspect_ratio,
    count,
    crossfade,
    focused,
    fps,
    hidden,
    loader,
    never_blank,
    no_console_errors,
    no_layout_shift,
    no_overflow,
    scroll_reset,
    text,
    url,
    visible,
    visible_during,
)
from mihenk.browser.measuring.checks.result import Result, Shown, blocked, judged, unmeasured
from mihenk.browser.plan import PRESSING_STEPS, Step
from mihenk.browser.recording.recording import Recording

_MEASURES: dict[str, Callable[[Recording, Check], Result]] = {
    "visible": visible.measure,
    "hidden": hidden.measure,
    "text": text.measure,
    "count": count.measure,
    "focused": focused.measure,
    "url": url.measure,
    "no-overflow": no_overflow.measure,
    "accessible": accessible.measure,
    "no-console-errors": no_console_errors.measure,
    "loader": loader.measure,
    "visible-during": visible_during.measure,
    "no-layout-shift": no_layout_shift.measure,
    "never-blank": never_blank.measure,
    "crossfade": crossfade.measure,
    "aspect-ratio": aspect_ratio.measure,
    "scroll-reset": scroll_reset.measure,
    "fps": fps.measure,
}
# These mean something in a scenario with no action.
_ALSO_AT_REST = ("aspect-ratio", "no-layout-shift")
# These ask for a change. The others over time only forbid one, so a still page can meet them.
_NEED_A_CHANGE = ("crossfade", "loader", "fps")
# With one of these, the rubric itself says what the action must lead to.
_STATE_THE_RESULT = ("visible", "hidden", "text", "count", "focused", "url")
# What these lack might yet come, in a recording that was cut short.
_NEED_THE_END = ("crossfade", "scroll-reset", "visible-during")


def measure(recording: Recording, check: Check) -> Result:
    if recording.fault:
        return judged(False, recording.fault, None, Shown(recording.after, ""))
    if cause := recording.end.bad_selectors.get(check.selector):
        return blocked(f"`{check.selector}` is not a selector: {cause}")
    if cause := recording.end.errors.get(check.text):
        return unmeasured(f"The page could not be read: {cause}.")
    if step := _dead_control(recording):
        return judged(False, f"`{step}` did nothing.", None, Shown(recording.after, ""))
    return (
        _MEASURES[check.name](recording, check)
        if check.is_end_state
        else _over_time(recording, check)
    )


def _over_time(recording: Recording, check: Check) -> Result:
    scenario = recording.scenario
    if not scenario.action and check.name not in _ALSO_AT_REST:
        return blocked(
            "Nothing is done in this scenario, so there is no change to measure. Add an `action`, "
            f"such as `click: SELECTOR`, or `open: {scenario.open}` for the page's loading."
        )
    is_still = check.name in _NEED_A_CHANGE and not recording.had_effect
    if is_still or (check.name == "fps" and not recording.pace):
        what = "changed nothing on screen" if recording.had_effect else "did nothing"
        return judged(False, f"`{scenario.action[-1]}` {what}.", None, Shown(recording.after, ""))
    result = _MEASURES[check.name](recording, check)
    if not recording.settled and (result.outcome is Outcome.PASS or check.name in _NEED_THE_END):
        return blocked(
            f"The page was still busy when the recording ended after "
            f"{recording.duration_ms / 1000:.0f} s. End `action` with a `wait_for` step for what "
            "shows when it is done."
        )
    return result


def _dead_control(recording: Recording) -> Step | None:
    """Or else a button that is wired to nothing would meet every check that forbids something."""
    scenario = recording.scenario
    presses = [step for step in scenario.action if step.kind in PRESSING_STEPS]
    if not presses or any(check.name in _STATE_THE_RESULT for check in scenario.checks):
        return None
    is_last = presses[-1] is scenario.action[-1]
    is_dead = (is_last and recording.last_input_did_nothing) or not recording.had_effect
    return presses[-1] if is_dead else None
