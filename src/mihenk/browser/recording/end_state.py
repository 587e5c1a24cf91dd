"""Reading what the end-state checks need from the settled page, and picturing the faults."""

import contextlib
from collections.abc import Iterator

from playwright.async_api import Error

from mihenk.browser.check_syntax import Check
from mihenk.browser.pictures import Picture
from mihenk.browser.recording.axe import find_violations
from mihenk.browser.recording.page_frames import Held, PageFrames
from mihenk.browser.recording.readings import (
    CutText,
    EndReadings,
    Focus,
    Overflow,
    Showing,
    Sight,
    Sighting,
)
from mihenk.browser.recording.visibility import Subject, elements_of, look_at, nearest

_MOST_SCROLLS = 12
_MOST_SUBJECTS = 200  # of a frame, as in page/visibility.js


class EndState:
    def __init__(self, frames: PageFrames, picture: Picture, readings: EndReadings) -> None:
        self._frames, self._picture, self._readings = frames, picture, readings
        self._subjects: dict[Check, list[Subject]] = {}
        self._texts: dict[Check, tuple[int, tuple[str, ...]]] = {}
        self._faults: dict[Check, Held] = {}

    async def read(self, checks: list[Check]) -> None:
        """Whatever scrolls comes last, as a page may notice that."""
        readers = {
            "visible": self._elements,
            "hidden": self._elements,
            "text": self._words,
            "count": self._states,
            "focused": self._focus,
            "no-overflow": self._overflow,
            "accessible": self._violations,
        }
        picture: Picture | None = self._picture
        if any(check.name in readers for check in checks):
            with self._reading(*checks):
                picture = None if any(await self._frames.call_all("drawEverything")) else picture
        for check in checks:
            if check.name in readers:
                with self._reading(check):
                    await readers[check.name](check)
        with self._reading(*self._subjects):
            await look_at(self._frames, list(self._subjects.values()), picture)
        for check in self._subjects:
            with self._reading(check):
                await self._sum_up(check)
        for check, held in self._faults.items():
            await self.picture_fault(check, held)

    async def picture_fault(self, check: Check, held: Held) -> None:
        async with self._frames.scrolled_to(held) as moved:
            if moved:
                self._readings.scrolled_to[check.text] = await self._frames.tab.screenshot()

    @contextlib.contextmanager
    def _reading(self, *checks: Check) -> Iterator[None]:
        """A page can break our scripts, by replacing what the browser gives them."""
        try:
            yield
        except Error as error:
            cause = error.message.partition("\n")[0].partition(": ")[2]
            self._readings.errors |= {check.text: cause for check in checks}

    async def _elements(self, check: Check) -> None:
        self._subjects[check] = await elements_of(self._frames, check.selector, check.text)

    async def _words(self, check: Check) -> None:
        found = await self._frames.on_matches(
            check.selector, "wordSubjects", check.text, check.words
        )
        self._subjects[check] = [
            Subject.of(frame, one) for frame, answer in found.items() for one in answer["subjects"]
        ]
        texts = tuple(self._masked(text) for answer in found.values() for text in answer["texts"])
        self._texts[check] = sum(answer["matches"] for answer in found.values()), texts
        if found and not self._subjects[check]:
            self._faults[check] = Held(next(iter(found)), check.text)

    async def _sum_up(self, check: Check) -> None:
        subjects = self._subjects[check]
        if check.name == "hidden":
            sight = await self._any_trace(check, subjects)
        else:
            best = nearest(subjects)
            sight = best.sight if best else Sight(Showing.ABSENT)
            if best and sight.showing is not Showing.SEEN:
                self._faults[check] = best.held
        matches, texts = self._texts.get(check, (len(subjects), ()))
        self._readings.sightings[check.text] = Sighting(matches, sight, texts)

    async def _any_trace(self, check: Check, subjects: list[Subject]) -> Sight:
        """What paints nothing where it is may only have been scrolled away, or under a header."""
        if painted := nearest(subject for subject in subjects if subject.sight.paints):
            return painted.sight
        within_reach = [subject for subject in subjects if subject.sight.reachable]
        for subject in within_reach[:_MOST_SCROLLS]:
            async with self._frames.scrolled_to(subject.held, always=True):
                frames = await PageFrames.read(self._frames.tab)
                there = await elements_of(frames, check.selector, f"{check.text} again")
                await look_at(frames, [there], None)
                if painted := nearest(one for one in there if one.sight.paints):
                    self._readings.scrolled_to[check.text] = await frames.tab.screenshot()
            if painted:
                return painted.sight._replace(showing=Showing.SCROLLED_AWAY)
        best = nearest(subjects)
        if len(within_reach) > _MOST_SCROLLS or len(subjects) >= _MOST_SUBJECTS:
            await self._states(check)
            if "" in self._readings.states[check.selector]:
                return Sight(Showing.UNKNOWN)
        if best and best.sight.showing is Showing.SCROLLED_AWAY:
            return best.sight._replace(showing=Showing.FAINT)
        return best.sight if best else Sight(Showing.ABSENT)

    async def _states(self, check: Check) -> None:
        found = await self._frames.on_matches(check.selector, "displayStates", check.text)
        states = [state for listed in found.values() for state in listed]
        self._readings.states[check.selector] = states
        if check.name == "count" and found and states.count("") != check.number:
            self._faults[check] = Held(next(iter(found)), check.text)

    async def _focus(self, check: Check) -> None:
        found = await self._frames.on_matches(
            check.selector, "focusAmong", check.text, even_none=True
        )
        # The innermost frame that has the focus comes last.
        holders = [(frame, answer) for frame, answer in found.items() if answer["holder"]]
        frame, holder = holders[-1] if holders else (None, {"holder": "", "name": ""})
        focus = self._readings.focus[check.selector] = Focus(
            sum(answer["matches"] for answer in found.values()),
            any(answer["has"] for answer in found.values()),
            holder["holder"],
            self._masked(holder["name"]),
        )
        if frame and not focus.has:
            self._faults[check] = Held(frame, check.text)

    async def _overflow(self, check: Check) -> None:
        frames = self._frames
        found = {}
        for frame, host in frames.hosts.items():
            width = frames.tab.window.width if frame is frames.main else 0
            found[frame] = await frames.call(frame, "overflow", host, check.text, width)
        if not (top := found[frames.main]):
            raise Error("overflow: the page was being left")
        cuts = [(frame, cut) for frame, answer in found.items() if answer for cut in answer["cuts"]]
        texts = tuple(CutText(self._masked(cut["text"]), cut["by"]) for _, cut in cuts)
        self._readings.overflow = Overflow(top["excess"], top["widest"], top["unscaled"], texts)
        if top["widest"]:
            self._faults[check] = Held(frames.main, check.text)
        elif cuts:
            self._faults[check] = Held(cuts[0][0], cuts[0][1]["key"])

    async def _violations(self, check: Check) -> None:
        if check.selector:
            await self._states(check)
        found = await find_violations(self._frames, check.selector, check.text)
        self._readings.violations[check.selector] = [violation for violation, _ in found]
        if found:
            self._faults[check] = found[0][1]

    def _masked(self, text: str) -> str:
        """Before it is shortened for a reason, as half a secret would not be recognised."""
        return self._frames.tab.session.private.mask_output(text)
