"""What is asked of `prove`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from mihenk.runners.model import Conditions


class Options(NamedTuple):
    runs: int | None = None
    max_seconds: float | None = None  # for all the tests together
    command: str | None = None
    shard: tuple[int, int] = (1, 1)
    replay: Conditions | None = None
    folder: str = ""  # the user's, from the root
    copy: Sequence[str] = ()  # paths from that folder, which the copy must hold at any size
    progress: Callable[[str], None] = lambda _message: None
    hunts: bool = False  # through whole suites, of which the names are files and folders
    history: Sequence[Path] = ()  # JUnit reports, or folders of them
