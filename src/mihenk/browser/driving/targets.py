"""Wait for the element that a step acts on, until a person could use it."""

from typing import Any, NamedTuple

from playwright.async_api import ElementHandle, Error, Frame, Locator

from mihenk.browser.driving.faults import PageFault
from mihenk.browser.driving.frames import Placement, is_gone, placement_of
from mihenk.browser.driving.real_time_tab import BETWEEN_STEPS, Tab
from mihenk.browser.evidence import Box
from mihenk.browser.plan import Point, Step

FIND_SECONDS = 5
WAIT_FOR_SECONDS = 15
_FIELD_STEPS = ("fill", "type", "select")


class Target(NamedTuple):
    element: ElementHandle
    point: Point | None = None  # for the mouse; None where the step needs no pointer
    box: Box | None = None


class _OutOfReach(Exception):
    """Why, in words that follow the selector."""


class TargetFinder:
    """Messages quote `written`, so that a login's values stay out of them."""

    def __init__(self, tab: Tab, step: Step, written: Step, *, for_drop: bool = False) -> None:
        self._tab, self._step, self._written, self._for_drop = tab, step, written, for_drop
        self._selector, self._at = (step.text, step.drop_at) if for_drop else (step.target, step.at)
        self._name = written.text if for_drop else written.target

    async def find(self) -> Target:
        """The limit is in page time, so a slow machine or server takes none of it."""
        tab, written = self._tab, self._written
        seconds = WAIT_FOR_SECONDS if written.kind == "wait_for" else FIND_SECONDS
        limit = tab.now + seconds * 1000
        while True:
            try:
                return await self._reach(await self._element())
            except _OutOfReach as obstacle:
                why = str(obstacle)
            except Error as error:
                if not is_gone(error):
                    raise
                why = "keeps being replaced"
            if tab.now > limit:
                reason = f"after {seconds} s, `{self._name}` {why}"
                raise PageFault(str(written), written.where, reason)
            await tab.pause()

    async def _element(self) -> ElementHandle:
        locators = await self._tab.locate(self._selector)
        for locator in locators:
            if found := await _first(locator.filter(visible=True)):
                return found
        for locator in locators:
            if found := await _first(locator):
                # A file input is usually hidden behind a label or a button.
                if self._step.kind == "upload" and await ask(found, "isFileInput"):
                    return found
                raise _OutOfReach("is hidden")
        raise _OutOfReach("matches nothing")

    async def _reach(self, element: ElementHandle) -> Target:
        kind = self._step.kind
        if kind == "wait_for":
            return Target(element)
        if not (kind == "hover" or self._for_drop or await _is_enabled(element)):
            raise _OutOfReach("is disabled")
        if kind == "upload" and await ask(element, "isFileInput"):
            return Target(element)
        if kind in _FIELD_STEPS:
            choices = [self._step.text] if kind == "fill" else [*self._step.choices]
            if obstacle := await ask(element, "fieldObstacle", kind, choices):
                raise _OutOfReach(obstacle)
        try:
            return await self._aim(element)
        except _OutOfReach:
            if not await self._bring_into_view(element):
                raise
        self._tab.notes.append(f"The page was scrolled to bring `{self._name}` into view.")
        await self._tab.rest(BETWEEN_STEPS)
        return await self._aim(element)

    async def _bring_into_view(self, element: ElementHandle) -> bool:
        before = await element.bounding_box()  # in the page, whichever frame it is in
        await ask(element, "bringIntoView", self._at and [*self._at])
        return await element.bounding_box() != before

    async def _aim(self, element: ElementHandle) -> Target:
        # What is being dragged may well cover the place where it will be dropped.
        aim = await ask(element, "aim", self._at and [*self._at], self._for_drop)
        if "obstacle" in aim:
            raise _OutOfReach(aim["obstacle"])
        point: Point = (aim["point"][0], aim["point"][1])
        box = Box(*aim["box"])
        frame: Frame | None = await element.owner_frame()
        while frame and frame.parent_frame:
            holder = await frame.frame_element()
            placement = Placement(*await ask(holder, "frameOrigin"))
            point, box = placement.point(point), placement.box(box)
            obstacle = await ask(holder, "obstacleAt", [*point])
            if obstacle and not (self._for_drop and "covered" in obstacle):
                raise _OutOfReach(obstacle)
            frame = frame.parent_frame
        screen = await placement_of(self._tab.page.main_frame)
        x, y = screen.point(point)
        # The mouse counts from the screen's corner, but in the page's pixels.
        return Target(element, (x / screen.scale, y / screen.scale), screen.box(box))


async def ask(element: ElementHandle, function: str, *arguments: object) -> Any:
    """Call a function of page/*.js on the element, in its own frame."""
    return await element.evaluate(f"(one, args) => __mihenk.{function}(one, ...args)", [*arguments])


async def _is_enabled(element: ElementHandle) -> bool:
    return await element.is_enabled() and not await ask(element, "isDisabledComponent")


async def _first(locator: Locator) -> ElementHandle | None:
    return next(iter(await locator.first.element_handles()), None)
