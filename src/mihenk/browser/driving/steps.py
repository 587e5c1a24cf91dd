"""A rubric's steps, done as a person would: with the pointer and the keyboard."""

import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from playwright.async_api import Error, Locator

from mihenk.browser.driving.tab import BETWEEN_STEPS, LOADING, Tab, was_navigation
from mihenk.browser.evidence import Box
from mihenk.browser.plan import Step
from mihenk.browser.recording.recording import Scroll
from mihenk.errors import MihenkError

FIND_SECONDS = 5
WAIT_FOR_SECONDS = 15
_MOST_SCROLLS = 20  # an endless list grows each time that its end is reached
_POINTED = ("click", "hover", "fill")


class MissingElement(MihenkError):
    """A step's element did not come within reach in time."""


class Actor:
    """`on_input` is told just before the page is, and of the box that the pointer is in."""

    def __init__(
        self, tab: Tab, on_input: Callable[[Step, Box | None], Awaitable[None]] | None = None
    ) -> None:
        self._tab, self._on_input = tab, on_input

    async def prepare(self, steps: Sequence[Step], *, private: bool = False) -> None:
        """Do each step, and let the page come to rest after it."""
        for step in steps:
            async with self._tab.doing(str(step), step.where):
                await self.do(step, self._tab.visit.private.expand(step) if private else step)
                await self._tab.rest(BETWEEN_STEPS if step.kind == "fill" else LOADING)

    async def do(self, step: Step, expanded: Step | None = None) -> None:
        """Messages quote `step`, so that a login's values stay out of them."""
        page, (target, text) = self._tab.page, ((expanded or step).target, (expanded or step).text)
        if step.kind == "wait_for":
            await self._find(step, target, WAIT_FOR_SECONDS)
            return
        aim = await self._find(step, target, FIND_SECONDS) if step.kind in _POINTED else None
        if self._on_input:
            await self._on_input(step, Box(*aim["box"]) if aim else None)
        await self._tab.before_input()
        if aim and step.kind == "click":
            await page.mouse.click(*aim["point"])
        elif aim and step.kind == "hover":
            await page.mouse.move(*aim["point"])
        elif step.kind == "fill":
            await self._fill(self._visible(target), text)
        elif step.kind == "press":
            await page.keyboard.press(target)
        elif step.kind == "scroll":
            await self._scroll(int(target))
        elif (status := await self._tab.go(target)) >= 400:
            self._tab.notes.append(f"`{step}` was answered with HTTP {status}.")
            if status == 404:
                raise MihenkError(
                    f"{step.where}: `{step}` was answered with HTTP 404",
                    "Give the path of a page that the site has.",
                )

    def _visible(self, selector: str) -> Locator:
        return self._tab.page.locator(selector).filter(visible=True).first

    async def _find(self, step: Step, selector: str, seconds: float) -> dict[str, Any]:
        """Wait for the element, by the page's clock or a slow machine's, whichever ends first."""
        tab = self._tab
        page_limit, real_limit = tab.now + seconds * 1000, time.monotonic() + 4 * seconds
        while True:
            aim = await self._aim(step, selector)
            if aim.pop("scrolled", False):
                tab.notes.append(f"The page was scrolled to bring `{step.target}` into view.")
                await tab.rest(BETWEEN_STEPS)
                aim = await self._aim(step, selector)
            if "obstacle" not in aim:
                return aim
            if tab.now > page_limit or time.monotonic() > real_limit:
                raise MissingElement(
                    f"{step.where}: cannot {step.kind.replace('_', ' ')} `{step.target}`: "
                    f"after {seconds} s it {aim['obstacle']}",
                    "Correct the selector, or add the step that brings the element up.",
                )
            await tab.pause()

    async def _aim(self, step: Step, selector: str) -> dict[str, Any]:
        script = "([one]) => one && " + ("{}" if step.kind == "wait_for" else "__mihenk.aim(one)")
        try:
            if (aim := await self._visible(selector).evaluate_all(script)) is not None:
                return dict(aim)
            exists = await self._tab.page.locator(selector).count()
        except Error as error:
            if not was_navigation(error):
                raise
            exists = 0
        return {"obstacle": "is still hidden" if exists else "still matches nothing"}

    async def _fill(self, field: Locator, text: str) -> None:
        if await field.evaluate("field => field.localName") == "select":
            await field.select_option(text, force=True, timeout=FIND_SECONDS * 1000)
        else:
            await field.fill(text, force=True)

    async def _scroll(self, offset: int) -> None:
        reached = -1.0
        for _ in range(_MOST_SCROLLS):
            scroll = Scroll(**await self._tab.call("scroll", offset))
            if scroll.offset >= offset - 1:
                return
            if scroll.offset <= reached:
                break
            reached = scroll.offset
            await self._tab.rest(LOADING)
        self._tab.notes.append(f"`scroll: {offset}` could go no further than {reached:.0f} px.")
