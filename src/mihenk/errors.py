"""Failures that are the user's to fix, and the exit codes of every command."""

import os
from enum import IntEnum


class Exit(IntEnum):
    PASSED = 0
    FAILED = 1
    ERROR = 2
    BLOCKED = 3
    PAUSED = 4
    INTERRUPTED = 130


class MihenkError(Exception):
    """An expected failure: `message` names the cause and `hint` the next step."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message.rstrip('.')}. {self.hint}" if self.hint else self.message


def refuse_on_windows(what: str) -> None:
    """For what depends on POSIX shells, signals or pipes."""
    if os.name == "nt":
        raise MihenkError(f"{what} does not run on Windows", "Use it under WSL.")
