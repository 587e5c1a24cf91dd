"""`visible SELECTOR`: a person can see one of the elements on the settled screen."""

from mihenk.browser.check_syntax import Check
from mihenk.browser.measuring.checks.result import (
    Result,
    at_the_end,
    judged,
    matches_nothing,
    unmeasured,
    why_unseen,
)
from mihenk.browser.recording.readings import Showing
from mihenk.browser.recording.recording import Recording


def measure(recording: Recording, check: Check) -> Result:
    matches, sight, _ = recording.end.sightings[check.text]
    if not matches:
        return matches_nothing(recording, check)
    if sight.showing is Showing.UNKNOWN:
        return unmeasured(f"`{check.selector}` matches too many elements that lie on each other.")
    shown = at_the_end(recording, check)
    if sight.showing is Showing.SEEN:
        return judged(True, f"`{check.selector}` can be seen.", None, shown)
    which = "it" if matches == 1 else f"of its matches, `{sight.element}`"
    reason = f"`{check.selector}` cannot be seen: {which} is {why_unseen(sight)}."
    return judged(False, reason, None, shown)
