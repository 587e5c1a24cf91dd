"""One capture from start to end: the site, the browser, the login and then each scenario."""

import asyncio
import contextlib
from collections.abc import Callable
from pathlib import Path

from playwright.async_api import Browser, Error, Route

from mihenk.browser import site
from mihenk.browser.evidence import Evidence
from mihenk.browser.filing import file_evidence
from mihenk.browser.launch import launched
from mihenk.browser.login import log_in
from mihenk.browser.pace import measure_pace
from mihenk.browser.plan import Plan, Scenario, Step
from mihenk.browser.private import PrivateValues
from mihenk.browser.recorder import record
from mihenk.browser.recording import Recording
from mihenk.browser.stage import Stage
from mihenk.browser.steps import Actor, MissingElement
from mihenk.browser.tab import Visit
from mihenk.errors import MihenkError

Progress = Callable[[str], None]


def capture_with(program: Path, plan: Plan, folder: Path, progress: Progress) -> list[Evidence]:
    private = PrivateValues(plan.login)
    try:
        if plan.site.start:
            progress("Starting the server")
        with site.running(plan.site) as address:
            return asyncio.run(_capture(program, plan, Visit(address, private), folder, progress))
    except MihenkError as error:
        raise MihenkError(private.mask(error.message), private.mask(error.hint)) from None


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
                recording = await _record(browser, visit, scenario)
                progress(f"Measuring {scenario.name}")
                captured.append(file_evidence(recording, folder, visit.private.mask))
        except Error as error:
            cause = error.message.partition("\n")[0]
            raise MihenkError(f"the browser failed: {cause}", "Run the audit again.") from None
    return captured


async def _record(browser: Browser, visit: Visit, scenario: Scenario) -> Recording:
    async with Stage.opened(browser, visit, scenario.viewport) as stage:
        recording = await record(stage, scenario)
    wanted = [check.number for check in scenario.checks if check.name == "fps"]
    if wanted and recording.changed:
        recording.pace = await measure_pace(browser, visit, recording, max(wanted))
    return recording


async def _rehearse(browser: Browser, visit: Visit, scenario: Scenario) -> None:
    """Have a development server compile what the scenario needs, and change none of its data."""

    async def only_read(route: Route) -> None:
        with contextlib.suppress(Error):  # the page has given it up, or has closed
            reads = route.request.method in ("GET", "HEAD", "OPTIONS")
            await (route.continue_() if reads else route.abort())

    async with Stage.opened(browser, visit, scenario.viewport) as stage:
        await stage.page.route("**/*", only_read)
        opening = Step("open", scenario.open, scenario.where)
        with contextlib.suppress(MissingElement):  # it may need what was refused
            await Actor(stage).prepare([opening, *scenario.setup, *scenario.action])
