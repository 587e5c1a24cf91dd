"""Call into a page's frames, and turn their coordinates into the screen's."""

from typing import Any, NamedTuple

from playwright.async_api import Error, Frame

from mihenk.browser.evidence import Box
from mihenk.browser.plan import Point

_GONE = (
    *("context was destroyed", "navigated or closed", "Cannot find context", "active page"),
    *("detached", "not attached", "been closed", "Unable to adopt"),
)


def is_gone(error: Error) -> bool:
    """Whether the document or element was left or removed while it was being asked."""
    return any(words in error.message for words in _GONE)


async def call_in(frame: Frame, function: str, *arguments: object) -> Any:
    """Call a function of page/*.js. None if the frame has gone, or may run no script."""
    try:
        return await frame.evaluate(f"args => window.__mihenk?.{function}(...args)", [*arguments])
    except Error as error:
        if not is_gone(error):
            raise
        return None


class Placement(NamedTuple):
    """Of a frame in its parent, or on the screen."""

    x: float = 0
    y: float = 0
    scale: float = 1
    share: float = 1  # of the viewport's area

    def point(self, point: Point) -> Point:
        return self.x + point[0] * self.scale, self.y + point[1] * self.scale

    def box(self, box: Box) -> Box:
        return Box(*self.point((box.x, box.y)), box.width * self.scale, box.height * self.scale)


async def placement_of(frame: Frame) -> Placement:
    """On the screen, which on a phone may show the page zoomed out, or only a part of it."""
    if not frame.parent_frame:
        return Placement(*(await call_in(frame, "screenOrigin") or ()))
    try:
        holder = await frame.frame_element()
        own = Placement(*await holder.evaluate("one => __mihenk.frameOrigin(one)"))
    except Error as error:
        if not is_gone(error):
            raise
        return Placement(scale=0, share=0)
    outer = await placement_of(frame.parent_frame)
    return Placement(*outer.point(own[:2]), own.scale * outer.scale, own.share * outer.share)
