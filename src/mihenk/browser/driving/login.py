"""Logging in once, and handing the session to every later tab."""

from collections.abc import Sequence

from mihenk.browser.driving.session import Session
from mihenk.browser.driving.stepped_tab import SteppedTab
from mihenk.browser.driving.steps import StepRunner
from mihenk.browser.plan import Scenario, Step
from mihenk.errors import MihenkError

_PASSWORD = "input[type=password]"
_SESSION_STORAGE = "() => ({ [location.origin]: { ...sessionStorage } })"


async def log_in(session: Session, steps: Sequence[Step]) -> None:
    first, last = steps[0], steps[-1]
    opening = [] if first.kind == "open" else [Step("open", "/", first.where)]
    async with SteppedTab.opened(session, Scenario("login", first.where)) as tab:
        await StepRunner(tab).prepare([*opening, *steps], private=True)
        async with tab.doing(str(last), last.where):
            # A closing `wait_for` is the rubric's own test of success.
            if last.kind != "wait_for" and await _still_asks(tab, steps):
                raise MihenkError(
                    f"{last.where}: the login failed: after `{last}` its form is still there",
                    "Check the values. If the form stays anyway, end the login with a `wait_for` "
                    "step for something that only shows afterwards.",
                )
            session.storage = await tab.page.context.storage_state(indexed_db=True)
            session.session_storage = await tab.page.evaluate(_SESSION_STORAGE)


async def _still_asks(tab: SteppedTab, steps: Sequence[Step]) -> bool:
    """Whether the last field that was filled is on screen, and is more than a namesake."""
    filled = [tab.session.private.expand(s).target for s in steps if s.kind in ("fill", "type")]
    if not filled:
        return False
    shown = [await _shows(tab, one) for one in filled]
    password = await _shows(tab, _PASSWORD)
    return all(shown) or (shown[-1] and password)


async def _shows(tab: SteppedTab, selector: str) -> bool:
    return any([await one.filter(visible=True).count() for one in await tab.locate(selector)])
