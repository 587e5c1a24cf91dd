"""The way in: from a plan to its evidence."""

from collections.abc import Callable
from pathlib import Path

from mihenk.browser.chromium import find_browser, require_extra
from mihenk.browser.evidence import Evidence
from mihenk.browser.plan import Plan


def capture(
    plan: Plan,
    folder: Path,
    *,
    browser: str | None = None,
    progress: Callable[[str], None] = lambda message: None,
) -> list[Evidence]:
    """Record and measure each scenario, writing its files under `folder/<scenario>/`.

    `browser` is the `audit.browser` setting. Whatever keeps a scenario from being recorded is a
    `MihenkError`. No process is left running either way.
    """
    require_extra()
    program = find_browser(browser)
    from mihenk.browser.scenarios import capture_with  # which needs the extra

    return capture_with(program, plan, folder, progress)
