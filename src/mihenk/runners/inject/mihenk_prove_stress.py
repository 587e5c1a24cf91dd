"""Loaded by each Python that a test run starts: sets its seeds, clock and thread switches.

This runs in the project's interpreter, from Python 3.7 on, and needs only the standard library.
"""

from __future__ import annotations

import json
import os
import sys
from typing import Any


def _seed(seed: str) -> None:
    """Draw from the seed whatever would have been drawn from the system's entropy.

    A generator that the test seeds itself asks for no entropy, and so keeps its sequence.
    """
    import random
    import uuid

    entropy = random.Random(seed)
    own_seed = random.Random.seed

    def seed_from_entropy(self: random.Random, a: Any = None, version: int = 2) -> None:
        own_seed(self, entropy.getrandbits(128) if a is None else a, version)

    def urandom(size: int) -> bytes:
        return entropy.getrandbits(8 * size).to_bytes(size, "big") if size else b""

    module: Any = random
    module.Random.seed = seed_from_entropy
    module.seed = module._inst.seed
    module.seed()
    # SystemRandom reads this, and through it `secrets` and every unseeded generator of NumPy.
    module._urandom = urandom
    uuid.uuid4 = lambda: uuid.UUID(bytes=urandom(16), version=4)
    os.register_at_fork(after_in_child=lambda: own_seed(entropy))


def _move_clock(moment_ns: int, root: str) -> None:
    """The clock reads `moment_ns` when the project's code first looks at it, and runs on."""
    import ctypes
    import datetime
    import gc
    import time

    real_ns = time.time_ns
    offsets: list[int] = []

    def time_ns() -> int:
        if offsets:
            return real_ns() + offsets[0]
        if not _called_by_project(root):
            return real_ns()
        offsets.append(moment_ns - real_ns())
        return moment_ns

    def seconds() -> float:
        return time_ns() // 1000 / 1e6

    class ByDefaultNow:
        """A function of `time` whose last argument defaults to now. Like those, it never binds."""

        def __init__(self, function: Any, arguments: int, now: Any) -> None:
            self.function, self.arguments, self.now = function, arguments, now

        def __call__(self, *args: Any) -> Any:
            given = [each for each in args if each is not None]
            return self.function(*given, *([self.now()] if len(given) < self.arguments else []))

    module: Any = time
    module.time = ByDefaultNow(float, 1, seconds)
    module.time_ns = ByDefaultNow(int, 1, time_ns)
    for name in ("localtime", "gmtime", "ctime"):
        setattr(time, name, ByDefaultNow(getattr(time, name), 1, seconds))
    module.strftime = ByDefaultNow(time.strftime, 2, time.localtime)

    def replace(kind: type, name: str, function: Any) -> None:
        # The types are changed in place: a subclass would fail libraries' exact type checks.
        gc.get_referents(kind.__dict__)[0][name] = classmethod(function)
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))

    utc = datetime.timezone(datetime.timedelta())
    replace(datetime.date, "today", lambda cls: cls.fromtimestamp(time.time()))
    replace(datetime.datetime, "now", lambda cls, tz=None: cls.fromtimestamp(seconds(), tz))
    replace(datetime.datetime, "utcnow", lambda cls: cls.now(utc).replace(tzinfo=None))


def _called_by_project(root: str) -> bool:
    """A library that reads the clock as it is imported does not count."""
    frame: Any = sys._getframe()
    while frame and "importlib" not in frame.f_code.co_filename:
        file = frame.f_code.co_filename
        if file.startswith(root) and "site-packages" not in file and file != __file__:
            return True
        frame = frame.f_back
    return False


def _apply(request: dict[str, Any]) -> None:
    # Processes count themselves, so that no two of one run draw the same numbers.
    with open(request["processes"], "ab", buffering=0) as processes:
        processes.write(b"\n")
        number = processes.tell()
    if request["seed"] is not None:
        _seed(f"{request['seed']}/{number}")
    if request["clock"] is not None:
        _move_clock(request["clock"] * 1000, request["root"])
    if request["switch"] is not None:
        sys.setswitchinterval(request["switch"] / 1e6)


if "_MIHENK_PROVE" in os.environ:
    _apply(json.loads(os.environ["_MIHENK_PROVE"]))
