"""Logging in once, and handing the session to every later tab."""

from collections.abc import Sequence

from playwright.async_api import Browser

from mihenk.browser.driving.stepped_tab import SteppedTab
from mihenk.browser.driving.steps import Actor
from mihenk.browser.driving.tab import Visit
from mihenk.browser.plan import DEFAULT_VIEWPORT, Step
from mihenk.errors import MihenkError

_PASSWORD = "input[type=password]"
_SESSION_STORAGE = "() => ({ [location.origin]: { ...sessionStorage } })"


async def log_in(browser: Browser, visit: Visit, steps: Sequence[Step]) -> None:
    first, last = steps[0], steps[-1]
    opening = [] if first.kind == "open" else [Step("open", "/", first.where)]
    async with SteppedTab.opened(browser, visit, DEFAULT_VIEWPORT) as tab:
        await Actor(tab).prepare([*opening, *steps], private=True)
        async with tab.doing(str(last), last.where):
            # A closing `wait_for` is the rubric's own test of success.
            if last.kind != "wait_for" and await _still_asks(tab, steps):
                raise MihenkError(
                    f"{last.where}: the login failed: after `{last}` its form is still there",
                    "Check the values. If the form stays anyway, end the login with a `wait_for` "
                    "step for something that only shows afterwards.",
                )
            visit.storage = await tab.page.context.storage_state(indexed_db=True)
            visit.session_storage = await tab.page.evaluate(_SESSION_STORAGE)


async def _still_asks(tab: SteppedTab, steps: Sequence[Step]) -> bool:
    """Whether the last field that was filled is on screen, and is more than a namesake."""
    filled = [tab.visit.private.expand(step).target for step in steps if step.kind == "fill"]
    if not filled:
        return False
    shown = [await tab.page.locator(one).filter(visible=True).count() for one in filled]
    password = await tab.page.locator(_PASSWORD).filter(visible=True).count()
    return all(shown) or bool(shown[-1] and password)
