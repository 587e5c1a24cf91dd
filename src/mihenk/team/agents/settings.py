"""Adding mihenk's hooks to an agent's settings in a project, and taking them out."""

import contextlib
import json
import re
from pathlib import Path
from typing import Any

from mihenk.config.settings import read_if_present
from mihenk.errors import MihenkError
from mihenk.storage import locked, project_file, rewrite
from mihenk.team import program
from mihenk.team.agents.protocols import AGENTS, Agent

_OURS = rf"mihenk(?:\.exe)?'? hook (?:{'|'.join(AGENTS)})\b"


def install(root: Path, name: str, *, with_model: bool) -> Path:
    agent = AGENTS[name]
    command = f"{program.for_shared_file()} hook {name}{' --with-model' * with_model}"
    ours = agent.entry(program.shell_prefix() + command, command)
    file = project_file(root, agent.file)
    with locked(file):
        before = _read(file, agent)
        settings: dict[str, Any] = {**before} if agent.is_grouped else {"version": 1, **before}
        hooks = settings["hooks"] = dict(settings.get("hooks", {}))
        for event in (agent.begin, agent.stop):
            listed = {"hooks": [ours]} if agent.is_grouped else ours
            if listed not in hooks.get(event, []):
                hooks[event] = [*_others(hooks.get(event, [])), listed]
        if settings != before:
            _write(file, settings)
    return file


def uninstall(root: Path, name: str) -> Path | None:
    agent = AGENTS[name]
    if not installed_in(root, name):
        return None
    file = project_file(root, agent.file)
    with locked(file):
        settings = _read(file, agent)
        hooks = settings["hooks"]
        for event in hooks.keys() & {agent.begin, agent.stop}:
            hooks[event] = _others(hooks[event])
            if not hooks[event]:
                del hooks[event]
        if not hooks:
            del settings["hooks"]
        if settings.keys() - {"version"} or file.is_symlink():
            _write(file, settings)
        else:
            file.unlink()
            with contextlib.suppress(OSError):  # it holds more
                file.parent.rmdir()
    return file


def installed_in(root: Path, name: str) -> bool:
    return bool(re.search(_OURS, read_if_present(root / AGENTS[name].file) or ""))


def _others(listed: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """An event's hooks, or groups of them, less mihenk's."""
    kept = []
    for entry in listed:
        if entry.get("hooks"):
            kept += [entry | {"hooks": rest}] if (rest := _others(entry["hooks"])) else []
        elif not re.search(_OURS, str(entry.get("command") or entry.get("bash"))):
            kept.append(entry)
    return kept


def _read(file: Path, agent: Agent) -> dict[str, Any]:
    hint = "Fix the file; nothing in it was changed."
    text = (read_if_present(file) or "").strip()
    try:
        settings: dict[str, Any] = json.loads(text or "{}")
    except (ValueError, RecursionError) as error:
        if re.search(r"(?m)(?:^|\s)/[/*]", text):
            hint = "mihenk would lose its comments, so it changed nothing. Move them elsewhere."
        raise MihenkError(f"{agent.file} is not plain JSON: {error}", hint) from error
    try:
        for event in (agent.begin, agent.stop):
            _others(settings.get("hooks", {}).get(event, []))
    except (AttributeError, TypeError) as error:
        raise MihenkError(f"`hooks` in {agent.file} is not a table of lists", hint) from error
    return settings


def _write(file: Path, settings: dict[str, Any]) -> None:
    indent = re.search(r'(?m)^[ \t]+(?=")', read_if_present(file) or "")
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False)
    line_end = "\r\n" if file.exists() and b"\r\n" in file.read_bytes() else "\n"
    rewrite(file, f"{text}\n".replace("\n", line_end))
