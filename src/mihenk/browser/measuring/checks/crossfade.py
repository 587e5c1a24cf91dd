"""`crossfade SELECTOR`: old and new content are in the same place at once, for long enough."""

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure
from mihenk.browser.measuring.checks.result import (
    Result,
    Shown,
    absent_at_the_start,
    judged,
    unmeasured,
)
from mihenk.browser.measuring.content_change import ContentChange
from mihenk.browser.recording.recording import Recording

SHORTEST_MS = 150
_LEAST_BLENDED = 0.6
PEAK = "the peak of the blend of old and new"


def measure(recording: Recording, check: Check) -> Result:
    before, after = (
        frame.readings.matches[check.selector] for frame in (recording.before, recording.after)
    )
    if not before.boxes:
        return absent_at_the_start(recording, check)
    region = recording.before.picture.mask([*before.boxes, *after.boxes])
    change = ContentChange(recording, region)
    if not (recording.change(recording.before, recording.after) & region).any() or (
        change.has_content and change.only_scrolled
    ):
        reason = f"`{check.selector}` ends with the content that it began with."
        return _fails(reason, Shown(recording.before, ""), Shown(recording.after, ""))
    if not change.has_content:
        return unmeasured(f"`{check.selector}` has too little detail, old or new, to follow.")
    return _judge(change)


def _judge(change: ContentChange) -> Result:
    if cut := change.cut:
        return _fails(
            f"A hard cut at {cut.after.time_ms:.0f} ms: {cut.share:.0%} of the area changes from "
            "one frame to the next.",
            Shown(cut.before, "the last frame before a hard cut"),
            Shown(cut.after, "the first frame after a hard cut"),
        )
    share, peak = change.blended_share, change.peak
    if peak and share >= _LEAST_BLENDED:
        length = round(change.fade.length_ms)
        needed = "" if length >= SHORTEST_MS else f", short of the {SHORTEST_MS} ms needed"
        reason = f"Old and new blend over {share:.0%} of the area for {length} ms{needed}."
        # A longer fade than is needed is no progress.
        figure = Figure(min(length, SHORTEST_MS), "ms", "higher")
        return judged(length >= SHORTEST_MS, reason, figure, Shown(peak, PEAK))
    if gap := change.gap:
        return _fails(
            f"The old content is gone at {gap.time_ms:.0f} ms, before the new one shows: they "
            f"blend over {share:.0%} of the area.",
            Shown(gap, "between the old content and the new"),
        )
    if change.is_understood:
        reason = f"Old and new blend over {share:.0%} of the area; {_LEAST_BLENDED:.0%} is needed."
        return _fails(reason, *([Shown(peak, PEAK)] if peak else []))
    return unmeasured(
        f"There is no hard cut, and a blend was found over {share:.0%} of the area; the rest moves "
        "or changes in a way that cannot be followed."
    )


def _fails(reason: str, *shown: Shown) -> Result:
    return judged(False, reason, Figure(0, "ms", "higher"), *shown)
