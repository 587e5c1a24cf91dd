"""Clears the place that `-o` names before a run begins.

So a run that fails in any way, even by being killed, leaves no result for CI to pick up.
"""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from mihenk.cli import output_file
from mihenk.cli.typed import Typed
from mihenk.config.settings import POLICY_FILES, user_file
from mihenk.errors import MihenkError
from mihenk.git.repository import discover_if_any
from mihenk.secrets import holds_secrets
from mihenk.syntax import language_name

_WRITE_A_FILE = ("review", "diff", "scan", "challenge", "summary", "remote")
# How each format starts. A summary in prose has no such mark.
_RESULT = (
    r'\{\s+"schema": \d|\{\s+"\$schema": "[^"]*sarif|\[\]\s*$|\[\s+\{\s+"description".*\s+"check_'
    r"|## mihenk\n|╭ |::(?:error|warning|notice) |(?:No|[\d,]+) findings? in |\d+ dosya içinde "
    r"|===== system =====|Nothing would be sent"
)


@contextlib.contextmanager
def cleared(typed: Typed, path: Path) -> Iterator[None]:
    """Around a whole run. What the run writes gets the permissions of what was there."""
    is_file = path.is_file() and not output_file.is_stream(path)
    mode = path.stat().st_mode if is_file else None
    if is_file:
        _clear_file(path, typed)
    elif path.is_dir() and typed.command not in _WRITE_A_FILE:
        from mihenk.audit import reports

        reports.clear(path)
    try:
        yield
    finally:
        if mode is not None:
            with contextlib.suppress(OSError):
                path.chmod(mode)


def record_failure(typed: Typed, path: Path, document: str) -> None:
    """Put the error where the result would be, unless anything is there."""
    with contextlib.suppress(OSError, MihenkError):
        if typed.command == "audit":
            from mihenk.audit import reports

            path = reports.chosen_folder(path) / reports.JSON_FILE
        elif typed.command not in _WRITE_A_FILE or _is_input_by_name(path):
            return
        if not (output_file.is_stream(path) or output_file.has_content(path)):
            output_file.write(path, document)


def _clear_file(path: Path, typed: Typed) -> None:
    is_named = any(os.path.exists(word) and path.samefile(word) for word in typed.others)
    if not _holds_result(path):
        if typed.command not in _WRITE_A_FILE:
            return
        if _is_input_by_name(path) or (is_named and output_file.has_content(path)):
            raise _refusal(path, "which mihenk reads")
        if output_file.has_content(path) and _is_kept_by_git(path):
            if typed.command == "summary":  # release notes, say: only a new summary replaces them
                return
            raise _refusal(path, "which git keeps and mihenk did not write")
    if is_named:  # as by `scan * -o found.json`, which must still find a file there
        os.truncate(path, 0)
    else:
        output_file.remove(path)


def _holds_result(path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as file:
        return bool(re.match(_RESULT, file.read(8192)))


def _is_input_by_name(path: Path) -> bool:
    real = os.path.realpath(path)
    return real == os.path.realpath(user_file()) or any(
        name in (*POLICY_FILES, ".gitignore", ".gitattributes")
        or language_name(name)
        or holds_secrets(name)
        for name in (path.name, os.path.basename(real))
    )


def _is_kept_by_git(path: Path) -> bool:
    real = path.resolve()
    if ".git" in real.parts:
        return True
    repo = discover_if_any(real.parent)
    return bool(repo and repo.names("ls-files", "-z", "--", f":(literal){real}"))


def _refusal(path: Path, why: str) -> MihenkError:
    return MihenkError(f"-o would overwrite {path}, {why}", "Name another file.")
