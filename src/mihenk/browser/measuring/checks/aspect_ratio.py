"""`aspect-ratio W:H SELECTOR`: each element has that shape in every frame, and no stretched art."""

from collections.abc import Iterator
from typing import NamedTuple

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure
from mihenk.browser.measuring.checks.result import Result, Shown, at_the_end, judged, unmeasured
from mihenk.browser.recording.readings import SHAPE_TOLERANCE, Shape
from mihenk.browser.recording.recording import Recording


class _Distortion(NamedTuple):
    stretch: float | None  # as drawn, over as it should be
    is_art: bool
    shape: Shape
    shown: Shown
    is_pictured: bool

    @property
    def size(self) -> float:
        return abs((self.stretch or 1) - 1)


def measure(recording: Recording, check: Check) -> Result:
    most = max(frame.readings.shapes[check.selector].elements for frame in recording.frames)
    if not most:
        reason = f"`{check.selector}` matches nothing that is displayed."
        return judged(False, reason, None, Shown(recording.after, ""))
    distortions = list(_distortions(recording, check))
    largest = max(each.size for each in distortions)
    figure = Figure(round(largest * 100, 1), "% off", "lower")
    if faults := [each for each in distortions if each.size > SHAPE_TOLERANCE]:
        worst = max(faults, key=lambda each: (each.is_pictured, round(each.size, 3)))
        return judged(False, _described(worst, check), figure, worst.shown)
    if unknown := next((each for each in distortions if each.stretch is None), None):
        return unmeasured(
            f"The boxes are right, but the image in `{unknown.shape.element}` could not be read "
            "to learn its own shape."
        )
    reason = (
        f"Up to {most} elements and their art are within {largest:.1%} of their shape in all "
        f"{len(recording.frames)} frames (limit {SHAPE_TOLERANCE:.0%})."
    )
    return judged(True, reason, figure, Shown(recording.after, ""))


def _described(fault: _Distortion, check: Check) -> str:
    how = f"{fault.size:.0%} too {'wide' if (fault.stretch or 1) > 1 else 'narrow'}"
    element, drawn = fault.shape.element, fault.shape.drawn
    aside = "" if fault.is_pictured else " It is out of view at that moment."
    if fault.is_art:
        return f"The art in `{element}` is stretched: it is drawn {how}.{aside}"
    return f"`{element}` is {how}: its ratio is {drawn:.3f}, not {check.number:.3f}.{aside}"


def _distortions(recording: Recording, check: Check) -> Iterator[_Distortion]:
    """The settled page first, whose worst shape has been scrolled to if need be."""
    selector, end = check.selector, recording.end
    moments = [(end.shapes[selector], at_the_end(recording, check), True)]
    moments += [
        (frame.readings.shapes[selector], Shown(frame, "a shape is distorted"), False)
        for frame in recording.frames
    ]
    for shapes, shown, is_end in moments:
        for shape, stretch in shapes.stretches(check.number, end.natural_shapes):
            yield _Distortion(stretch, shape in shapes.art, shape, shown, is_end or shape.in_view)
