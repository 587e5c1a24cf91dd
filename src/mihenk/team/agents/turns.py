"""What is remembered of an agent's turn, from one of its hooks to the next."""

import contextlib
import json
import os
import time
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from mihenk.git import history
from mihenk.git.repository import Repository
from mihenk.storage import write_atomically
from mihenk.team.agents import index_flags
from mihenk.team.agents.ignored import outside_patterns

_VERSION = 3
_KEPT_SECONDS = 30 * 86400


class Turn(NamedTuple):
    # What there was when it began, or when the agent was last let go. None if no hook saw either.
    tips: list[str] | None = None
    excludes: str | None = None  # the ignore patterns then that were not the project's
    head: str | None = None
    flagged: index_flags.Flagged | None = None
    rounds: int = 0  # how often the agent was sent back
    findings: list[str] | None = None  # the fingerprints that it was last sent back with
    is_over: bool = False


class Turns:
    """The turns of one session, as one installed hook sees them."""

    def __init__(self, repo: Repository, hook: str, session: str) -> None:
        name = sha256(f"{hook} {session}".encode(errors="replace")).hexdigest()[:16]
        self._repo, self._file = repo, repo.data_dir / "stops" / name

    def begin(self) -> None:
        """A turn that has not ended goes on: its prompt is our own answer, or it was cut short."""
        turn = self.read()
        if turn.tips is None or turn.is_over:
            self.save(self._from_now(Turn()))
            _prune(self._file.parent)

    def end(self, turn: Turn) -> None:
        """Another hook or a background task can set the agent to work again, with no prompt."""
        self.save(self._from_now(turn)._replace(is_over=True))

    def _from_now(self, turn: Turn) -> Turn:
        return turn._replace(
            tips=history.tips(self._repo),
            excludes=outside_patterns(self._repo),
            head=self._repo.resolve("HEAD"),
            flagged=index_flags.flagged(self._repo),
        )

    def read(self) -> Turn:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            fields = json.loads(self._file.read_bytes())
            if fields.pop("version") == _VERSION:
                return Turn(**fields)
        return Turn()

    def save(self, turn: Turn) -> bool:
        with contextlib.suppress(OSError):
            write_atomically(self._file, json.dumps({"version": _VERSION, **turn._asdict()}))
            return True
        return False


def _prune(folder: Path) -> None:
    with contextlib.suppress(OSError):
        for entry in list(os.scandir(folder)):
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                os.unlink(entry)
