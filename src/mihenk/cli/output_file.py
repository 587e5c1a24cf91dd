"""Writing and removing the file that `-o` names, which may be a link, a pipe or a device."""

import contextlib
import os
import re
from pathlib import Path

from mihenk.cli import streams
from mihenk.output.ci_logs import for_log
from mihenk.storage import write_atomically


def is_stream(path: Path) -> bool:
    """A device, a pipe, or a file that the shell opened: written to, and never emptied."""
    if re.match(r"/dev/(?:fd/|std(?:out|err)$)|/proc/[^/]+/fd/", os.path.abspath(path)):
        return True
    return bool(_own_stream(path)) or (path.exists() and not (path.is_file() or path.is_dir()))


def has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def write(path: Path, text: str) -> None:
    """All of the text or, in a file, none of it."""
    if name := _own_stream(path):
        streams.write(name, text)
    elif is_stream(path):
        with path.open("a", encoding="utf-8") as stream:
            stream.write(for_log(text))
    elif has_content(path):
        write_atomically(Path(os.path.realpath(path)), text)
    else:
        with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
            try:
                file.write(text)
                file.flush()
            except BaseException:
                remove(path)
                raise


def remove(path: Path) -> None:
    """A link stays, and the file that it leads to goes."""
    try:
        os.unlink(os.path.realpath(path))
    except OSError:  # in a read-only folder, or as a container's mount, it can only be emptied
        os.truncate(path, 0)


def _own_stream(path: Path) -> streams.Name | None:
    for descriptor, name in enumerate(streams.NAMES, 1):
        with contextlib.suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return name
    return None
