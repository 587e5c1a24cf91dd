"""A browser tab on the site, with our scripts in it. Whatever goes wrong in it is given a place in
the rubric, and nothing waits for ever."""

import asyncio
import contextlib
import json
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, ClassVar, NamedTuple, Self
from urllib.parse import urljoin, urlsplit

from playwright.async_api import (
    Browser,
    CDPSession,
    Dialog,
    Error,
    Frame,
    Locator,
    Page,
    StorageState,
)

from mihenk.browser.driving.launch import LOOPBACK, pages_proxy
from mihenk.browser.driving.selectors import locator_in
from mihenk.browser.plan import Viewport
from mihenk.browser.private import PrivateValues
from mihenk.errors import MihenkError

HANG_SECONDS = 20
OPEN_SECONDS = 60  # a development server compiles a page when it is first asked for
_NAVIGATED = ("context was destroyed", "navigated or closed", "Cannot find context", "active page")


class Patience(NamedTuple):
    """When a page counts as settled. All in page time."""

    quiet_ms: int  # nothing has happened for this long
    timers_ms: int  # and no timer is due within this
    limit_ms: int
    waits_for_real_work: bool = True


LOADING = Patience(quiet_ms=300, timers_ms=3000, limit_ms=10_000)
BETWEEN_STEPS = Patience(quiet_ms=100, timers_ms=1000, limit_ms=2500, waits_for_real_work=False)
ACTION = Patience(quiet_ms=500, timers_ms=12_000, limit_ms=15_000)


@dataclass
class Visit:
    """What the tabs of one capture share."""

    address: str
    private: PrivateValues
    storage: StorageState | None = None
    session_storage: dict[str, dict[str, str]] = field(default_factory=dict)  # by origin
    long_polls: set[str] = field(default_factory=set)

    def url(self, path: str) -> str:
        return self.address if path == "/" else urljoin(self.address, path)


class Tab:
    """A tab in real time."""

    SCRIPTS: ClassVar[tuple[str, ...]] = ("dom", "input", "frame_rate")

    def __init__(self, page: Page, cdp: CDPSession, visit: Visit) -> None:
        self.page, self.cdp, self.visit = page, cdp, visit
        self.notes: list[str] = []
        self._timeout: asyncio.Timeout | None = None

    @classmethod
    @contextlib.asynccontextmanager
    async def opened(
        cls, browser: Browser, visit: Visit, viewport: Viewport
    ) -> AsyncIterator[Self]:
        context = await browser.new_context(
            viewport={"width": viewport.width, "height": viewport.height},
            storage_state=visit.storage,
            ignore_https_errors=urlsplit(visit.address).hostname in LOOPBACK,
            accept_downloads=False,
            proxy=pages_proxy(),
        )
        await context.add_init_script(_script(cls.SCRIPTS, visit))
        page = await context.new_page()
        tab = cls(page, await context.new_cdp_session(page), visit)
        await tab._prepare()
        yield tab
        # After a failure the whole browser is closed instead, which a hung page cannot delay.
        await context.close()

    async def _prepare(self) -> None:
        self.page.on("dialog", self._accept)
        self.page.on("popup", lambda _: self.notes.append("The page opened another tab."))

    async def _accept(self, dialog: Dialog) -> None:
        self.notes.append(f"A native {dialog.type} dialog was accepted: {dialog.message}")
        with contextlib.suppress(Error):
            await dialog.accept()

    @property
    def now(self) -> float:
        """Milliseconds."""
        return time.monotonic() * 1000

    async def pause(self) -> None:
        """Let a moment pass."""
        self.alive()
        await asyncio.sleep(0.05)

    async def before_input(self) -> None:
        pass

    async def rest(self, patience: Patience) -> None:
        """Give the page time to finish what it is doing."""
        self.alive(OPEN_SECONDS)
        await self.page.wait_for_load_state(timeout=0)
        await asyncio.sleep(2 * patience.quiet_ms / 1000)

    @contextlib.asynccontextmanager
    async def doing(self, what: str, where: str) -> AsyncIterator[None]:
        """Blame a line of the rubric if the page hangs or the browser fails within the block."""
        try:
            async with asyncio.timeout(HANG_SECONDS) as self._timeout:
                yield
        except TimeoutError:
            raise MihenkError(
                f"{where}: the page hung at `{what}`",
                "Look for a script that never returns, or a server that never answers.",
            ) from None
        except Error as error:
            cause = error.message.partition("\n")[0].partition(": ")[2] or error.message
            raise MihenkError(
                f"{where}: `{what}` failed: {cause}", "Check that it works in a browser by hand."
            ) from None
        finally:
            self._timeout = None

    def alive(self, seconds: float | None = None) -> None:
        """Note progress, which puts off the verdict that the page has hung."""
        if self._timeout and not self._timeout.expired():
            self._timeout.reschedule(asyncio.get_running_loop().time() + (seconds or HANG_SECONDS))

    async def go(self, path: str) -> int:
        """Start loading a page. The result is its HTTP status."""
        self.alive(OPEN_SECONDS)
        response = await self.page.goto(self.visit.url(path), wait_until="commit", timeout=0)
        self.alive()
        return response.status if response else 200

    async def locate(self, selector: str) -> list[Locator]:
        """A locator for each frame of the page that the user is looking at, the main one first."""
        return [locator_in(frame, selector) for frame in self.frames]

    @property
    def frames(self) -> list[Frame]:
        """The main one first. A lazy frame that has not begun to load would never answer."""
        main = self.page.main_frame
        return [main, *(frame for frame in self.page.frames if frame is not main and frame.url)]

    async def call(self, function: str, *arguments: object) -> Any:
        """Call a function of page/*.js, again in the next page if this one is left meanwhile."""
        expression = f"__mihenk.{function}(...{json.dumps(arguments)})"
        reply = await self.send(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        if thrown := reply.get("exceptionDetails"):
            raise Error(f"{function}: {thrown.get('exception', {}).get('description', thrown)}")
        return reply["result"].get("value")

    async def send(self, method: str, **parameters: object) -> Any:
        while True:
            try:
                return await self.cdp.send(method, parameters)
            except Error as error:
                if not was_navigation(error):
                    raise
                await asyncio.sleep(0.02)


def was_navigation(error: Error) -> bool:
    return any(words in error.message for words in _NAVIGATED)


def _script(names: tuple[str, ...], visit: Visit) -> str:
    folder = files("mihenk.browser") / "page"
    body = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in names)
    return f"""(api => {{
        Object.defineProperty(window, '__mihenk', {{ value: api }});
        const kept = {json.dumps(visit.session_storage)}[location.origin];
        if (kept && !sessionStorage.length) Object.assign(sessionStorage, kept);
        {body}
    }})({{}});"""
