"""Taking a frame apart into the old content and the new, wherever each has moved to.

A gradual change of pixels proves no cross-fade. What does is that, tile by tile, the frame equals
some of the old content plus some of the new. Each is looked for on its own, since a scroll reset,
a slide or a zoom moves one and not the other.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from mihenk.browser.pictures import Mask, Picture, Pixels, area_of, bounds, pixels, shrink_for
from mihenk.browser.recording.recording import Frame, Recording, View

Values = NDArray[np.floating]

_TILES = 32
_SMALLEST_TILE = 12  # pixels
_BLUR = 4
_GOOD_FIT = 0.95
_ZOOMS = (0.9, 0.92, 0.94, 0.96, 0.98, 1.02, 1.04, 1.06, 1.08, 1.1)
_LEAST_DETAIL = 1.0  # mean square, in levels of 255
_MOST_ALIKE = 0.97


class Placement(NamedTuple):
    """Where in its sheet a layer's content comes from."""

    top: int
    left: int = 0
    zoom: float = 1.0


class Layers(NamedTuple):
    """One frame. Each array has a value for each tile."""

    old: Values  # how strongly the old content shows, from 0 to 1
    new: Values
    fit: Values  # the share of the tile's detail that the two account for
    detail: Values  # as a share of the lesser of what the tile had before and has after


class _Sheet:
    """Content as it lies on the page, joined from views at several scroll offsets."""

    def __init__(self, views: Sequence[tuple[int, Pixels]]) -> None:
        """A row comes from a view's middle if it can, away from whatever sticks to the edges."""
        self.height, self.width = views[0][1].shape[:2]
        tops = [top for top, _ in views]
        self.start = min(tops)
        self._whole = np.zeros((max(tops) - self.start + self.height, self.width, 3), np.float32)
        self._nearness = np.full(len(self._whole), np.inf)
        from_middle = np.abs(np.arange(self.height) - self.height / 2)
        for top, view in views:
            rows = slice(top - self.start, top - self.start + self.height)
            better = from_middle < self._nearness[rows]
            self._whole[rows][better] = view[better]
            self._nearness[rows][better] = from_middle[better]
        self._views = {Placement(top): view for top, view in reversed(views)}
        self._size = (_quick(len(self._whole) + self.height), _quick(self.width * 3 // 2))
        self._spectrum = lru_cache(maxsize=len(_ZOOMS) + 1)(self._find_spectrum)
        self._zoomed = lru_cache(maxsize=len(_ZOOMS) + 1)(self._zoom)

    def covers(self, top: int) -> bool:
        rows = self._nearness[max(0, top - self.start) : max(0, top - self.start + self.height)]
        return bool(np.isfinite(rows).sum() > 0.9 * self.height)

    def at(self, place: Placement) -> Pixels:
        if (view := self._views.get(place)) is not None:
            return view
        source, top = self._zoomed(place.zoom), place.top - self.start
        window = np.zeros((self.height, self.width, 3), np.float32)
        part = source[max(0, top) : max(0, top + self.height)]
        part = part[:, max(0, place.left) : max(0, place.left + self.width)]
        row, column = max(0, -top), max(0, -place.left)
        window[row : row + part.shape[0], column : column + part.shape[1]] = part
        return window

    def search(self, detail: Pixels, zooms: Sequence[float]) -> Placement:
        """Where the sheet is most like this."""
        wanted = np.conj(self._transformed(detail))
        best, found = -np.inf, Placement(self.start)
        for zoom in zooms:
            scores = np.fft.irfft2((self._spectrum(zoom) * wanted).sum(axis=0), self._size)
            row, column = map(int, np.unravel_index(scores.argmax(), scores.shape))
            if scores[row, column] > best:
                best = scores[row, column]
                top = row if row < self._size[0] - self.height else row - self._size[0]
                left = column if column < self._size[1] // 2 else column - self._size[1]
                found = Placement(top + self.start, left, zoom)
        return found

    def _find_spectrum(self, zoom: float) -> np.ndarray:
        return self._transformed(self._zoomed(zoom))

    def _transformed(self, values: Pixels) -> np.ndarray:
        """By colour, row and column."""
        return np.fft.rfft2(np.ascontiguousarray(np.moveaxis(values, 2, 0)), self._size)

    def _zoom(self, zoom: float) -> Pixels:
        if zoom == 1:
            return self._whole
        size = (round(self.width * zoom), round(len(self._whole) * zoom))
        colours = (Image.fromarray(self._whole[:, :, n].copy()).resize(size) for n in range(3))
        return np.stack([pixels(colour) for colour in colours], axis=2)


class Separator:
    """Works within one box of the viewport."""

    def __init__(self, recording: Recording, region: Mask) -> None:
        before, after = recording.before, recording.after
        self._box = bounds(region, before.picture.shrink)
        self._shrink = shrink_for(self._box.width, self._box.height)
        old = [View(before.scroll.offset, before.picture), *recording.old_views]
        new = [View(after.scroll.offset, after.picture), *recording.new_views]
        self._old, self._new = self._sheet(old), self._sheet(new)
        self._homes = (self._place(before.scroll.offset), self._place(after.scroll.offset))
        self._last = self._homes
        first, last = self._old.at(self._homes[0]), self._new.at(self._homes[1])
        side = max(_SMALLEST_TILE, int(np.sqrt(first.shape[0] * first.shape[1] / _TILES)))
        self._cuts = [np.linspace(0, n, max(1, n // side) + 1, dtype=int) for n in first.shape[:2]]
        was, now = self._sums(first, first), self._sums(last, last)
        least = _LEAST_DETAIL * self._sums(np.ones_like(first), np.ones_like(first))
        differs = self._sums(first, last) ** 2 < _MOST_ALIKE**2 * was * now
        # The tiles that can tell: there was something to see, and there is something else now.
        self.telling: Mask = (was > least) & (now > least) & differs
        self._usual = np.maximum(np.minimum(was, now), 1)

    def knows(self, frame: Frame) -> bool:
        """Whether the page was pictured at rest at this frame's scroll offset."""
        return self._old.covers(self._place(frame.scroll.offset).top)

    def only_moved(self, frame: Frame) -> bool:
        """Whether the frame shows the old content alone, at its own scroll offset."""
        detail, old = self._detail(frame.picture), self._old.at(self._place(frame.scroll.offset))
        shared, whole = self._sums(detail, old), self._sums(detail, detail) * self._sums(old, old)
        return bool(np.quantile((shared**2 / np.maximum(whole, 1))[self.telling], 0.25) > 0.95)

    def separate(self, frame: Frame) -> Layers:
        detail = self._detail(frame.picture)
        best = None
        for places in self._guesses(frame, detail):
            layers = self._fit(detail, self._old.at(places[0]), self._new.at(places[1]))
            score = float(np.mean(layers.fit))
            if best is None or score > best[0] + 1e-4:
                best, self._last = (score, layers), places
            if np.quantile(best[1].fit, 0.25) > 0.9995:
                break
        assert best is not None
        return best[1]

    def _guesses(self, frame: Frame, detail: Pixels) -> Iterator[tuple[Placement, Placement]]:
        """The likely places first. The search, which costs more, is for when none of them fits."""
        here = self._place(frame.scroll.offset)
        olds, news = (dict.fromkeys((self._last[n], self._homes[n], here)) for n in (0, 1))
        yield from product(olds, news)
        for zooms in ((1.0,), _ZOOMS):
            if self._explained(detail) > _GOOD_FIT or not self._has_detail(detail):
                return
            old, new = self._old.search(detail, zooms), self._new.search(detail, zooms)
            yield from ((old, self._last[1]), (self._last[0], new), (old, new))
            # The fainter layer is found in what the stronger one leaves.
            rest = _without(detail, self._old.at(self._last[0]))
            yield self._last[0], self._new.search(rest, zooms)
            rest = _without(detail, self._new.at(self._last[1]))
            yield self._old.search(rest, zooms), self._last[1]

    def _explained(self, detail: Pixels) -> float:
        old, new = self._old.at(self._last[0]), self._new.at(self._last[1])
        return float(np.median(self._fit(detail, old, new).fit))

    def _has_detail(self, detail: Pixels) -> bool:
        return bool(np.median((self._sums(detail, detail) / self._usual)[self.telling]) > 0.02)

    def _fit(self, detail: Pixels, old: Pixels, new: Pixels) -> Layers:
        """Least squares in each tile."""
        pairs = ((old, old), (new, new), (old, new), (detail, old), (detail, new), (detail, detail))
        oo, nn, on, do, dn, dd = (self._sums(*pair)[self.telling] for pair in pairs)
        oo, nn = oo * 1.0001 + 1, nn * 1.0001 + 1  # so that an empty layer gets no weight
        determinant = oo * nn - on**2
        a, b = (do * nn - dn * on) / determinant, (dn * oo - do * on) / determinant
        fit = (a * do + b * dn + 1) / (dd + 1)
        return Layers(a, b, fit, dd / self._usual[self.telling])

    def _sums(self, one: Pixels, other: Pixels) -> Values:
        # With a row's colours side by side, since NumPy is slow along so short an axis.
        one, other = one.reshape(len(one), -1), other.reshape(len(other), -1)
        bands = (slice(*ends) for ends in pairwise(self._cuts[0]))
        rows = [np.einsum("ij,ij->j", one[band], other[band]) for band in bands]
        return np.add.reduceat(rows, 3 * self._cuts[1][:-1], axis=1, dtype=np.float64).ravel()

    def _sheet(self, views: Sequence[View]) -> _Sheet:
        return _Sheet(
            [(self._place(view.offset).top, self._detail(view.picture)) for view in views]
        )

    def _place(self, offset: float) -> Placement:
        return Placement(round(offset / self._shrink))

    def _detail(self, picture: Picture) -> Pixels:
        """The box less its blur, in which flat grounds and tints drop out."""
        image = picture.reduced(self._shrink)
        detail = pixels(image) - pixels(image.filter(ImageFilter.BoxBlur(_BLUR)))
        return detail[area_of(self._box, self._shrink)]


def _quick(length: int) -> int:
    """The next with no prime factor above 5, for which a transform is several times quicker."""
    return next(n for n in count(length) if 30 ** n.bit_length() % n == 0)


def _without(detail: Pixels, layer: Pixels) -> Pixels:
    weight = float((detail * layer).sum() / ((layer * layer).sum() + 1))
    return detail - np.float32(weight) * layer
