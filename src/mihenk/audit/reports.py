"""Where an audit's evidence and report are kept."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

from mihenk.browser.evidence import FILE_NAME
from mihenk.errors import MihenkError
from mihenk.git.repository import Repository
from mihenk.storage import cache_folder

REPORT_FILE = "report.html"
JSON_FILE = "audit.json"
BASE_FOLDER = "_base"  # no scenario's name starts so
KEPT = 20
# What tells each from another tool's file of the same name.
_MARKS = {REPORT_FILE: 'class="brand">mihenk ', JSON_FILE: r'"verdict":|"schema": \d+,\s+"error"'}


def new_folder(repo: Repository | None) -> Path:
    """An empty folder among the latest audits. Older ones are removed."""
    audits = (repo.data_dir if repo else cache_folder()) / "audits"
    audits.mkdir(parents=True, exist_ok=True)
    for old in sorted(audits.iterdir(), reverse=True)[KEPT - 1 :]:
        shutil.rmtree(old, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=f"{datetime.now(UTC):%Y%m%d-%H%M%S.%f}-", dir=audits))


def chosen_folder(path: Path, scenarios: Iterable[str] = ()) -> Path:
    """The user's own folder, once cleared. An audit of these scenarios would overwrite nothing."""
    if not path.is_dir():
        if os.path.lexists(path):
            raise MihenkError(f"{path} is not a folder", "Give -o a folder for the report.")
        path.mkdir(parents=True)
        (path / ".gitignore").write_text("*\n")  # so that no later checker reads it
    taken = [path / name for name in _MARKS if (path / name).exists()]
    for parent, name in product((path, path / BASE_FOLDER), scenarios):
        taken += _named(parent / name, f"{FILE_NAME}|film")
    if taken:
        raise MihenkError(
            f"the audit would overwrite {taken[0]}, which mihenk did not write",
            "Move it, or give -o another folder.",
        )
    return path.resolve()


def clear(folder: Path) -> None:
    """Remove what earlier audits wrote in the user's own folder, and nothing else."""
    for name, mark in _MARKS.items():
        if _holds(folder / name, mark):
            (folder / name).unlink()
    for parent in (folder, folder / BASE_FOLDER):
        for film in list(parent.glob("*/film")):
            if _is_evidence(film):
                for file in (*_named(film, r"\d+\.jpg"), *_named(film.parent, FILE_NAME)):
                    file.unlink()
                _remove_if_empty(film, film.parent)
    _remove_if_empty(folder / BASE_FOLDER)


def _is_evidence(film: Path) -> bool:
    """A capture makes this folder first and fills it last, so a cut-off one leaves it empty."""
    if not film.is_dir():
        return False
    return _holds(film.with_name("facts.json"), '"key_frames"') or not any(film.iterdir())


def _holds(file: Path, mark: str) -> bool:
    return file.is_file() and re.search(mark.encode(), file.read_bytes()) is not None


def _named(folder: Path, pattern: str) -> list[Path]:
    return [path for path in folder.glob("*") if re.fullmatch(pattern, path.name)]


def _remove_if_empty(*folders: Path) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()
