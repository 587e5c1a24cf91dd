"""Bring a device's screenshots to one pixel for each CSS pixel, which boxes are measured in."""

import io

from PIL import Image

from mihenk.browser.evidence import Box
from mihenk.browser.pictures import Picture

Size = tuple[int, int]
_OFF_SCREEN = "gray"


def in_css_pixels(picture: Picture, screen: Box, size: Size | None) -> Picture:
    """`screen` is the part of the viewport that it shows: a phone zooms out, and pans."""
    shown = (round(screen.width), round(screen.height))
    corner = (round(screen.x), round(screen.y))
    size = size or (corner[0] + shown[0], corner[1] + shown[1])
    if picture.image.size == shown == size and corner == (0, 0):
        return picture
    return _on_canvas(picture.image.resize(shown, Image.Resampling.BILINEAR), corner, size)


def cut_or_padded(picture: Picture, size: Size) -> Picture:
    return picture if picture.image.size == size else _on_canvas(picture.image, (0, 0), size)


def blank_picture(size: Size) -> Picture:
    return _on_canvas(Image.new("RGB", size, _OFF_SCREEN), (0, 0), size)


def _on_canvas(image: Image.Image, corner: Size, size: Size) -> Picture:
    canvas, png = Image.new("RGB", size, _OFF_SCREEN), io.BytesIO()
    canvas.paste(image, corner)
    canvas.save(png, "png", compress_level=1)
    return Picture(png.getvalue())
