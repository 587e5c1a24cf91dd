"""Fava, on a small household ledger. No scenario saves anything."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.apps.packages import from_pypi
from bench.apps.servers import HOST, Server, free_port, running


def install() -> Path:
    return from_pypi("fava", "fava==1.30.16", "beancount==3.2.3")


@contextmanager
def serve(folder: Path) -> Iterator[Server]:
    port = free_port()
    ledger = shutil.copy(Path(__file__).with_name("home.beancount"), folder)
    command = [sys.executable, "-m", "fava.cli", "--host", HOST, "--port", str(port), str(ledger)]
    with running(command, port, folder, PYTHONPATH=str(install())):
        yield Server(port)
