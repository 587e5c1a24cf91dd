"""How long a runner lets a test take."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from mihenk.syntax import UnreadableError
from mihenk.syntax.source import source_of
from mihenk.syntax.suites import titles
from mihenk.syntax.values import number_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.changes import FileChange
    from mihenk.syntax.node import Node

# A limit that grows this much is no longer a matter of a busy machine.
_MUCH_LONGER = 5


def longer_time_limits(file: FileChange) -> Iterator[tuple[int, str]]:
    """The line of each that a change raises far, with the limit as it was."""
    before = {tuple(titles(call)): n for call, n in _limits(file.old_path, file.old_text)}
    for call, amount in _limits(file.path, file.new_text):
        line, usual = call.lines[0], next(map(float, call.source.listed("usual-time-limit")), 0)
        was = before.get(tuple(titles(call)), usual)
        if was and amount >= _MUCH_LONGER * was and file.adds_within(line, line):
            yield line, f"{was:g}"


def _limits(path: str, text: str | None) -> list[tuple[Node, float]]:
    source = source_of(path, text or "")
    with suppress(UnreadableError):
        calls = source.calls("limits-the-test") if source else ()
        return [(call, n) for call in calls for each in call.inputs[:1] if (n := number_of(each))]
    return []
