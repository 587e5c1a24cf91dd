"""Read what a checker needs of the settled page: its words, its roles and all of its length."""

import contextlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from playwright.async_api import Error
from playwright.async_api import Frame as PageFrame

from mihenk.browser.driving.real_time_tab import BETWEEN_STEPS
from mihenk.browser.driving.stepped_tab import SteppedTab
from mihenk.browser.recording.recording import Scroll, View

MOST_PARTS = 30
_STRIDE = 0.85  # of the screen, so that a sticky header hides no line from every part
_FAR = 300  # pixels: a panel that scrolls so far counts before a page that hardly does
_SNAPSHOT_MS = 15_000


@dataclass(frozen=True)
class PageContent:
    text: str
    aria: str
    scroll: Scroll  # at the last part
    parts: tuple[View, ...]  # none if one screen holds it all


async def read_content(tab: SteppedTab) -> PageContent:
    """Called last, so it may scroll the page."""
    texts, snapshots = [], []
    for frame in tab.page.frames:
        with contextlib.suppress(Error):  # the frame has gone meanwhile
            if frame.parent_frame and not await (await frame.frame_element()).is_visible():
                continue
            tab.alive()
            text, aria = await _words_of(frame)
            heading = f"In the frame {frame.url}:\n" if frame.parent_frame else ""
            texts.append(heading + text)
            snapshots.append(heading + aria)
    text, aria = ("\n\n".join(each) for each in (texts, snapshots))
    scroll, parts = await _parts(tab)
    return PageContent(f"Title: {await tab.page.title()}\n{text}", aria, scroll, parts)


async def _words_of(frame: PageFrame) -> tuple[str, str]:
    found = await frame.evaluate(_text_script())
    aria = await frame.locator(":root").first.aria_snapshot(timeout=_SNAPSHOT_MS)
    # A snapshot holds the value of a password field, which the page shows as dots.
    for password in found["passwords"]:
        aria = aria.replace(password, "[masked]")
    return found["text"], aria


async def _parts(tab: SteppedTab) -> tuple[Scroll, tuple[View, ...]]:
    """Screen by screen, as a person would go: that loads lazy pictures, and suits a panel."""
    scroll = Scroll(**await tab.call("scroll", _FAR))
    if scroll.reach <= 1:
        return scroll, ()
    parts: list[View] = []
    offset = 0.0
    while True:
        # Of a longer page, the last part is its foot.
        await tab.call("scroll", offset if len(parts) < MOST_PARTS - 1 else scroll.reach)
        await tab.redraw()
        await tab.rest(BETWEEN_STEPS)
        scroll = Scroll(**await tab.call("scrolling"))
        if parts and scroll.offset <= parts[-1].offset:
            return scroll, tuple(parts)
        parts.append(View(scroll.offset, await tab.screenshot()))
        if scroll.offset >= scroll.reach - 1 or len(parts) == MOST_PARTS:
            return scroll, tuple(parts)
        offset = scroll.offset + scroll.height * _STRIDE


@cache
def _text_script() -> str:
    return (files("mihenk.browser") / "page/text.js").read_text("utf-8")
