"""What a selector paints: with time stopped, the page is pictured with and without its elements.

Styles and hit tests cannot tell: an element may be covered, clipped or the colour of its ground.
"""

import math
from enum import StrEnum

import numpy as np

from mihenk.browser.driving.stepped_tab import SteppedTab
from mihenk.browser.evidence import Box
from mihenk.browser.pictures import Picture, area_of, difference, dot, edges
from mihenk.browser.recording.readings import Matches
from mihenk.browser.recording.recording import Frame

# It shows as a few clearly changed pixels, like a spinner, or many faint ones, like grey cards.
_CLEAR, _FEWEST_CLEAR = 32, 24
_FAINT, _LEAST_FAINT_SHARE = 8, 0.02
_LEAST_UNCOVERED = 0.25
_SURE_MS = 200  # once it has been seen for so long, it is tested only this often
_ALIKE = 0.6
_INK_NOISE = 1


class Showing(StrEnum):
    """From the furthest from being seen to the nearest."""

    ABSENT = "never in the document"
    NOT_DISPLAYED = "in the document, but never displayed"
    OUTSIDE = "displayed, but outside the viewport or with no size"
    NOT_PAINTED = "displayed, but covered, clipped or too faint to see"
    MOSTLY_HIDDEN = "painted, but mostly covered or cut off"
    SEEN = "seen"


async def matches_of(tab: SteppedTab, selector: str, *, deep: bool = False) -> Matches:
    found = await tab.call("matches", selector, deep)
    return Matches(found["matches"], found["displayed"], tuple(Box(*box) for box in found["boxes"]))


async def _without(tab: SteppedTab, selector: str) -> Picture:
    await tab.call("hide", selector)
    picture = await tab.screenshot()
    await tab.call("restore")
    return picture


class VisibilityMeter:
    """Tells frame by frame whether a person could see an element."""

    def __init__(self, tab: SteppedTab, selector: str) -> None:
        self._tab, self._selector = tab, selector
        self._seen_since = math.inf
        self._tested_ms = -math.inf

    async def look(self, frame: Frame) -> Showing:
        showing = await self._showing(frame)
        seen = showing is Showing.SEEN
        self._seen_since = min(self._seen_since, frame.time_ms) if seen else math.inf
        return showing

    async def _showing(self, frame: Frame) -> Showing:
        matches = await matches_of(self._tab, self._selector, deep=True)
        if not matches.boxes:
            hidden = Showing.OUTSIDE if matches.displayed else Showing.NOT_DISPLAYED
            return hidden if matches.matches else Showing.ABSENT
        if self._seen_since + _SURE_MS / 2 <= self._tested_ms > frame.time_ms - _SURE_MS:
            return Showing.SEEN
        self._tested_ms = frame.time_ms
        return await self._test(frame.picture, matches)

    async def _test(self, picture: Picture, matches: Matches) -> Showing:
        change = difference(picture.image, (await _without(self._tab, self._selector)).image)
        # A video or the like elsewhere goes on in real time.
        near = np.zeros(change.shape, dtype=bool)
        for box in matches.boxes:
            near[area_of(box, margin=_CLEAR)] = True
        faint = near & (change >= _FAINT)
        if (near & (change >= _CLEAR)).sum() < _FEWEST_CLEAR and faint.mean() < _LEAST_FAINT_SHARE:
            return Showing.NOT_PAINTED
        if not (found := await self._tab.call("markBody", self._selector)):
            return Showing.SEEN
        body = Box(*found)
        needed = _LEAST_UNCOVERED * _area_meant_to_show(body, *picture.image.size)
        if faint[area_of(body)].sum() < needed:
            faint |= difference(picture.image, (await self._tab.screenshot()).image) >= _FAINT
        await self._tab.call("restore")
        return Showing.SEEN if faint[area_of(body)].sum() >= needed else Showing.MOSTLY_HIDDEN


def _area_meant_to_show(box: Box, width: int, height: int) -> float:
    """A bar or a sheet may run off the screen. Anything smaller is meant to be seen whole."""

    def side(start: float, length: float, screen: int) -> float:
        return length if length < screen / 2 else min(start + length, screen) - max(start, 0)

    return side(box.x, box.width, width) * side(box.y, box.height, height)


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

    def __init__(self, tab: SteppedTab, selector: str) -> None:
        self._tab, self._selector = tab, selector
        self._known: _Print | None = None

    async def measure(self, frame: Frame) -> float:
        kept = self._known.kept_in(frame.picture) if self._known else 0
        ink = kept * self._known.ink if self._known else 0
        if kept < 0.5:
            if not frame.readings.matches[self._selector].boxes:
                return 0  # grey cards in their place share a little of their outline
            fresh = _Print(frame.picture, await _without(self._tab, self._selector))
            if fresh.ink > ink:
                self._known, ink = fresh, fresh.ink
        return ink
