"""A copy for a model to read: chosen files, with no link, no repository and nothing to run."""

import contextlib
import hashlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from mihenk.checkout import temporary
from mihenk.checkout.cloning import copy_file
from mihenk.text import decode

LARGEST_FILE_BYTES = 2**20
MOST_BYTES = 64 * 2**20
MOST_FILES = 20_000
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


class ReadableCopy:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.evidence: list[str] = []
        self.sources: list[str] = []
        self.too_large: list[str] = []  # source files that were left out for their size

    def holds(self, name: str) -> bool:
        return name in self.evidence or name in self.sources

    def add_evidence(self, name: str, path: Path) -> None:
        copy_file(path, self._place(name))
        self.evidence.append(name)

    def add_sources(self, files: Mapping[str, Path | str], mask: Callable[[str], str]) -> None:
        """Each is a file or a text. Those that come first are kept if there is no room for all."""
        room = MOST_BYTES
        sizes = {
            name: len(source) if isinstance(source, str) else source.stat().st_size
            for name, source in files.items()
        }
        # A large picture is scaled when it is read, but must not crowd the source out.
        for name in sorted(files, key=lambda name: sizes[name] > LARGEST_FILE_BYTES):
            source, size = files[name], sizes[name]
            most = room if name.lower().endswith(_PICTURES) else min(room, LARGEST_FILE_BYTES)
            if size > most or len(self.sources) >= MOST_FILES:
                self.too_large.append(name)
                continue
            content = source.encode() if isinstance(source, str) else source.read_bytes()
            if b"\0" not in content:
                content = mask(decode(content)).encode()
            elif not str(source).lower().endswith(_PICTURES):
                continue  # it can be neither masked nor read
            self._place(name).write_bytes(content)
            self.sources.append(name)
            room -= size

    def fingerprint(self) -> dict[Path, bytes]:
        """Differs after any change to the copy."""
        return {
            path: hashlib.sha256(path.read_bytes()).digest() if path.is_file() else b""
            for path in self.root.rglob("*")
        }

    def _place(self, name: str) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


@contextlib.contextmanager
def readable_copy() -> Iterator[ReadableCopy]:
    """An empty one, to be filled."""
    with temporary.empty_folder(temporary.shared_folder()) as root:
        yield ReadableCopy(root)
