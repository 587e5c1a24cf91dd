"""Reading files from git's objects and from disk, never more than a limit of each."""

import codecs
import os
import stat
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mihenk.git.repository import GIT, NO_HOOKS, GitError, Repository
from mihenk.text import decode

MAX_FILE_BYTES = 10 * 2**20
_SAMPLE_BYTES = 8000
_CHUNK_BYTES = 2**20
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Content(NamedTuple):
    data: bytes  # only the start of a file that is over the limit
    size: int
    stream: Callable[[], Iterator[bytes]]  # reads it again, to its end

    @property
    def is_whole(self) -> bool:
        return self.size <= MAX_FILE_BYTES

    @property
    def is_binary(self) -> bool:
        """Git's test is one NUL byte; here a stray one does not hide a source file."""
        sample = self.data[:_SAMPLE_BYTES]
        return b"\0" in sample and not _is_text(sample)

    @property
    def is_wide_text(self) -> bool:
        """Whether a binary file is text with NUL bytes between its characters, as UTF-16 is."""
        sample = self.data[:_SAMPLE_BYTES]
        return sample.startswith(_WIDE_MARKS) or _is_text(sample.replace(b"\0", b""))

    @property
    def text(self) -> str:
        """With line feeds, also where the lines end in carriage returns alone."""
        text = decode(self.data)
        has_old_ends = "\r" in text and text.count("\r") > text.count("\n")
        return text.replace("\r", "\n") if has_old_ends else text

    def chunks(self) -> Iterator[bytes]:
        """All of it, however large."""
        return iter([self.data]) if self.is_whole else self.stream()


def _is_text(sample: bytes) -> bool:
    text = decode(sample)
    return 10 * (text.count("\0") + text.count("\ufffd")) <= len(text)


def _bytes_to_read(size: int) -> int:
    return size if size <= MAX_FILE_BYTES else _SAMPLE_BYTES


def read_file(path: Path) -> Content | None:
    """A regular file. Links are not followed: a repository could point one at anything."""
    try:
        status = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    with path.open("rb") as file:
        data = file.read(_bytes_to_read(status.st_size))
    return Content(data, status.st_size, partial(_file_chunks, path))


def _file_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _CHUNK_BYTES), b"")


class Blobs:
    """One `git cat-file`, started on first use, that serves every read."""

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "Blobs":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def start(self) -> subprocess.Popen[bytes]:
        """Whoever is sure to read calls this early, and git gets ready meanwhile."""
        self._child = self._child or self._start("--batch")
        return self._child

    def read(self, name: str) -> Content | None:
        """The blob with this id, or at `REVISION:PATH`; None if there is none."""
        if "\n" in name or name.endswith("\r"):  # the batch protocol is one name a line
            blob = self.repo.resolve(name)
            return self.read(blob) if blob else None
        child = self.start()
        assert child.stdin
        assert child.stdout
        child.stdin.write(os.fsencode(name) + b"\n")
        child.stdin.flush()
        header = child.stdout.readline().split()
        if not header:  # git gave up, as it does on a path that leaves the repository
            self.close()
        if not header or not header[-1].isdigit():
            return None
        size = int(header[-1])
        data = child.stdout.read(_bytes_to_read(size))
        content = Content(data, size, partial(self._chunks, header[0].decode()))
        if content.is_whole:
            child.stdout.read(1)
        else:
            self.close()  # cheaper than draining the rest
        return content if header[-2] == b"blob" else None

    def close(self) -> None:
        if self._child:
            with self._child:
                self._child.kill()
            self._child = None

    def _chunks(self, blob: str) -> Iterator[bytes]:
        with self._start("blob", blob) as child:
            assert child.stdout
            yield from iter(partial(child.stdout.read, _CHUNK_BYTES), b"")
        if child.returncode:
            raise GitError(f"git could not read the object {blob}", "Run `git fsck`.")

    def _start(self, *args: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [*GIT, *NO_HOOKS, "cat-file", *args],
            cwd=self.repo.root,
            env=self.repo.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
