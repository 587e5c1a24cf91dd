"""Where mihenk keeps a user's files, and how it writes them."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from mihenk.errors import MihenkError

_LOCK_SECONDS = 30


def _user_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default) / "mihenk"


def config_folder() -> Path:
    return _user_folder("XDG_CONFIG_HOME", ".config")


def cache_folder() -> Path:
    return _user_folder("XDG_CACHE_HOME", ".cache")


def state_folder() -> Path:
    return _user_folder("XDG_STATE_HOME", ".local/state")


def write_atomically(path: Path, text: str, *, private: bool = False) -> None:
    """Replace the file in one step, so that a crash leaves the old text or the new."""
    _replace(path, text, 0o600 if private else 0o644)


def rewrite(path: Path, text: str, *, new_mode: int = 0o644) -> None:
    """Write a file of the user's atomically. It keeps its mode, and a link to it stays a link."""
    file = Path(os.path.realpath(path))
    _replace(file, text, stat.S_IMODE(file.stat().st_mode) if file.exists() else new_mode)


def project_file(root: Path, name: str) -> Path:
    """A file to write in a repository, which could make it a link to any of the user's files."""
    file, inside = Path(os.path.realpath(root / name)), root.resolve()
    if not file.is_relative_to(inside) or ".git" in file.relative_to(inside).parts:
        raise MihenkError(
            f"{name} is a link to {file}, which is not a file of the project",
            "Remove the link, or edit that file yourself.",
        )
    return root / name


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep every other mihenk from changing this file, from reading it to writing it back."""
    from hashlib import sha256

    from filelock import FileLock, Timeout

    name = sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:32]
    user = 0 if sys.platform == "win32" else os.getuid()  # there, each has a temporary folder
    try:
        held = FileLock(_lock_folder() / f"mihenk-{user}-{name}.lock").acquire(_LOCK_SECONDS)
    except Timeout as error:
        raise MihenkError(
            f"another mihenk is changing {path}", "Run the command again when it has finished."
        ) from error
    with held:
        yield


def _lock_folder() -> Path:
    """Away from the file, so that none is left in a working tree. A container may have no home."""
    import tempfile

    folder = state_folder() / "locks"
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else Path(tempfile.gettempdir())


def _replace(path: Path, text: str, mode: int) -> None:
    import tempfile

    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
    try:
        with open(descriptor, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        os.chmod(draft, mode)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
