"""Screenshots, and the little arithmetic on pixels that every measurement shares."""

import io
import math
from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from mihenk.browser.evidence import Box

Pixels = NDArray[np.float32]  # rows, columns, colours
Mask = NDArray[np.bool_]

FAINTEST = 6  # of 255: a smaller difference is not seen
_THUMBNAIL_PIXELS = 60_000


class Picture:
    """Kept as a PNG and a thumbnail, as hundreds of whole images would not fit in memory."""

    def __init__(self, png: bytes) -> None:
        self.png = png

    @property
    def image(self) -> Image.Image:
        return _decoded(self.png)

    @property
    def width(self) -> int:
        return Image.open(io.BytesIO(self.png)).width

    @cached_property
    def shrink(self) -> int:
        """How many times smaller the thumbnail is."""
        return shrink_for(*self.image.size)

    @cached_property
    def thumbnail(self) -> Image.Image:
        return self.image.reduce(self.shrink)

    def reduced(self, shrink: int) -> Image.Image:
        return self.thumbnail if shrink == self.shrink else self.image.reduce(shrink)

    def differs(self, other: "Picture", least: int = FAINTEST) -> Mask:
        """Where the thumbnails do."""
        return difference(self.thumbnail, other.thumbnail) >= least

    def mask(self, boxes: Iterable[Box], margin: float = 0) -> Mask:
        """The thumbnail's pixels that lie in any of the boxes."""
        mask = np.zeros(self.thumbnail.size[::-1], dtype=bool)
        for box in boxes:
            mask[area_of(box, self.shrink, margin)] = True
        return mask


def shrink_for(width: float, height: float) -> int:
    return max(1, math.ceil(math.sqrt(width * height / _THUMBNAIL_PIXELS)))


def area_of(box: Box, shrink: int = 1, margin: float = 0) -> tuple[slice, slice]:
    """The rows and columns of a box, in an image that is `shrink` times smaller."""

    def span(start: float, length: float) -> slice:
        first, last = (start - margin) / shrink, (start + length + margin) / shrink
        return slice(max(0, math.floor(first)), max(0, math.ceil(last)))

    return span(box.y, box.height), span(box.x, box.width)


def bounds(mask: Mask, shrink: int) -> Box:
    """The box round a mask that is not empty."""
    rows, columns = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    sides = (columns[0], rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0])
    return Box(*(int(side) * shrink for side in sides))


def pixels(image: Image.Image) -> Pixels:
    return np.asarray(image, dtype=np.float32)


def difference(one: Image.Image, other: Image.Image) -> NDArray[np.uint8]:
    """For each pixel, in the colour that differs most."""
    red, green, blue = map(np.asarray, ImageChops.difference(one, other).split())
    return np.asarray(np.maximum(np.maximum(red, green), blue))


def edges(image: Image.Image) -> Pixels:
    """The change from each pixel to the next, across and down. Flat colour has none."""
    values = pixels(image)
    corner = values[:-1, :-1]
    return np.concatenate([values[:-1, 1:] - corner, values[1:, :-1] - corner], axis=2)


def dot(one: Pixels, other: Pixels) -> float:
    return float((one * other).sum())


@lru_cache(maxsize=4)
def _decoded(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png)).convert("RGB")
