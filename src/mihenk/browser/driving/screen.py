"""Pictures of the screen's own size, whatever the device's pixel ratio."""

import io

from PIL import Image

from mihenk.browser.pictures import Picture
from mihenk.browser.plan import Viewport


def at_screen_size(picture: Picture, window: Viewport, screen: Viewport) -> Picture:
    """A pop-up window that is smaller than the screen stands in its top left corner."""
    if picture.width == window.width and window == screen:
        return picture
    image = Image.new("RGB", screen, "gray")
    image.paste(picture.image.resize(window, Image.Resampling.BOX))
    return _encoded(image)


def blank_picture(screen: Viewport) -> Picture:
    return _encoded(Image.new("RGB", screen, "gray"))


def _encoded(image: Image.Image) -> Picture:
    png = io.BytesIO()
    image.save(png, "png", compress_level=1)
    return Picture(png.getvalue())
