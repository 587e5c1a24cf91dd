"""Rounds down the times of files, as a kernel does that reads its clock once a tick.

This runs in the project's interpreter, from Python 3.7 on, and needs only the standard library.
"""

from __future__ import annotations

import ctypes
import functools
import gc
import os
import posix
from typing import Any


def round_file_times(tick_ns: int) -> None:
    chosen: set[int] = set()  # by the test itself; a real file system keeps these exactly
    real_stat, result_type = os.stat, os.stat_result

    def rounded(function: Any, *args: Any, **options: Any) -> Any:
        fields, named = function(*args, **options).__reduce__()[1]
        seconds = []
        for name in ("st_atime", "st_mtime", "st_ctime"):
            exact = named[name + "_ns"]
            if name == "st_ctime" or exact not in chosen:
                exact -= exact % tick_ns
                named[name + "_ns"], named[name] = exact, exact // 10**9 + exact % 10**9 * 1e-9
            seconds.append(exact // 10**9)
        return result_type((*fields[:7], *seconds), named)

    def noted(utime: Any, path: Any, times: Any = None, **options: Any) -> None:
        utime(path, times, **options)
        if options.pop("ns", times) is not None:
            now = real_stat(path, **options)
            chosen.update((now.st_atime_ns, now.st_mtime_ns))

    abilities = (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks)
    for name, wrapper in {
        "stat": rounded,
        "lstat": rounded,
        "fstat": rounded,
        "utime": noted,
    }.items():
        real = getattr(os, name)
        stand_in = _Unbound(wrapper, real)
        # The import system calls `posix` itself.
        for module in (os, posix):
            setattr(module, name, stand_in)
        for able in abilities:
            if real in able:
                able.add(stand_in)

    entry_stat = os.DirEntry.stat
    members = gc.get_referents(os.DirEntry.__dict__)[0]
    members["stat"] = lambda self, **options: rounded(entry_stat, self, **options)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(os.DirEntry))


class _Unbound:
    """Like the built-in function that it wraps, it never becomes a method of a class."""

    def __init__(self, wrapper: Any, real: Any) -> None:
        functools.update_wrapper(self, real)
        self._wrapper, self._real = wrapper, real

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self._wrapper(self._real, *args, **options)
