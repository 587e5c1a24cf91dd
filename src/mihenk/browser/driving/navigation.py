"""The steps that load a page, and whose fault it is when none comes."""

import re

from playwright.async_api import Error, Response

from mihenk.browser.driving.faults import PageFault
from mihenk.browser.driving.frames import is_gone
from mihenk.browser.driving.real_time_tab import OPEN_SECONDS, Tab, cause_of
from mihenk.browser.plan import Step
from mihenk.errors import MihenkError

# Of Chromium's network errors, those in which no server was ever spoken to.
_UNREACHABLE = re.compile(
    r"ERR_(CONNECTION_(REFUSED|TIMED_OUT)|NAME_|ADDRESS_|PROXY_|TUNNEL_|CERT_|SSL_|INTERNET_|UNSAFE)"
)


async def navigate(tab: Tab, step: Step, written: Step) -> None:
    """Start loading a page."""

    def fault(reason: str) -> PageFault:
        return PageFault(str(written), written.where, reason)

    session = tab.session
    if step.kind == "back" and not await _has_earlier_page(tab):
        raise fault("there is no earlier page in this tab's history")
    tab.alive(OPEN_SECONDS)
    try:
        response = await _load(tab, step)
    except Error as error:
        cause = cause_of(error)
        if "Download is starting" in cause or "interrupted by another" in cause or is_gone(error):
            return
        if not (code := re.search(r"net::\w+", cause)):
            raise
        is_mocked = session.url(step.target) in tab.mocked
        if _UNREACHABLE.search(cause) and not (session.was_reached or is_mocked):
            raise MihenkError(
                f"{written.where}: cannot reach {session.url(written.target)}: {code[0]}",
                "Check that the site is running at that address.",
            ) from None
        raise fault(f"the page did not load ({code[0]})") from None
    session.was_reached = True
    tab.alive()
    if response and response.status >= 400 and response.url not in tab.mocked:
        tab.notes.append(f"`{written}` was answered with HTTP {response.status}.")


async def _load(tab: Tab, step: Step) -> Response | None:
    page, session = tab.page, tab.session
    if step.kind == "reload":
        return await page.reload(wait_until="commit", timeout=0)
    if step.kind == "back":
        return await page.go_back(wait_until="commit", timeout=0)
    if page.url != "about:blank" or not any(session.session_storage.values()):
        return await page.goto(session.url(step.target), wait_until="commit", timeout=0)
    # Only the first page is given the login's storage, so that logging out lasts.
    added = await tab.send(
        "Page.addScriptToEvaluateOnNewDocument", source=session.session_storage_script()
    )
    response = await page.goto(session.url(step.target), wait_until="commit", timeout=0)
    await tab.send("Page.removeScriptToEvaluateOnNewDocument", **added)
    return response


async def _has_earlier_page(tab: Tab) -> bool:
    history = await tab.send("Page.getNavigationHistory")
    earlier = history["entries"][: history["currentIndex"]]
    return bool(earlier) and earlier[-1]["url"] != "about:blank"
