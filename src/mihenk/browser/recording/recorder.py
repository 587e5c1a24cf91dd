"""Recording one scenario in a stepped tab: a frame whenever the picture may have changed."""

import asyncio
import contextlib
import dataclasses

from playwright.async_api import Error

from mihenk.browser.driving.faults import PageFault
from mihenk.browser.driving.real_time_tab import ACTION, BETWEEN_STEPS
from mihenk.browser.driving.screen import blank_picture
from mihenk.browser.driving.stepped_tab import IDLE_MS, SteppedTab
from mihenk.browser.driving.steps import StepRunner
from mihenk.browser.evidence import Box
from mihenk.browser.plan import PRESSING_STEPS, Step
from mihenk.browser.recording.page_content import read_content
from mihenk.browser.recording.probes import Probes
from mihenk.browser.recording.readings import Showing
from mihenk.browser.recording.recording import FRAME_MS, Frame, Recording, Scroll, Span, View
from mihenk.browser.recording.scrolled_views import scroll_of, scrolled_views

MOST_FRAMES = 400
_LONG_MS = 15_000  # past this only an animation goes on, and two frames a second are enough
_STOP_SECONDS = 5


class Recorder:
    def __init__(self, tab: SteppedTab, *, wants_content: bool) -> None:
        self._tab, self._scenario = tab, tab.scenario
        self._wants_content = wants_content
        self._films = wants_content or not tab.scenario.is_end_state
        self._recording = Recording(tab.scenario)
        self._start_ms = tab.now
        self._was_touched = False
        self._has_loaded = False
        self._at_last_input: Frame | None = None
        self._probes = Probes(tab, tab.scenario)

    async def load(self) -> bool:
        """Open the page ahead of `record`, which will report the fault if this is False."""
        if not self._has_loaded:
            self._has_loaded = True
            try:
                await StepRunner(self._tab).prepare(self._scenario.opening)
            except PageFault as fault:
                self._recording.fault = fault.sentence
        return not self._recording.fault

    async def record(self) -> Recording:
        tab, recording = self._tab, self._recording
        try:
            if await self.load():
                await self._run_steps()
        except PageFault as fault:
            recording.fault = fault.sentence
        answers = await self._finish_after_fault() if recording.fault else True
        if self._wants_content and answers:
            try:
                async with tab.doing("read the page", self._scenario.where):
                    recording.content = await read_content(tab)
            except PageFault as fault:
                recording.fault = recording.fault or fault.sentence
        return recording

    async def record_fault(self, fault: PageFault) -> Recording:
        self._recording.fault = fault.sentence
        await self._finish_after_fault()
        return self._recording

    async def _run_steps(self) -> None:
        tab, scenario = self._tab, self._scenario
        await StepRunner(tab).prepare(scenario.setup)
        await self._probes.before_action()
        last = [*scenario.opening, *scenario.setup, *scenario.action][-1]
        for number, step in enumerate(scenario.action, 1):
            async with tab.doing(str(step), step.where):
                await self._act(step, is_last=number == len(scenario.action))
        async with tab.doing(str(last), last.where):
            if not self._recording.frames:
                await self._begin()
            await self._finish()
        if (missing := tab.missing_page) and not _has_its_words(self._recording):
            raise missing

    async def _act(self, step: Step, *, is_last: bool) -> None:
        if step.kind == "wait_for" and not self._recording.frames:
            await self._begin()
        await StepRunner(self._tab, self._on_input).do(step)
        if is_last:
            delay_ms = self._scenario.network_delay_ms
            self._recording.settled = await self._tab.settle(ACTION, delay_ms)
        else:
            await self._tab.settle(BETWEEN_STEPS)
        self._tab.refuse_error_page(step)

    async def _on_input(self, step: Step, box: Box | None) -> None:
        tab, recording = self._tab, self._recording
        if not recording.frames:
            await self._begin()
        else:
            recording.effects |= await tab.take_effects()
            if step.kind in PRESSING_STEPS and not self._films:
                await self._take_frame()
        self._at_last_input = recording.after
        if step.kind == "open" and not recording.steps:
            await tab.network.clear_cache()
        recording.steps.append((self._now, str(step)))
        if box and step.kind in ("click", "dblclick"):
            recording.pressed += [box, *await tab.boxes_from("highlightedBoxes")]
        scroll = await scroll_of(tab)
        if self._films and not self._was_touched:
            recording.old_views.append(View(scroll.offset, recording.after.picture))
        if step.kind == "scroll":
            recording.scrolled_from = None  # the page gets no credit for the rubric's scrolling
        elif not recording.scrolled_from or scroll.offset > recording.scrolled_from.offset:
            recording.scrolled_from = scroll
        self._was_touched |= step.kind != "scroll"

    @property
    def _now(self) -> float:
        return self._tab.now - self._start_ms

    async def _begin(self) -> None:
        tab, scenario, recording = self._tab, self._scenario, self._recording
        if scenario.action and self._films:
            just_scrolled = bool(scenario.setup) and scenario.setup[-1].kind == "scroll"
            recording.old_views = await scrolled_views(tab, [0], muted=not just_scrolled)
        recording.ambient = await tab.boxes_from("ambientBoxes")
        self._start_ms = tab.now
        await self._take_frame()
        tab.shifts.clear()
        if scenario.action:
            tab.on_repaint = self._on_repaint if self._films else None
            tab.network.is_recording = True
            await tab.hold_responses(scenario.network_delay_ms)
            await tab.take_effects()

    async def _on_repaint(self) -> None:
        frames = self._recording.frames
        is_idle = self._tab.now - self._tab.active_ms > IDLE_MS
        is_long = len(frames) >= MOST_FRAMES or (is_idle and self._now > _LONG_MS)
        spacing_ms = FRAME_MS * (30 if is_long else 6 if is_idle else 1)
        if self._now - frames[-1].time_ms >= spacing_ms - 1:
            await self._take_frame()

    async def _take_frame(self) -> None:
        frame = Frame(self._now, await self._tab.screenshot(), await scroll_of(self._tab))
        await self._probes.on_frame(frame)
        self._recording.frames.append(frame)

    async def _finish(self) -> None:
        tab, recording = self._tab, self._recording
        tab.on_repaint = None
        if not self._scenario.action:
            recording.frames.append(dataclasses.replace(recording.before))
        else:
            if recording.after.time_ms < self._now or len(recording.frames) == 1:
                await self._take_frame()
            last_effects = await tab.take_effects()
            recording.effects |= last_effects
            if self._at_last_input and not last_effects:
                later = recording.frames[recording.frames.index(self._at_last_input) :]
                recording.last_input_did_nothing = recording.look_alike(*later)
            await tab.hold_responses(0)
        if recording.effects & {"navigation", "tab"}:
            recording.ambient.clear()
        for request in tab.network.given_up:
            tab.notes.append(f"The server never answered {request.method} {request.url}")
        if len(recording.frames) > MOST_FRAMES or tab.network.given_up:
            recording.settled = False
        await self._note_address()
        self._copy_logs()
        await self._probes.at_end(recording)
        if self._films and self._scenario.action:
            offsets = [frame.scroll.offset for frame in recording.frames]
            recording.new_views = await scrolled_views(tab, offsets, muted=False)

    async def _note_address(self) -> None:
        """As the address bar shows it, even of a page that could not be loaded."""
        frame = (await self._tab.send("Page.getFrameTree"))["frameTree"]["frame"]
        self._recording.address = frame.get("unreachableUrl") or self._tab.page.url

    async def _finish_after_fault(self) -> bool:
        """Keep a last picture and the logs. False if the page no longer answers."""
        tab, recording, frames = self._tab, self._recording, self._recording.frames
        tab.on_repaint = None
        recording.address, picture = tab.page.url, None
        with contextlib.suppress(Error, TimeoutError):
            await asyncio.wait_for(self._free_page(), _STOP_SECONDS)
        with contextlib.suppress(PageFault, Error):
            async with tab.doing("picture the page", self._scenario.where):
                if not tab.has_crashed:
                    await self._note_address()
                    picture = await tab.screenshot()
        if not frames:
            self._start_ms = tab.now
            shown = picture or blank_picture(self._scenario.viewport)
            frames.append(Frame(0, shown, Scroll("the page", 0, 0, self._scenario.viewport.height)))
        last = frames[-1]
        frames.append(Frame(self._now, picture or last.picture, last.scroll, last.readings))
        self._copy_logs()
        return picture is not None

    async def _free_page(self) -> None:
        """Stop a script that never returns, or else let an error page load and draw."""
        tab = self._tab
        if tab.has_hung:
            await tab.send("Runtime.terminateExecution")
            await tab.send("Page.stopLoading")
        elif not tab.has_crashed:
            await tab.settle(BETWEEN_STEPS)

    def _copy_logs(self) -> None:
        tab, recording, start = self._tab, self._recording, self._start_ms
        recording.duration_ms = self._now
        unused = [mock for mock in self._scenario.mocks if mock not in tab.mocked.values()]
        tab.notes += [f"The mock for `{mock.pattern}` answered no request." for mock in unused]
        recording.notes = list(dict.fromkeys(tab.notes))
        recording.fades = [Span(began - start, ended - start) for began, ended in tab.fades]
        recording.messages = [m._replace(time_ms=m.time_ms - start) for m in tab.console.messages]
        recording.shifts = [
            dataclasses.replace(one, time_ms=round(one.time_ms - start))
            for one in tab.shifts
            if one.time_ms >= start - 1
        ]
        requests = (one.since(start) for one in tab.network.log)
        recording.requests = [one for one in requests if one.sent_ms >= 0 or one.has_failed]


def _has_its_words(recording: Recording) -> bool:
    """A "not found" page is the one that the rubric means, if it says all that the rubric asks."""
    asked = (check for check in recording.scenario.checks if check.name == "text")
    sightings = (recording.end.sightings.get(check.text) for check in asked)
    return all(each and each.nearest.showing is Showing.SEEN for each in sightings)
