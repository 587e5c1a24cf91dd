"""Fitting pictures to what every provider takes, one by one and in a whole conversation."""

import io
import re
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mihenk.providers.base import Image, ProviderError

if TYPE_CHECKING:
    from PIL.Image import Image as Bitmap

# Anthropic scales a larger picture down, and refuses over 2000 pixels in a request of over 20.
LONGEST_SIDE = 1568
# Base64 adds a third. Anthropic takes 5 MB a picture and 100 pictures, Google 20 MB a request.
MOST_BYTES_EACH = 3_500_000
MOST_BYTES = 13_000_000
MOST_PICTURES = 100
LARGEST_FILE = 50_000_000
_ATTACHED_BYTES = 8_000_000  # the rest is for the pictures that the model opens
_FEWEST_BYTES = 30_000  # a picture squeezed into less is no evidence
_MOST_PIXELS = 100_000_000
_SIGNATURES = {
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "JPEG": rb"\xff\xd8\xff",
    "GIF": rb"GIF8[79]a",
    "WEBP": rb"(?s)RIFF....WEBP",
}


class PictureError(ValueError):
    """Why a picture cannot be shown."""


def format_of(data: bytes) -> str | None:
    return next((name for name, start in _SIGNATURES.items() if re.match(start, data)), None)


def media_type(fitted: bytes) -> str:
    return "image/jpeg" if format_of(fitted) == "JPEG" else "image/png"


def fit_attached(images: Sequence[Image]) -> tuple[Image, ...]:
    """The smallest first, so that what they leave of their share goes to the larger ones."""
    fitted, room = list(images), _ATTACHED_BYTES
    by_size = sorted(enumerate(images), key=lambda each: len(each[1].data))
    for done, (index, image) in enumerate(by_size):
        try:
            fitted[index] = image._replace(data=_fit(image.data, room // (len(images) - done)))
        except PictureError as error:
            raise ProviderError(f"the picture {image.name} cannot be sent: {error}") from error
        room -= len(fitted[index].data)
    return tuple(fitted)


class PictureBudget:
    """Each request of a conversation repeats all its pictures, so their sum has a limit."""

    def __init__(self, attached: Sequence[Image]) -> None:
        self._bytes = MOST_BYTES - sum(len(image.data) for image in attached)
        self._pictures = MOST_PICTURES - len(attached)

    def fit(self, data: bytes) -> bytes:
        share = self._bytes // 8  # no picture takes the room of those that follow
        if self._pictures <= 0 or share < _FEWEST_BYTES:
            raise PictureError("this conversation has no room for more pictures")
        fitted = _fit(data, share)
        self._bytes -= len(fitted)
        self._pictures -= 1
        return fitted


def _fit(data: bytes, most_bytes: int) -> bytes:
    """A PNG or a JPEG, the two formats that all providers take. One that fits is left as it is."""
    most_bytes = min(most_bytes, MOST_BYTES_EACH)
    bitmap, is_whole = _decoded(data)
    if is_whole and len(data) <= most_bytes and format_of(data) in ("PNG", "JPEG"):
        return data
    if format_of(data) != "JPEG" and len(png := _encoded(bitmap, "PNG")) <= most_bytes:
        return png
    opaque = bitmap.convert("RGB")
    opaque.paste("white", (0, 0, *bitmap.size))
    opaque.paste(bitmap, mask=bitmap)
    while len(jpeg := _encoded(opaque, "JPEG")) > most_bytes and min(opaque.size) > 1:
        opaque.thumbnail((max(opaque.size) * 3 // 4,) * 2)
    return jpeg


def _decoded(data: bytes) -> tuple["Bitmap", bool]:
    """The first frame in RGBA, upright and scaled; and whether the file shows just that."""
    try:
        from PIL import ExifTags, ImageOps
        from PIL import Image as Pillow
    except ImportError:
        raise PictureError("pictures need Pillow, which comes with mihenk[audit]") from None
    warnings.filterwarnings("ignore", module=r"PIL\.")
    too_large = PictureError(f"it has more than {_MOST_PIXELS:,} pixels")
    try:
        file = Pillow.open(io.BytesIO(data), formats=list(_SIGNATURES))
        if file.width * file.height > _MOST_PIXELS:
            raise Pillow.DecompressionBombError
        is_whole = (
            max(file.size) <= LONGEST_SIDE
            and file.getexif().get(ExifTags.Base.Orientation, 1) == 1
            and not getattr(file, "is_animated", False)
        )
        file.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
        bitmap: Bitmap = file
        ImageOps.exif_transpose(bitmap, in_place=True)
        if bitmap.mode.startswith("I"):  # 16 bits of grey, which converting would clip to white
            bitmap = bitmap.point(lambda value: value / 256)
        bitmap = bitmap.convert("RGBA")
    except Pillow.DecompressionBombError:
        raise too_large from None
    except Exception as error:  # a decoder can raise anything
        raise PictureError("it is a damaged picture") from error
    bitmap.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return bitmap, is_whole


def _encoded(bitmap: "Bitmap", kind: str) -> bytes:
    file = io.BytesIO()
    bitmap.save(file, kind, quality=85, compress_level=3)
    return file.getvalue()
