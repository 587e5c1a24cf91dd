"""Logging in once, and handing the session to every later tab."""

from collections.abc import Sequence

from mihenk.browser.driving.stepped_tab import SteppedTab
from mihenk.browser.driving.steps import StepRunner
from mihenk.browser.plan import Step
from mihenk.errors import MihenkError

_PASSWORD = "input[type=password]"
_SESSION_STORAGE = "() => ({ [location.origin]: { ...sessionStorage } })"


async def log_in(tab: SteppedTab, steps: Sequence[Step]) -> None:
    session, first, last = tab.session, steps[0], steps[-1]
    opening = [] if first.kind == "open" else [Step("open", "/", first.where)]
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


def is_broken(tab: SteppedTab) -> bool:
    """Whether the page has failed in a way that a wrong password would not bring about."""
    return any(message.text.startswith("Uncaught") for message in tab.console.messages) or any(
        request.has_failed and (request.kind == "Script" or request.outcome.startswith("5"))
        for request in tab.network.log
    )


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
