"""Choosing the few frames that tell a recording's story, with no selector to help."""

from collections.abc import Iterator

import numpy as np

from mihenk.browser.measuring.checks.crossfade import PEAK
from mihenk.browser.measuring.checks.result import Shown
from mihenk.browser.measuring.content_change import ContentChange
from mihenk.browser.pictures import edges
from mihenk.browser.recording.recording import Frame, Recording

_NEW_STATE = 0.03  # of the pixels: a spinner that turns starts no new state
_FEWEST_PASSING = 3  # pixels of a thumbnail
_MOST_STATES = 3
_ENOUGH = 3


def choose(recording: Recording) -> list[Shown]:
    """The most telling first. A frame may be named twice."""
    during = recording.frames[1:-1]
    if not during or not recording.changed:
        return []
    states = _states(recording)
    chosen = [*_peak(recording), *_emptiest(recording), *_held(recording, states)]
    for shift in sorted(recording.shifts, key=lambda each: -each.score)[:1]:
        chosen.append(
            Shown(recording.frame_at(shift.time_ms), "just after the largest layout shift")
        )
    if len({each.frame for each in chosen}) < _ENOUGH:
        on_the_way = [state[0] for state in states[1:-1]]
        stride = -(-len(on_the_way) // _ENOUGH) or 1
        chosen += [Shown(frame, "on the way") for frame in on_the_way[stride // 2 :: stride]]
    return chosen


def _peak(recording: Recording) -> Iterator[Shown]:
    changed = recording.change(recording.before, recording.after)
    change = ContentChange(recording, changed) if changed.any() else None
    if change and change.has_content and change.peak:
        yield Shown(change.peak, PEAK)


def _emptiest(recording: Recording) -> Iterator[Shown]:
    detail = [float(np.abs(edges(frame.picture.thumbnail)).sum()) for frame in recording.frames]
    if min(detail) < 0.97 * min(detail[0], detail[-1]):
        yield Shown(recording.frames[int(np.argmin(detail))], "the emptiest moment")


def _held(recording: Recording, states: list[list[Frame]]) -> Iterator[Shown]:
    """Of each longer state, the frame with most that is neither there before nor there after."""
    lengths = {frame: span.length_ms for frame, span in recording.spans()}
    longest = sorted(states, key=lambda state: -sum(map(lengths.__getitem__, state)))
    held = [state for state in longest if sum(map(lengths.__getitem__, state)) >= 50]
    for state in held[:_MOST_STATES]:
        passing = {
            frame: _passing(recording, frame, state[0] is recording.before) for frame in state
        }
        frame = max(
            state, key=lambda each: (passing[each] >= 0.8 * max(passing.values()), lengths[each])
        )
        if passing[frame] >= _FEWEST_PASSING:
            yield Shown(frame, "a passing state, such as a wait")


def _passing(recording: Recording, frame: Frame, is_early: bool) -> int:
    since, until = (recording.change(frame, end) for end in (recording.before, recording.after))
    # Over the old content a loader may by chance have the colour that is there in the end.
    return int((since if is_early else since & until).sum())


def _states(recording: Recording) -> list[list[Frame]]:
    """Runs of frames that differ from their first only by small things."""
    states = [[recording.before]]
    for frame in recording.frames[1:]:
        if recording.change(states[-1][0], frame).mean() > _NEW_STATE:
            states.append([])
        states[-1].append(frame)
    return states
