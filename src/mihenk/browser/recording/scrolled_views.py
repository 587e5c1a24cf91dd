"""Picture the page at other scroll offsets, to know its content wherever a film shows it."""

from collections.abc import Sequence

from mihenk.browser.driving.real_time_tab import BETWEEN_STEPS
from mihenk.browser.driving.stepped_tab import SteppedTab
from mihenk.browser.recording.recording import Scroll, View

_VIEW_STRIDE = 0.75  # of the scrolling height, so that views overlap by more than a sticky header
_MOST_VIEWS = 6


async def scroll_of(tab: SteppedTab) -> Scroll:
    return Scroll(**await tab.call("scrolling"))


async def scrolled_views(tab: SteppedTab, offsets: Sequence[float], *, muted: bool) -> list[View]:
    """From here to those offsets, and back. If `muted`, the page is not told that it scrolls."""
    home = await scroll_of(tab)
    first, last = min([*offsets, home.offset]), min(max([*offsets, home.offset]), home.reach)
    stride = max(1, round(home.height * _VIEW_STRIDE))
    stops = [*range(round(first), round(last) - stride // 4, stride), round(last)]
    stops = sorted({round(first), *stops} - {round(home.offset)})
    if not stops:
        return []
    del stops[_MOST_VIEWS // 2 : -_MOST_VIEWS // 2]
    views = []
    await tab.call("muteScrolling", muted)
    for stop in stops:
        await _scroll_to(tab, stop, muted)
        views.append(View((await scroll_of(tab)).offset, await tab.screenshot()))
    await _scroll_to(tab, home.offset, muted)
    await tab.call("muteScrolling", False)
    return views


async def _scroll_to(tab: SteppedTab, offset: float, muted: bool) -> None:
    await tab.call("scrollInstantly", offset)
    await tab.redraw()
    if not muted:
        await tab.settle(BETWEEN_STEPS._replace(timers_ms=300))
