"""Runs an app's server on loopback, and ends it."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

HOST = "127.0.0.1"
START_SECONDS = 90


class Server(NamedTuple):
    port: int
    reset: Callable[[], object] = lambda: None
    """Puts the app's data back as it was at the start."""


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


@contextmanager
def running(command: list[str], port: int, folder: Path, **env: str) -> Iterator[None]:
    """Runs in `folder`, which is also its home, so that none of the user's settings apply."""
    log = folder / "server.log"
    env |= {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder), "TZ": "UTC"}
    with log.open("w") as output:
        child = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_listening(port):
            if child.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{' '.join(command)} did not start:\n{log.read_text()}")
            time.sleep(0.05)
        yield
    finally:
        child.kill()
        child.wait()
