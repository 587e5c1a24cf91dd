"""Imports pytest once, and forks for each run. Nothing of the project is kept between runs.

Where that cannot be done, this exits, and mihenk starts pytest each time. It runs in the project's
interpreter, from Python 3.8 on.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import runpy
import signal
import sys
import time

import pytest  # noqa: F401


def _has_imported_from(root: str) -> bool:
    """As when the project is one that pytest itself uses."""
    files = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
    return any(
        os.path.realpath(file).startswith(root + os.sep) and "site-packages" not in file
        for file in files
        if file
    )


def _serve(folder: str) -> None:
    """It returns only in a child."""
    request, answer = os.path.join(folder, "request"), os.path.join(folder, "answer")
    while True:
        while not os.path.exists(request):
            time.sleep(0.01)
        os.unlink(request)
        child = os.fork()
        if not child:
            os.setsid()
            return
        status = os.waitpid(child, 0)[1]
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)  # what its tests left running
        with open(f"{answer}.new", "w", encoding="utf-8") as file:
            file.write(str(os.WEXITSTATUS(status) if os.WIFEXITED(status) else 1))
        os.replace(f"{answer}.new", answer)


_folder, _root, _start = sys.argv.pop(1), sys.argv.pop(1), os.getcwd()
if _has_imported_from(_root):
    sys.exit(1)
gc.freeze()  # or each child's collector would walk, and so copy, all that is loaded
_serve(_folder)
os.chdir(_start)  # the copy may have been made anew
importlib.invalidate_caches()
runpy.run_module("pytest", run_name="__main__", alter_sys=True)
