"""How a hook should name this program."""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

NOT_ON_PATH = "The hook names mihenk by its full path. To share it, install it with mihenk on PATH."


def own_path() -> Path:
    started = Path(os.path.abspath(sys.argv[0]))
    folder = started.parent if started.stem == "mihenk" else Path(sysconfig.get_path("scripts"))
    return folder / ("mihenk.exe" if os.name == "nt" else "mihenk")


def is_on_path() -> bool:
    found = shutil.which("mihenk")
    return found is not None and Path(found).resolve() == own_path().resolve()


def shell_prefix() -> str:
    """Python runs a `sitecustomize.py` on PYTHONPATH, which often holds the project's folders."""
    given = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    is_needed = Path(__file__).resolve().parents[2] in (Path(entry).resolve() for entry in given)
    return "" if is_needed else "PYTHONPATH= "


def for_shared_file() -> str:
    """A shell word. Teammates have other paths, so it is the bare name wherever that works."""
    return "mihenk" if is_on_path() else shlex.quote(own_path().as_posix())
