"""Spreading a scan over the cores. The parser holds the interpreter lock, so threads would not."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from mihenk.process import usable_cores

Result = TypeVar("Result")

_MOST_WORKERS = 8
# Small enough that a few large files do not leave one worker with all that remains.
_LARGEST_BATCH = 8
_starting = threading.Lock()
_work: Callable[[str], Any]


def map_in_processes(work: Callable[[str], Result], items: Sequence[str]) -> Iterator[Result]:
    """Results in the order of the items. Each worker gets `work` once, and so keeps its caches."""
    workers = min(usable_cores(), _MOST_WORKERS)
    if workers == 1:
        yield from map(work, items)
        return
    with contextlib.ExitStack() as stack:
        with _safe_imports():  # `map` starts every process before it returns
            pool = ProcessPoolExecutor(workers, initializer=_begin, initargs=(work,))
            stack.callback(pool.shutdown, cancel_futures=True)
            batch = max(1, min(_LARGEST_BATCH, len(items) // 100))
            results = pool.map(_do, items, chunksize=batch)
        yield from results


@contextlib.contextmanager
def _safe_imports() -> Iterator[None]:
    """Spawn and forkserver start `python -c`, which imports from the current folder first.

    The environment is put back afterwards, since `--prove` runs the project's tests in it.
    """
    with _starting, contextlib.ExitStack() as stack:
        for name, value in {"PYTHONSAFEPATH": "1", "PYTHONPATH": ""}.items():
            if name in os.environ:
                stack.callback(os.environ.__setitem__, name, os.environ[name])
            else:
                stack.callback(os.environ.pop, name)
            os.environ[name] = value
        # Workers inherit -E, which pipx puts in its scripts, and then heed no variable.
        if sys.flags.ignore_environment:
            stack.enter_context(contextlib.chdir("/"))
        yield


def _begin(work: Callable[[str], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports Ctrl-C, once
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(item: str) -> Any:
    return _work(item)
