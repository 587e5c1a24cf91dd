"""`loader SELECTOR`: absent before the action, seen while the page waits, and gone at the end."""

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Outcome
from mihenk.browser.measuring.checks import visible_during
from mihenk.browser.measuring.checks.result import Result, Shown, judged
from mihenk.browser.recording.recording import FRAME_MS, Recording

_SLACK_MS = 3 * FRAME_MS


def measure(recording: Recording, check: Check) -> Result:
    selector, before, after = check.selector, recording.before, recording.after
    if before.readings.sights[selector].paints:
        reason = f"`{selector}` already shows before the action."
        return judged(False, reason, None, Shown(before, ""))
    seen = visible_during.measure(recording, check)
    if seen.outcome is not Outcome.PASS:
        return seen
    if after.readings.sights[selector].is_there:
        reason = f"`{selector}` is still there at the end, after {recording.duration_ms:.0f} ms."
        return judged(False, reason, None, Shown(after, ""))
    fault = _misses_the_wait(recording, selector) or _leaves_early(recording, selector)
    return fault or seen._replace(reason=f"{seen.reason} It is absent before, and gone at the end.")


def _leaves_early(recording: Recording, selector: str) -> Result | None:
    """Between two requests, with nothing yet to show for the first."""
    end_ms = visible_during.seen_spans(recording, selector)[-1][1].end_ms
    waiting = recording.frame_at(end_ms + _SLACK_MS)
    later = [
        request.ended_ms
        for request in recording.requests
        if request.kind in ("Fetch", "XHR") and not request.routine and request.ended_ms
        if request.sent_ms <= end_ms + _SLACK_MS < request.ended_ms - _SLACK_MS
    ]
    is_unchanged = recording.look_alike(recording.before, waiting)
    if not (later and is_unchanged) or recording.look_alike(waiting, recording.after):
        return None
    reason = f"`{selector}` leaves at {end_ms:.0f} ms, but the page waits to {max(later):.0f} ms."
    return judged(False, reason, None, Shown(waiting, f"still waiting, with no `{selector}`"))


def _misses_the_wait(recording: Recording, selector: str) -> Result | None:
    """It may come only after the answer, or leave before it. An answer that changes nothing on
    screen, such as to a beacon, was not waited for."""
    spans = [span for _, span in visible_during.seen_spans(recording, selector)]
    answers = [
        request.ended_ms
        for request in recording.requests
        if request.kind in ("Fetch", "XHR") and not request.routine
        if request.ended_ms and 0 <= request.sent_ms < spans[-1].end_ms - _SLACK_MS
    ]
    awaited = [at for at in answers if _changes(recording, at)]
    if not awaited or any(
        span.start_ms < at - FRAME_MS and at - _SLACK_MS <= span.end_ms
        for at in answers
        for span in spans
    ):
        return None
    reason = (
        f"`{selector}` is seen from {spans[0].start_ms:.0f} to {spans[-1].end_ms:.0f} ms, but not "
        f"when the page is waiting for the answer that comes at {awaited[0]:.0f} ms."
    )
    frame = recording.frame_at(awaited[0] - _SLACK_MS)
    return judged(False, reason, None, Shown(frame, f"waiting for an answer, with no `{selector}`"))


def _changes(recording: Recording, time_ms: float) -> bool:
    earlier, later = (recording.frame_at(time_ms + gap) for gap in (-FRAME_MS, 2 * _SLACK_MS))
    return bool(recording.change(earlier, later).any())
