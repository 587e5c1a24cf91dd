"""The way in: from a plan to its evidence."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from mihenk.browser.chromium import find_browser, require_extra
from mihenk.browser.driving.server import RunningSite, running
from mihenk.browser.evidence import Evidence
from mihenk.browser.plan import Plan
from mihenk.browser.private import PrivateValues
from mihenk.errors import MihenkError

Progress = Callable[[str], None]


@contextlib.contextmanager
def serving(plan: Plan, progress: Progress = lambda message: None) -> Iterator[RunningSite]:
    """Keep the site up within the block. It gives its `address`, and its server's `output()`."""
    if plan.site.start:
        progress("Starting the server")
    with _masked_errors(plan), running(plan.site) as site:
        yield site


def capture(
    plan: Plan,
    folder: Path,
    *,
    address: str | None = None,
    browser: str | None = None,
    progress: Progress = lambda message: None,
) -> list[Evidence]:
    """Record and measure each scenario, writing its files under `folder/<scenario>/`.

    `address` is from `serving`; without it the site is up for this call alone. `browser` is the
    `audit.browser` setting. A fault in the page is evidence. A site that cannot be reached, a
    failed login or a mistake in the rubric is a `MihenkError`. No process is left running.
    """
    require_extra()
    program = find_browser(browser)
    from mihenk.browser.scenarios import capture_with  # which needs the extra

    with contextlib.ExitStack() as stack, _masked_errors(plan):
        address = address or stack.enter_context(serving(plan, progress)).address
        return capture_with(program, plan, address, folder, progress)


@contextlib.contextmanager
def _masked_errors(plan: Plan) -> Iterator[None]:
    private = PrivateValues(plan.login)
    try:
        yield
    except MihenkError as error:
        error.message, error.hint = private.mask(error.message), private.mask(error.hint)
        error.args = error.message, error.hint
        raise error from None
