"""How old content gave way to new, from the layers of each frame."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mihenk.browser.measuring.layers import Layers, Separator
from mihenk.browser.pictures import Mask
from mihenk.browser.recording.recording import FRAME_MS, Frame, Recording, Span

_SHOWS = 0.12  # the least strength at which a layer counts as there
_GONE = 0.15
_FITS = 0.7
_UNLIKE = 0.85
_MOST_TOGETHER = 1.3  # layers side by side, as in a slide, each have their full strength
_LARGEST_STEP = 0.65
_CUT_SHARE = 0.4
_SAME_FRAME = 0.002  # of the region's pixels


class Cut(NamedTuple):
    before: Frame
    after: Frame
    share: float  # of the tiles


class ContentChange:
    def __init__(self, recording: Recording, region: Mask) -> None:
        self._recording, self._region = recording, region
        self._separator = Separator(recording, region)

    @property
    def has_content(self) -> bool:
        """Whether anywhere one thing was to be seen before, and another after."""
        return bool(self._separator.telling.any())

    @property
    def only_scrolled(self) -> bool:
        return self._separator.only_moved(self._recording.after)

    @property
    def blended_share(self) -> float:
        """Of the tiles: those that show both layers, in at least two different mixes."""
        mixes = np.ma.masked_array(self._progress, ~self._blended)
        return float(((mixes.max(axis=0) - mixes.min(axis=0)).filled(0) > 0.05).mean())

    @property
    def peak(self) -> Frame | None:
        """The frame in which both layers show most."""
        both = (np.minimum(self._layers.old, self._layers.new) * self._blended).mean(axis=1)
        return self._frames[both.argmax()] if both.max() > _SHOWS / 4 else None

    @property
    def gap(self) -> Frame | None:
        """A frame in which neither shows, and little else."""
        detail = np.median(self._layers.detail, axis=1)
        return self._frames[detail.argmin()] if detail.min() < _GONE**2 else None

    @property
    def is_understood(self) -> bool:
        """Whether every frame is accounted for by the two layers."""
        return bool(np.median(self._layers.fit, axis=1).min() > 0.9)

    @cached_property
    def cut(self) -> Cut | None:
        """The first step from one frame to the next in which content comes, goes or is replaced."""
        old, new = (np.clip(layer, 0, 1) for layer in self._layers[:2])
        # Something else that looks a little like a layer, such as a grey card, is not that layer.
        there = np.where(self._layers.fit > _FITS, old + new, 0)
        is_sure = (self._layers.fit > 0.9) & (there > 2 * _GONE)
        for n, (one, other) in enumerate(pairwise(self._frames)):
            if not (self._separator.knows(one) and self._separator.knows(other)):
                continue
            went = is_sure[n] & (there[n + 1] < _GONE * there[n])
            came = is_sure[n + 1] & (there[n] < _GONE * there[n + 1]) & (there[n + 1] > 0.8)
            jumped = np.abs(self._progress[n + 1] - self._progress[n]) > _LARGEST_STEP
            # Grey cards share their outlines with plain posters, so some likeness may remain.
            is_unlike = self._layers.fit[n + 1] < _UNLIKE
            went |= is_sure[n] & is_unlike & (there[n + 1] < 0.5 * there[n])
            is_cut = (went & (there[n] > 0.6)) | came | (jumped & is_sure[n] & is_sure[n + 1])
            if is_cut.mean() >= _CUT_SHARE:
                return Cut(one, other, float(is_cut.mean()))
        return None

    @property
    def fade(self) -> Span:
        """From the last frame of the old content alone to the first of the new alone, in the
        typical tile. An eased fade's ends are too faint to see, so where the page ran a fade
        of about that length at that time, its own length counts."""
        tiles = np.flatnonzero(self._blended.any(axis=0)).tolist()
        seen = sorted(map(self._fade_of, tiles), key=lambda span: span.length_ms)[len(tiles) // 2]
        slack = 1.5 * FRAME_MS
        covering = [
            fade
            for fade in self._recording.fades
            if fade.start_ms - slack <= seen.start_ms and seen.end_ms <= fade.end_ms + slack
            if fade.length_ms <= 1.6 * seen.length_ms
        ]
        return min(covering, key=lambda span: span.length_ms, default=seen)

    def _fade_of(self, tile: int) -> Span:
        progress, blended = self._progress[:, tile], np.flatnonzero(self._blended[:, tile])
        # A layer that moves is not matched exactly, and its faintest traces may be errors.
        trace = np.where(self._layers.fit[:, tile] > 0.999, 0.004, 0.04)
        first, last = blended[0], blended[-1]
        while first > 0 and trace[first] < progress[first] > progress[first - 1]:
            first -= 1
        while last < len(progress) - 1 and 1 - trace[last] > progress[last] < progress[last + 1]:
            last += 1
        # A frame shows until the next, so the one before the fade may be long past.
        began = self._frames[min(first + 1, last)].time_ms - FRAME_MS
        return Span(began, self._frames[last].time_ms)

    @cached_property
    def _frames(self) -> list[Frame]:
        """Less those that differ from the last only by something small, such as a spinner."""
        frames = self._recording.frames[:1]
        for frame in self._recording.frames[1:]:
            changed = frame.picture.differs(frames[-1].picture, least=1) & self._region
            if changed.sum() > _SAME_FRAME * self._region.sum():
                frames.append(frame)
        return frames

    @cached_property
    def _layers(self) -> Layers:
        """Each array by frame, and then by tile."""
        separated = map(self._separator.separate, self._frames)
        return Layers(*map(np.array, zip(*separated, strict=True)))

    @cached_property
    def _progress(self) -> np.ndarray:
        old, new = (np.clip(layer, 0, None) for layer in self._layers[:2])
        return np.asarray(new / np.maximum(old + new, 1e-6))

    @cached_property
    def _blended(self) -> Mask:
        old, new, fit, _ = self._layers
        return np.asarray(
            (np.minimum(old, new) > _SHOWS) & (old + new < _MOST_TOGETHER) & (fit > _FITS)
        )
