"""`focused SELECTOR`: one of the elements has the keyboard focus."""

from mihenk.browser.check_syntax import Check
from mihenk.browser.measuring.checks.result import Result, at_the_end, judged
from mihenk.browser.recording.recording import Recording
from mihenk.text import one_line, shorten


def measure(recording: Recording, check: Check) -> Result:
    focus, shown = recording.end.focus[check.selector], at_the_end(recording, check)
    if focus.has:
        return judged(True, f"`{check.selector}` has the focus.", None, shown)
    fault = "does not have the focus" if focus.matches else "matches nothing"
    name = f' ("{shorten(one_line(focus.name), 60)}")' if focus.name else ""
    instead = f"The focus is on `{focus.holder}`{name}" if focus.holder else "Nothing is focused"
    return judged(False, f"`{check.selector}` {fault}. {instead}.", None, shown)
