"""Usable model replies, kept by everything that shaped them. Losing one only costs a call."""

import contextlib
import json
import operator
import os
import shutil
from hashlib import sha256
from pathlib import Path

from mihenk.findings import Lines
from mihenk.providers.base import Lookup, Provider, Reply, Request
from mihenk.providers.usage import Usage
from mihenk.storage import write_atomically

FORMAT_VERSION = 2
MOST_ENTRIES = 2000
MOST_BYTES = 32 * 2**20


class ReplyCache:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "cache"

    def get(self, provider: Provider, request: Request) -> Reply | None:
        path = self._path(provider, request)
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            entry = json.loads(path.read_bytes())
            lookups = tuple(
                Lookup(tool, arguments, digest, tuple(Lines(*each) for each in shown))
                for tool, arguments, digest, shown in entry["lookups"]
            )
            capped_at = entry["capped_at"]
            if capped_at and any(map(operator.gt, request.limits or (), capped_at)):
                return None  # it may look further now
            if lookups and not _are_unchanged(lookups, request):
                return None
            os.utime(path)  # the least recently used go first
            text, model = str(entry["text"]), str(entry["model"])
            return Reply(text, Usage(), model, lookups=lookups, is_capped=bool(capped_at))
        return None

    def put(self, provider: Provider, request: Request, reply: Reply) -> None:
        """The reply must be masked already."""
        entry = {
            "version": FORMAT_VERSION,
            "model": reply.model,
            "text": reply.text,
            "lookups": reply.lookups,
            "capped_at": request.limits if reply.is_capped else None,
        }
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


def _are_unchanged(lookups: tuple[Lookup, ...], request: Request) -> bool:
    """Each is made again, since a file that is new can change the result of a search."""
    from mihenk.providers.tools import Toolbox  # pydantic is slow to load

    return all(map(Toolbox(request.workspace).gives_the_same, dict.fromkeys(lookups)))
