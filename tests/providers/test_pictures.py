"""Pictures on their way to a model, attached or opened with Read."""

import json
import struct
import sys
import zlib

import pytest

from mihenk.providers.base import Image, ProviderError, Request, Workspace
from mihenk.providers.registry import connect
from mihenk.providers.tools import Toolbox
from tests.support.model_standin import API_PROVIDERS, Call
from tests.support.pictures import opened, picture


@pytest.fixture
def read(tmp_path):
    box = Toolbox(Workspace(tmp_path))

    def read(data):
        (tmp_path / "file").write_bytes(data)
        return box.use("Read", json.dumps({"file_path": "file"}))

    return read


def claiming(width, height):
    """A small PNG whose header gives this size."""
    png = picture()
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.parametrize("name", API_PROVIDERS)
def test_attached_and_opened_pictures_are_scaled_alike(standin, name, tmp_path):
    tall = picture((90, 9000))
    (tmp_path / "page.png").write_bytes(tall)
    standin.answer(Call("Read", file_path="page.png"), "Seen.")
    request = Request("", "Go", images=(Image("a.png", tall),), workspace=Workspace(tmp_path))
    connect(standin.settings(name)).ask(request)
    assert [opened(data).size for data in standin.requests[-1].images] == [(16, 1568)] * 2


@pytest.mark.parametrize(
    ("data", "kind", "size"),
    [
        (picture(kind="GIF"), "PNG", (8, 8)),
        (picture(kind="WEBP"), "PNG", (8, 8)),
        (picture(kind="GIF", append_images=[opened(picture(colour="blue"))]), "PNG", (8, 8)),
        (picture((4000, 40), "JPEG"), "JPEG", (1568, 16)),
        (picture((20_000, 1)), "PNG", (1568, 1)),
    ],
    ids=["gif", "webp", "animated", "wide", "line"],
)
def test_every_format_becomes_one_that_all_providers_take(read, data, kind, size):
    shown = opened(read(data))
    assert (shown.format, shown.size) == (kind, size)
    assert shown.convert("RGB").getpixel((0, 0)) == pytest.approx((255, 0, 0), abs=5)


def test_a_photo_is_turned_upright_and_deep_grey_stays_grey(read):
    exif = opened(picture()).getexif()
    exif[0x0112] = 6
    assert opened(read(picture((20, 10), "JPEG", exif=exif))).size == (10, 20)
    grey = opened(read(picture((2000, 2), mode="I;16", colour=0x8000)))
    assert grey.convert("L").getpixel((0, 0)) == 128


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (picture((64, 64), colour="noise")[:-500], "damaged"),
        (picture((64, 64), "JPEG", "noise")[:-500], "damaged"),
        (b"GIF89a", "damaged"),
        (claiming(11_000, 11_000), "pixels"),
        (claiming(900_000, 900_000), "pixels"),
    ],
    ids=["png", "jpeg", "gif", "huge", "vast"],
)
def test_a_picture_that_cannot_be_shown_is_never_sent(standin, read, data, words, recwarn):
    assert words in read(data)
    with pytest.raises(ProviderError, match=f"a.png cannot be sent.*{words}"):
        connect(standin.settings()).ask(Request("", "Go", images=(Image("a.png", data),)))
    assert not recwarn


def test_a_whole_conversation_stays_within_the_size_of_a_request(standin, tmp_path):
    heavy = picture((700, 700), "JPEG", "noise", quality=100)
    (tmp_path / "a.png").write_bytes(heavy)
    standin.answer([Call("Read", file_path="a.png")] * 40, "Seen.")
    images = (Image("a.png", heavy),) * 8
    connect(standin.settings()).ask(Request("", "Go", None, images, Workspace(tmp_path)))
    last = standin.requests[-1]
    assert len(last.raw) < 20_000_000
    assert len(last.images) > 8 + 20


def test_a_conversation_holds_no_more_pictures_than_a_request_may(read):
    results = [read(picture()) for _ in range(101)]
    assert results[99] == picture()
    assert "no room for more pictures" in results[100]


def test_without_pillow_the_model_is_told_what_is_missing(read, monkeypatch):
    data = picture()
    monkeypatch.setitem(sys.modules, "PIL", None)
    assert "mihenk[audit]" in read(data)
