"""The one way to stdout and stderr. It escapes commands to CI, and notes a write that fails."""

import errno
import os
import sys
from typing import Literal, TextIO

from mihenk.errors import MihenkError
from mihenk.output.ci_logs import for_log

Name = Literal["stdout", "stderr"]
NAMES: tuple[Name, ...] = ("stdout", "stderr")

_failures: list[MihenkError] = []


def prepare() -> None:
    """Make the streams alike, however the process was started."""
    sys.stdin = sys.stdin or _reopened(None, "r")
    sys.stdout, sys.stderr = _reopened(sys.stdout, "w"), _reopened(sys.stderr, "w")


def _reopened(stream: TextIO | None, mode: Literal["r", "w"]) -> TextIO:
    if stream:
        descriptor = stream.fileno()
    else:
        # A closed descriptor would go to the next file that is opened. This one refuses writes.
        descriptor, other_end = os.pipe()
        os.close(other_end)
    # Buffered even under PYTHONUNBUFFERED, where a short write would pass unnoticed.
    return open(descriptor, mode, 1, "utf-8", "backslashreplace", "\n", closefd=False)


def write(name: Name, text: str) -> None:
    """A failure does not stop the command, whose other results are still worth having."""
    stream = getattr(sys, name)
    try:
        stream.write(for_log(text))
        stream.flush()
    except OSError as error:
        give_up(name, error)


def give_up(name: Name, error: OSError) -> None:
    # What is left in the buffer must not fail again at exit.
    os.dup2(os.open(os.devnull, os.O_WRONLY), getattr(sys, name).fileno())
    # The reader has had enough, as `head` does. Windows calls that an invalid argument.
    if error.errno not in (errno.EPIPE, errno.EINVAL if os.name == "nt" else errno.ESHUTDOWN):
        _failures.append(MihenkError(f"cannot write to {name}: {error.strerror}"))


def failure() -> MihenkError | None:
    """The first write that failed, a library's included."""
    for name in NAMES:
        write(name, "")
    return next(iter(_failures), None)
