"""Whether a person or a coding agent reads what a gate prints."""

import os
import sys

# Agents often run commands in a terminal of their own, where they set one of these.
_AGENT_VARIABLES = (
    *("AI_AGENT", "CLAUDECODE", "CURSOR_AGENT", "GEMINI_CLI"),
    *("CODEX_THREAD_ID", "CODEX_SANDBOX", "COPILOT_CLI", "COPILOT_AGENT"),
)


def is_agent() -> bool:
    return any(map(os.environ.get, _AGENT_VARIABLES))


def is_person() -> bool:
    return sys.stderr.isatty() and not is_agent()
