"""Django's admin, on the small lending library in site/."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.apps.packages import from_pypi
from bench.apps.servers import HOST, Server, free_port, running

SITE = Path(__file__).with_name("site")


def install() -> Path:
    return from_pypi("django", "django==5.2.20")


@contextmanager
def serve(folder: Path, site: Path = SITE) -> Iterator[Server]:
    port, database, first = free_port(), folder / "db.sqlite3", folder / "first.sqlite3"
    shutil.copytree(site, folder, dirs_exist_ok=True)
    command = [sys.executable, "serve.py", f"{HOST}:{port}"]
    with running(command, port, folder, PYTHONPATH=str(install())):
        shutil.copy(database, first)
        yield Server(port, lambda: shutil.copy(first, database))
