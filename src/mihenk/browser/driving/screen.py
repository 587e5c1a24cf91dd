"""Pictures of the screen's own size, whatever the device's pixel ratio."""

import io

from PIL import Image

from mihenk.browser.pictures import Picture
from mihenk.browser.plan import Viewport


def at_screen_size(picture: Picture, screen: Viewport) -> Picture:
    if picture.width == screen.width:
        return picture
    return _encoded(picture.image.resize(screen, Image.Resampling.BOX))


def blank_picture(screen: Viewport) -> Picture:
    return _encoded(Image.new("RGB", screen, "gray"))


def _encoded(image: Image.Image) -> Picture:
    png = io.BytesIO()
    image.save(png, "png", compress_level=1)
    return Picture(png.getvalue())
