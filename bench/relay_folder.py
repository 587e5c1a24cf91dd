"""The folder in which the relay and those who answer it meet.

QUEUE/ID.json     a Chat Completions request
QUEUE/finished    no more requests will come
answers/ID.json   the assistant's message

ID is a digest of the request, so one that comes again, in any queue, has its answer already.
"""

import hashlib
import json
import os
import tempfile
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]
POLL_SECONDS = 0.2


class Turn(NamedTuple):
    queue: str
    request: Json

    @property
    def id(self) -> str:
        return digest(self.request)

    @property
    def conversation(self) -> str:
        opening = takewhile(lambda message: message["role"] != "assistant", self.messages)
        return digest(list(opening))[:6]

    @property
    def messages(self) -> list[Json]:
        return self.request["messages"]

    @property
    def number(self) -> int:
        return 1 + sum(message["role"] == "assistant" for message in self.messages)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def open(self, queue: str) -> None:
        """What an interrupted run left unanswered is dropped; it comes again if it is needed."""
        (self.path / "answers").mkdir(parents=True, exist_ok=True)
        (self.path / queue).mkdir(exist_ok=True)
        for path in [*self._paths(queue, answered=False), self.path / queue / "finished"]:
            path.unlink(missing_ok=True)

    def queues(self) -> list[str]:
        return sorted(p.name for p in self.path.glob("*") if p.is_dir() and p.name != "answers")

    def finish(self, queue: str) -> None:
        (self.path / queue / "finished").touch()

    def is_finished(self, queue: str) -> bool:
        return (self.path / queue / "finished").exists()

    def ask(self, turn: Turn) -> None:
        save(self.path / turn.queue / f"{turn.id}.json", turn.request)

    def turns(self, queue: str, *, answered: bool) -> list[Turn]:
        return [Turn(queue, json.loads(path.read_bytes())) for path in self._paths(queue, answered)]

    def waiting(self, turn_id: str) -> Turn | None:
        turns = (turn for queue in self.queues() for turn in self.turns(queue, answered=False))
        return next((turn for turn in turns if turn.id == turn_id), None)

    def answer(self, turn: Turn, message: Json) -> None:
        save(self._answer_path(turn.id), message)

    def answer_to(self, turn_id: str) -> Json | None:
        path = self._answer_path(turn_id)
        return json.loads(path.read_bytes()) if path.exists() else None

    def _answer_path(self, turn_id: str) -> Path:
        return self.path / "answers" / f"{turn_id}.json"

    def _paths(self, queue: str, answered: bool) -> list[Path]:
        paths = sorted((self.path / queue).glob("*.json"), key=lambda path: path.stat().st_mtime)
        return [path for path in paths if self._answer_path(path.stem).exists() == answered]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def save(path: Path, value: object) -> None:
    """Whole or not at all, since another process watches for the file."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        json.dump(value, file, indent=1)
    os.replace(file.name, path)
