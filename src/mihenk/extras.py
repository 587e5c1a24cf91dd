"""Optional libraries, and the command that installs those that are missing."""

import os
import re
import shlex
import sys
from importlib.util import find_spec

from mihenk.errors import MihenkError

_MODULES = {"audit": ("playwright", "numpy", "PIL"), "mcp": ("mcp",), "models": ("pydantic_ai",)}


def require(extra: str, purpose: str) -> None:
    """Raise unless the libraries of this extra are installed."""
    if all(map(find_spec, _MODULES[extra])):
        return
    from importlib.metadata import requires

    # Named one by one: that works however mihenk itself was installed.
    wanted = [line.partition(";") for line in requires("mihenk") or ()]
    packages = [package.strip() for package, _, marker in wanted if extra in marker]
    pip = [sys.executable, "-m", "pip", "install"]
    uv = ["uv", "pip", "install", "--python", sys.executable]
    words = [*(pip if find_spec("pip") else uv), *packages]
    command = " ".join(map(_for_windows, words)) if os.name == "nt" else shlex.join(words)
    raise MihenkError(f"{purpose} needs mihenk's `{extra}` extra", f"Run: {command}")


def _for_windows(word: str) -> str:
    return f'"{word}"' if re.search("[ <>,]", word) else word
