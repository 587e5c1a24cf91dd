"""`no-console-errors`: nothing is logged as an error or left uncaught, from the first load on."""

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure
from mihenk.browser.measuring.checks.result import Result, judged
from mihenk.browser.recording.recording import Recording
from mihenk.text import count


def measure(recording: Recording, _check: Check) -> Result:
    errors = [message for message in recording.messages if message.is_error]
    figure = Figure(len(errors), "errors", "lower")
    if not errors:
        return judged(True, "0 errors from the first load to the end of the recording.", figure)
    first = errors[0]
    when = "before the action" if first.time_ms < 0 else f"at {first.time_ms:.0f} ms"
    said = first.text.partition("\n")[0]
    return judged(False, f"{count(len(errors), 'error')}, the first {when}: {said}", figure)
