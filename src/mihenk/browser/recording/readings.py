"""What the probes read from a page for its checks. Each dictionary is by a check's selector."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mihenk.browser.evidence import Box


class Matches(NamedTuple):
    """What the document says of a selector."""

    matches: int
    displayed: bool
    boxes: tuple[Box, ...]  # those in the viewport


class Shape(NamedTuple):
    element: str
    drawn: float  # width over height
    natural: float | None = None  # of art, as it was made
    source: str | None = None  # an image that must be loaded to learn that


class Shapes(NamedTuple):
    """Of the displayed elements that a selector matches. Equal shapes are listed once."""

    elements: int
    boxes: tuple[Shape, ...]
    art: tuple[Shape, ...]


@dataclass
class FrameReadings:
    matches: dict[str, Matches] = field(default_factory=dict)
    ink: dict[str, float] = field(default_factory=dict)  # how much detail it paints
    showing: dict[str, str] = field(default_factory=dict)  # a value of paint.Showing
    shapes: dict[str, Shapes] = field(default_factory=dict)


@dataclass
class EndReadings:
    """Of the page once it has settled."""

    natural_shapes: dict[str, float | str | None] = field(default_factory=dict)
