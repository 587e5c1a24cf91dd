"""`aspect-ratio W:H SELECTOR`: each element has that shape in every frame, and no stretched art."""

from collections.abc import Iterator
from typing import NamedTuple

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure, Outcome
from mihenk.browser.measuring.checks.result import Result, Shown, judged, nothing_to_measure
from mihenk.browser.recording.readings import Shape
from mihenk.browser.recording.recording import Frame, Recording

TOLERANCE = 0.02


class _Distortion(NamedTuple):
    stretch: float  # as drawn, over as it should be
    is_art: bool
    shape: Shape
    frame: Frame

    @property
    def size(self) -> float:
        return abs(self.stretch - 1)


def measure(recording: Recording, check: Check) -> Result:
    most = max(frame.readings.shapes[check.selector].elements for frame in recording.frames)
    if not most:
        return nothing_to_measure(check, matches=False)
    worst = max(_distortions(recording, check), key=lambda each: round(each.size, 3))
    figure = Figure(round(worst.size * 100, 1), "% off", "lower")
    if worst.size > TOLERANCE:
        how = f"{worst.size:.0%} too {'wide' if worst.stretch > 1 else 'narrow'}"
        element, drawn = worst.shape[:2]
        reason = (
            f"The art in `{element}` is stretched: it is drawn {how}."
            if worst.is_art
            else f"`{element}` is {how}: its ratio is {drawn:.3f}, not {check.number:.3f}."
        )
        return judged(False, reason, figure, Shown(worst.frame, "a shape is distorted"))
    art = (each for frame in recording.frames for each in frame.readings.shapes[check.selector].art)
    if unknown := next((each for each in art if _natural(recording, each) is None), None):
        reason = (
            f"Cannot measure. The boxes are right, but the image in `{unknown.element}` could not "
            "be read to learn its own shape. A model can judge the frames."
        )
        return Result(Outcome.CANNOT_MEASURE, reason)
    reason = (
        f"Up to {most} elements and their art are within {worst.size:.1%} of their shape in all "
        f"{len(recording.frames)} frames (limit {TOLERANCE:.0%})."
    )
    return judged(True, reason, figure, Shown(recording.after, ""))


def _distortions(recording: Recording, check: Check) -> Iterator[_Distortion]:
    for frame in (recording.after, *recording.frames):
        shapes = frame.readings.shapes[check.selector]
        for box in shapes.boxes:
            yield _Distortion(box.drawn / check.number, False, box, frame)
        for art in shapes.art:
            if natural := _natural(recording, art):
                yield _Distortion(art.drawn / natural, True, art, frame)


def _natural(recording: Recording, art: Shape) -> float | None:
    loaded = recording.end.natural_shapes.get(art.source or "")
    if isinstance(loaded, str):  # it keeps its shape in any box
        return art.drawn
    return loaded or (None if art.source else art.natural)
