"""The tab that the user looks at, with our scripts in it. Whatever goes wrong in it is given a
place in the rubric, and nothing waits for ever."""

import asyncio
import contextlib
import json
import time
from collections.abc import AsyncIterator
from typing import Any, ClassVar, NamedTuple, Self
from urllib.parse import urlsplit

from playwright.async_api import (
    BrowserContext,
    CDPSession,
    Dialog,
    Error,
    Frame,
    Locator,
    Page,
    Request,
    Response,
)

from mihenk.browser.driving.contexts import Session
from mihenk.browser.driving.faults import PageFault
from mihenk.browser.driving.frames import call_in, is_gone
from mihenk.browser.driving.selectors import locator_in
from mihenk.browser.plan import Mock, Scenario, Step, Viewport
from mihenk.browser.recording.recording import Effect
from mihenk.errors import MihenkError

HANG_SECONDS = 20
OPEN_SECONDS = 60  # a development server compiles a page when it is first asked for
_NEW_TAB_SECONDS = 15
_CLOSE_SECONDS = 5


class SettleLimits(NamedTuple):
    """When a page counts as settled. All in page time."""

    quiet_ms: int  # nothing has happened for this long
    timers_ms: int  # and no timer is due within this
    limit_ms: int
    is_thorough: bool = True  # it also waits for long animations, loops and spinners


LOADING = SettleLimits(quiet_ms=300, timers_ms=3000, limit_ms=10_000)
BETWEEN_STEPS = SettleLimits(quiet_ms=100, timers_ms=1000, limit_ms=2500, is_thorough=False)
ACTION = SettleLimits(quiet_ms=500, timers_ms=12_000, limit_ms=15_000)


class Tab:
    """In real time. It follows the user into a new tab, and back when that closes."""

    SCRIPTS: ClassVar[tuple[str, ...]] = ("dom", "input", "frame_rate")

    def __init__(self, session: Session, scenario: Scenario) -> None:
        self.session, self.scenario = session, scenario
        self.notes: list[str] = []
        self.effects: set[Effect] = set()
        self.mocked: dict[str, Mock] = {}  # by the address that it answered
        self._pages: list[tuple[Page, CDPSession]] = []  # the last one is in front
        self._arrivals: asyncio.Queue[Page | None] = asyncio.Queue()  # None for a download
        self._announced = 0  # new tabs that have yet to arrive
        self._early_requests: list[Request] = []  # of those tabs
        self._error: Response | None = None  # with which the latest page was answered
        self.missing_page: PageFault | None = None  # a fault, unless the rubric means that page
        self._timeout: asyncio.Timeout | None = None
        self.has_hung = self.has_crashed = False

    @classmethod
    @contextlib.asynccontextmanager
    async def opened(cls, session: Session, scenario: Scenario) -> AsyncIterator[Self]:
        tab = cls(session, scenario)
        context = await session.new_context(scenario, cls.SCRIPTS, tab.mocked)
        await tab._attach(await context.new_page())
        tab._listen(context)
        yield tab
        # After an error the whole browser is closed instead.
        with contextlib.suppress(Error, TimeoutError):
            await asyncio.wait_for(context.close(), _CLOSE_SECONDS)

    @property
    def page(self) -> Page:
        return self._pages[-1][0]

    @property
    def window(self) -> Viewport:
        """That of the scenario, unless the page is a pop-up that asked for another."""
        size = self.page.viewport_size
        return Viewport(**size) if size else self.scenario.viewport

    @property
    def frames(self) -> list[Frame]:
        """The main one first. A frame that has not begun to load would never answer."""
        main = self.page.main_frame
        return [main, *(frame for frame in self.page.frames if frame is not main and frame.url)]

    async def locate(self, selector: str) -> list[Locator]:
        """A locator for each frame of the page that the user is looking at, the main one first."""
        return [locator_in(frame, selector) for frame in self.frames]

    def _listen(self, context: BrowserContext) -> None:
        context.on("dialog", self._accept)
        context.on("response", self._on_response)
        context.on("page", lambda page: self._arrivals.put_nowait(page))

    async def _attach(self, page: Page) -> None:
        cdp = await page.context.new_cdp_session(page)
        self._pages.append((page, cdp))
        page.on("crash", self._on_crash)
        page.on("download", lambda download: self._on_download(download.suggested_filename))
        cdp.on("Page.windowOpen", self._on_window_open)
        await cdp.send("Page.enable")

    def _on_response(self, response: Response) -> None:
        request = response.request
        if not request.is_navigation_request():
            return
        with contextlib.suppress(Error):  # the first request of a new tab has no frame yet
            if request.frame.parent_frame:
                return
        is_own = urlsplit(response.url).netloc == urlsplit(self.session.address).netloc
        # A page that refuses a visitor, as with 401 or 403, may be the very one to judge.
        is_error = response.status in (404, 405) or response.status >= 500
        self._error = response if is_error and is_own and response.url not in self.mocked else None
        self.missing_page = None

    def refuse_error_page(self, step: Step) -> None:
        """After a step, which may have led to one by a link or a form as well as by its address."""
        if error := self._error:
            self._error = None
            reason = f"the server answered {urlsplit(error.url).path} with HTTP {error.status}"
            self.missing_page = PageFault(str(step), step.where, reason)
            if error.status != 404 or all(check.name != "text" for check in self.scenario.checks):
                raise self.missing_page

    async def _accept(self, dialog: Dialog) -> None:
        self.notes.append(f"A native {dialog.type} dialog was accepted: {dialog.message}")
        self.effects.add("dialog")
        with contextlib.suppress(Error):
            await dialog.accept(dialog.default_value)

    def _on_download(self, name: str) -> None:
        self.notes.append(f"The page began a download: {name}")
        self.effects.add("download")
        self._arrivals.put_nowait(None)

    def _on_window_open(self, event: dict[str, Any]) -> None:
        self.effects.add("tab")
        if event["url"].startswith(("http", "about:", "blob:")):  # the rest go to other programs
            if not self._announced:
                self.page.context.on("request", self._on_early_request)
            self._announced += 1

    def _on_early_request(self, request: Request) -> None:
        if request.resource_type in ("fetch", "xhr", "script"):
            self._early_requests.append(request)

    def _on_crash(self, _: Page) -> None:
        self.has_crashed = True
        if self._timeout and not self._timeout.expired():
            self._timeout.reschedule(0)

    async def follow_user(self) -> bool:
        """Move to a tab that has opened, or away from one that has closed. True if it moved."""
        front, was_announced = self.page, self._announced
        while self._announced or not self._arrivals.empty():
            self.alive(OPEN_SECONDS)
            with contextlib.suppress(TimeoutError, Error):  # it never came, or has closed again
                if page := await asyncio.wait_for(self._arrivals.get(), _NEW_TAB_SECONDS):
                    await self._enter(page)
            self._announced = max(0, self._announced - 1)
        if was_announced:
            front.context.remove_listener("request", self._on_early_request)
        while len(self._pages) > 1 and self.page.is_closed():
            self._pages.pop()
        if self.page is not front and not front.is_closed():
            self.notes.append("The page opened another tab, and the scenario went on there.")
        return self.page is not front

    async def _enter(self, page: Page) -> None:
        """It began to load before we could listen, so that much is waited for in real time."""
        await self._attach(page)
        width, height = map(min, self.window, self.scenario.viewport)
        if (width, height) != self.window:  # no window is larger than the screen
            await page.set_viewport_size({"width": width, "height": height})
        async with asyncio.timeout(_NEW_TAB_SECONDS):
            await page.wait_for_load_state(timeout=0)
            while self._early_requests:
                await self._early_requests.pop().response()

    @property
    def now(self) -> float:
        """Milliseconds."""
        return time.monotonic() * 1000

    async def run_for(self, milliseconds: float) -> None:
        self.alive()
        await asyncio.sleep(milliseconds / 1000)
        await self.follow_user()

    async def pause(self) -> None:
        """Let a moment pass, while waiting for something."""
        await self.run_for(50)

    async def before_input(self) -> None:
        pass

    async def rest(self, limits: SettleLimits) -> None:
        """Give the page time to finish what it is doing."""
        self.alive(OPEN_SECONDS)
        await self.page.wait_for_load_state(timeout=0)
        await self.run_for(2 * limits.quiet_ms)

    @contextlib.asynccontextmanager
    async def doing(self, what: str, where: str) -> AsyncIterator[None]:
        """Within the block, a hang or crash is the page's fault, and other errors the rubric's."""
        outer = self._timeout
        try:
            async with asyncio.timeout(HANG_SECONDS) as self._timeout:
                yield
        except (TimeoutError, Error) as error:
            if self.has_crashed or "crashed" in str(error):
                self.has_crashed = True
                raise PageFault(what, where, "the page crashed") from None
            if isinstance(error, TimeoutError):
                self.has_hung = True
                reason = "the page hung: a script never returned, or the server never answered"
                raise PageFault(what, where, reason) from None
            if self.page.is_closed() and self.session.browser.is_connected():
                raise PageFault(what, where, "the page closed itself") from None
            raise MihenkError(
                f"{where}: `{what}` failed: {cause_of(error)}",
                "Check that it works in a browser by hand.",
            ) from None
        finally:
            self._timeout = outer

    def alive(self, seconds: float | None = None) -> None:
        """Note progress, which puts off the verdict that the page has hung."""
        if self._timeout and not self._timeout.expired() and not self.has_crashed:
            self._timeout.reschedule(asyncio.get_running_loop().time() + (seconds or HANG_SECONDS))

    async def call(self, function: str, *arguments: object) -> Any:
        """Call a function of page/*.js, again in the next page if this one is left meanwhile."""
        expression = f"__mihenk.{function}(...{json.dumps(arguments)})"
        reply = await self.send(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        if thrown := reply.get("exceptionDetails"):
            raise Error(f"{function}: {thrown.get('exception', {}).get('description', thrown)}")
        return reply["result"].get("value")

    async def call_in_frames(self, function: str, *arguments: object) -> dict[Frame, Any]:
        """The same in each frame but the main one, less those that are left meanwhile."""
        frames = self.frames[1:]
        results = await asyncio.gather(*(call_in(one, function, *arguments) for one in frames))
        return {one: got for one, got in zip(frames, results, strict=True) if got is not None}

    async def send(self, method: str, **parameters: object) -> Any:
        while True:
            page, cdp = self._pages[-1]
            try:
                return await cdp.send(method, parameters)
            except Error as error:
                await asyncio.sleep(0.02)
                if page.is_closed() and len(self._pages) > 1:
                    await self.follow_user()
                elif page.is_closed() or not is_gone(error):
                    raise


def cause_of(error: Error) -> str:
    return error.message.partition("\n")[0].partition(": ")[2] or error.message
