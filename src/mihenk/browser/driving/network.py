"""Puts the network on page time: it stands still while a server works, and a response then takes
exactly the stated delay."""

import asyncio
import contextlib
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from playwright.async_api import CDPSession, Error

# Real seconds of silence after which a request is left to go on in the background.
_PATIENCE = 30.0  # a development server may be compiling
_DATA_PATIENCE = 10.0  # or it is a long poll
_STREAM_PATIENCE = 1.0
_POLLS_TO_BE_ROUTINE = 4
_NEVER_ENDING = ("EventSource", "Media", "Ping", "Preflight", "Prefetch")


@dataclass
class Request:
    method: str
    url: str
    kind: str
    sent_ms: float
    routine: bool
    deadline: float  # in real time
    ended_ms: float | None = None
    outcome: str = "no answer"

    def since(self, start_ms: float) -> "Request":
        ended_ms = None if self.ended_ms is None else self.ended_ms - start_ms
        return replace(self, sent_ms=self.sent_ms - start_ms, ended_ms=ended_ms)


class Network:
    def __init__(self, cdp: CDPSession, now: Callable[[], float], long_polls: set[str]) -> None:
        self.log: list[Request] = []
        self.arrived = False  # since the caller last cleared it
        self.stirred = False  # the same, by something other than a poll
        self._cdp, self._now, self._long_polls = cdp, now, long_polls
        self._open: dict[str, Request] = {}
        self._held: dict[str, tuple[float, str]] = {}  # when to release it, and by which id
        self._times_sent: defaultdict[str, set[float]] = defaultdict(set)
        self._loaded: set[str] = set()
        self._fresh: set[str] = set()
        self._news = asyncio.Event()
        self._delay_ms = 0
        self._main_frame = ""
        self._parsing = False

    async def listen(self) -> None:
        self._cdp.on("Network.requestWillBeSent", self._on_request)
        self._cdp.on("Network.responseReceived", self._on_response)
        self._cdp.on("Network.loadingFinished", self._on_end)
        self._cdp.on("Network.loadingFailed", self._on_end)
        self._cdp.on("Page.frameNavigated", self._on_navigated)
        self._cdp.on("Page.domContentEventFired", self._on_parsed)
        self._cdp.on("Fetch.requestPaused", self._on_paused)
        await self._cdp.send("Page.enable")
        await self._cdp.send("Network.enable", {"maxPostDataSize": 4096})
        self._main_frame = (await self._cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

    async def delay(self, milliseconds: int) -> None:
        """Hold each response from now on."""
        self._delay_ms = milliseconds
        await self._cdp.send("Fetch.enable" if milliseconds else "Fetch.disable")

    @property
    def next_release_ms(self) -> float | None:
        return min((due for due, _ in self._held.values()), default=None)

    @property
    def busy(self) -> bool:
        return any(not self._open[key].routine for key in self._held if key in self._open)

    @contextlib.contextmanager
    def stepping(self) -> Iterator[None]:
        """What is asked for while time moves was asked for at the end, where the page stopped."""
        self._fresh.clear()
        yield
        for key in self._fresh:
            if request := self._open.get(key):
                request.sent_ms = self._now()
            if held := self._held.get(key):
                self._held[key] = (self._now() + self._delay_ms, held[1])

    async def release(self, until_ms: float) -> None:
        """Let go of what is due. The caller may pass infinity, if the page cannot go on without."""
        for key in [key for key, (due, _) in self._held.items() if due <= until_ms]:
            if held := self._held.pop(key, None):
                if request := self._open.get(key):
                    request.deadline = time.monotonic() + self._patience(request.kind, request.url)
                await self._let_through(held[1])

    async def catch_up(self, on_wait: Callable[[], None]) -> None:
        """Wait in real time until every open request is held, or has outlasted our patience."""
        while waiting := {key: one for key, one in self._open.items() if key not in self._held}:
            on_wait()
            for key, request in waiting.items():
                if time.monotonic() > request.deadline:
                    if request.kind == "Document" and request.outcome == "no answer":
                        raise TimeoutError
                    self._long_polls.add(_without_query(request.url))
                    del self._open[key]
            self._news.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), 0.1)

    def _patience(self, kind: str, url: str) -> float:
        if _without_query(url) in self._long_polls:
            return 0.2
        return _DATA_PATIENCE if kind in ("XHR", "Fetch", "Other") else _PATIENCE

    def _on_request(self, event: dict[str, Any]) -> None:
        sent, kind = event["request"], event.get("type", "Other")
        # The end of a worker's script or of another frame's request is reported elsewhere.
        if kind in _NEVER_ENDING or event.get("frameId") != self._main_frame:
            return
        if not event["loaderId"] or _without_query(sent["url"]).endswith("/favicon.ico"):
            return
        # A poll may carry the time, to get past caches.
        times = self._times_sent[re.sub(r"\d{10,}", "", sent["url"] + sent.get("postData", ""))]
        times.add(self._now())
        routine = len(times) >= _POLLS_TO_BE_ROUTINE or event["initiator"]["type"] == "preflight"
        deadline = time.monotonic() + self._patience(kind, sent["url"])
        request = Request(sent["method"], sent["url"], kind, self._now(), routine, deadline)
        if redirected := self._open.get(event["requestId"]):
            redirected.ended_ms, redirected.outcome = self._now(), "redirected"
        self._open[event["requestId"]] = request
        self._fresh.add(event["requestId"])
        if sent["url"].startswith("http"):
            self.log.append(request)

    def _on_response(self, event: dict[str, Any]) -> None:
        if request := self._open.get(event["requestId"]):
            request.outcome = str(event["response"]["status"])
            if event["response"]["mimeType"] == "text/event-stream":
                request.deadline = time.monotonic() + _STREAM_PATIENCE
            elif request.kind in ("XHR", "Fetch"):
                # The end is never reported if the page does not read the body.
                request.deadline = time.monotonic() + 3 * _STREAM_PATIENCE
            self.arrived = True

    def _on_end(self, event: dict[str, Any]) -> None:
        self._held.pop(event["requestId"], None)
        if request := self._open.pop(event["requestId"], None):
            request.ended_ms = self._now()
            if request.outcome == "no answer":
                request.outcome = event.get("errorText", "done")
            if request.kind in ("Image", "Font", "Stylesheet", "Script"):
                self._loaded.add(request.url)
            self.stirred |= not request.routine
        self.arrived = True
        self._news.set()

    def _on_navigated(self, event: dict[str, Any]) -> None:
        """The requests of the page that was left end without a word."""
        if event["frame"]["id"] == self._main_frame:
            self._parsing = self.arrived = self.stirred = True
            self._open = {key: one for key, one in self._open.items() if one.kind == "Document"}
            self._held.clear()

    def _on_parsed(self, _: object) -> None:
        self._parsing = False

    async def _on_paused(self, event: dict[str, Any]) -> None:
        kind, url = event["resourceType"], event["request"]["url"]
        if kind == "Document" and event["frameId"] == self._main_frame:
            self._parsing = True
        # Nothing is drawn until a new page has its scripts and styles. What has been loaded once
        # is in the browser's cache, and a redirect has had its delay.
        if (
            kind in ("Document", *_NEVER_ENDING)
            or (self._parsing and kind in ("Script", "Stylesheet"))
            or url in self._loaded
            or "redirectedRequestId" in event
            or event["request"]["method"] == "OPTIONS"
            or "networkId" not in event
        ):
            await self._let_through(event["requestId"])
        else:
            self._held[event["networkId"]] = (self._now() + self._delay_ms, event["requestId"])
            self._news.set()

    async def _let_through(self, paused_id: str) -> None:
        with contextlib.suppress(Error):  # the page has given it up, or has closed
            await self._cdp.send("Fetch.continueRequest", {"requestId": paused_id})


def _without_query(url: str) -> str:
    return url.partition("?")[0]
