"""What a capture leaves behind. Every `name` is a path within the output folder.

Times are milliseconds of page time since the action began. Text is masked, but it comes from the
page: whoever shows it must keep it inert.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

from mihenk.browser.check_syntax import Check
from mihenk.browser.plan import Viewport

# The names of a scenario's files, less its film.
FILE_NAME = r"(?:before|after|during-\d+|page-\d+)\.png|facts\.json|page-(?:text|aria)\.txt"


class Box(NamedTuple):
    """A rectangle in CSS pixels from the viewport's top left corner."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class KeyFrame:
    """A PNG of the whole viewport, small enough for a model."""

    name: str  # <scenario>/before.png, <scenario>/during-N.png or <scenario>/after.png
    time_ms: int
    why: str


@dataclass(frozen=True)
class FilmFrame:
    """A small JPEG of the viewport, which shows until the next one's time."""

    name: str
    time_ms: int


@dataclass(frozen=True)
class Move:
    element: str  # such as `div#grid`
    before: Box
    after: Box


@dataclass(frozen=True)
class Shift:
    time_ms: int
    score: float
    moves: tuple[Move, ...]


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    BLOCKED = "blocked"  # the evidence could not have shown a fault
    CANNOT_MEASURE = "cannot-measure"  # the frames may show it; a model decides


@dataclass(frozen=True)
class Figure:
    """A check's one number, to compare with the same check's in another audit."""

    value: float
    unit: str
    better: Literal["higher", "lower"]


@dataclass(frozen=True)
class Measurement:
    check: Check
    outcome: Outcome
    reason: str
    evidence: tuple[str, ...]  # the key frames that decided it, or the facts
    figure: Figure | None  # None when nothing was measured


@dataclass(frozen=True)
class Evidence:
    """One scenario's."""

    scenario: str
    viewport: Viewport
    duration_ms: int
    frames: tuple[KeyFrame, ...]  # in order of time; a still page has only before and after
    facts: str  # <scenario>/facts.json
    film: tuple[FilmFrame, ...]  # in <scenario>/film/, for people rather than models
    shifts: tuple[Shift, ...]
    measurements: tuple[Measurement, ...]  # one for each of the scenario's checks, in order
    fault: str = ""  # which step could not be done, and why; it fails every item of the scenario
    # These two are kept only for a checker. The parts are <scenario>/page-N.png, from the top down.
    page_parts: tuple[KeyFrame, ...] = ()
    page_texts: tuple[str, ...] = ()  # <scenario>/page-text.txt and <scenario>/page-aria.txt

    @property
    def files(self) -> list[str]:
        """All that may be cited."""
        return [*(f.name for f in (*self.frames, *self.page_parts)), self.facts, *self.page_texts]
