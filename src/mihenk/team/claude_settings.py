"""Adding mihenk's Stop hook to a project's Claude Code settings, and taking it out."""

import json
import re
from pathlib import Path
from typing import Any

from mihenk.config.settings import read_if_present
from mihenk.errors import MihenkError
from mihenk.storage import locked, rewrite
from mihenk.team import program

FILE = ".claude/settings.json"
_OURS = r"mihenk'? hook claude\b"


def install(root: Path, *, with_model: bool) -> Path:
    # Exit 2 would keep the agent from stopping, however often mihenk failed; 1 tells the user.
    options = " --with-model" if with_model else ""
    command = f"{program.shell_prefix()}{program.for_shared_file()} hook claude{options} || exit 1"
    ours = {"hooks": [{"type": "command", "command": command}]}
    with locked(root / FILE):
        settings = _read(root)
        settings.setdefault("hooks", {})["Stop"] = [*_others(settings), ours]
        return _write(root, settings)


def uninstall(root: Path) -> Path | None:
    with locked(root / FILE):
        return _remove_ours(root) if installed_in(root) else None


def _remove_ours(root: Path) -> Path:
    settings = _read(root)
    settings["hooks"]["Stop"] = _others(settings)
    if not settings["hooks"]["Stop"]:
        del settings["hooks"]["Stop"]
    if not settings["hooks"]:
        del settings["hooks"]
    if settings or (root / FILE).is_symlink():
        return _write(root, settings)
    (root / FILE).unlink()
    return root / FILE


def installed_in(root: Path) -> Path | None:
    hooks = (hook for group in _groups(_read(root)) for hook in group["hooks"])
    return root / FILE if any(map(_is_ours, hooks)) else None


def _groups(settings: dict[str, Any]) -> list[dict[str, Any]]:
    return list(settings.get("hooks", {}).get("Stop", []))


def _others(settings: dict[str, Any]) -> list[dict[str, Any]]:
    groups = [
        group | {"hooks": [hook for hook in group["hooks"] if not _is_ours(hook)]}
        for group in _groups(settings)
    ]
    return [group for group in groups if group["hooks"]]


def _is_ours(hook: dict[str, Any]) -> bool:
    return bool(re.search(_OURS, str(hook.get("command"))))


def _read(root: Path) -> dict[str, Any]:
    hint = "Fix the file; nothing in it was changed."
    try:
        settings: dict[str, Any] = json.loads((read_if_present(root / FILE) or "").strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise MihenkError(f"{FILE} is not valid JSON: {error}", hint) from error
    try:
        _others(settings)
    except (AttributeError, KeyError, TypeError) as error:
        raise MihenkError(f"hooks.Stop in {FILE} is not a list of hook groups", hint) from error
    return settings


def _write(root: Path, settings: dict[str, Any]) -> Path:
    rewrite(root / FILE, json.dumps(settings, indent=2, ensure_ascii=False) + "\n")
    return root / FILE
