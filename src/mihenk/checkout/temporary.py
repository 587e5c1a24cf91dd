"""Private folders for copies, which are removed however mihenk ends."""

import contextlib
import fcntl
import itertools
import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from mihenk import process
from mihenk.checkout import folders
from mihenk.checkout.cloning import can_clone
from mihenk.errors import MihenkError
from mihenk.storage import cache_folder

# A test may have left a folder read-only, or may still be writing. Links are never followed.
_REMOVE_AT_END = 'read _; rm -rf "$0" || { chmod -R u+rwx "$0"; rm -rf "$0"; }'


def shared_folder() -> Path:
    """This user's folder for copies, and for the compilers' caches that outlast them."""
    folder = Path(tempfile.gettempdir()).resolve() / f"mihenk-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.is_symlink() or folder.stat().st_uid != os.getuid():
        raise MihenkError(f"{folder} belongs to someone else", "Set TMPDIR to another folder.")
    return folder


@cache
def _cloning_folder(project: Path) -> Path | None:
    """Copy-on-write needs the project's own file system, which the temporary folder seldom is."""
    folder = cache_folder() / "copies"
    with contextlib.suppress(OSError):
        if shared_folder().stat().st_dev != project.stat().st_dev:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return folder.resolve() if can_clone(project, folder) else None
    return None


def folder_for_copies(project: Path) -> Path:
    return _cloning_folder(project) or shared_folder()


@contextlib.contextmanager
def empty_folder(parent: Path) -> Iterator[Path]:
    """Its path is used again by later runs, because compilers' caches are keyed by path."""
    for number in itertools.count():
        folder = parent / str(number)
        with open(f"{folder}.lock", "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            folders.remove(folder)
            folder.mkdir()
            # Its input ends when mihenk does, by `kill -9` too, and it holds the lock till done.
            remover = subprocess.Popen(
                ["/bin/sh", "-c", _REMOVE_AT_END, folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[lock.fileno()],
                start_new_session=True,
            )
            with remover, process.ending_daemons_in(folder):
                yield folder
            return
