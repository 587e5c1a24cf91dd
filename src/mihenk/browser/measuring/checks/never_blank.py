"""`never-blank SELECTOR`: in every frame, the elements paint something."""

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure
from mihenk.browser.measuring.checks.result import Result, Shown, absent_at_the_start, judged
from mihenk.browser.recording.recording import FRAME_MS, Recording

_BLANK = 0.12  # of the detail that they paint at rest


def measure(recording: Recording, check: Check) -> Result:
    selector = check.selector
    first, last = recording.before.readings.ink[selector], recording.after.readings.ink[selector]
    if not first:
        return absent_at_the_start(recording, check)
    # The new content may be less than the old, such as the results of a search.
    usual = min(first, last) or first
    emptiest = min(recording.frames, key=lambda frame: frame.readings.ink[selector])
    blank = [
        span for frame, span in recording.spans() if frame.readings.ink[selector] < _BLANK * usual
    ]
    blank_ms = round(sum(max(span.length_ms, FRAME_MS) for span in blank))
    if blank:
        reason = f"`{selector}` is blank for {blank_ms} ms, from {blank[0].start_ms:.0f} ms."
    else:
        reason = (
            f"`{selector}` is painted in all {len(recording.frames)} frames; the emptiest has "
            f"{emptiest.readings.ink[selector] / usual:.0%} of its usual detail."
        )
    shown = Shown(emptiest, f"where `{selector}` paints least")
    return judged(not blank, reason, Figure(blank_ms, "ms blank", "lower"), shown)
