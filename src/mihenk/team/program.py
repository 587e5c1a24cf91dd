"""How a hook should name this program."""

import os
import shlex
import shutil
import sys
from pathlib import Path


def own_path() -> Path:
    started = Path(os.path.abspath(sys.argv[0]))
    return started if started.name == "mihenk" else Path(sys.executable).with_name("mihenk")


def is_on_path() -> bool:
    found = shutil.which("mihenk")
    return found is not None and Path(found).resolve() == own_path().resolve()


def for_shared_file() -> str:
    """A shell word. Teammates have other paths, so it is the bare name wherever that works."""
    return "mihenk" if is_on_path() else shlex.quote(str(own_path()))
