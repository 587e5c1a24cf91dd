"""`visible-during SELECTOR`: a person could see the element, for long enough, during the action."""

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure
from mihenk.browser.measuring.checks.result import Result, Shown, judged, why_unseen
from mihenk.browser.recording.readings import Showing
from mihenk.browser.recording.recording import Frame, Recording, Span

SHORTEST_MS = 100


def measure(recording: Recording, check: Check) -> Result:
    selector, during = check.selector, recording.spans()[1:]
    spans = seen_spans(recording, selector)
    seen_ms = round(sum(span.length_ms for _, span in spans))
    figure = Figure(min(seen_ms, SHORTEST_MS), "ms", "higher")
    if not spans:
        return judged(False, *_unseen(recording, selector, during, figure))
    needed = "" if seen_ms >= SHORTEST_MS else f", short of the {SHORTEST_MS} ms needed"
    reason = f"`{selector}` is seen for {seen_ms} ms, from {spans[0][1].start_ms:.0f} ms{needed}."
    if recording.before.readings.sights[selector].showing is Showing.SEEN:
        reason += " It was there before the action too."
    shown = Shown(spans[len(spans) // 2][0], f"`{selector}` is showing")
    return judged(seen_ms >= SHORTEST_MS, reason, figure, shown)


def seen_spans(recording: Recording, selector: str) -> list[tuple[Frame, Span]]:
    during = recording.spans()[1:]
    return [each for each in during if each[0].readings.sights[selector].showing is Showing.SEEN]


def _waiting_frame(recording: Recording) -> Frame | None:
    """The page just before the first answer that it had asked for."""
    answers = (one.ended_ms for one in recording.requests if one.kind in ("Fetch", "XHR"))
    first = min((at for at in answers if at and at > 0), default=None)
    return recording.frame_at(first * 0.75) if first else None


def _unseen(
    recording: Recording, selector: str, during: list[tuple[Frame, Span]], figure: Figure
) -> tuple[str, Figure, Shown]:
    sights = {frame: frame.readings.sights[selector] for frame, _ in during}
    nearest = max(sights.values(), key=lambda sight: sight.nearness)
    state = "never in the document" if nearest.showing is Showing.ABSENT else why_unseen(nearest)
    reason = f"`{selector}` is seen in none of {len(during)} frames: it is {state}."
    closest = [each for each in during if sights[each[0]].nearness == nearest.nearness]
    if len(closest) < len(during):
        frame = max(closest, key=lambda each: each[1].length_ms)[0]
        return reason, figure, Shown(frame, f"`{selector}` is {nearest.showing} here")
    if waiting := _waiting_frame(recording):
        return reason, figure, Shown(waiting, f"waiting for an answer, with no `{selector}`")
    # With nothing to tell one moment from another, it is missed from the first.
    return reason, figure, Shown(during[0][0], f"just after the action, with no `{selector}`")
