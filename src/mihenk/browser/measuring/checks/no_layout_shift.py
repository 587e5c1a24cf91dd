"""`no-layout-shift`: nothing that is on screen is moved by a change of layout."""

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure
from mihenk.browser.measuring.checks.result import Result, Shown, judged
from mihenk.browser.recording.recording import Recording

LIMIT = 0.01


def measure(recording: Recording, _check: Check) -> Result:
    total = sum(shift.score for shift in recording.shifts)
    figure = Figure(round(total, 4), "shift", "lower")
    reason = f"Layout shifts add up to {total:.3f} (limit {LIMIT})."
    if total <= LIMIT:
        return judged(True, reason, figure)
    worst = max(recording.shifts, key=lambda shift: shift.score)
    for move in worst.moves[:1]:
        across, down = move.after.x - move.before.x, move.after.y - move.before.y
        is_seen_twice = move.before.height and move.after.height
        how = f"moves {max(abs(across), abs(down)):.0f} px" if is_seen_twice else "jumps"
        reason += f" At {worst.time_ms} ms `{move.element}` {how}."
    shown = Shown(recording.frame_at(worst.time_ms), "just after the largest layout shift")
    return judged(False, reason, figure, shown)
