"""`fps N`: the mean rate of frames while the action plays in real time."""

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure
from mihenk.browser.measuring.checks.result import Result, blocked, judged
from mihenk.browser.recording.recording import Recording


def measure(recording: Recording, check: Check) -> Result:
    pace = recording.pace
    assert pace is not None
    rate = round(pace.frames_a_second)
    reason = (
        f"{rate} frames a second over {pace.duration_ms:.0f} ms ({check.number:g} needed); the "
        f"longest frame took {pace.longest_frame_ms:.0f} ms."
    )
    if rate < check.number and round(pace.machines_best or 0) < check.number:
        return blocked(
            f"{reason} An empty page reaches only {pace.machines_best:.0f} here, so the page may "
            "not be to blame. Run it on a quieter machine, or ask for less."
        )
    return judged(rate >= check.number, reason, Figure(rate, "fps", "higher"))
