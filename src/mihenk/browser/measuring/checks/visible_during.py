"""`visible-during SELECTOR`: a person could see the element, for long enough, during the action."""

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure
from mihenk.browser.measuring.checks.result import Result, Shown, judged
from mihenk.browser.recording.paint import Showing
from mihenk.browser.recording.recording import Recording

SHORTEST_MS = 100


def measure(recording: Recording, check: Check) -> Result:
    selector, during = check.selector, recording.spans()[1:]
    nearest = max(
        (Showing(f.readings.showing[selector]) for f, _ in during), key=list(Showing).index
    )
    spans = [(frame, span) for frame, span in during if frame.readings.showing[selector] == nearest]
    seen_ms = round(sum(span.length_ms for _, span in spans)) if nearest is Showing.SEEN else 0
    figure = Figure(min(seen_ms, SHORTEST_MS), "ms", "higher")
    if nearest is not Showing.SEEN:
        # The longest wait is where a person would have looked for it.
        frame = max(spans[:-1] or spans, key=lambda each: each[1].length_ms)[0]
        reason = f"`{selector}` is seen in none of {len(during)} frames: it is {nearest}."
        return judged(False, reason, figure, Shown(frame, f"`{selector}` should show here"))
    needed = "" if seen_ms >= SHORTEST_MS else f", short of the {SHORTEST_MS} ms needed"
    reason = f"`{selector}` is seen for {seen_ms} ms, from {spans[0][1].start_ms:.0f} ms{needed}."
    shown = Shown(spans[len(spans) // 2][0], f"`{selector}` is showing")
    return judged(seen_ms >= SHORTEST_MS, reason, figure, shown)
