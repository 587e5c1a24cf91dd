"""What pictures cannot show, as the values of `facts.json`."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from mihenk.browser.evidence import KeyFrame, Measurement
from mihenk.browser.recording.recording import Recording
from mihenk.text import shorten

_MOST_LISTED = 60
_LONGEST_TEXT = 500
_LONGEST_MESSAGE = 2_000  # with room for a stack


def facts_of(
    recording: Recording,
    frames: Sequence[KeyFrame],
    measurements: Sequence[Measurement],
    mask: Callable[[str], str],
) -> dict[str, Any]:
    def text(said: str) -> str:
        return shorten(mask(said), _LONGEST_TEXT)

    scenario = recording.scenario
    offsets = groupby(recording.frames, lambda frame: round(frame.scroll.offset))
    lists: dict[str, list[Any]] = {
        "steps": [{"time_ms": round(at), "step": text(step)} for at, step in recording.steps],
        "scroll": [{"time_ms": round(next(run).time_ms), "y": y} for y, run in offsets],
        "layout_shifts": [
            {
                "time_ms": shift.time_ms,
                "score": round(shift.score, 4),
                "elements": [text(move.element) for move in shift.moves],
            }
            for shift in recording.shifts
        ],
        "console": [
            {
                "time_ms": round(message.time_ms),
                "level": "error" if message.is_error else "warning",
                "text": shorten(mask(message.text), _LONGEST_MESSAGE),
            }
            for message in sorted(recording.messages, key=lambda each: not each.is_error)
        ],
        "requests": [
            {
                "request": text(f"{request.method} {request.url}"),
                "sent_ms": round(request.sent_ms),
                "ended_ms": None if request.ended_ms is None else round(request.ended_ms),
                "outcome": text(request.outcome),
            }
            for request in recording.requests
        ],
        "failed_requests": [
            text(f"{request.method} {request.url}: {request.outcome}")
            for request in recording.requests
            if request.has_failed
        ],
        "opacity_fades": [
            {"start_ms": round(fade.start_ms), "length_ms": round(fade.length_ms)}
            for fade in dict.fromkeys(recording.fades)
        ],
        "notes": [text(note) for note in recording.notes],
    }
    return {
        "schema": 1,
        "scenario": scenario.name,
        "viewport": f"{scenario.viewport.width}x{scenario.viewport.height}",
        "network_delay_ms": scenario.network_delay_ms,
        "duration_ms": round(recording.duration_ms),
        "settled": recording.settled,
        "changed": recording.changed,
        "final_address": text(recording.address),
        "frames_recorded": len(recording.frames),
        "key_frames": [{"name": f.name, "time_ms": f.time_ms, "why": f.why} for f in frames],
        "scrolling_element": text(recording.after.scroll.element),
        "layout_shift_total": round(sum(shift.score for shift in recording.shifts), 4),
        **{name: _first_and_last(listed) for name, listed in lists.items()},
        "left_out": {n: len(x) - _MOST_LISTED for n, x in lists.items() if len(x) > _MOST_LISTED},
        "checks": [
            {"check": mask(each.check.text), "outcome": each.outcome, "reason": each.reason}
            for each in measurements
        ],
    }


def _first_and_last(listed: list[Any]) -> list[Any]:
    return listed if len(listed) <= _MOST_LISTED else [*listed[: _MOST_LISTED - 1], listed[-1]]
