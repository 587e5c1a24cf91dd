"""`count N SELECTOR`: exactly so many elements are displayed, in view or a scroll away."""

from collections import Counter

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure
from mihenk.browser.measuring.checks.result import Result, at_the_end, judged
from mihenk.browser.recording.recording import Recording


def measure(recording: Recording, check: Check) -> Result:
    states, wanted = Counter(recording.end.states[check.selector]), int(check.number)
    found = states.pop("", 0)
    reason = f"`{check.selector}` matches {found} displayed"
    reason += "." if found == wanted else f", not {wanted}."
    if states:
        others = ", ".join(f"{number} {state}" for state, number in states.items())
        reason += f" Not counted: {others}."
    figure = Figure(abs(found - wanted), "off", "lower")
    return judged(found == wanted, reason, figure, at_the_end(recording, check))
