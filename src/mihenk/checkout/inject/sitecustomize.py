"""Loaded by each Python that starts in a checkout, through PYTHONPATH.

This runs in the project's interpreter, from Python 3.7 on, and needs only the standard library.
"""

import json
import os
import sys


def _load_hidden_namesake() -> None:
    """The environment may have a sitecustomize of its own."""
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    others = [path for path in sys.path if not os.path.exists(f"{path}/mihenk_checkout.py")]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


if __name__ == "sitecustomize":
    _load_hidden_namesake()
    if "_MIHENK_CHECKOUT" in os.environ:
        _request = json.loads(os.environ["_MIHENK_CHECKOUT"])
        __import__("mihenk_checkout").redirect(*_request["redirection"])
        for _name in _request["preload"]:
            __import__(_name)
