"""`no-layout-shift [SELECTOR]`: no change of layout moves what is on screen, or those elements."""

import math
from collections.abc import Iterator
from itertools import pairwise

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure, Move
from mihenk.browser.measuring.checks.result import Result, Shown, blocked, judged
from mihenk.browser.recording.recording import Frame, Recording

LIMIT = 0.01
_LEAST_MOVE = 1  # pixel


def measure(recording: Recording, check: Check) -> Result:
    return _of_elements(recording, check.selector) if check.selector else _of_page(recording)


def _of_page(recording: Recording) -> Result:
    loading = recording.end.load_shifts
    shifts = [*loading, *recording.shifts]
    total = sum(shift.score for shift in shifts)
    figure = Figure(round(total, 4), "shift", "lower")
    reason = f"Layout shifts add up to {total:.3f} (limit {LIMIT})."
    if total <= LIMIT:
        return judged(True, reason, figure)
    worst = max(shifts, key=lambda shift: shift.score)
    if move := max(worst.moves, key=_distance, default=None):
        when = "While the page loads," if worst in loading else f"At {worst.time_ms} ms"
        how = f"moves {_distance(move):.0f} px" if _distance(move) >= _LEAST_MOVE else "jumps"
        reason += f" {when} `{move.element}` {how}."
    frame = recording.before if worst in loading else recording.frame_at(worst.time_ms)
    return judged(False, reason, figure, Shown(frame, "just after the largest layout shift"))


def _distance(move: Move) -> float:
    """The boxes are cut to the viewport, so one that starts outside it moves only by its end."""
    old, new = move.before, move.after
    if not (old.height and new.height):
        return 0
    by_start = max(abs(new.x - old.x), abs(new.y - old.y))
    return by_start or abs(new.height - old.height) or abs(new.width - old.width)


def _of_elements(recording: Recording, selector: str) -> Result:
    if not any(frame.readings.positions[selector] for frame in recording.frames):
        reason = f"`{selector}` matches nothing that is displayed."
        return judged(False, reason, None, Shown(recording.after, ""))
    at_load = recording.end.load_distances.get(selector, 0)
    if at_load is None:
        return blocked(
            "Too much moves while the page loads to tell what. To follow it frame by frame, make "
            f"`open: {recording.scenario.open}` the scenario's `action`."
        )
    moves = [(at_load, selector, recording.before), *_moves(recording, selector)]
    distance, element, frame = max(moves, key=lambda move: move[0])
    figure = Figure(round(distance), "px", "lower")
    if distance < _LEAST_MOVE:
        reason = f"`{selector}` stays put in all {len(recording.frames)} frames."
        return judged(True, reason, figure)
    when = "while the page loads" if frame is recording.before else f"by {frame.time_ms:.0f} ms"
    shown = (Shown(recording.before, ""), Shown(frame, f"`{element}` has moved furthest"))
    return judged(False, f"`{element}` moves {distance:.0f} px {when}.", figure, *shown)


def _moves(recording: Recording, selector: str) -> Iterator[tuple[float, str, Frame]]:
    """How far each element is from where it began, in each frame.

    A move counts if it is both in the layout and on screen. Scrolling and transforms are
    only on screen, and what the browser makes up for by scrolling is only in the layout.
    """
    travelled: dict[str, list[float]] = {}
    for earlier, frame in pairwise(recording.frames):
        scrolled = earlier.scroll.offset != frame.scroll.offset
        for name, new in frame.readings.positions[selector].items():
            old = earlier.readings.positions[selector].get(name)
            if not old or (scrolled and new.sticks):
                continue
            so_far = travelled.setdefault(name, [0, 0])
            for axis in (0, 1):
                in_layout = new.in_layout[axis] - old.in_layout[axis]
                if abs(new.on_screen[axis] - old.on_screen[axis]) > 0.01:
                    so_far[axis] += in_layout
            yield math.hypot(*so_far), new.element, frame
