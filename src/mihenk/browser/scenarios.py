"""One capture from start to end: the site, the browser, the login and then each scenario."""

import asyncio
import contextlib
from collections.abc import Callable
from pathlib import Path

from playwright.async_api import Browser, Error, Route

from mihenk.browser.driving.launch import launched
from mihenk.browser.driving.login import log_in
from mihenk.browser.driving.stepped_tab import SteppedTab
from mihenk.browser.driving.steps import Actor, MissingElement
from mihenk.browser.driving.tab import Visit
from mihenk.browser.evidence import Evidence
from mihenk.browser.measuring.write_evidence import write_evidence
from mihenk.browser.plan import Plan, Scenario, Step
from mihenk.browser.private import PrivateValues
from mihenk.browser.recording.frame_rate import measure_frame_rate
from mihenk.browser.recording.recorder import record
from mihenk.browser.recording.recording import Recording
from mihenk.errors import MihenkError

Progress = Callable[[str], None]


def capture_with(
    program: Path, plan: Plan, address: str, folder: Path, progress: Progress
) -> list[Evidence]:
    visit = Visit(address, PrivateValues(plan.login))
    return asyncio.run(_capture(program, plan, visit, folder, progress))


async def _capture(
    program: Path, plan: Plan, visit: Visit, folder: Path, progress: Progress
) -> list[Evidence]:
    captured = []
    async with launched(program) as browser:
        try:
            if plan.login:
                progress("Logging in")
                await log_in(browser, visit, plan.login)
            for scenario in plan.scenarios:
                if plan.site.serve is None:  # a folder has nothing to compile
                    progress(f"Warming up {scenario.name}")
                    await _rehearse(browser, visit, scenario)
                progress(f"Recording {scenario.name}")
                recording = await _record(browser, visit, scenario, plan.wants_content)
                progress(f"Measuring {scenario.name}")
                captured.append(write_evidence(recording, folder, visit.private.mask))
        except Error as error:
            cause = error.message.partition("\n")[0]
            raise MihenkError(f"the browser failed: {cause}", "Run the audit again.") from None
    return captured


async def _record(
    browser: Browser, visit: Visit, scenario: Scenario, wants_content: bool
) -> Recording:
    async with SteppedTab.opened(browser, visit, scenario.viewport) as tab:
        recording = await record(tab, scenario, wants_content=wants_content)
    wanted = [check.number for check in scenario.checks if check.name == "fps"]
    if wanted and recording.changed:
        recording.pace = await measure_frame_rate(browser, visit, recording, max(wanted))
    return recording


async def _rehearse(browser: Browser, visit: Visit, scenario: Scenario) -> None:
    """Have a development server compile what the scenario needs, and change none of its data."""

    async def only_read(route: Route) -> None:
        with contextlib.suppress(Error):  # the page has given it up, or has closed
            reads = route.request.method in ("GET", "HEAD", "OPTIONS")
            await (route.continue_() if reads else route.abort())

    async with SteppedTab.opened(browser, visit, scenario.viewport) as tab:
        await tab.page.route("**/*", only_read)
        opening = Step("open", scenario.open, scenario.where)
        with contextlib.suppress(MissingElement):  # it may need what was refused
            await Actor(tab).prepare([opening, *scenario.setup, *scenario.action])
