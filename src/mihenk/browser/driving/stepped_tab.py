"""A tab whose time is stepped: it moves a frame at a time, however slow the machine is."""

import asyncio
import base64
import math
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from playwright.async_api import CDPSession, ConsoleMessage, Error, Page

from mihenk.browser.driving.network import Network
from mihenk.browser.driving.tab import Patience, Tab, Visit
from mihenk.browser.evidence import Box, Move, Shift
from mihenk.browser.pictures import Picture
from mihenk.browser.recording.recording import FRAME_MS, Message, Span

_MOST_MESSAGES = 200
_PAUSE_MS = 100
# Real time given to work that no clock or request tells of, such as a database in the browser.
_LAST_LOOK_SECONDS = 0.15
# A synchronous request stops the page, and page time with it, until it is let through.
_STUCK_SECONDS = 6


class _Report(NamedTuple):
    """What `advance` in page/advance.js saw."""

    ticks: int
    repaint: bool
    stirred: bool
    mutated: bool
    expecting: bool
    next_timer: float | None
    shifts: list[dict[str, Any]]
    fades: list[tuple[float, float]]  # those that have just ended: how long ago, and their length


class SteppedTab(Tab):
    SCRIPTS = (
        "dom",
        "input",
        "clock",
        "smooth_scroll",
        "activity",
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

    def __init__(self, page: Page, cdp: CDPSession, visit: Visit) -> None:
        super().__init__(page, cdp, visit)
        self.network = Network(cdp, lambda: self.now, visit.long_polls)
        self.on_repaint: Callable[[], Awaitable[None]] | None = None
        self.messages: list[Message] = []
        self.shifts: list[Shift] = []
        self.fades: list[Span] = []
        self.mutated_ms = -1.0  # when the document last changed, routine aside
        self.stirred_ms = 0.0  # when anything last happened, routine aside
        self._ticks = 0
        self._touched = False

    async def _prepare(self) -> None:
        await super()._prepare()
        self.page.on("console", self._on_console)
        self.page.on("pageerror", self._on_uncaught)
        await self.network.listen()
        # The rate lasts through navigations only while the domain is enabled.
        await self.send("Animation.enable")
        await self.send("Animation.setPlaybackRate", playbackRate=0)

    @property
    def now(self) -> float:
        return self._ticks * FRAME_MS

    async def before_input(self) -> None:
        await self.call("noteInput")
        self._touched, self.stirred_ms = True, self.now

    async def pause(self) -> None:
        """Let a moment pass, no faster than in real time."""
        report = await self._advance(_PAUSE_MS)
        await asyncio.sleep(report.ticks * FRAME_MS / 1000)

    async def rest(self, patience: Patience) -> None:
        await self.settle(patience)

    async def settle(self, patience: Patience, network_delay_ms: int = 0) -> bool:
        """Run until the page is at rest. False if it is still busy at the limit."""
        limit = self.now + patience.limit_ms + 2 * network_delay_ms
        stride, looked_last = FRAME_MS, not patience.waits_for_real_work
        while self.now < limit:
            report = await self._advance(stride)
            quiet_in = self.stirred_ms + patience.quiet_ms - self.now
            stride = _PAUSE_MS
            timer_ms = math.inf if report.next_timer is None else report.next_timer
            awaits_timer = timer_ms <= min(patience.timers_ms, limit - self.now)
            if quiet_in > 0 or awaits_timer or self.network.busy:
                continue
            if report.expecting and patience.waits_for_real_work:
                await asyncio.sleep(report.ticks * FRAME_MS / 1000)
            elif looked_last:
                return True
            else:
                await asyncio.sleep(_LAST_LOOK_SECONDS)
                stride, looked_last = FRAME_MS, True
        return False

    async def redraw(self) -> None:
        """Run one frame."""
        self._touched = True
        await self._advance(FRAME_MS)

    async def screenshot(self) -> Picture:
        self.alive()
        await self.call("maskValues", self.visit.private.pattern)
        reply = await self.send("Page.captureScreenshot", format="png", optimizeForSpeed=True)
        return Picture(base64.b64decode(reply["data"]))

    async def _advance(self, most_ms: float) -> _Report:
        network = self.network
        self.alive()
        await network.release(self.now + 1)
        await network.catch_up(self.alive)
        if (release := network.next_release_ms) is not None:
            most_ms = min(most_ms, release - self.now)
        repaint, stirred = self._touched or network.arrived, network.stirred
        self._touched = network.arrived = network.stirred = False
        report = await self._run_frames(max(1, round(most_ms / FRAME_MS)), repaint)
        if report.stirred or stirred:
            self.stirred_ms = self.now
        if report.mutated:
            self.mutated_ms = self.now
        self.shifts += [_shift(shift, self.now) for shift in report.shifts]
        self.fades += [Span(self.now - ago - ms, self.now - ago) for ago, ms in report.fades]
        # What the frame asked for is held or answered before anyone judges whether it is idle.
        await network.catch_up(self.alive)
        if network.stirred:
            self.stirred_ms = self.now
        if report.repaint and self.on_repaint:
            await self.on_repaint()
        return report

    async def _run_frames(self, most: int, repaint: bool) -> _Report:
        running = asyncio.ensure_future(self.call("advance", most, repaint))
        with self.network.stepping():
            try:
                while not (await asyncio.wait([running], timeout=_STUCK_SECONDS))[0]:
                    await self.network.release(math.inf)
            finally:
                running.cancel()
            report = _Report(**running.result())
            self._ticks += report.ticks
        return report

    def _on_console(self, message: ConsoleMessage) -> None:
        source = message.location["url"]
        # The browser asks for this file itself, of every site.
        if message.type in ("error", "assert", "warning") and not source.endswith("/favicon.ico"):
            failed = f" ({source})" if message.text.startswith("Failed to load") else ""
            self._note(message.type != "warning", message.text + failed)

    def _on_uncaught(self, error: Error) -> None:
        self._note(True, f"Uncaught {error.name or 'value'}: {error.message}")

    def _note(self, is_error: bool, text: str) -> None:
        if sum(message.is_error == is_error for message in self.messages) < _MOST_MESSAGES:
            self.messages.append(Message(self.now, is_error, text))


def _shift(entry: dict[str, Any], time_ms: float) -> Shift:
    moves = (
        Move(one["element"], Box(*one["before"]), Box(*one["after"])) for one in entry["moves"]
    )
    return Shift(round(time_ms), entry["score"], tuple(moves))
