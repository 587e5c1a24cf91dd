"""`visible SELECTOR`: a person can see one of the elements on the settled screen."""

from mihenk.browser.check_syntax import Check
from mihenk.browser.measuring.checks.result import (
    Result,
    at_the_end,
    if_passing,
    judged,
    matches_nothing,
    unmeasured,
    why_unseen,
)
from mihenk.browser.recording.readings import Showing
from mihenk.browser.recording.recording import Recording


def measure(recording: Recording, check: Check) -> Result:
    matches, sight, _ = recording.end.sightings[check.text]
    hint = "" if sight.reachable else if_passing(recording, check.selector)
    if not matches:
        missing = matches_nothing(recording, check)
        return missing._replace(reason=missing.reason + hint)
    if sight.showing is Showing.UNKNOWN:
        return unmeasured(f"`{check.selector}` matches too many elements that lie on each other.")
    shown = at_the_end(recording, check)
    if sight.showing is Showing.SEEN:
        return judged(True, f"`{check.selector}` can be seen.", None, shown)
    which = "it" if matches == 1 else f"of its matches, `{sight.element}`"
    reason = f"`{check.selector}` cannot be seen: {which} is {why_unseen(sight)}.{hint}"
    return judged(False, reason, None, shown)
