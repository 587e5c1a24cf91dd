"""Which files can run mihenk as a gate. This loads for every commit, so it goes by names alone."""

import posixpath
import re
from typing import Literal

GIT_HOOKS = ("pre-commit", "pre-merge-commit", "pre-push")
_AGENT_FILES = r"\.(?:claude|gemini)/settings|\.(?:cursor|codex)/hooks|\.github/hooks/[^/]+"

Kind = Literal["git hook", "agent", "workflow", "pre-commit", "lefthook", "gitlab"]


def gate_kind(path: str) -> Kind | None:
    folder, name = posixpath.split(path)
    if name in GIT_HOOKS:
        return "git hook"
    if name.endswith(".json"):
        return "agent" if re.fullmatch(rf"(?:{_AGENT_FILES})\.json", path) else None
    if not name.endswith((".yml", ".yaml")):
        return None
    if folder == ".github/workflows":
        return "workflow"
    if path.startswith(".pre-commit-config."):
        return "pre-commit"
    if path.startswith(("lefthook.", ".lefthook.", ".config/lefthook.")):
        return "lefthook"
    return "gitlab" if "gitlab-ci" in name or path.startswith(".gitlab/") else None
