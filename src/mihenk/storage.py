"""Where mihenk keeps a user's files, and how it writes them."""

import os
import tempfile
from pathlib import Path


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
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
    try:
        with open(descriptor, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        os.chmod(draft, 0o600 if private else 0o644)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
