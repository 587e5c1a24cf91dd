"""Read what a checker needs of the settled page, beyond its frames."""

from dataclasses import dataclass

from mihenk.browser.driving.stepped_tab import SteppedTab


@dataclass(frozen=True)
class PageContent:
    title: str


async def read_content(tab: SteppedTab) -> PageContent:
    """Called last, so it may scroll or resize the page."""
    return PageContent(await tab.page.title())
