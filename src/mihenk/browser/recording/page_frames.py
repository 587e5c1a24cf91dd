"""Calling the checks' page scripts in every frame of a page, on the elements of a selector."""

import contextlib
from collections.abc import AsyncIterator, Iterator
from typing import Any, NamedTuple, Self

from playwright.async_api import Error, Frame

from mihenk.browser.driving.frames import is_gone
from mihenk.browser.driving.selectors import locator_in
from mihenk.browser.driving.stepped_tab import SteppedTab

Host = dict[str, Any]  # how a frame lies in the screenshot; see page/clipping.js


class Held(NamedTuple):
    """Something that a page script holds under a key, to be restyled or scrolled to."""

    frame: Frame
    key: str


class PageFrames:
    """The frames as they lie at one moment. One that is left or removed meanwhile holds nothing."""

    def __init__(self, tab: SteppedTab, hosts: dict[Frame, Host]) -> None:
        self.tab, self.hosts = tab, hosts

    @classmethod
    async def read(cls, tab: SteppedTab) -> Self:
        top = {"x": 0, "y": 0, "scale": 1, "clippers": [], "offset": [0, 0]}
        main, *others = tab.frames
        hosts: dict[Frame, Host] = {main: top | {"displayed": True, "focused": True}}
        for frame in others:  # a parent comes before its children
            if frame.parent_frame in hosts:
                with _unless_gone():
                    holder = await frame.frame_element()
                    script = "(holder, host) => window.__mihenk?.hostOf(holder, host)"
                    if host := await holder.evaluate(script, hosts[frame.parent_frame]):
                        hosts[frame] = host
        return cls(tab, hosts)

    @property
    def main(self) -> Frame:
        return next(iter(self.hosts))

    async def on_matches(
        self, selector: str, function: str, *arguments: object, even_none: bool = False
    ) -> dict[Frame, Any]:
        """Call `function(elements, host, ...arguments)` in each frame that has a match."""
        wanted = "window.__mihenk" if even_none else "elements.length"
        script = f"(elements, rest) => {wanted} ? __mihenk.{function}(elements, ...rest) : null"
        found = {}
        for frame, host in self.hosts.items():
            self.tab.alive()
            with _unless_gone():
                found[frame] = await locator_in(frame, selector).evaluate_all(
                    script, [host, *arguments]
                )
        return {frame: answer for frame, answer in found.items() if answer is not None}

    async def call(self, frame: Frame, function: str, *arguments: object) -> Any:
        self.tab.alive()
        with _unless_gone():
            return await frame.evaluate(f"all => window.__mihenk?.{function}(...all)", [*arguments])
        return None

    async def call_all(self, function: str, *arguments: object) -> list[Any]:
        return [await self.call(frame, function, *arguments) for frame in self.hosts]

    @contextlib.asynccontextmanager
    async def scrolled_to(self, held: Held, *, always: bool = False) -> AsyncIterator[bool]:
        """Gives whether it had to scroll. The page is not told, and is put back afterwards."""
        await self.call_all("noteScrolling")
        host = self.hosts[held.frame]
        moved = bool(await self.call(held.frame, "scrollToSubject", held.key, host, always))
        yield moved
        await self.call_all("scrollBack")
        await self.call_all("unmuteOnceDrawn")


@contextlib.contextmanager
def _unless_gone() -> Iterator[None]:
    try:
        yield
    except Error as error:
        if not is_gone(error):
            raise
