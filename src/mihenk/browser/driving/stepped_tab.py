"""A tab whose time is stepped: it moves a frame at a time, however slow the machine is."""

import asyncio
import base64
import contextlib
import math
from collections import Counter
from collections.abc import Awaitable, Callable
from functools import reduce
from typing import Any

from playwright.async_api import BrowserContext, Error, Frame, Page, Worker

from mihenk.browser.driving.console import Console
from mihenk.browser.driving.contexts import Session
from mihenk.browser.driving.frames import placement_of
from mihenk.browser.driving.network import Network
from mihenk.browser.driving.real_time_tab import SettleLimits, Tab
from mihenk.browser.driving.screen import at_screen_size
from mihenk.browser.driving.tick_report import TickReport
from mihenk.browser.evidence import Box, Shift
from mihenk.browser.pictures import Picture
from mihenk.browser.plan import Scenario
from mihenk.browser.private import pattern_of
from mihenk.browser.recording.recording import FRAME_MS, Effect, Span
from mihenk.secrets import masked_values

IDLE_MS = 1000  # after this long with nothing but routine, a film need not have every frame
_STRIDE_MS, _LONGEST_STRIDE_MS = 100, 500
# Real time given to work that nothing tells of, and to a server or worker that may yet speak.
_LAST_WAIT_SECONDS, _LISTENING_SECONDS = 0.1, 1.0
_WORKER_SECONDS = 30
# A synchronous request stops the page, and page time with it, until it is let through.
_STUCK_SECONDS = 6


class SteppedTab(Tab):
    SCRIPTS = (
        "dom",
        "input",
        "clock",
        "smooth_scroll",
        "activity",
        "effects",
        "real_work",
        "service_worker",
        "advance",
        "clipping",
        "visibility",
        "restyle",
        "words",
        "overflow",
        "positions",
        "accessibility",
        "shapes",
        "mask_values",
    )

    def __init__(self, session: Session, scenario: Scenario) -> None:
        super().__init__(session, scenario)
        self.network = Network(lambda: self.now, session.long_polls, self.effects)
        self.console = Console(lambda: self.now, self.mocked)
        self.on_repaint: Callable[[], Awaitable[None]] | None = None  # set while a film is made
        self.secrets = set(session.private.spellings)  # and those that the page has shown
        self.shifts: list[Shift] = []
        self.fades: list[Span] = []
        self.active_ms = 0.0  # when anything last happened, routine aside
        self._input_ms = math.inf
        self._ticks = 0
        self._workers_seen: Counter[Page] = Counter()
        self._needs_repaint = False
        self._frame_was_repainted = False
        self._handover_script: dict[Page, str] = {}

    def _listen(self, context: BrowserContext) -> None:
        super()._listen(context)
        self.console.listen(context)

    async def _attach(self, page: Page) -> None:
        await super()._attach(page)
        cdp = self._pages[-1][1]
        page.on("close", lambda _: self.network.forget(cdp))
        self._workers_seen[page] = len(page.workers)  # a new tab loads before it is attached
        page.on("worker", lambda _: self._workers_seen.update([page]))
        cdp.on("Page.frameNavigated", lambda event: self._count_workers_anew(page, event))
        await self.network.listen(cdp)
        # The rate lasts through navigations only while the domain is enabled.
        await cdp.send("Animation.enable")
        await cdp.send("Animation.setPlaybackRate", {"playbackRate": 0})

    def _count_workers_anew(self, page: Page, navigation: dict[str, Any]) -> None:
        if "parentId" not in navigation["frame"]:
            self._workers_seen[page] = 0

    @property
    def now(self) -> float:
        return self._ticks * FRAME_MS

    async def hold_responses(self, milliseconds: int) -> None:
        await self.network.delay(milliseconds)
        await self.call_everywhere("holdRequests", milliseconds)

    async def call_everywhere(self, function: str, *arguments: object) -> dict[Frame, Any]:
        framed = await self.call_in_frames(function, *arguments)
        return {self.page.main_frame: await self.call(function, *arguments), **framed}

    async def before_input(self) -> None:
        date = (await self.call_everywhere("noteInput"))[self.page.main_frame]
        await self._hand_over(f"startAfter({date})", f"holdRequests({self.network.delay_ms})")
        self._needs_repaint = True
        self.active_ms = self._input_ms = self.now

    async def _hand_over(self, *calls: str) -> None:
        """To the next document, should the input lead to one."""
        if earlier := self._handover_script.get(self.page):
            await self.send("Page.removeScriptToEvaluateOnNewDocument", identifier=earlier)
        source = ";".join(f"window.__mihenk?.{call}" for call in calls)
        added = await self.send("Page.addScriptToEvaluateOnNewDocument", source=source)
        self._handover_script[self.page] = added["identifier"]

    async def take_effects(self) -> set[Effect]:
        """Those since the last call."""
        taken = self.effects.union(*(await self.call_everywhere("takeEffects")).values())
        self.effects.clear()
        return taken

    async def boxes_from(self, function: str) -> list[Box]:
        """Those that a function of page/*.js gives in each frame, as they lie on the screen."""
        boxes = []
        for frame, found in (await self.call_everywhere(function)).items():
            if found:
                placement = await placement_of(frame)
                boxes += [placement.box(Box(*box)) for box in found]
        return boxes

    async def run_for(self, milliseconds: float) -> None:
        end = self.now + milliseconds - 1
        self._needs_repaint = True
        while self.now < end:
            await self._advance(end + 1 - self.now)

    async def pause(self) -> None:
        """Faster than in real time, unless something may be on its way to the page."""
        report = await self._advance(_STRIDE_MS if self.on_repaint else _LONGEST_STRIDE_MS / 2)
        if report.expecting or report.listening or self.network.is_waiting_on_server(since_ms=0):
            await asyncio.sleep(report.ticks * FRAME_MS / 1000)

    async def rest(self, limits: SettleLimits) -> None:
        await self.settle(limits)

    async def settle(self, limits: SettleLimits, network_delay_ms: int = 0) -> bool:
        """Run until the page is at rest. False if it is still busy at the limit."""
        allowed_ms = limits.limit_ms + 2 * network_delay_ms
        first_limit = limit = self.now + allowed_ms
        stride, waited_at, last_waits = FRAME_MS, -math.inf, 2 if limits.is_thorough else 0
        while self.now < limit:
            report = await self._advance(stride)
            # What follows an animation has its own time, but a chain of them has an end.
            if limits.is_thorough and report.animation_ms > 0 and self.now < first_limit:
                limit = max(limit, self.now + report.animation_ms + allowed_ms / 2)
            busy_ms = self._busy_ms(report, limits, limit - self.now)
            stride = _STRIDE_MS if self.on_repaint else min(busy_ms, _LONGEST_STRIDE_MS)
            if busy_ms >= 1:
                if limits.is_thorough and self.network.is_waiting_on_server(self._input_ms):
                    await asyncio.sleep(report.ticks * FRAME_MS / 1000)
            elif report.expecting:
                stride = _STRIDE_MS / 2
                await asyncio.sleep(stride / 1000)
            elif last_waits and waited_at <= self.active_ms:
                await self._wait_in_real_time(report)
                stride, waited_at, last_waits = FRAME_MS, self.now, last_waits - 1
            else:
                return True
        return False

    def _busy_ms(self, report: TickReport, limits: SettleLimits, left_ms: float) -> float:
        """For how much longer the page is known to have something to do."""
        waits = [self.active_ms + limits.quiet_ms - self.now]
        if report.timer_ms <= min(limits.timers_ms, left_ms):
            waits.append(max(report.timer_ms, FRAME_MS))
        if limits.is_thorough and 0 < report.animation_ms < left_ms:
            waits.append(max(report.animation_ms, FRAME_MS))
        if self.network.busy or (limits.is_thorough and report.unfinished):
            waits.append(_LONGEST_STRIDE_MS)
        return max(waits)

    async def _wait_in_real_time(self, report: TickReport) -> None:
        self.alive(2 * _WORKER_SECONDS)
        await asyncio.sleep(_LISTENING_SECONDS if report.listening else _LAST_WAIT_SECONDS)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_WORKER_SECONDS):
                if report.listening:
                    await self._until_workers_start()
                await asyncio.gather(*map(_until_idle, self.page.workers))

    async def _until_workers_start(self) -> None:
        page, seen, made = self.page, self._workers_seen, 0
        try:
            while (made := sum((await self.call_everywhere("workerCount")).values())) > seen[page]:
                await asyncio.sleep(_LAST_WAIT_SECONDS)
        finally:  # one that never came is not waited for again
            seen[page] = max(seen[page], made)

    async def redraw(self) -> None:
        """Run one frame."""
        await self.run_for(FRAME_MS)

    async def screenshot(self) -> Picture:
        self.alive()
        await self._mask_secrets()
        return await self.unmasked_screenshot()

    async def unmasked_screenshot(self) -> Picture:
        """Only to measure, and never to keep."""
        reply = await self.send("Page.captureScreenshot", format="png", optimizeForSpeed=True)
        picture = Picture(base64.b64decode(reply["data"]))
        return at_screen_size(picture, self.window, self.scenario.viewport)

    async def _mask_secrets(self) -> None:
        for text in (await self.call_everywhere("maskValues", pattern_of(self.secrets))).values():
            found = {line.strip() for each in masked_values(text) for line in each.splitlines()}
            if new := found - self.secrets - {""}:
                self.secrets |= new
                await self._mask_secrets()

    async def _advance(self, most_ms: float) -> TickReport:
        network = self.network
        self.alive()
        await network.release(self.now + 1)
        await self._catch_up()
        if (release := network.next_release_ms) is not None:
            most_ms = min(most_ms, release - self.now)
        repaint, active = self._needs_repaint or network.arrived, network.active
        self._needs_repaint = network.arrived = network.active = False
        with network.stepping():
            running = asyncio.ensure_future(self._run_ticks(round(most_ms / FRAME_MS), repaint))
            try:
                while not (await asyncio.wait([running], timeout=_STUCK_SECONDS))[0]:
                    await network.release(math.inf)
            finally:
                running.cancel()
            report = running.result()
        # What the frame asked for is held or answered before anyone judges whether it is idle.
        await self._catch_up()
        if report.active or active or network.active:
            self.active_ms = self.now
        if report.repaint and self.on_repaint:
            await self.on_repaint()
        return report

    async def _catch_up(self) -> None:
        if await self.follow_user():
            self._needs_repaint = self.network.active = True
        await self.network.catch_up(self.alive)

    async def _run_ticks(self, most: int, repaint: bool) -> TickReport:
        exact = self.on_repaint is not None and self.now - self.active_ms <= IDLE_MS
        most = 1 if repaint or self._frame_was_repainted else max(1, most)
        if has_frames := len(self.frames) > 1:
            most = min(most, *(await self.call_everywhere("ticksAhead", exact)).values())
        order = {"most": most, "mayStop": not has_frames, "exact": exact}
        order |= {"delay": self.network.delay_ms}
        framed = await self.call_in_frames("advance", order | {"repaint": False})
        # A frame is drawn with the page, so its layout shifts are known only a tick later.
        self._frame_was_repainted = any(one["repaint"] for one in framed.values())
        repaint |= self._frame_was_repainted
        report = TickReport(**await self.call("advance", order | {"repaint": repaint}))
        self._ticks += report.ticks
        inner = {frame: TickReport(**reported) for frame, reported in framed.items()}
        for frame, own in {self.page.main_frame: report, **inner}.items():
            if own.shifts:
                self.shifts += own.shifts_at(self.now, await placement_of(frame))
        report = reduce(TickReport.joined, inner.values(), report)
        self.fades += [Span(self.now - ago - ms, self.now - ago) for ago, ms in report.fades]
        return report


async def _until_idle(worker: Worker) -> None:
    """A worker answers only between its tasks."""
    with contextlib.suppress(Error):  # it has ended
        await worker.evaluate("new Promise(resolve => setTimeout(resolve))")
