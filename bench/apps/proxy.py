"""A thin proxy in front of an app, which plants faults in what the app sends."""

import contextlib
import http.client
import select
import socket
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from bench.apps.servers import HOST

NOT_FORWARDED = {"accept-encoding", "connection", "content-length", "transfer-encoding"}


@dataclass(frozen=True)
class Fault:
    """In responses whose path matches, `new` replaces `old`, or is appended if there is none."""

    what: str
    path: str
    new: str
    old: str | None = None

    def planted(self, body: bytes) -> bytes:
        if self.old is None:
            return body + b"\n" + self.new.encode()
        return body.replace(self.old.encode(), self.new.encode())


class Proxy(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, app_port: int, faults: Sequence[Fault]) -> None:
        super().__init__((HOST, 0), Handler)
        self.app_port = app_port
        self.faults = faults
        self.unplanted = set(faults)
        self.url = f"http://{HOST}:{self.server_port}"

    def plant(self, path: str, body: bytes) -> bytes:
        for fault in self.faults:
            if body and fnmatchcase(path, fault.path) and (changed := fault.planted(body)) != body:
                body = changed
                self.unplanted.discard(fault)
        return body


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Proxy

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # A browser drops its requests when it leaves.
            super().handle()

    def forward(self) -> None:
        if "Upgrade" in self.headers:
            self.tunnel()
            return
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {k: v for k, v in self.headers.items() if k.lower() not in NOT_FORWARDED}
        with contextlib.closing(http.client.HTTPConnection(HOST, self.server.app_port)) as app:
            app.request(self.command, self.path, sent or None, headers)
            response = app.getresponse()
            body = self.server.plant(urlsplit(self.path).path, response.read())
        self.send_response_only(response.status)
        for name, value in response.getheaders():
            if name.lower() not in NOT_FORWARDED:
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def tunnel(self) -> None:
        """Passes a WebSocket through untouched."""
        self.close_connection = True
        lines = [self.requestline, *(f"{k}: {v}" for k, v in self.headers.items()), "", ""]
        with socket.create_connection((HOST, self.server.app_port)) as app:
            app.sendall("\r\n".join(lines).encode("latin-1"))
            other_end = {app: self.connection, self.connection: app}
            while data := (ready := select.select(other_end, [], [])[0][0]).recv(65536):
                other_end[ready].sendall(data)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward
    do_PROPFIND = do_PROPPATCH = do_MKCOL = do_REPORT = do_OPTIONS = forward


@contextlib.contextmanager
def proxied(app_port: int, faults: Sequence[Fault]) -> Iterator[Proxy]:
    with Proxy(app_port, faults) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
