"""Forks a pytest that has loaded its plugins, for each run. Nothing of the project is kept.

Where that cannot be done, this exits, and mihenk starts pytest each time. It runs in the project's
interpreter, from Python 3.8 on.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import signal
import sys
import threading
import time


def serve(folder: str, root: str) -> None:
    """It returns only in a child, once for each request."""
    if _has_imported_from(root) or threading.active_count() > 1:
        os._exit(1)
    start = os.getcwd()
    gc.freeze()  # or each child's collector would walk, and so copy, all that is loaded
    request, answer = os.path.join(folder, "request"), os.path.join(folder, "answer")
    while True:
        while not os.path.exists(request):
            time.sleep(0.005)
        os.unlink(request)
        child = os.fork()
        if not child:
            break
        status = os.waitpid(child, 0)[1]
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)  # what its tests left running
        with open(f"{answer}.new", "w", encoding="utf-8") as file:
            file.write(str(os.WEXITSTATUS(status) if os.WIFEXITED(status) else 1))
        os.replace(f"{answer}.new", answer)
    os.setsid()
    os.chdir(start)  # the copy may have been made anew
    importlib.invalidate_caches()


def _has_imported_from(root: str) -> bool:
    """As when the project is a plugin of pytest's, or one that pytest itself uses."""
    files = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
    return any(
        os.path.realpath(file).startswith(root + os.sep) and "site-packages" not in file
        for file in files
        if file
    )
