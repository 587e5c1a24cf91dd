"""What the probes read from a page for its checks. Each dictionary is by a check's selector,
unless it says otherwise."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from mihenk.browser.evidence import Box, Shift
from mihenk.browser.pictures import Picture

SHAPE_TOLERANCE = 0.02


class Matches(NamedTuple):
    """What the document says of a selector."""

    matches: int
    reachable: bool  # one is displayed, in view or where scrolling would show it
    boxes: tuple[Box, ...]  # what is in view of them


class Showing(StrEnum):
    """From the furthest from being seen to the nearest."""

    ABSENT = "absent"
    NOT_DISPLAYED = "not displayed"
    TRANSPARENT = "transparent"
    NO_SIZE = "of no size"
    OFF_SCREEN = "off screen"
    CLIPPED = "clipped"
    SCROLLED_AWAY = "scrolled away"
    FAINT = "too faint to see, or the colour of its background"
    COVERED = "covered"
    BROKEN = "a picture that did not load"
    UNKNOWN = "unknown"
    SEEN = "seen"


class Sight(NamedTuple):
    """Whether a person can see an element, or some words."""

    showing: Showing
    element: str = ""
    paints: bool = False  # some of it shows, if not enough
    reachable: bool = False  # it is in view, or scrolling would bring it there
    by: str = ""  # what clips it, or the panel that scrolls it
    scroll: int | None = None  # the offset that would bring it into view

    @property
    def nearness(self) -> tuple[int, bool]:
        return list(Showing).index(self.showing), self.paints

    @property
    def is_there(self) -> bool:
        """Whether anything of it can be seen, at once or by scrolling."""
        return self.paints or self.showing is Showing.SCROLLED_AWAY


class Shape(NamedTuple):
    element: str
    key: str  # under which the page holds the element
    in_view: bool
    drawn: float  # width over height
    natural: float | None = None  # of art, as it was made
    source: str | None = None  # an image that must be loaded to learn that


NaturalShapes = Mapping[str, float | str | None]  # by source; a string if it fits any box


class Shapes(NamedTuple):
    """Of the displayed elements that a selector matches. Equal shapes are listed once."""

    elements: int
    boxes: tuple[Shape, ...]
    art: tuple[Shape, ...]

    def stretches(
        self, ratio: float, naturals: NaturalShapes
    ) -> Iterator[tuple[Shape, float | None]]:
        """Each shape as drawn, over as it should be. None where that is not known."""
        for box in self.boxes:
            yield box, box.drawn / ratio
        for art in self.art:
            natural = naturals.get(art.source) if art.source else art.natural
            yield art, 1 if isinstance(natural, str) else art.drawn / natural if natural else None


class Position(NamedTuple):
    element: str
    in_layout: tuple[float, float]  # with neither scrolling nor transforms
    on_screen: tuple[float, float]
    sticks: bool


@dataclass
class FrameReadings:
    matches: dict[str, Matches] = field(default_factory=dict)
    ink: dict[str, float] = field(default_factory=dict)  # how much detail it paints
    sights: dict[str, Sight] = field(default_factory=dict)
    shapes: dict[str, Shapes] = field(default_factory=dict)
    positions: dict[str, dict[str, Position]] = field(default_factory=dict)  # then by element


class Sighting(NamedTuple):
    matches: int
    nearest: Sight  # to being seen
    texts: tuple[str, ...] = ()  # what the elements do say


class Focus(NamedTuple):
    matches: int
    has: bool
    holder: str  # empty if nothing has it
    name: str  # the holder's


class CutText(NamedTuple):
    text: str
    by: str  # empty for the edge of the screen


class Overflow(NamedTuple):
    excess: float  # pixels by which the page is wider than the screen
    widest: str
    unscaled: bool  # a phone lays it out as for a desktop
    cuts: tuple[CutText, ...]


class Violation(NamedTuple):
    rule: str
    help: str
    element: str
    detail: str


@dataclass
class EndReadings:
    """Of the page once it has settled."""

    natural_shapes: dict[str, float | str | None] = field(default_factory=dict)
    shapes: dict[str, Shapes] = field(default_factory=dict)  # with the art that is out of view
    states: dict[str, list[str]] = field(default_factory=dict)  # why not displayed, or empty
    focus: dict[str, Focus] = field(default_factory=dict)
    overflow: Overflow | None = None
    violations: dict[str, list[Violation]] = field(default_factory=dict)
    load_shifts: list[Shift] = field(default_factory=list)  # of a scenario with no action
    load_distances: dict[str, float | None] = field(default_factory=dict)  # the same
    bad_selectors: dict[str, str] = field(default_factory=dict)  # what is wrong with each
    # These are by a check's text.
    sightings: dict[str, Sighting] = field(default_factory=dict)
    scrolled_to: dict[str, Picture] = field(default_factory=dict)  # a fault that was out of view
    errors: dict[str, str] = field(default_factory=dict)  # what kept it from being read
