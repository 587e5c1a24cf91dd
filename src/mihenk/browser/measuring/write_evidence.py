"""From a recording to its evidence: the measurements, and the files that bear them out."""

import dataclasses
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from mihenk.browser.evidence import Evidence, FilmFrame, KeyFrame, Measurement, Shift
from mihenk.browser.measuring import checks, key_frames
from mihenk.browser.measuring.checks.result import Shown
from mihenk.browser.measuring.facts import facts_of
from mihenk.browser.pictures import Picture
from mihenk.browser.recording.recording import Frame, Recording
from mihenk.text import shorten

_MOST_DURING = 8
_LONGEST_SIDE = 1568  # models scale a larger image down, or refuse it
_MOST_FILM_FRAMES = 90
_FILM_WIDTH = 640
_LONGEST_REASON = 600
_LONGEST_TEXT = 1_000_000


def write_evidence(recording: Recording, folder: Path, mask: Callable[[str], str]) -> Evidence:
    """`mask` must be one for output: a page may show any value that its server could read."""
    scenario = recording.scenario
    results = [checks.measure(recording, check) for check in scenario.checks]
    shutil.rmtree(folder / scenario.name / "film", ignore_errors=True)
    (folder / scenario.name / "film").mkdir(parents=True)
    cited = [each for result in results for each in result.shown]
    frames = _write_key_frames(recording, cited, folder, mask)
    facts = f"{scenario.name}/facts.json"
    measurements = tuple(
        Measurement(
            check,
            result.outcome,
            shorten(mask(result.reason), _LONGEST_REASON),
            tuple(dict.fromkeys(frames[each.frame].name for each in result.shown)) or (facts,),
            result.figure,
        )
        for check, result in zip(scenario.checks, results, strict=True)
    )
    written = facts_of(recording, list(frames.values()), measurements, mask)
    (folder / facts).write_text(json.dumps(written, indent=1) + "\n")
    return Evidence(
        scenario=scenario.name,
        viewport=scenario.viewport,
        duration_ms=round(recording.duration_ms),
        frames=tuple(frames.values()),
        facts=facts,
        film=tuple(_write_film(recording, folder)),
        shifts=tuple(_masked(shift, mask) for shift in recording.shifts),
        measurements=measurements,
        fault=mask(recording.fault),
        page_parts=tuple(_write_parts(recording, folder)),
        page_texts=tuple(_write_texts(recording, folder, mask)),
    )


def _write_key_frames(
    recording: Recording, cited: Sequence[Shown], folder: Path, mask: Callable[[str], str]
) -> dict[Frame, KeyFrame]:
    """Every frame that a check cites, and as many others as there is room for."""
    whys = {recording.before: ["before the action"], recording.after: ["the settled page"]}
    for number, (frame, why) in enumerate([*cited, *key_frames.choose(recording)]):
        if number < len(cited) or frame in whys or len(whys) < _MOST_DURING + 2:
            whys.setdefault(frame, []).append(why)
    in_order = [frame for frame in recording.frames if frame in whys]
    names = ["before", *(f"during-{n}" for n in range(1, len(in_order) - 1)), "after"]
    scrolled = [frame for frame in whys if frame not in in_order]  # to a fault out of view
    in_order[-1:-1] = scrolled
    names[-1:-1] = (f"scrolled-{n}" for n in range(1, len(scrolled) + 1))
    written = {}
    for frame, name in zip(in_order, names, strict=True):
        why = mask("; ".join(dict.fromkeys(filter(None, whys[frame]))))
        written[frame] = KeyFrame(
            f"{recording.scenario.name}/{name}.png", round(frame.time_ms), why
        )
        _write_png(frame.picture, folder / written[frame].name)
    return written


def _write_parts(recording: Recording, folder: Path) -> Iterator[KeyFrame]:
    if not (content := recording.content):
        return
    height, covered = content.scroll.height, 0.0
    whole = f"of {content.scroll.reach + height:.0f}"
    for number, (offset, picture) in enumerate(content.parts, 1):
        gap = f"; no part shows {covered:.0f} to {offset:.0f} px" if offset > covered + 1 else ""
        covered = offset + height
        name = f"{recording.scenario.name}/page-{number}.png"
        _write_png(picture, folder / name)
        why = f"from {offset:.0f} to {covered:.0f} px {whole}{gap}"
        yield KeyFrame(name, round(recording.duration_ms), why)


def _write_texts(recording: Recording, folder: Path, mask: Callable[[str], str]) -> Iterator[str]:
    content = recording.content
    for kind, text in (("text", content.text), ("aria", content.aria)) if content else ():
        name = f"{recording.scenario.name}/page-{kind}.txt"
        shown = shorten(mask(text), _LONGEST_TEXT)
        (folder / name).write_text(f"{shown}\n", encoding="utf-8", errors="replace")
        yield name


def _write_png(picture: Picture, path: Path) -> None:
    image = picture.image.copy()
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.save(path, compress_level=3)


def _write_film(recording: Recording, folder: Path) -> Iterator[FilmFrame]:
    frames = recording.frames[:1]
    for frame in recording.frames[1:]:
        if frame.picture.differs(frames[-1].picture).any():
            frames.append(frame)
    if len(frames) > _MOST_FILM_FRAMES:
        # Those that change most are kept, so that a flash outlasts a spinner's turns.
        steps = zip(frames[1:], frames, strict=False)
        sizes = {frame: frame.picture.differs(last.picture).sum() for frame, last in steps}
        kept = {
            frames[0],
            frames[-1],
            *sorted(sizes, key=sizes.__getitem__)[2 - _MOST_FILM_FRAMES :],
        }
        frames = [frame for frame in frames if frame in kept]
    for number, frame in enumerate(frames):
        name = f"{recording.scenario.name}/film/{number:03}.jpg"
        image = frame.picture.image
        image.reduce(-(-image.width // _FILM_WIDTH)).save(folder / name, quality=70)
        yield FilmFrame(name, round(frame.time_ms))


def _masked(shift: Shift, mask: Callable[[str], str]) -> Shift:
    moves = (dataclasses.replace(move, element=mask(move.element)) for move in shift.moves)
    return dataclasses.replace(shift, moves=tuple(moves))
