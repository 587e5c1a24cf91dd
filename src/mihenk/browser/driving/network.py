"""Puts the network on page time: it stands still while a server works, and a response then takes
exactly the stated delay."""

import asyncio
import contextlib
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from playwright.async_api import CDPSession, Error

from mihenk.browser.recording.recording import Effect, Request

# Real seconds of silence after which a request is left to go on in the background.
_ANSWER_SECONDS = 30.0  # a development server may be compiling
_LONG_POLL_SECONDS = 10.0  # for data that the action did not ask for
_BODY_SECONDS = 3.0  # the end is never reported if the page does not read the body
_EVENT_SECONDS = 1.0
_LONGEST_STREAM_SECONDS = 10.0
_POLLS_TO_BE_ROUTINE = 4
_SLOWEST_POLL_MS = 5000
_NEVER_ENDING = ("EventSource", "Media", "Ping", "Preflight", "Prefetch")
_DATA = ("XHR", "Fetch", "Other")
Event = dict[str, Any]


@dataclass
class _Open:
    request: Request
    cdp: CDPSession
    frame: str
    blocks_rendering: bool
    deadline: float  # this and the next are in real time
    last_deadline: float = 0
    silence: float = 0  # allowed between two parts of the body


class _Held(NamedTuple):
    due_ms: float
    cdp: CDPSession
    paused_id: str


class Network:
    def __init__(
        self, now: Callable[[], float], long_polls: set[str], effects: set[Effect]
    ) -> None:
        self.log: list[Request] = []
        self.arrived = False  # since the caller last cleared it
        self.active = False  # the same, by something other than a poll
        self.delay_ms = 0
        self.is_recording = False
        self.given_up: list[Request] = []  # of the action's
        self._now, self._long_polls, self._effects = now, long_polls, effects
        self._main_frames: dict[CDPSession, str] = {}
        self._open: dict[str, _Open] = {}
        self._held: dict[str, _Held] = {}
        self._times_sent: defaultdict[str, set[float]] = defaultdict(set)
        self._polls: dict[str, tuple[float, float]] = {}  # when each was first and last sent
        self._loaded: set[str] = set()
        self._fresh: set[str] = set()
        self._news = asyncio.Event()
        self._parsing = False

    async def listen(self, cdp: CDPSession) -> None:
        """To one tab, with its frames."""
        self._main_frames[cdp] = (await cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        cdp.on("Network.requestWillBeSent", partial(self._on_request, cdp))
        cdp.on("Network.responseReceived", self._on_response)
        cdp.on("Network.dataReceived", self._on_data)
        cdp.on("Network.loadingFinished", self._on_end)
        cdp.on("Network.loadingFailed", self._on_end)
        cdp.on("Page.frameNavigated", self._on_navigated)
        cdp.on("Page.navigatedWithinDocument", lambda _: self._effects.add("navigation"))
        cdp.on("Page.frameRequestedNavigation", lambda _: self._effects.add("navigation"))
        cdp.on("Page.frameDetached", lambda e: self._drop(lambda one: one.frame == e["frameId"]))
        cdp.on("Page.domContentEventFired", self._on_parsed)
        cdp.on("Fetch.requestPaused", partial(self._on_paused, cdp))
        await cdp.send("Network.enable", {"maxPostDataSize": 4096})
        if self.delay_ms:
            await cdp.send("Fetch.enable")

    def forget(self, cdp: CDPSession) -> None:
        """A tab that has closed."""
        self._main_frames.pop(cdp, None)
        self._drop(lambda one: one.cdp is cdp)

    async def delay(self, milliseconds: int) -> None:
        """Hold each response from now on."""
        self.delay_ms = milliseconds
        for cdp in list(self._main_frames):
            await cdp.send("Fetch.enable" if milliseconds else "Fetch.disable")

    async def clear_cache(self) -> None:
        self._loaded.clear()
        for cdp in list(self._main_frames):
            await cdp.send("Network.clearBrowserCache")
            for disabled in (True, False):  # which empties the page's own cache in memory
                await cdp.send("Network.setCacheDisabled", {"cacheDisabled": disabled})

    @property
    def next_release_ms(self) -> float | None:
        return min((held.due_ms for held in self._held.values()), default=None)

    @property
    def busy(self) -> bool:
        return any(not self._open[key].request.routine for key in self._held if key in self._open)

    def is_waiting_on_server(self, since_ms: float) -> bool:
        """Whether the page has begun to poll since then. A server's job takes real time."""
        recent_ms = self._now() - _SLOWEST_POLL_MS
        return any(first >= since_ms and last > recent_ms for first, last in self._polls.values())

    @contextlib.contextmanager
    def stepping(self) -> Iterator[None]:
        """What is asked for while time moves was asked for at the end, where the page stopped."""
        self._fresh.clear()
        yield
        for key in self._fresh:
            if one := self._open.get(key):
                one.request.sent_ms = self._now()
            if held := self._held.get(key):
                self._held[key] = held._replace(due_ms=self._now() + self.delay_ms)

    async def release(self, until_ms: float) -> None:
        """Let go of what is due. The caller may pass infinity, if the page cannot go on without."""
        for key in [key for key, held in self._held.items() if held.due_ms <= until_ms]:
            if held := self._held.pop(key, None):
                if one := self._open.get(key):
                    one.deadline = self._deadline(one.request)
                await _let_through(held.cdp, held.paused_id)

    async def catch_up(self, on_wait: Callable[[], None]) -> None:
        """Wait in real time until every open request is held, or has outlasted its deadline."""
        while waiting := {key: one for key, one in self._open.items() if key not in self._held}:
            on_wait()
            for key, one in waiting.items():
                if time.monotonic() > one.deadline:
                    self._give_up(self._open.pop(key))
            self._news.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), 0.1)

    def _give_up(self, one: _Open) -> None:
        request, address = one.request, _without_query(one.request.url)
        if request.outcome == "no answer":
            if request.kind == "Document" and one.frame == self._main_frames.get(one.cdp):
                raise TimeoutError
            if self.is_recording and address not in self._long_polls:
                self.given_up.append(request)
            else:
                self._long_polls.add(address)

    def _deadline(self, request: Request) -> float:
        if _without_query(request.url) in self._long_polls:
            return time.monotonic() + 0.2
        may_be_poll = request.kind in _DATA and not self.is_recording
        return time.monotonic() + (_LONG_POLL_SECONDS if may_be_poll else _ANSWER_SECONDS)

    def _drop(self, is_over: Callable[[_Open], bool]) -> None:
        for key in [key for key, one in self._open.items() if is_over(one)]:
            del self._open[key]
            self._held.pop(key, None)
        self._news.set()

    def _on_request(self, cdp: CDPSession, event: Event) -> None:
        sent, kind, key = event["request"], event.get("type", "Other"), event["requestId"]
        if kind == "Ping":
            self._effects.add("request")
        # The end of a worker's script is reported elsewhere.
        if kind in _NEVER_ENDING or not event["loaderId"] or "frameId" not in event:
            return
        if _without_query(sent["url"]).endswith("/favicon.ico"):
            return
        # A poll may carry the time, to get past caches.
        name = re.sub(r"\d{10,}", "", sent["url"] + sent.get("postData", ""))
        times = self._times_sent[name]
        times.add(self._now())
        if len(times) > 1 and kind in _DATA:
            self._polls[name] = (min(times), self._now())
        routine = len(times) >= _POLLS_TO_BE_ROUTINE or event["initiator"]["type"] == "preflight"
        if not routine:
            self._effects.add("request")
        request = Request(sent["method"], sent["url"], kind, self._now(), routine)
        if redirected := self._open.get(key):
            redirected.request.ended_ms, redirected.request.outcome = self._now(), "redirected"
        may_wait = event.get("renderBlockingBehavior") in ("NonBlocking", "PotentiallyBlocking")
        blocks = not (may_wait and event["initiator"]["type"] == "parser")
        deadline = self._deadline(request)
        self._open[key] = _Open(request, cdp, event["frameId"], blocks, deadline)
        self._fresh.add(key)
        if sent["url"].startswith("http"):
            self.log.append(request)

    def _on_response(self, event: Event) -> None:
        if one := self._open.get(event["requestId"]):
            one.request.outcome = str(event["response"]["status"])
            if one.request.kind in _DATA:
                is_events = event["response"]["mimeType"] == "text/event-stream"
                one.silence = _EVENT_SECONDS if is_events else _BODY_SECONDS
                one.last_deadline = time.monotonic() + _LONGEST_STREAM_SECONDS
                self._on_data(event)
            self.arrived = True

    def _on_data(self, event: Event) -> None:
        if (one := self._open.get(event["requestId"])) and one.silence:
            one.deadline = min(time.monotonic() + one.silence, one.last_deadline)

    def _on_end(self, event: Event) -> None:
        self._held.pop(event["requestId"], None)
        if one := self._open.pop(event["requestId"], None):
            request = one.request
            request.ended_ms = self._now()
            if request.outcome == "no answer":
                request.outcome = event.get("errorText", "done")
            if request.kind in ("Image", "Font", "Stylesheet", "Script"):
                self._loaded.add(request.url)
            self.active |= not one.request.routine
        self.arrived = True
        self._news.set()

    def _on_navigated(self, event: Event) -> None:
        """The requests of the document that was left end without a word."""
        frame = event["frame"]["id"]
        self.arrived = self.active = True
        self._effects.add("navigation")
        self._drop(lambda one: one.frame == frame and one.request.kind != "Document")
        if frame in self._main_frames.values():
            self._parsing = True
            self._drop(lambda one: one.frame != frame and self._main_frames.get(one.cdp) == frame)
            self._times_sent.clear()
            self._polls.clear()

    def _on_parsed(self, _: object) -> None:
        self._parsing = False

    async def _on_paused(self, cdp: CDPSession, event: Event) -> None:
        if await self._may_hold(cdp, event):
            due_ms = self._now() + self.delay_ms
            self._held[event["networkId"]] = _Held(due_ms, cdp, event["requestId"])
            self._news.set()
        else:
            await _let_through(cdp, event["requestId"])

    async def _may_hold(self, cdp: CDPSession, event: Event) -> bool:
        kind, is_main = event["resourceType"], event["frameId"] == self._main_frames.get(cdp)
        if kind == "Document" and is_main:
            self._parsing = True
            return False  # the browser takes no orders for a page while its document is on the way
        # What has been loaded once is in the browser's cache, and a redirect has had its delay.
        if (
            kind in _NEVER_ENDING
            or event["request"]["url"] in self._loaded
            or "redirectedRequestId" in event
            or event["request"]["method"] == "OPTIONS"
            or "networkId" not in event
        ):
            return False
        if not (self._parsing and is_main and kind in ("Script", "Stylesheet")):
            return True
        # Nothing is drawn until a new page has its styles and plain scripts. Which ones those are
        # is told by another process, perhaps later.
        deadline = time.monotonic() + _EVENT_SECONDS
        while event["networkId"] not in self._open and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        one = self._open.get(event["networkId"])
        return one is not None and not one.blocks_rendering


async def _let_through(cdp: CDPSession, paused_id: str) -> None:
    with contextlib.suppress(Error):  # the page has given it up, or has closed
        await cdp.send("Fetch.continueRequest", {"requestId": paused_id})


def _without_query(url: str) -> str:
    return url.partition("?")[0]
