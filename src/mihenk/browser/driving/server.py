"""Bringing the site up for as long as it is needed."""

import contextlib
import re
import socket
import threading
import time
from collections.abc import Iterator
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import urlsplit

import psutil

from mihenk import process, secrets
from mihenk.browser.plan import Site
from mihenk.errors import MihenkError
from mihenk.text import shorten

START_SECONDS = 60
# A command that has exited 0 may have left its server starting in the background.
_DETACHED_SECONDS = 10
_MOST_LINES, _LONGEST_LINE = 60, 400
# A compiler's own stack would push its message out of the last lines.
_LONG_STACK = r"(?m)((?:^[ \t]+at .*\n){3})(?:^[ \t]+at .*\n?)+"


class SiteError(MihenkError):
    """A failure under `start`, whose `output` may say why at more length than a message can."""

    def __init__(self, message: str, hint: str, output: str) -> None:
        super().__init__(message, hint)
        self.output = output


class RunningSite(NamedTuple):
    address: str
    job: process.Job | None = None  # of `start`

    def output(self) -> str:
        """The last lines that `start` has printed, masked. Ask while the site is up."""
        printed = secrets.mask_output(self.job.stdout()) if self.job else ""
        lines = re.sub(_LONG_STACK, r"\1", printed).strip().splitlines()
        return "\n".join(shorten(line, _LONGEST_LINE) for line in lines[-_MOST_LINES:])


@contextlib.contextmanager
def running(site: Site) -> Iterator[RunningSite]:
    """A server that this starts is stopped on leaving the block."""
    if site.start:
        with _started(site, site.start) as started:
            yield started
    elif site.serve is not None:
        with _served(site, site.serve) as address:
            yield RunningSite(address)
    else:
        _endpoint(site.url or "", site.where)
        yield RunningSite(site.url or "")


class _Files(SimpleHTTPRequestHandler):
    """A folder as a static host would serve it, less what must not reach a page's evidence."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def send_head(self) -> BinaryIO | None:
        root, path = Path(self.directory), Path(self.translate_path(self.path)).resolve()
        if (
            not path.is_relative_to(root)
            or any(part.startswith(".") for part in path.relative_to(root).parts)
            or secrets.holds_secrets(path.name)
        ):
            self.send_error(HTTPStatus.NOT_FOUND)
            return None
        return super().send_head()

    def translate_path(self, path: str) -> str:
        """`/films` is `films.html` if there is one, else a route of a single-page application."""
        file = Path(super().translate_path(path))
        if file.is_dir() and path.partition("?")[0].endswith("/"):
            return str(file / "index.html")
        if file.exists() or file.suffix or "text/html" not in self.headers.get("Accept", ""):
            return str(file)
        page = file.with_suffix(".html")
        return str(page if page.is_file() else Path(self.directory, "index.html"))

    def log_message(self, format: str, *args: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser drops connections whenever it likes, and the page hears of any other fault."""


@contextlib.contextmanager
def _served(site: Site, name: str) -> Iterator[str]:
    folder = (site.folder / name).resolve()
    if not folder.is_dir():
        raise MihenkError(
            f"{site.where}: `serve: {name}` is not a folder",
            "Name a folder, relative to the rubric's own.",
        )
    with _Server(("127.0.0.1", 0), partial(_Files, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextlib.contextmanager
def _started(site: Site, command: str) -> Iterator[RunningSite]:
    address = (site.url or "http://localhost:{port}/").replace("{port}", str(_free_port()))
    host, port = _endpoint(address, site.where)
    if _listens(host, port):
        raise MihenkError(
            f"{site.where}: port {port} is already taken, so {address} would not be this project",
            "Stop that server, or drop `url` and give `start` a free port with {port}.",
        )
    with process.started(
        command.replace("{port}", str(port)),
        cwd=site.folder,
        # BROWSER keeps a development server from opening the user's own.
        env={**site.env, "PORT": str(port), "BROWSER": "none"},
        merge_output=True,
    ) as job:
        started = RunningSite(address, job)
        if fault := _await_server(job, host, port):
            output = " | ".join(started.output().splitlines()[-8:])
            raise SiteError(
                f"{site.where}: `start: {command}` {fault}",
                "It must serve on {port} or $PORT, or at the address in `url`."
                + (f" Its last output: {shorten(output, 800)}" if output else ""),
                started.output(),
            )
        try:
            yield started
        except MihenkError as error:
            raise SiteError(error.message, error.hint, started.output()) from None


def _await_server(job: process.Job, host: str, port: int) -> str:
    """Nothing once the server listens, else what went wrong."""
    deadline = time.monotonic() + START_SECONDS
    while not _listens(host, port):
        code = job.wait(0)
        if code == 0:
            deadline = min(deadline, time.monotonic() + _DETACHED_SECONDS)
        late = time.monotonic() > deadline
        if code or (code == 0 and late):
            return f"exited with code {code} before it listened on port {port}"
        if late:
            others = ", ".join(map(str, _ports_of(job.pid)))
            instead = f", but on {others}" if others else ""
            return f"did not listen on port {port} within {START_SECONDS} s{instead}"
        time.sleep(0.05)
    return ""


def _endpoint(address: str, where: str) -> tuple[str, int]:
    with contextlib.suppress(ValueError):
        parts = urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname:
            return parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    raise MihenkError(
        f"{where}: `url: {address}` is not a web address", "Write it like http://localhost:3000."
    )


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _listens(host: str, port: int) -> bool:
    with contextlib.suppress(OSError), socket.create_connection((host, port), timeout=2):
        return True
    return False


def _ports_of(pid: int) -> list[int]:
    ports: set[int] = set()
    with contextlib.suppress(psutil.Error):
        leader = psutil.Process(pid)
        for member in (leader, *leader.children(recursive=True)):
            sockets = member.net_connections("tcp")
            ports.update(one.laddr.port for one in sockets if one.status == psutil.CONN_LISTEN)
    return sorted(ports)
