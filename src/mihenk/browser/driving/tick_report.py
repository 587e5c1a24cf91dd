"""What a page says after its time has been moved on."""

from typing import Any, NamedTuple

from mihenk.browser.driving.frames import Placement
from mihenk.browser.evidence import Box, Move, Shift


class TickReport(NamedTuple):
    """What `advance` in page/advance.js saw."""

    ticks: int
    repaint: bool
    active: bool  # something happened that is not routine
    unfinished: bool  # a loop may yet end, or a request is held in the page
    expecting: bool  # an answer that comes in real time
    listening: bool  # to a server, a worker or a film, any of which runs in real time
    animation_ms: float  # until the last finite animation ends
    timer_ms: float  # until the next timer
    shifts: list[dict[str, Any]]
    fades: list[tuple[float, float]]  # those that have just ended: how long ago, and their length

    def joined(self, other: "TickReport") -> "TickReport":
        """With another frame's."""
        flags = ("repaint", "active", "unfinished", "expecting", "listening", "animation_ms")
        return self._replace(
            **{name: max(getattr(self, name), getattr(other, name)) for name in flags},
            timer_ms=min(self.timer_ms, other.timer_ms),
            fades=self.fades + other.fades,
        )

    def shifts_at(self, time_ms: float, frame: Placement) -> list[Shift]:
        """A frame's score counts by its share of the viewport, as in CLS."""

        def move(one: dict[str, Any]) -> Move:
            return Move(one["element"], *(frame.box(Box(*one[key])) for key in ("before", "after")))

        return [
            Shift(round(time_ms), shift["score"] * frame.share, tuple(map(move, shift["moves"])))
            for shift in self.shifts
        ]
