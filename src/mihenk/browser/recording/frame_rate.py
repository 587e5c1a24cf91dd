"""The action once more, in real time: stepping shows what a page draws, but not how fast."""

import asyncio
import contextlib
from itertools import pairwise

from playwright.async_api import Error, Route

from mihenk.browser.driving.contexts import Session
from mihenk.browser.driving.real_time_tab import BETWEEN_STEPS, Tab
from mihenk.browser.driving.steps import StepRunner
from mihenk.browser.evidence import Box
from mihenk.browser.plan import Step
from mihenk.browser.recording.recording import FrameRate, Recording

_SHORTEST_MS = 300
_CONTROL_MS = 1000
_CONTROL_PAGE = """<style>@keyframes slide { to { margin-left: 90% } }</style>
    <div style="width: 10%; height: 90vh; background: teal; animation: slide 1s infinite"></div>"""


async def measure_frame_rate(session: Session, recording: Recording, wanted: float) -> FrameRate:
    scenario = recording.scenario
    async with Tab.opened(session, scenario) as tab:
        await StepRunner(tab).prepare([*scenario.opening, *scenario.setup])
        await _delay_responses(tab, scenario.network_delay_ms)

        async def start_counting(step: Step, box: Box | None) -> None:
            await tab.call("countFrames")

        for step in scenario.action:
            async with tab.doing(str(step), step.where):
                await StepRunner(tab, start_counting).do(step)
                if step is not scenario.action[-1]:
                    await tab.rest(BETWEEN_STEPS)
        async with tab.doing(str(step), step.where):
            pace = await _pace_over(tab, _busy_ms(recording))
            if round(pace.frames_a_second) >= wanted:
                return pace
            await tab.page.goto("about:blank")
            await tab.page.set_content(_CONTROL_PAGE)
            return pace._replace(machines_best=(await _pace_over(tab, _CONTROL_MS)).frames_a_second)


def _busy_ms(recording: Recording) -> float:
    """From the last step to the last change. Idle frames after that would flatter the page."""
    moved = (b.time_ms for a, b in pairwise(recording.frames) if recording.change(a, b).any())
    last_step_ms = recording.steps[-1][0] if recording.steps else 0
    return max(_SHORTEST_MS, max(moved, default=0) - last_step_ms)


async def _pace_over(tab: Tab, duration_ms: float) -> FrameRate:
    tab.alive(duration_ms / 1000 + 20)
    times = await tab.call("frameTimes", duration_ms)
    elapsed_ms = times[-1] - times[0]
    longest_ms = max(later - earlier for earlier, later in pairwise(times))
    return FrameRate((len(times) - 1) * 1000 / elapsed_ms, elapsed_ms, longest_ms, None)


async def _delay_responses(tab: Tab, delay_ms: int) -> None:
    async def delay(route: Route) -> None:
        if route.request.resource_type in ("fetch", "xhr", "image"):
            await asyncio.sleep(delay_ms / 1000)
        with contextlib.suppress(Error):  # the page has given it up, or has closed
            await route.fallback()

    if delay_ms:
        await tab.page.route("**/*", delay)
