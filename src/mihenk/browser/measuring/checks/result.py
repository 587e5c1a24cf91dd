"""What a check finds."""

import dataclasses
from typing import NamedTuple

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure, Outcome
from mihenk.browser.recording.readings import Showing, Sight
from mihenk.browser.recording.recording import Frame, Recording

_PASSING_MS = 2500


class Shown(NamedTuple):
    frame: Frame
    why: str


class Result(NamedTuple):
    outcome: Outcome
    reason: str
    shown: tuple[Shown, ...] = ()  # the frames that decided it; none where the facts did
    figure: Figure | None = None


def judged(passes: bool, reason: str, figure: Figure | None, *shown: Shown) -> Result:
    return Result(Outcome.PASS if passes else Outcome.FAIL, reason, shown, figure)


def blocked(reason: str) -> Result:
    """Only for what the rubric's author must change."""
    return Result(Outcome.BLOCKED, reason)


def unmeasured(why: str) -> Result:
    return Result(Outcome.CANNOT_MEASURE, f"Cannot measure. {why} A model can judge the frames.")


def at_the_end(recording: Recording, check: Check) -> Shown:
    """The settled page, scrolled to the check's fault if that was out of view."""
    if picture := recording.end.scrolled_to.get(check.text):
        frame = dataclasses.replace(recording.after, picture=picture)
        return Shown(frame, f"the settled page, scrolled to what fails `{check.text}`")
    return Shown(recording.after, "")


def matches_nothing(recording: Recording, check: Check, figure: Figure | None = None) -> Result:
    return judged(False, f"`{check.selector}` matches nothing.", figure, Shown(recording.after, ""))


def absent_at_the_start(recording: Recording, check: Check) -> Result:
    """For a check that follows elements from before the action, when none is in view then."""
    selector = check.selector
    before, after = (f.readings.matches[selector] for f in (recording.before, recording.after))
    if not before.boxes and (before.reachable or after.reachable):
        return blocked(
            f"`{selector}` is not on screen when the action starts. Add the `scroll` or "
            "`wait_for` step that brings it there to `setup`."
        )
    if not (before.matches or after.matches):
        return matches_nothing(recording, check)
    reason = f"`{selector}` shows nothing when the action starts."
    return judged(False, reason, None, Shown(recording.before, ""))


def if_passing(recording: Recording, selector: str) -> str:
    """A hint, where the page took so long to settle that a message may have come and gone."""
    if recording.duration_ms < _PASSING_MS or recording.last_input_did_nothing:
        return ""
    return (
        f" That is after {recording.duration_ms / 1000:.0f} s. If it is meant to show only for a "
        f"while, check `visible-during {selector}`."
    )


def why_unseen(sight: Sight) -> str:
    """What follows "it is"."""
    if sight.showing is Showing.SCROLLED_AWAY:
        where = f"in `{sight.by}`" if sight.by else "on the page"
        step = "a `hover` step on it" if sight.scroll is None else f"`scroll: {sight.scroll}`"
        return f"scrolled out of view {where}. If a person should scroll to it, add {step}"
    mostly = "mostly " if sight.paints and sight.showing is not Showing.BROKEN else ""
    return f"{mostly}cut off by `{sight.by}`" if sight.by else f"{mostly}{sight.showing}"
