"""Taking stock of a folder's files, and removing all but some. Links are never followed."""

import os
import stat
from collections.abc import Container, Iterator
from pathlib import Path

FOLDER, OTHER = "folder", "other"


def stamp(status: os.stat_result) -> str:
    """A text that any change to the file alters, since no program can set its change time."""
    if stat.S_ISDIR(status.st_mode):
        return FOLDER
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
        return OTHER
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def stamps(root: Path, skipped: Container[str] = ()) -> dict[str, str]:
    return {name: stamp(status) for name, status in _walk(root, skipped)}


def is_file(stamp: str | None) -> bool:
    """Or a link: something that git can hold."""
    return stamp not in (None, FOLDER, OTHER)


def sweep(root: Path, kept: Container[str] = ()) -> None:
    """Remove what is not kept. A folder stays for as long as it holds something that is."""
    for name, status in reversed(list(_walk(root, ()))):
        if name in kept:
            continue
        if not stat.S_ISDIR(status.st_mode):
            os.unlink(root / name)
        elif not os.listdir(root / name):
            os.rmdir(root / name)


def remove(path: Path) -> None:
    """Unlike `shutil.rmtree`, this takes anything or nothing, read-only folders included."""
    if path.is_dir() and not path.is_symlink():
        sweep(path)
        path.rmdir()
    else:
        path.unlink(missing_ok=True)


def _walk(root: Path, skipped: Container[str]) -> Iterator[tuple[str, os.stat_result]]:
    """Each folder comes before what it holds."""
    pending = [""]
    while pending:
        folder = pending.pop()
        if not os.access(root / folder, os.R_OK | os.W_OK | os.X_OK):  # as Go leaves its modules
            (root / folder).chmod(0o755)
        for entry in list(os.scandir(root / folder)):
            if (name := folder + entry.name) not in skipped:
                status = entry.stat(follow_symlinks=False)
                yield name, status
                if stat.S_ISDIR(status.st_mode):
                    pending.append(f"{name}/")
