"""Finding the processes of a job, and ending them.

Each job leads a process group and carries a mark in its environment, which finds the children
that left the group, and on Windows all of them. A daemon such as Redis overwrites its environment,
so on Linux the mark is also in a resource limit that the kernel ignores.
"""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import psutil

_GRACE_SECONDS = 2.0
_PATIENCE_SECONDS = 10.0  # what outlasts this is stuck in the kernel, or another user's


def is_of_job(mark: str, job_id: str | None, groups: set[int], process: psutil.Process) -> bool:
    """With no `job_id`, of any job."""
    if (process.pid if sys.platform == "win32" else os.getpgid(process.pid)) in groups:
        return True
    with contextlib.suppress(psutil.AccessDenied):  # ssh-agent, for one, hides its environment
        if (found := process.environ().get(mark)) is not None:
            return job_id in (None, found)
    is_linux = sys.platform == "linux"
    return is_linux and process.rlimit(psutil.RLIMIT_LOCKS)[0] in limits_of(mark, job_id)


def is_daemon_in(folders: Sequence[Path], process: psutil.Process) -> bool:
    """A user's own shell or editor that looks into the folder has a parent or a terminal."""
    with contextlib.suppress(psutil.AccessDenied):
        if folders and process.ppid() == 1:
            is_inside = any(map(Path(process.cwd()).is_relative_to, folders))
            return is_inside and process.terminal() is None
    return False


def limits_of(mark: str, job_id: str | None) -> range:
    """The mark as a number, for one job or for any."""
    first, last = (int(mark[-9:] + (job_id or fill * 6)[:6], 16) for fill in "0f")
    return range(first, last + 1)


def end(is_member: Callable[[psutil.Process], bool]) -> None:
    """Ask the processes to stop, then kill those that stay, and any that they start meanwhile."""
    began = time.monotonic()
    asked: set[psutil.Process] = set()
    last_seen: set[psutil.Process] = set()
    while (waited := time.monotonic() - began) < _PATIENCE_SECONDS:
        # A process that is ending loses its environment before it lets go of its ports.
        members = set(filter(_is_alive, _members(is_member) | asked))
        # One that ended during this search may have started another that the search missed.
        if not (members or last_seen):
            return
        for member in members:
            with contextlib.suppress(psutil.Error):
                if waited > _GRACE_SECONDS:
                    member.kill()
                elif member not in asked:
                    member.terminate()
                    member.resume()
        asked |= members
        last_seen = members
        time.sleep(0.02)


def _members(is_member: Callable[[psutil.Process], bool]) -> set[psutil.Process]:
    members = set()
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if is_member(process):
                members.add(process)
    return members


def _is_alive(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
