"""Copying a file, by copy-on-write where the file system has it, as Btrfs, XFS and APFS do."""

import contextlib
import ctypes
import os
import shutil
import sys
import tempfile
from pathlib import Path

_FICLONE = 0x40049409  # from linux/fs.h


def copy_file(source: Path, target: Path) -> None:
    """With its mode and times, which build tools compare."""
    if not _clone(source, target):
        shutil.copyfile(source, target)
    shutil.copystat(source, target)


def can_clone(project: Path, folder: Path) -> bool:
    """Whether the project's files can be copied into the folder without taking any room."""
    samples = (Path(parent, name) for parent, _, names in os.walk(project) for name in names)
    sample = next(filter(Path.is_file, samples), None)
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=folder) as scratch:
        return sample is not None and _clone(sample, Path(scratch, "clone"))
    return False


def _clone(source: Path, target: Path) -> bool:
    if sys.platform == "darwin":
        return not ctypes.CDLL(None).clonefile(bytes(source), bytes(target), 0)
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError), source.open("rb") as old, target.open("wb") as new:
            fcntl.ioctl(new, _FICLONE, old.fileno())
            return True
    return False
