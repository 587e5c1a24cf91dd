"""An audit's frames, encoded so that a report can carry them inside itself."""

import base64
import io
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mihenk.audit.results import Audit
from mihenk.browser.evidence import Evidence, KeyFrame, Move
from mihenk.secrets import mask
from mihenk.text import decode

_THUMBNAIL = (560, 560)
_JPEG_QUALITY = 82


class Shot(NamedTuple):
    id: str  # unique in the report
    frame: KeyFrame
    capture: Evidence
    is_timed: bool  # False for a part of the whole page, and in a scenario that takes no time
    moves: list[Move]
    size: tuple[int, int]
    thumbnail: str  # a data address, as `full` is
    full: str


class Pictures:
    """Those of one audit, whose evidence is in `folder`. `key` tells it from others on a page."""

    outline_ms = 120  # a shift takes no time, so its outlines stay this long for the eye to find

    def __init__(self, audit: Audit, folder: Path, key: str) -> None:
        self._folder, self._key = folder, key
        self._frames = {
            frame.name: (frame, capture)
            for capture in audit.captures
            for frame in (*capture.frames, *capture.page_parts)
        }
        texts = (name for each in audit.captures for name in (each.facts, *each.page_texts))
        self._text_ids = {name: f"{key}-text-{n}" for n, name in enumerate(texts)}
        self._shots: dict[str, Shot] = {}

    def shots(self, names: Iterable[str]) -> list[Shot]:
        """The key frames among these names of evidence, in order of time."""
        wanted = set(names)
        return [self._shot(name) for name in self._frames if name in wanted]

    def other_files(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in self._frames]

    def film(self, capture: Evidence) -> list[tuple[int, str]]:
        return [(f.time_ms, _address(self._file(f.name).read_bytes())) for f in capture.film]

    def text(self, name: str) -> str:
        return mask(decode(self._file(name).read_bytes()))

    def text_id(self, name: str) -> str | None:
        """Where in the report this file is shown, if it is a scenario's facts or page text."""
        return self._text_ids.get(name)

    def _file(self, name: str) -> Path:
        """The audit is masked, so a name in it may differ from the one on disk."""
        folder = self._folder
        if (folder / name).exists():
            return folder / name
        files = (file for file in folder.rglob("*") if mask(str(file.relative_to(folder))) == name)
        return next(files, folder / name)

    def _shot(self, name: str) -> Shot:
        if name not in self._shots:
            frame, capture = self._frames[name]
            is_timed = frame in capture.frames and capture.frames[-1].time_ms > 0
            # The first frame is from before the action, though a shift may have the same time.
            shifts = capture.shifts if frame in capture.frames[1:] else ()
            ages = ((frame.time_ms - shift.time_ms, shift.moves) for shift in shifts)
            self._shots[name] = Shot(
                f"{self._key}-frame-{len(self._shots)}",
                frame,
                capture,
                is_timed,
                [move for age, moves in ages if 0 <= age <= self.outline_ms for move in moves],
                *_as_jpegs(self._file(name)),
            )
        return self._shots[name]


def _as_jpegs(png: Path) -> tuple[tuple[int, int], str, str]:
    from PIL import Image  # a rubric with no page works without the audit extra

    full, small = io.BytesIO(), io.BytesIO()
    with Image.open(png) as opened:
        image = opened.convert("RGB")
    image.save(full, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    size = image.size
    image.thumbnail(_THUMBNAIL)
    image.save(small, "JPEG", quality=_JPEG_QUALITY)
    return size, _address(small.getvalue()), _address(full.getvalue())


def _address(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
