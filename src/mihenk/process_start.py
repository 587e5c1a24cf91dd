"""Starting a program with a resource limit that is in force before it can fork.

To set a limit between fork and exec may deadlock a program with threads, and to set it afterwards
is too late. So a bare Python starts in the program's place, is given the limit, and only then
becomes the program. A shell would be quicker, but it drops and adds environment variables.
"""

import contextlib
import marshal
import os
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import psutil

# If mihenk dies before it has said what to run, nothing runs. Python ignores two signals, and the
# program would inherit that. `signal` takes as long to import as all of the rest takes to run.
_BECOME = """
import _signal, errno, marshal, os, sys
with open(int(sys.argv[1]), "r+b", 0) as channel:
    words, env = marshal.loads(channel.read())
    os.set_inheritable(channel.fileno(), False)
    for number in _signal.SIGPIPE, _signal.SIGXFSZ:
        _signal.signal(number, _signal.SIG_DFL)
    try:
        os.execvpe(words[0], words, env)
    except (OSError, ValueError) as error:
        channel.write(b"%d" % getattr(error, "errno", errno.EINVAL))
"""


def start(
    command: str | Sequence[str], env: Mapping[str, str], locks: int, **options: Any
) -> subprocess.Popen[bytes]:
    """As `Popen`. On Linux, `locks` is the limit on file locks, which the kernel ignores."""
    if sys.platform != "linux":
        return subprocess.Popen(command, shell=isinstance(command, str), env=env, **options)
    words = ["/bin/sh", "-c", command] if isinstance(command, str) else command
    encoded = {os.fsencode(name): os.fsencode(value) for name, value in env.items()}
    request = marshal.dumps((list(map(os.fsencode, words)), encoded))
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            python = [sys.executable, "-I", "-S", "-c", _BECOME, str(theirs.fileno())]
            child = subprocess.Popen(python, pass_fds=[theirs.fileno()], **options)
        try:
            with contextlib.suppress(psutil.Error, OSError, ValueError):  # under a lower hard limit
                psutil.Process(child.pid).rlimit(psutil.RLIMIT_LOCKS, (locks, psutil.RLIM_INFINITY))
            ours.sendall(request)
            ours.shutdown(socket.SHUT_WR)
            if failure := ours.recv(16):
                raise OSError(int(failure), os.strerror(int(failure)), words[0])
        except BaseException:
            child.kill()
            child.wait()
            raise
    return child
