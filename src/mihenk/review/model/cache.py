"""Usable model replies, kept by everything that shaped them. Losing one only costs a call."""

import contextlib
import json
import os
import shutil
from hashlib import sha256
from pathlib import Path

from mihenk.providers.base import Provider, Reply, Request, Usage
from mihenk.storage import write_atomically

FORMAT_VERSION = 1
MOST_ENTRIES = 2000
MOST_BYTES = 32 * 2**20


class ReplyCache:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "cache"

    def get(self, provider: Provider, request: Request) -> Reply | None:
        path = self._path(provider, request)
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            entry = json.loads(path.read_bytes())
            os.utime(path)  # the least recently used go first
            return Reply(str(entry["text"]), Usage(), str(entry["model"]))
        return None

    def put(self, provider: Provider, request: Request, reply: Reply) -> None:
        """The reply must be masked already."""
        entry = {"version": FORMAT_VERSION, "model": reply.model, "text": reply.text}
        with contextlib.suppress(OSError):  # a read-only repository can still be reviewed
            write_atomically(self._path(provider, request), json.dumps(entry), private=True)

    def prune(self) -> None:
        with contextlib.suppress(OSError):  # another review may be pruning too
            entries = [(path.stat(), path) for path in self._folder.iterdir()]
            total = 0
            entries.sort(key=lambda entry: entry[0].st_mtime_ns, reverse=True)
            for rank, (status, path) in enumerate(entries):
                total += status.st_size
                if rank >= MOST_ENTRIES or total > MOST_BYTES:
                    path.unlink()

    def clear(self) -> int:
        """Returns how many replies there were."""
        entries = len(list(self._folder.glob("*.json")))
        if self._folder.exists():
            shutil.rmtree(self._folder)
        return entries

    def _path(self, provider: Provider, request: Request) -> Path:
        shaping = (
            *(FORMAT_VERSION, provider.name, provider.model, provider.endpoint),
            *(provider.context_tokens, request.system, request.prompt, request.schema),
        )
        return self._folder / f"{sha256(json.dumps(shaping).encode()).hexdigest()}.json"
