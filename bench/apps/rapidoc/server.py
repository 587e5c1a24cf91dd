"""RapiDoc, on the description of the small API in site/, whose answers are plain files."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.apps.packages import from_npm
from bench.apps.servers import HOST, Server, free_port, running


def install() -> Path:
    return from_npm("rapidoc", "rapidoc@9.3.8")


@contextmanager
def serve(folder: Path) -> Iterator[Server]:
    port = free_port()
    shutil.copytree(Path(__file__).with_name("site"), folder, dirs_exist_ok=True)
    shutil.copy(install() / "rapidoc/dist/rapidoc-min.js", folder)
    with running([sys.executable, "-m", "http.server", "--bind", HOST, str(port)], port, folder):
        yield Server(port)
