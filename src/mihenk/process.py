"""Running other programs so that none of their processes outlives its job, or mihenk.

A watchdog ends whatever is left when mihenk dies, by `kill -9` too. Run as a script, this file is
that watchdog.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from mihenk.errors import MihenkError
from mihenk.process_end import end, is_daemon_in, is_of_job, limits_of
from mihenk.process_start import start
from mihenk.secrets import MODEL_KEY_VARIABLES
from mihenk.text import decode

Command = str | Sequence[str]  # text is run by the shell

OUTPUT_LIMIT = 32 * 2**20
_MARK = f"_MIHENK_JOB_{uuid.uuid4().hex.upper()}"  # Windows changes names to capitals
_OWN_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)  # out of the reach of Ctrl-C
# It is told "(" before anything starts and ")" once that has ended. Most often all has by the end,
# and then the watchdog need load nothing.
_WAIT_FOR_END = (
    "import sys; sys.argv += sys.stdin.read().split(); "
    "sys.argv.count('(') == sys.argv.count(')') and sys.exit(); "
)
_watchdog: subprocess.Popen[bytes] | None = None
_watchdog_lock = threading.Lock()


class Finished(NamedTuple):
    code: int | None  # None when the deadline passed
    stdout: str
    stderr: str
    seconds: float


class Job:
    """A running program. Its output goes to files, so it never blocks on a full pipe."""

    def __init__(self, child: subprocess.Popen[bytes], stdout: IO[bytes], stderr: IO[bytes]):
        self.pid = child.pid
        self._child, self._stdout, self._stderr = child, stdout, stderr

    def wait(self, timeout: float | None) -> int | None:
        """The exit code, or None if the program is still running after `timeout` seconds."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self._child.wait(timeout)
        return None

    def stdout(self) -> str:
        return _tail(self._stdout)

    def stdout_from(self, offset: int) -> bytes:
        """What it has printed after its first `offset` bytes."""
        return _read_from(self._stdout, offset)

    def stderr(self) -> str:
        return _tail(self._stderr)


def run(
    command: Command,
    *,
    timeout: float | None,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    merge_output: bool = False,
) -> Finished:
    """Run a program to its end or its deadline. Only the last `OUTPUT_LIMIT` bytes are kept."""
    began = time.monotonic()
    with started(command, cwd=cwd, env=env, stdin=stdin, merge_output=merge_output) as job:
        code = job.wait(timeout)
        return Finished(code, job.stdout(), job.stderr(), time.monotonic() - began)


@contextlib.contextmanager
def started(
    command: Command,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str | int = "",
    merge_output: bool = False,
) -> Iterator[Job]:
    """Start a program, and end its whole process tree on leaving the block.

    `stdin` is all of its input, or a file descriptor to read that from.
    """
    job_id = uuid.uuid4().hex
    with contextlib.ExitStack() as stack:
        given, stdout, stderr = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        if isinstance(stdin, str):
            given.write(stdin.encode(errors="replace"))
            given.seek(0)
        try:
            child = start(
                command,
                {**watched(os.environ if env is None else env), _MARK: job_id},
                limits_of(_MARK, job_id).start,
                cwd=cwd,
                stdin=given if isinstance(stdin, str) else stdin,
                stdout=stdout,
                stderr=stdout if merge_output else stderr,
                start_new_session=True,
                creationflags=_OWN_GROUP,
            )
        except OSError as error:
            raise MihenkError(
                f"cannot run {error.filename or command}: {error.strerror}",
                "Check that it is installed and on PATH.",
            ) from error
        try:
            _tell_watchdog(f"+{child.pid}")
            yield Job(child, stdout, stderr)
        finally:
            end(partial(is_of_job, _MARK, job_id, {child.pid}))
            child.wait()
            _tell_watchdog(f"-{child.pid} )")


def watched(env: Mapping[str, str]) -> dict[str, str]:
    """An environment whose processes end with mihenk, for programs that a library starts."""
    _tell_watchdog("(")
    return {**env, _MARK: "library"}


@contextlib.contextmanager
def ending_daemons_in(folder: Path) -> Iterator[None]:
    """For a private folder. Those that work in it are ended, though they have lost every mark."""
    word = os.fsencode(folder).hex()
    _tell_watchdog(f"( +/{word}")
    try:
        yield
    finally:
        end(partial(is_daemon_in, [folder]))
        _tell_watchdog(f"-/{word} )")


def project_environment() -> dict[str, str]:
    """For a project's own commands: no model key, and no tie to the repository of a git hook."""
    hook_variables = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
    return {
        name: value
        for name, value in os.environ.items()
        if name not in (*MODEL_KEY_VARIABLES, *hook_variables)
        and not name.startswith("MIHENK_PROVIDERS_")
    }


def own_program(module: str) -> list[str]:
    """The command for a module of mihenk's. A folder under review cannot supply its imports."""
    paths = list(filter(os.path.isabs, sys.path))
    code = f"import runpy, sys; sys.path[:] = {paths!a}; "
    code += f"runpy.run_module({module!a}, run_name='__main__')"
    return [sys.executable, "-I", "-X", "utf8", "-c", code]


def find_program(name: str) -> str | None:
    """Not through an empty or relative entry of PATH, which would lead into such a folder."""
    found = shutil.which(name, path=os.pathsep.join(filter(os.path.isabs, os.get_exec_path())))
    # Before Python 3.12, Windows is searched in the current folder whatever the path.
    return found if found and (os.path.isabs(found) or os.path.dirname(name)) else None


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _tail(file: IO[bytes]) -> str:
    return decode(_read_from(file, max(0, os.fstat(file.fileno()).st_size - OUTPUT_LIMIT)))


def _read_from(file: IO[bytes], offset: int) -> bytes:
    """It leaves alone the file's position, which the writing program shares."""
    size = max(0, os.fstat(file.fileno()).st_size - offset)
    if sys.platform == "win32":
        with open(os.open(file.name, os.O_RDONLY | os.O_BINARY | os.O_TEMPORARY), "rb") as own:
            own.seek(offset)
            return own.read(size)
    return os.pread(file.fileno(), size, offset)


def _tell_watchdog(line: str) -> None:
    global _watchdog
    with _watchdog_lock:
        if _watchdog is None:
            *python, code = own_program(__name__)
            _watchdog = subprocess.Popen(
                [*python, _WAIT_FOR_END + code, _MARK],
                cwd=os.sep,  # it outlives mihenk by a moment, and must not hold a project's folder
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,
                creationflags=_OWN_GROUP,
            )
        assert _watchdog.stdin
        with contextlib.suppress(OSError):
            _watchdog.stdin.write(f"{line}\n".encode())


def _watch(mark: str, *told: str) -> None:
    """A word with a plus names a process group or a folder, and one with a minus takes it back."""
    left: set[str] = set()
    for word in told:
        if word.startswith("+"):
            left.add(word[1:])
        elif word.startswith("-"):
            left.discard(word[1:])
    groups = {int(word) for word in left if word.isdigit()}
    folders = [Path(os.fsdecode(bytes.fromhex(word[1:]))) for word in left if word[0] == "/"]
    end(lambda each: is_daemon_in(folders, each) or is_of_job(mark, None, groups, each))


if __name__ == "__main__":
    _watch(*sys.argv[1:])
