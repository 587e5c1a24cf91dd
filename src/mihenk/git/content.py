"""Reading files from git's objects and from disk, never more than a limit of each."""

import os
import stat
import subprocess
from pathlib import Path
from typing import NamedTuple

from mihenk.git.repository import GIT, NO_HOOKS, Repository
from mihenk.text import decode

MAX_FILE_BYTES = 10 * 2**20
_SAMPLE_BYTES = 8000


class Content(NamedTuple):
    data: bytes  # only the start of a file that is over the limit
    size: int

    @property
    def is_whole(self) -> bool:
        return self.size <= MAX_FILE_BYTES

    @property
    def is_binary(self) -> bool:
        """Git's test is one NUL byte; here a stray one does not hide a source file."""
        sample = self.data[:_SAMPLE_BYTES]
        if b"\0" not in sample:
            return False
        text = decode(sample)
        return 10 * (text.count("\0") + text.count("\ufffd")) > len(text)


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
        return Content(file.read(_bytes_to_read(status.st_size)), status.st_size)


class Blobs:
    """One `git cat-file`, started on first use, that serves every read."""

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "Blobs":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def read(self, name: str) -> Content | None:
        """The blob with this id, or at `REVISION:PATH`; None if there is none."""
        if "\n" in name or name.endswith("\r"):  # the batch protocol is one name a line
            blob = self.repo.resolve(name)
            return self.read(blob) if blob else None
        child = self._child = self._child or self._start()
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
        content = Content(child.stdout.read(_bytes_to_read(size)), size)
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

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [*GIT, *NO_HOOKS, "cat-file", "--batch"],
            cwd=self.repo.root,
            env=self.repo.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
