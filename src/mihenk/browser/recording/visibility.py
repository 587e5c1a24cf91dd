"""Whether a person can see an element or some words.

Styles and hit tests cannot tell: a thing may be covered, or the colour of its background. So, with
time stopped, the page is pictured without it, and then with its place filled in a loud colour.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from playwright.async_api import Frame

from mihenk.browser.evidence import Box
from mihenk.browser.pictures import FAINTEST, Mask, Picture, area_of, difference
from mihenk.browser.recording.page_frames import Held, PageFrames
from mihenk.browser.recording.readings import Showing, Sight

Change = NDArray[np.uint8]

# All of 255. An element shows as a few clearly changed pixels, like an icon, or as many faint
# ones, like a grey card.
_CLEAR, _FEWEST_CLEAR, _LEAST_FAINT_SHARE = 16, 4, 0.4
_SHARP_LETTER, _SHARP_MARK = 12, 5  # punctuation is so thin that it is always paler
_LEGIBLE = 20  # at the darkest point of some words: a contrast of about 1.2 to 1
_SHOWS_THROUGH = 40  # of the loud colour, so an overlay of 85% or more covers
_LEAST_SHOWN, _LEAST_OF_A_LETTER = 0.5, 0.6
_MARGIN = 3  # pixels, for an outline
_SPILL = 48  # pixels that a shadow or a generated box may reach
_MOST_ROUNDS = 8


@dataclass(eq=False)
class Subject:
    """An element, or one occurrence of some words, as page/visibility.js describes it."""

    held: Held
    sight: Sight  # from its layout, until it is tested
    area: list[Box]  # all that is in view
    body: list[Box]  # of what draws; for words, of each letter
    marks: list[bool] | None  # for words: which letters are punctuation
    share: float  # in view
    fill: float  # of the body, by the loud colour; 0 if that cannot be relied on
    opacity: float
    spills: bool  # it may paint outside its area
    is_broken: bool  # all that it draws is the browser's sign for a missing picture

    @classmethod
    def of(cls, frame: Frame, found: dict[str, Any]) -> "Subject":
        showing = Showing.UNKNOWN if found["state"] == "in view" else Showing(found["state"])
        reachable, by = found.get("reachable", False), found.get("by", "")
        return cls(
            Held(frame, found["key"]),
            Sight(showing, found["element"], False, reachable, by, found.get("scroll")),
            area=[Box(*box) for box in found.get("area", ())],
            body=[Box(*box) for box in found.get("body", ())],
            marks=found.get("marks"),
            share=found.get("share", 0),
            fill=found.get("fill", 0),
            opacity=found.get("opacity", 1),
            spills=found.get("spills", False),
            is_broken=found.get("broken", False),
        )


async def elements_of(frames: PageFrames, selector: str, key: str) -> list[Subject]:
    found = await frames.on_matches(selector, "elementSubjects", key)
    return [Subject.of(frame, one) for frame, listed in found.items() for one in listed]


def nearest(subjects: Iterable[Subject]) -> Subject | None:
    return max(subjects, key=lambda subject: subject.sight.nearness, default=None)


async def look_at(
    frames: PageFrames, groups: Sequence[Sequence[Subject]], picture: Picture | None
) -> None:
    """Test the subjects of each group until one is seen. `picture` shows the page as it is now.

    Subjects that do not overlap share their screenshots.
    """
    waiting = [[subject for subject in group if subject.area] for group in groups]
    if not any(waiting):
        return
    has_video = any(await frames.call_all("holdVideos", True))
    if frames.tab.secrets:  # a masked word is a grey box, with or without its ink
        await frames.call_all("unmaskValues")
        picture = None
    if has_video or not picture:
        picture = await frames.tab.unmasked_screenshot()
    for round_ in range(_MOST_ROUNDS + len(groups)):
        if not (batch := _apart(waiting, picture, most_each=40 if round_ else 1)):
            break
        await _test(frames, batch, picture)
        waiting = [
            [subject for subject in group if subject not in batch]
            for group in waiting
            if not any(subject.sight.showing is Showing.SEEN for subject in group)
        ]
    if has_video:
        await frames.call_all("holdVideos", False)


def _apart(groups: list[list[Subject]], picture: Picture, most_each: int) -> list[Subject]:
    taken, batch = picture.mask([]), []
    for group in groups:
        for subject in sorted(group, key=lambda one: -one.share)[:most_each]:
            mask = picture.mask(subject.area, _SPILL if subject.spills else _MARGIN)
            if not (taken & mask).any():
                taken |= mask
                batch.append(subject)
    return batch


async def _test(frames: PageFrames, batch: list[Subject], picture: Picture) -> None:
    without = await _restyled(frames, batch, marked=False)
    ink = difference(picture.image, without.image)
    for subject in batch:
        _judge(subject, ink, ink)
    # Where its own ink does not fill its place, something else may be lying over that.
    if unsure := [subject for subject in batch if subject.sight.showing is not Showing.SEEN]:
        marked = (await _restyled(frames, unsure, marked=True)).image
        place = np.maximum(difference(picture.image, marked), difference(without.image, marked))
        for subject in unsure:
            _judge(subject, ink, np.maximum(place, ink))


def _judge(subject: Subject, ink: Change, place: Change) -> None:
    """`ink` is what the subject adds to the picture, and `place` is where it could add anything."""
    least = max(FAINTEST, _SHOWS_THROUGH * subject.opacity)
    if subject.marks is None:
        body = _mask(subject.body, ink)
        own = ink[_mask(subject.area, ink, _MARGIN)]
        paints = bool(
            (own >= _CLEAR).sum() >= _FEWEST_CLEAR
            or (own >= FAINTEST).sum() > max(_LEAST_FAINT_SHARE * body.sum(), 100)
        )
        is_covered = _mean(place[body] >= least) * subject.share < _LEAST_SHOWN * subject.fill
    else:
        paints = max(ink[area_of(box)].max(initial=0) for box in subject.area) >= _LEGIBLE and all(
            _sharpness(ink[area_of(box)]) >= (_SHARP_MARK if is_mark else _SHARP_LETTER)
            for box, is_mark in zip(subject.area, subject.marks, strict=True)
        )
        uncovered = min(_mean(place[area_of(box)] >= least) for box in subject.body)
        is_covered = uncovered < _LEAST_OF_A_LETTER * subject.fill
    showing = Showing.COVERED if is_covered else Showing.SEEN if paints else Showing.FAINT
    if subject.is_broken and showing is not Showing.COVERED:
        showing = Showing.BROKEN
    if subject.share < _LEAST_SHOWN:  # its layout has said why
        showing = subject.sight.showing
    subject.sight = subject.sight._replace(showing=showing, paints=paints)


def _mask(boxes: Iterable[Box], like: Change, margin: float = 0) -> Mask:
    mask = np.zeros(like.shape, dtype=bool)
    for box in boxes:
        mask[area_of(box, margin=margin)] = True
    return mask


def _mean(mask: Mask) -> float:
    return float(mask.mean()) if mask.size else 0


def _sharpness(ink: Change) -> int:
    """The steepest step in a letter's ink. Blurred, it still changes pixels but cannot be read."""
    values = ink.astype(np.int16)
    steps = (values[2:] - values[:-2], values[:, 2:] - values[:, :-2])
    return max(int(np.abs(step).max(initial=0)) for step in steps)


async def _restyled(frames: PageFrames, batch: list[Subject], *, marked: bool) -> Picture:
    touched = dict.fromkeys(subject.held.frame for subject in batch)
    for frame in touched:
        keys = [subject.held.key for subject in batch if subject.held.frame is frame]
        await frames.call(frame, "restyle", keys, marked)
    picture = await frames.tab.unmasked_screenshot()
    for frame in touched:
        await frames.call(frame, "restore")
    return picture
