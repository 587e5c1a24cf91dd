"""`hidden SELECTOR`: nothing of the elements can be seen, however far a person scrolls."""

from mihenk.browser.check_syntax import Check
from mihenk.browser.measuring.checks.result import (
    Result,
    at_the_end,
    judged,
    unmeasured,
    why_unseen,
)
from mihenk.browser.recording.readings import Showing
from mihenk.browser.recording.recording import Recording


def measure(recording: Recording, check: Check) -> Result:
    matches, sight, _ = recording.end.sightings[check.text]
    selector, shown = check.selector, at_the_end(recording, check)
    if sight.is_there:
        how = {
            Showing.SEEN: "can be seen",
            Showing.SCROLLED_AWAY: "is still there for a person who scrolls to it",
        }.get(sight.showing, "can still be seen in part")
        return judged(False, f"`{selector}` is not hidden: `{sight.element}` {how}.", None, shown)
    if sight.showing is Showing.UNKNOWN:
        return unmeasured(f"`{selector}` matches too many displayed elements to look at each.")
    state = f"is {why_unseen(sight)}" if matches else "matches nothing"
    return judged(True, f"`{selector}` {state}.", None, shown)
