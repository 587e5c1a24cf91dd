"""The one event loop on which every API call runs, whichever thread asks.

The SDKs import their parts and build their types on first use, which is not safe in several
threads at once. Nothing here keeps the process alive.
"""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


class _DaemonThreads(ThreadPoolExecutor):
    """Python waits at exit for a pool's threads, and so for any name look-up that is stuck."""

    def submit(self, function: Callable[..., T], /, *args: Any, **options: Any) -> Future[T]:
        future: Future[T] = Future()

        def work() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function(*args, **options))
                except Exception as error:
                    future.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        return future


_loop = asyncio.new_event_loop()
_loop.set_default_executor(_DaemonThreads())
threading.Thread(target=_loop.run_forever, daemon=True).start()


def run(work: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(work, _loop)
    try:
        return future.result()
    finally:
        future.cancel()  # after Ctrl-C, the call must not go on spending or editing
