"""Recording one scenario in a stepped tab: a frame whenever the picture may have changed."""

import dataclasses
from collections.abc import Sequence

from mihenk.browser.driving.stepped_tab import SteppedTab
from mihenk.browser.driving.steps import Actor
from mihenk.browser.driving.tab import ACTION, BETWEEN_STEPS
from mihenk.browser.evidence import Box
from mihenk.browser.plan import Scenario, Step
from mihenk.browser.recording.page_content import read_content
from mihenk.browser.recording.probes import Probes
from mihenk.browser.recording.recording import (
    FRAME_MS,
    Frame,
    Recording,
    Scroll,
    Span,
    View,
)

MOST_FRAMES = 400
_IDLE_MS = 1000  # after this long with nothing but routine, one frame in six is enough
_VIEW_STRIDE = 0.75  # of the scrolling height, so that views overlap by more than a sticky header
_MOST_VIEWS = 6


async def record(tab: SteppedTab, scenario: Scenario, *, wants_content: bool) -> Recording:
    await Actor(tab).prepare([Step("open", scenario.open, scenario.where), *scenario.setup])
    recording = await _Recorder(tab, scenario).run()
    if wants_content:
        async with tab.doing("reading the page", scenario.where):
            recording.content = await read_content(tab)
    return recording


class _Recorder:
    def __init__(self, tab: SteppedTab, scenario: Scenario) -> None:
        self._tab, self._scenario = tab, scenario
        self._recording = Recording(scenario)
        self._start_ms = tab.now
        self._was_touched = False
        self._probes = Probes(tab, scenario)

    async def run(self) -> Recording:
        tab, scenario = self._tab, self._scenario
        await self._probes.before_action()
        last = (
            scenario.action[-1] if scenario.action else Step("open", scenario.open, scenario.where)
        )
        for step in scenario.action:
            async with tab.doing(str(step), step.where):
                await self._act(step, is_last=step is last)
        async with tab.doing(str(last), last.where):
            if not self._recording.frames:
                await self._begin()
            await self._finish()
        return self._recording

    async def _act(self, step: Step, *, is_last: bool) -> None:
        if step.kind == "wait_for" and not self._recording.frames:
            await self._begin()
        await Actor(self._tab, self._on_input).do(step)
        if is_last:
            delay_ms = self._scenario.network_delay_ms
            self._recording.settled = await self._tab.settle(ACTION, delay_ms)
        else:
            await self._tab.settle(BETWEEN_STEPS)

    async def _on_input(self, step: Step, box: Box | None) -> None:
        recording = self._recording
        if not recording.frames:
            await self._begin()
        recording.steps.append((self._now, str(step)))
        if box and step.kind == "click":
            recording.pressed.append(box)
        scroll = await self._scroll()
        if not self._was_touched:
            recording.old_views.append(View(scroll.offset, recording.after.picture))
        if step.kind == "scroll":
            recording.scrolled_from = None  # the page gets no credit for the rubric's scrolling
        elif not recording.scrolled_from or scroll.offset > recording.scrolled_from.offset:
            recording.scrolled_from = scroll
        self._was_touched |= step.kind != "scroll"

    @property
    def _now(self) -> float:
        return self._tab.now - self._start_ms

    async def _scroll(self) -> Scroll:
        return Scroll(**await self._tab.call("scrolling"))

    async def _begin(self) -> None:
        tab, setup = self._tab, self._scenario.setup
        if self._scenario.action:
            just_scrolled = bool(setup) and setup[-1].kind == "scroll"
            self._recording.old_views = await self._survey([0], muted=not just_scrolled)
        self._recording.restless = [Box(*box) for box in await tab.call("restlessBoxes")]
        self._start_ms = tab.now
        await self._take_frame()
        tab.shifts.clear()
        await tab.network.delay(self._scenario.network_delay_ms)
        tab.on_repaint = self._on_repaint

    async def _on_repaint(self) -> None:
        frames = self._recording.frames
        is_idle = self._tab.now - self._tab.stirred_ms > _IDLE_MS
        spacing_ms = FRAME_MS * (30 if len(frames) >= MOST_FRAMES else 6 if is_idle else 1)
        if self._now - frames[-1].time_ms >= spacing_ms - 1:
            await self._take_frame()

    async def _take_frame(self) -> None:
        tab, frames = self._tab, self._recording.frames
        frame = Frame(self._now, await tab.screenshot(), await self._scroll())
        await self._probes.on_frame(frame)
        frames.append(frame)

    async def _finish(self) -> None:
        tab, recording, start = self._tab, self._recording, self._start_ms
        tab.on_repaint = None
        if recording.after.time_ms < self._now or len(recording.frames) == 1:
            await self._take_frame()
        if len(recording.frames) > MOST_FRAMES:
            recording.settled = False
        if tab.mutated_ms > start:
            recording.pressed.clear()
        recording.duration_ms, recording.address = self._now, tab.page.url
        recording.notes = list(dict.fromkeys(tab.notes))
        recording.fades = [Span(began - start, ended - start) for began, ended in tab.fades]
        recording.messages = [one._replace(time_ms=one.time_ms - start) for one in tab.messages]
        recording.shifts = [
            dataclasses.replace(one, time_ms=round(one.time_ms - start)) for one in tab.shifts
        ]
        recording.requests = [one.since(start) for one in tab.network.log if one.sent_ms >= start]
        await tab.network.delay(0)
        await self._probes.at_end(recording)
        offsets = [frame.scroll.offset for frame in recording.frames]
        recording.new_views = await self._survey(offsets, muted=False)

    async def _survey(self, offsets: Sequence[float], *, muted: bool) -> list[View]:
        """Picture the page from here to those offsets, to know its content wherever it is seen."""
        tab, home = self._tab, await self._scroll()
        first, last = min([*offsets, home.offset]), min(max([*offsets, home.offset]), home.reach)
        stride = max(1, round(home.height * _VIEW_STRIDE))
        stops = [*range(round(first), round(last) - stride // 4, stride), round(last)]
        stops = sorted({round(first), *stops} - {round(home.offset)})
        if not stops:
            return []
        del stops[_MOST_VIEWS // 2 : -_MOST_VIEWS // 2]
        views = []
        await tab.call("muteScrolling", muted)
        for stop in stops:
            await self._peek(stop, muted)
            views.append(View((await self._scroll()).offset, await tab.screenshot()))
        await self._peek(home.offset, muted)
        await tab.call("muteScrolling", False)
        return views

    async def _peek(self, offset: float, muted: bool) -> None:
        await self._tab.call("peek", offset)
        await self._tab.redraw()
        if not muted:
            await self._tab.settle(BETWEEN_STEPS._replace(timers_ms=300))
