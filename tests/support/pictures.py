"""Real picture files for tests."""

import io
import random

from PIL import Image


def picture(size=(8, 8), kind="PNG", colour="red", mode="RGB", **options):
    """`colour` may be "noise", which no format compresses."""
    if colour == "noise":
        image = Image.frombytes("RGB", size, random.Random(1).randbytes(size[0] * size[1] * 3))
    else:
        image = Image.new(mode, size, colour)
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))
