"""One capture from start to end: the browser, the login and then each scenario."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from playwright.async_api import Error, Route

from mihenk.browser.driving.contexts import Session
from mihenk.browser.driving.faults import PageFault
from mihenk.browser.driving.launch import launched
from mihenk.browser.driving.login import is_broken, log_in
from mihenk.browser.driving.stepped_tab import SteppedTab
from mihenk.browser.driving.steps import StepRunner, check_steps
from mihenk.browser.evidence import Evidence
from mihenk.browser.measuring.write_evidence import write_evidence
from mihenk.browser.plan import Plan, Scenario
from mihenk.browser.private import PrivateValues
from mihenk.browser.recording.frame_rate import measure_frame_rate
from mihenk.browser.recording.recorder import Recorder
from mihenk.browser.recording.recording import Recording
from mihenk.errors import MihenkError

Progress = Callable[[str], None]


def capture_with(
    program: Path, plan: Plan, address: str, folder: Path, progress: Progress
) -> list[Evidence]:
    return asyncio.run(_capture(program, plan, address, folder, progress))


async def _capture(
    program: Path, plan: Plan, address: str, folder: Path, progress: Progress
) -> list[Evidence]:
    captured = []
    async with launched(program) as (browser, devices):
        session = Session(browser, devices, address, plan.site.folder, PrivateValues(plan.login))
        scenarios = [session.fitted_to_device(scenario) for scenario in plan.scenarios]
        try:
            broken = await _log_in(session, plan, progress) if plan.login else None
            for scenario in scenarios:
                if broken:
                    as_pictured = replace(scenario, viewport=broken.scenario.viewport)
                    recording = replace(broken, scenario=as_pictured)
                else:
                    recording = await _record(session, plan, scenario, progress)
                await _add_frame_rate(session, recording)
                progress(f"Measuring {scenario.name}")
                captured.append(write_evidence(recording, folder, session.private.mask_output))
        except Error as error:
            cause = error.message.partition("\n")[0]
            raise MihenkError(f"the browser failed: {cause}", "Run the audit again.") from None
    return captured


async def _log_in(session: Session, plan: Plan, progress: Progress) -> Recording | None:
    """Gives what was seen of a page that is too broken to log in to."""
    progress("Logging in")
    async with SteppedTab.opened(session, Scenario("login", plan.login[0].where)) as tab:
        try:
            await log_in(tab, plan.login)
        except PageFault as fault:
            if not is_broken(tab):
                raise
            return await Recorder(tab, wants_content=False).record_fault(fault)
    return None


async def _record(
    session: Session, plan: Plan, scenario: Scenario, progress: Progress
) -> Recording:
    """A development server reloads the page when it has compiled something new, so it is warmed
    up first. It is known by the connection that it keeps to the page, which only a load shows."""
    may_compile = plan.site.serve is None and session.is_development_server is not False
    if may_compile and (session.is_development_server or not scenario.opening):
        progress(f"Warming up {scenario.name}")
        await _warm_up(session, scenario)
        may_compile = False
    progress(f"Recording {scenario.name}")
    async with SteppedTab.opened(session, scenario) as tab:
        await check_steps(tab, [*scenario.setup, *scenario.action])
        recorder = Recorder(tab, wants_content=plan.wants_content)
        if may_compile and await recorder.load():
            async with tab.doing("load the page", scenario.where):
                session.is_development_server = await tab.call("hasDevelopmentServer")
        if not (may_compile and session.is_development_server):
            return await recorder.record()
    return await _record(session, plan, scenario, progress)


async def _warm_up(session: Session, scenario: Scenario) -> None:
    """Have the server compile what the scenario needs, and change none of its data."""

    async def only_read(route: Route) -> None:
        with contextlib.suppress(Error):  # the page has given it up, or has closed
            reads = route.request.method in ("GET", "HEAD", "OPTIONS")
            await (route.fallback() if reads else route.abort())

    async with SteppedTab.opened(session, scenario) as tab:
        await tab.page.context.route("**/*", only_read)
        await tab.page.context.add_init_script("window.__mihenk?.muteSockets()")
        load, *rest = *scenario.opening, *scenario.setup, *scenario.action
        with contextlib.suppress(PageFault):  # it may need what was refused
            await StepRunner(tab).prepare([load])
            async with tab.doing("load the page", scenario.where):
                session.is_development_server = session.is_development_server or await tab.call(
                    "hasDevelopmentServer"
                )
            await StepRunner(tab).prepare(rest if session.is_development_server else ())


async def _add_frame_rate(session: Session, recording: Recording) -> None:
    wanted = [check.number for check in recording.scenario.checks if check.name == "fps"]
    if wanted and not recording.fault and recording.changed:
        try:
            recording.pace = await measure_frame_rate(session, recording, max(wanted))
        except PageFault as fault:
            recording.fault = f"{fault.sentence} That was on a second run, in real time."
