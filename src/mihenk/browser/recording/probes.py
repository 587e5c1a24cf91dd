"""Reading from the page what a scenario's checks will need, while it is recorded."""

from mihenk.browser.driving.stepped_tab import SteppedTab
from mihenk.browser.plan import Scenario
from mihenk.browser.recording.paint import DetailMeter, VisibilityMeter, matches_of
from mihenk.browser.recording.readings import Shape, Shapes
from mihenk.browser.recording.recording import Frame, Recording
from mihenk.errors import MihenkError

_MOST_SOURCES = 200


class Probes:
    def __init__(self, tab: SteppedTab, scenario: Scenario) -> None:
        self._tab, self._scenario = tab, scenario
        self._detail_meters = {one: DetailMeter(tab, one) for one in self._selectors("never-blank")}
        self._visibility_meters = {
            one: VisibilityMeter(tab, one) for one in self._selectors("visible-during")
        }

    def _selectors(self, *names: str) -> list[str]:
        checks = self._scenario.checks
        return list(dict.fromkeys(check.selector for check in checks if check.name in names))

    async def before_action(self) -> None:
        for check in self._scenario.checks:
            async with self._tab.doing(check.text, check.where):
                if check.selector and not await self._tab.call("isSelector", check.selector):
                    raise MihenkError(
                        f"{check.where}: `{check.selector}` is not a CSS selector",
                        "Write it as a style sheet would, such as `#grid .poster`.",
                    )

    async def on_frame(self, frame: Frame) -> None:
        tab = self._tab
        for selector in self._selectors("crossfade", "never-blank"):
            frame.readings.matches[selector] = await matches_of(tab, selector)
        for selector, meter in self._detail_meters.items():
            frame.readings.ink[selector] = await meter.measure(frame)
        for selector, watcher in self._visibility_meters.items():
            frame.readings.showing[selector] = await watcher.look(frame)
        for selector in self._selectors("aspect-ratio"):
            found = await tab.call("shapes", selector)
            boxes, art = (tuple(Shape(**one) for one in found[kind]) for kind in ("boxes", "art"))
            frame.readings.shapes[selector] = Shapes(found["count"], boxes, art)

    async def at_end(self, recording: Recording) -> None:
        shapes = (found for frame in recording.frames for found in frame.readings.shapes.values())
        every = dict.fromkeys(art.source for found in shapes for art in found.art if art.source)
        if sources := list(every)[:_MOST_SOURCES]:
            naturals = await self._tab.call("naturalShapes", sources)
            recording.end.natural_shapes = dict(zip(sources, naturals, strict=True))
