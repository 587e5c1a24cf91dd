"""Each agent's hooks: where they are listed, what they are told, and how they answer."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from mihenk.errors import MihenkError

_SECONDS = 600  # a hook that runs out of time lets the agent stop


class Agent(NamedTuple):
    title: str
    file: str
    begin: str  # the event of a new prompt
    stop: str
    # The fields of one hook, from the command for a POSIX shell and that for any shell.
    entry: Callable[[str, str], dict[str, Any]]
    signs: tuple[str, ...]  # files and folders that show that a project uses it
    is_grouped: bool = True  # an event lists groups of hooks; otherwise the file has a version
    advice: str = ""


# Most agents take exit 2 for a verdict, and Gemini CLI any above 1, so a command never ends with
# the code of a failure. Cursor and Gemini CLI hand one text to sh or to PowerShell.
AGENTS = {
    "claude": Agent(
        "Claude Code",
        ".claude/settings.json",
        "UserPromptSubmit",
        "Stop",
        lambda posix, _any: {"type": "command", "command": f"{posix} || exit 1"},
        (".claude", "CLAUDE.md"),
    ),
    "cursor": Agent(
        "Cursor",
        ".cursor/hooks.json",
        "beforeSubmitPrompt",
        "stop",
        lambda _posix, any_: {"command": f"{any_}; exit 0", "timeout": _SECONDS},
        (".cursor", ".cursorrules"),
        is_grouped=False,
    ),
    "codex": Agent(
        "Codex",
        ".codex/hooks.json",
        "UserPromptSubmit",
        "Stop",
        lambda posix, any_: {
            "type": "command",
            "command": f"{posix} || exit 1",
            "commandWindows": any_,
        },
        (".codex", "AGENTS.md"),
        advice="Codex runs it once you trust it under /hooks.",
    ),
    "gemini": Agent(
        "Gemini CLI",
        ".gemini/settings.json",
        "BeforeAgent",
        "AfterAgent",
        lambda _posix, any_: {
            "name": "mihenk",
            "type": "command",
            "command": f"{any_}; exit 0",
            "timeout": _SECONDS * 1000,
        },
        (".gemini", "GEMINI.md"),
        advice="Gemini CLI runs it in a folder that you trust.",
    ),
    "copilot": Agent(
        "Copilot",
        ".github/hooks/mihenk.json",
        "userPromptSubmitted",
        "agentStop",
        lambda posix, any_: {
            "type": "command",
            "bash": f"{posix} || exit 1",
            "powershell": any_,
            "timeoutSec": _SECONDS,
        },
        (".github/copilot-instructions.md", ".github/instructions", ".github/hooks"),
        is_grouped=False,
        advice="Copilot runs it in a folder that you trust.",
    ),
}


class Event(NamedTuple):
    folder: Path
    session: str
    is_prompt: bool  # otherwise the agent wants to stop
    # Whether a hook has already prolonged this turn. None if the agent does not say.
    was_sent_back: bool | None
    # Cursor also runs the hooks of Claude Code, in its own protocol.
    is_cursor: bool
    was_cut_short: bool  # by the user or an error

    def sending_back(self, reason: str) -> dict[str, object]:
        if self.is_cursor:
            return {"followup_message": reason}
        return {"decision": "block", "reason": reason}

    def going_on(self, for_user: str = "") -> dict[str, object]:
        if self.is_cursor:
            return {"continue": True} if self.is_prompt else {}
        return {"systemMessage": for_user} if for_user else {}


def read_event(text: str, caller: str) -> Event:
    try:
        return _event(json.loads(text))
    except (ValueError, AttributeError, LookupError, TypeError, RecursionError) as error:
        raise MihenkError(
            f"stdin does not hold an event of {AGENTS[caller].title}",
            f"The agent runs this command; add it with `mihenk install-hook --agent {caller}`.",
        ) from error


def _event(fields: dict[str, Any]) -> Event:
    name, roots = fields.get("hook_event_name"), fields.get("workspace_roots") or []
    # Among several roots, the hook is started in its own. On Windows one is spelt `/c:/work`.
    root = re.sub(r"^/(?=\w:)", "", roots[0]) if len(roots) == 1 else "."
    session = fields.get("conversation_id") or fields.get("session_id") or fields.get("sessionId")
    was_sent_back = fields.get("stop_hook_active", fields.get("loop_count"))
    return Event(
        Path(fields.get("cwd") or root),
        str(session),
        is_prompt=any(name == each.begin for each in AGENTS.values())
        if name
        else "prompt" in fields,
        was_sent_back=None if was_sent_back is None else bool(was_sent_back),
        is_cursor="conversation_id" in fields,
        was_cut_short=fields.get("status") in ("aborted", "error"),
    )
