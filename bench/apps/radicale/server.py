"""Radicale, with one user who has a calendar and an address book."""

import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.apps.packages import from_pypi
from bench.apps.servers import HOST, Server, free_port, running

COLLECTIONS = {
    "choir": {
        "tag": "VCALENDAR",
        "D:displayname": "Choir",
        "C:calendar-description": "Rehearsals and concerts",
        "C:supported-calendar-component-set": "VEVENT",
    },
    "family": {
        "tag": "VADDRESSBOOK",
        "D:displayname": "Family",
        "CR:addressbook-description": "Aunts, uncles and cousins",
    },
}


def install() -> Path:
    return from_pypi("radicale", "radicale==3.9.0")


def refill(home: Path) -> None:
    shutil.rmtree(home, ignore_errors=True)
    for name, properties in COLLECTIONS.items():
        (home / name).mkdir(parents=True)
        (home / name / ".Radicale.props").write_text(json.dumps(properties))


@contextmanager
def serve(folder: Path) -> Iterator[Server]:
    port = free_port()
    (folder / "users").write_text("ada:open-sesame\n")
    (folder / "config").write_text(
        f"[server]\nhosts = {HOST}:{port}\n"
        f"[auth]\ntype = htpasswd\nhtpasswd_filename = {folder / 'users'}\n"
        "htpasswd_encryption = plain\ndelay = 0\n"
        f"[storage]\nfilesystem_folder = {folder / 'data'}\n"
    )
    command = [sys.executable, "-m", "radicale", "--config", "config"]
    with running(command, port, folder, PYTHONPATH=str(install())):
        yield Server(port, lambda: refill(folder / "data/collection-root/ada"))
