"""All that was seen of one scenario. Times are milliseconds of page time since the action began."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from mihenk.browser.evidence import Box, Shift
from mihenk.browser.pictures import Mask, Picture
from mihenk.browser.plan import Scenario
from mihenk.browser.recording.readings import EndReadings, FrameReadings

if TYPE_CHECKING:  # it reads from a tab, which needs this module
    from mihenk.browser.recording.page_content import PageContent

Effect = Literal[
    "document", "form", "focus", "scroll", "request", "storage", "clipboard", "navigation",
    "playback", "dialog", "download", "tab",
]  # fmt: skip
FRAME_MS = 1000 / 60
_FOCUS_RING = 8  # pixels round a control
_FEWEST_CHANGED = 3  # pixels of a thumbnail


class Span(NamedTuple):
    start_ms: float
    end_ms: float

    @property
    def length_ms(self) -> float:
        return self.end_ms - self.start_ms


class Message(NamedTuple):
    time_ms: float  # below zero before the action
    is_error: bool
    text: str  # an uncaught error has its stack on the following lines


@dataclass
class Request:
    method: str
    url: str
    kind: str
    sent_ms: float  # below zero before the action, from where only those that failed are kept
    routine: bool  # a poll, which goes on whatever the user does
    ended_ms: float | None = None
    outcome: str = "no answer"  # else the status, `redirected` or the browser's error

    @property
    def has_failed(self) -> bool:
        """One that the page itself gave up has not."""
        is_error = self.outcome.startswith("net::") and self.outcome != "net::ERR_ABORTED"
        return is_error or (self.outcome.isdigit() and int(self.outcome) >= 400)

    def since(self, start_ms: float) -> "Request":
        ended_ms = None if self.ended_ms is None else self.ended_ms - start_ms
        return replace(self, sent_ms=self.sent_ms - start_ms, ended_ms=ended_ms)


class Scroll(NamedTuple):
    element: str
    offset: float
    reach: float  # the greatest offset there is
    height: float


class View(NamedTuple):
    """The page at rest, at one scroll offset."""

    offset: float
    picture: Picture


class FrameRate(NamedTuple):
    """Of the action in real time."""

    frames_a_second: float
    duration_ms: float
    longest_frame_ms: float
    machines_best: float | None  # frames a second on an empty page, measured after a shortfall


@dataclass(eq=False)
class Frame:
    """It shows until the next one's time."""

    time_ms: float
    picture: Picture
    scroll: Scroll
    readings: FrameReadings = field(default_factory=FrameReadings)


@dataclass(eq=False)
class Recording:
    scenario: Scenario
    frames: list[Frame] = field(default_factory=list)  # the first is from before the action
    duration_ms: float = 0
    settled: bool = True
    address: str = ""  # at the end
    steps: list[tuple[float, str]] = field(default_factory=list)
    scrolled_from: Scroll | None = None  # the furthest at which an input was given
    old_views: list[View] = field(default_factory=list)
    new_views: list[View] = field(default_factory=list)
    pressed: list[Box] = field(default_factory=list)  # controls, which show hover and focus
    ambient: list[Box] = field(default_factory=list)  # what moves without any action
    shifts: list[Shift] = field(default_factory=list)
    fades: list[Span] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    end: EndReadings = field(default_factory=EndReadings)
    fault: str = ""  # which step could not be done, and why; the recording ends there
    pace: FrameRate | None = None
    content: "PageContent | None" = None  # if the plan wants it, and the page still answers
    effects: set[Effect] = field(default_factory=set)  # of the action, other than on pixels
    last_input_did_nothing: bool = False

    @property
    def before(self) -> Frame:
        return self.frames[0]

    @property
    def after(self) -> Frame:
        return self.frames[-1]

    def spans(self) -> list[tuple[Frame, Span]]:
        """Each frame, and when it was on screen."""
        ends = [*(frame.time_ms for frame in self.frames[1:]), self.duration_ms]
        return [(f, Span(f.time_ms, end)) for f, end in zip(self.frames, ends, strict=True)]

    def frame_at(self, time_ms: float) -> Frame:
        shown = (frame for frame in reversed(self.frames) if frame.time_ms <= time_ms + 1)
        return next(shown, self.before)

    def change(self, one: Frame, other: Frame) -> Mask:
        """Where two frames differ, other than by what would have changed anyway."""
        return one.picture.differs(other.picture) & self._telling

    @cached_property
    def changed(self) -> bool:
        """Whether the action did anything that can be seen."""
        return any(self.change(self.before, f).sum() >= _FEWEST_CHANGED for f in self.frames[1:])

    def look_alike(self, first: Frame, *others: Frame) -> bool:
        """Apart from the controls that were pressed, and what moves anyway."""
        telling = ~first.picture.mask([*self.pressed, *self.ambient], _FOCUS_RING)
        changes = (first.picture.differs(other.picture) & telling for other in others)
        return all(change.sum() < _FEWEST_CHANGED for change in changes)

    @property
    def had_effect(self) -> bool:
        """Whether the action did anything at all, seen or not. False for a dead control.

        It counts pixels (`changed`), the document, a field's value or tick, focus that moves
        elsewhere than to the control pressed, scrolling, a request, storage, the clipboard, a
        navigation, media or an animation that starts or stops, a dialog, a download and a new tab.
        It leaves out what the page does anyway, and the control's own hover, press and focus.
        """
        return bool(self.effects) or self.changed

    @cached_property
    def _telling(self) -> Mask:
        # A control may show the result itself, as a label that changes does.
        may_show_it = self.effects & {"document", "form", "navigation", "tab"}
        ignored = self.ambient if may_show_it else [*self.pressed, *self.ambient]
        return ~self.before.picture.mask(ignored, _FOCUS_RING)
