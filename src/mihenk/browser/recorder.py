"""Recording one scenario on a stage: a frame whenever the picture may have changed."""

import dataclasses
from collections.abc import Sequence

from mihenk.browser.evidence import Box
from mihenk.browser.paint import InkGauge, Lookout, sight_of
from mihenk.browser.plan import Scenario, Step
from mihenk.browser.recording import FRAME_MS, Frame, Recording, Scroll, Shape, Shapes, Span, View
from mihenk.browser.stage import Stage
from mihenk.browser.steps import Actor
from mihenk.browser.tab import ACTION, BETWEEN_STEPS
from mihenk.errors import MihenkError

MOST_FRAMES = 400
_IDLE_MS = 1000  # after this long with nothing but routine, one frame in six is enough
_VIEW_STRIDE = 0.75  # of the scrolling height, so that views overlap by more than a sticky header
_MOST_VIEWS = 6
_MOST_SOURCES = 200


async def record(stage: Stage, scenario: Scenario) -> Recording:
    await Actor(stage).prepare([Step("open", scenario.open, scenario.where), *scenario.setup])
    return await _Recorder(stage, scenario).run()


class _Recorder:
    def __init__(self, stage: Stage, scenario: Scenario) -> None:
        self._stage, self._scenario = stage, scenario
        self._recording = Recording(scenario)
        self._start_ms = stage.now
        self._was_touched = False
        self._gauges = {one: InkGauge(stage, one) for one in self._selectors("never-blank")}
        self._lookouts = {one: Lookout(stage, one) for one in self._selectors("visible-during")}

    async def run(self) -> Recording:
        stage, scenario = self._stage, self._scenario
        await self._require_valid_selectors()
        last = (
            scenario.action[-1] if scenario.action else Step("open", scenario.open, scenario.where)
        )
        for step in scenario.action:
            async with stage.doing(str(step), step.where):
                await self._act(step, is_last=step is last)
        async with stage.doing(str(last), last.where):
            if not self._recording.frames:
                await self._begin()
            await self._finish()
        return self._recording

    def _selectors(self, *names: str) -> list[str]:
        checks = self._scenario.checks
        return list(dict.fromkeys(check.selector for check in checks if check.name in names))

    async def _require_valid_selectors(self) -> None:
        for check in self._scenario.checks:
            async with self._stage.doing(check.text, check.where):
                if check.selector and not await self._stage.call("isSelector", check.selector):
                    raise MihenkError(
                        f"{check.where}: `{check.selector}` is not a CSS selector",
                        "Write it as a style sheet would, such as `#grid .poster`.",
                    )

    async def _act(self, step: Step, *, is_last: bool) -> None:
        if step.kind == "wait_for" and not self._recording.frames:
            await self._begin()
        await Actor(self._stage, self._on_input).do(step)
        if is_last:
            delay_ms = self._scenario.network_delay_ms
            self._recording.settled = await self._stage.settle(ACTION, delay_ms)
        else:
            await self._stage.settle(BETWEEN_STEPS)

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
        return self._stage.now - self._start_ms

    async def _scroll(self) -> Scroll:
        return Scroll(**await self._stage.call("scrolling"))

    async def _begin(self) -> None:
        stage, setup = self._stage, self._scenario.setup
        if self._scenario.action:
            just_scrolled = bool(setup) and setup[-1].kind == "scroll"
            self._recording.old_views = await self._survey([0], muted=not just_scrolled)
        self._recording.restless = [Box(*box) for box in await stage.call("restlessBoxes")]
        self._start_ms = stage.now
        await self._take_frame()
        stage.shifts.clear()
        await stage.network.delay(self._scenario.network_delay_ms)
        stage.on_repaint = self._on_repaint

    async def _on_repaint(self) -> None:
        frames = self._recording.frames
        is_idle = self._stage.now - self._stage.stirred_ms > _IDLE_MS
        spacing_ms = FRAME_MS * (30 if len(frames) >= MOST_FRAMES else 6 if is_idle else 1)
        if self._now - frames[-1].time_ms >= spacing_ms - 1:
            await self._take_frame()

    async def _take_frame(self) -> None:
        stage, frames = self._stage, self._recording.frames
        frame = Frame(self._now, await stage.screenshot(), await self._scroll())
        for selector in self._selectors("crossfade", "never-blank"):
            frame.sights[selector] = await sight_of(stage, selector)
        for selector, gauge in self._gauges.items():
            frame.ink[selector] = await gauge.measure(frame)
        for selector, lookout in self._lookouts.items():
            frame.showing[selector] = await lookout.look(frame)
        for selector in self._selectors("aspect-ratio"):
            found = await stage.call("shapes", selector)
            boxes, art = (tuple(Shape(**one) for one in found[kind]) for kind in ("boxes", "art"))
            frame.shapes[selector] = Shapes(found["count"], boxes, art)
        frames.append(frame)

    async def _finish(self) -> None:
        stage, recording, start = self._stage, self._recording, self._start_ms
        stage.on_repaint = None
        if recording.after.time_ms < self._now or len(recording.frames) == 1:
            await self._take_frame()
        if len(recording.frames) > MOST_FRAMES:
            recording.settled = False
        if stage.mutated_ms > start:
            recording.pressed.clear()
        recording.duration_ms, recording.address = self._now, stage.page.url
        recording.notes = list(dict.fromkeys(stage.notes))
        recording.fades = [Span(began - start, ended - start) for began, ended in stage.fades]
        recording.messages = [one._replace(time_ms=one.time_ms - start) for one in stage.messages]
        recording.shifts = [
            dataclasses.replace(one, time_ms=round(one.time_ms - start)) for one in stage.shifts
        ]
        recording.requests = [one.since(start) for one in stage.network.log if one.sent_ms >= start]
        await stage.network.delay(0)
        await self._learn_natural_shapes()
        offsets = [frame.scroll.offset for frame in recording.frames]
        recording.new_views = await self._survey(offsets, muted=False)

    async def _learn_natural_shapes(self) -> None:
        shapes = (found for frame in self._recording.frames for found in frame.shapes.values())
        every = dict.fromkeys(art.source for found in shapes for art in found.art if art.source)
        if sources := list(every)[:_MOST_SOURCES]:
            naturals = await self._stage.call("naturalShapes", sources)
            self._recording.natural_shapes = dict(zip(sources, naturals, strict=True))

    async def _survey(self, offsets: Sequence[float], *, muted: bool) -> list[View]:
        """Picture the page from here to those offsets, to know its content wherever it is seen."""
        stage, home = self._stage, await self._scroll()
        first, last = min([*offsets, home.offset]), min(max([*offsets, home.offset]), home.reach)
        stride = max(1, round(home.height * _VIEW_STRIDE))
        stops = [*range(round(first), round(last) - stride // 4, stride), round(last)]
        stops = sorted({round(first), *stops} - {round(home.offset)})
        if not stops:
            return []
        del stops[_MOST_VIEWS // 2 : -_MOST_VIEWS // 2]
        views = []
        await stage.call("muteScrolling", muted)
        for stop in stops:
            await self._peek(stop, muted)
            views.append(View((await self._scroll()).offset, await stage.screenshot()))
        await self._peek(home.offset, muted)
        await stage.call("muteScrolling", False)
        return views

    async def _peek(self, offset: float, muted: bool) -> None:
        await self._stage.call("peek", offset)
        await self._stage.redraw()
        if not muted:
            await self._stage.settle(BETWEEN_STEPS._replace(timers_ms=300))
