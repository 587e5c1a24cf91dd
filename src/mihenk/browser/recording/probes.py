"""Reading from the page what a scenario's checks will need, while it is recorded."""

from playwright.async_api import Error

from mihenk.browser.check_syntax import Check
from mihenk.browser.driving.frames import is_gone
from mihenk.browser.driving.selectors import locator_in
from mihenk.browser.driving.stepped_tab import SteppedTab
from mihenk.browser.plan import Scenario
from mihenk.browser.recording.end_state import EndState
from mihenk.browser.recording.page_frames import Held, PageFrames
from mihenk.browser.recording.paint import DetailMeter, VisibilityMeter, matches_of
from mihenk.browser.recording.readings import SHAPE_TOLERANCE, EndReadings, Position, Shape, Shapes
from mihenk.browser.recording.recording import Frame, Recording

_MOST_SOURCES = 200
_ONLY_LOOK = ("open", "wait_for", "scroll")  # after any other step, a shift may have been asked for


class Probes:
    def __init__(self, tab: SteppedTab, scenario: Scenario) -> None:
        self._tab, self._scenario = tab, scenario
        self._end = EndReadings()
        self._detail_meters = {one: DetailMeter(one) for one in self._selectors("never-blank")}
        self._visibility_meters = {
            one: VisibilityMeter(one) for one in self._selectors("visible-during", "loader")
        }

    @property
    def _checks(self) -> list[Check]:
        return [one for one in self._scenario.checks if one.selector not in self._end.bad_selectors]

    def _selectors(self, *names: str) -> list[str]:
        chosen = (check.selector for check in self._checks if check.name in names)
        return list(filter(None, dict.fromkeys(chosen)))

    async def before_action(self) -> None:
        tab, scenario = self._tab, self._scenario
        if not scenario.action and all(step.kind in _ONLY_LOOK for step in scenario.setup):
            self._end.load_shifts = list(tab.shifts)
        for selector in self._selectors(*(check.name for check in scenario.checks)):
            async with tab.doing(f"finding {selector}", scenario.where):
                try:
                    await locator_in(tab.page.main_frame, selector).count()
                except Error as error:
                    if "selector" in error.message.lower() or "XPath" in error.message:
                        cause = error.message.partition("\n")[0].partition(": ")[2]
                        self._end.bad_selectors[selector] = cause
                    elif not is_gone(error):
                        raise

    async def on_frame(self, frame: Frame) -> None:
        if not any(check.selector and not check.is_end_state for check in self._checks):
            return
        frames, readings = await PageFrames.read(self._tab), frame.readings
        for selector in self._selectors("crossfade", "never-blank"):
            readings.matches[selector] = await matches_of(frames, selector)
        for selector in self._selectors("never-blank"):
            readings.ink[selector] = await self._detail_meters[selector].measure(frames, frame)
        for selector in self._selectors("visible-during", "loader"):
            readings.sights[selector] = await self._visibility_meters[selector].look(frames, frame)
        for selector in self._selectors("aspect-ratio"):
            readings.shapes[selector], _ = await _shapes_of(frames, selector, everywhere=False)
        for selector in self._selectors("no-layout-shift"):
            found = await frames.on_matches(selector, "positions", selector)
            readings.positions[selector] = {
                one.pop("name"): Position(**one) for listed in found.values() for one in listed
            }

    async def at_end(self, recording: Recording) -> None:
        end = recording.end = self._end
        if not self._checks:
            return
        frames = await PageFrames.read(self._tab)
        for selector in self._selectors("no-layout-shift") if end.load_shifts else ():
            found = (await frames.on_matches(selector, "distanceShifted")).values()
            distances = [answer["distance"] for answer in found]
            end.load_distances[selector] = None if None in distances else max(distances, default=0)
        state = EndState(frames, recording.after.picture, end)
        await state.read(self._checks)
        await self._last_shapes(frames, state, recording)

    async def _last_shapes(self, frames: PageFrames, state: EndState, recording: Recording) -> None:
        end = self._end
        holders: dict[Shape, Held] = {}
        for selector in self._selectors("aspect-ratio"):
            end.shapes[selector], held = await _shapes_of(frames, selector, everywhere=True)
            holders |= held
        earlier = (found for frame in recording.frames for found in frame.readings.shapes.values())
        arts = (art for found in (*earlier, *end.shapes.values()) for art in found.art)
        if sources := list(dict.fromkeys(art.source for art in arts if art.source))[:_MOST_SOURCES]:
            naturals = await self._tab.call("naturalShapes", sources)
            end.natural_shapes = dict(zip(sources, naturals, strict=True))
        for check in (one for one in self._checks if one.name == "aspect-ratio"):
            stretches = end.shapes[check.selector].stretches(check.number, end.natural_shapes)
            off = {shape: abs(stretch - 1) for shape, stretch in stretches if stretch}
            if off and max(off.values()) > SHAPE_TOLERANCE:
                await state.picture_fault(check, holders[max(off, key=off.__getitem__)])


async def _shapes_of(
    frames: PageFrames, selector: str, *, everywhere: bool
) -> tuple[Shapes, dict[Shape, Held]]:
    found = await frames.on_matches(selector, "shapes", selector, everywhere)
    boxes, art = (
        {
            Shape(**one): Held(frame, one["key"])
            for frame, answer in found.items()
            for one in answer[kind]
        }
        for kind in ("boxes", "art")
    )
    elements = sum(answer["count"] for answer in found.values())
    return Shapes(elements, tuple(boxes), tuple(art)), boxes | art
