"""What a selector paints in each frame: the page is pictured with and without its elements."""

import math

import numpy as np

from mihenk.browser.evidence import Box
from mihenk.browser.pictures import Picture, dot, edges
from mihenk.browser.recording.page_frames import PageFrames
from mihenk.browser.recording.readings import Matches, Showing, Sight
from mihenk.browser.recording.recording import Frame
from mihenk.browser.recording.visibility import elements_of, look_at, nearest

_SURE_MS = 200  # once it has been seen for half as long, it is tested only this often
_ALIKE = 0.6
_INK_NOISE = 1


async def matches_of(frames: PageFrames, selector: str) -> Matches:
    found = (await frames.on_matches(selector, "matches")).values()
    return Matches(
        sum(answer["matches"] for answer in found),
        any(answer["reachable"] for answer in found),
        tuple(Box(*box) for answer in found for box in answer["boxes"]),
    )


async def _without(frames: PageFrames, selector: str) -> Picture:
    await frames.on_matches(selector, "hide")
    picture = await frames.tab.screenshot()
    await frames.call_all("restore")
    return picture


class VisibilityMeter:
    """Tells frame by frame whether a person could see an element."""

    def __init__(self, selector: str) -> None:
        self._selector = selector
        self._seen_since = math.inf
        self._tested_ms = -math.inf

    async def look(self, frames: PageFrames, frame: Frame) -> Sight:
        sight = await self._sight(frames, frame)
        seen = sight.showing is Showing.SEEN
        self._seen_since = min(self._seen_since, frame.time_ms) if seen else math.inf
        return sight

    async def _sight(self, frames: PageFrames, frame: Frame) -> Sight:
        subjects = await elements_of(frames, self._selector, self._selector)
        if not (best := nearest(subjects)):
            return Sight(Showing.ABSENT)
        is_sure = self._seen_since + _SURE_MS / 2 <= self._tested_ms > frame.time_ms - _SURE_MS
        if is_sure and best.sight.showing is Showing.UNKNOWN:
            return best.sight._replace(showing=Showing.SEEN, paints=True)
        self._tested_ms = frame.time_ms
        await look_at(frames, [subjects], frame.picture)
        return (nearest(subjects) or best).sight


class _Print:
    """The detail that the elements added to one frame."""

    def __init__(self, picture: Picture, without: Picture) -> None:
        shown, self._ground = edges(picture.thumbnail), edges(without.thumbnail)
        self._added = shown - self._ground
        self._where = np.abs(self._added).max(axis=2, keepdims=True) > _INK_NOISE
        # A flat box that hides a patterned ground adds no detail of its own.
        own = np.minimum(np.abs(shown), np.abs(self._added))
        self.ink = float(np.maximum(own - _INK_NOISE, 0).sum())

    def kept_in(self, picture: Picture) -> float:
        """How strongly another picture shows the same detail, from 0 to about 1."""
        added = (edges(picture.thumbnail) - self._ground) * self._where
        shared, whole = dot(added, self._added), dot(self._added, self._added)
        is_alike = shared > _ALIKE * math.sqrt(whole * dot(added, added))
        return shared / whole if is_alike else 0


class DetailMeter:
    """Measures frame by frame how much detail the elements paint.

    A picture of them counts as they do, such as a view transition's or a copy on a canvas.
    """

    def __init__(self, selector: str) -> None:
        self._selector = selector
        self._known: _Print | None = None

    async def measure(self, frames: PageFrames, frame: Frame) -> float:
        kept = self._known.kept_in(frame.picture) if self._known else 0
        ink = kept * self._known.ink if self._known else 0
        if kept < 0.5:
            if not frame.readings.matches[self._selector].boxes:
                return 0  # grey cards in their place share a little of their outline
            fresh = _Print(frame.picture, await _without(frames, self._selector))
            if fresh.ink > ink:
                self._known, ink = fresh, fresh.ink
        return ink
