"""The TOML files that ship with mihenk. Like a module, each is compiled into `__pycache__`.

Parsing them anew would cost a commit's review a fifth of its time.
"""

import marshal
import os
import sys
from contextlib import suppress
from functools import cache
from typing import Any


@cache
def read_toml(path: str) -> dict[str, Any]:
    """The result is shared, so it must not be changed."""
    with open(path, "rb", buffering=0) as file:
        text = file.read()
    folder, name = os.path.split(path)
    compiled = os.path.join(folder, "__pycache__", f"{name}.{sys.implementation.cache_tag}")
    data: dict[str, Any]
    with suppress(OSError, EOFError, ValueError, TypeError), open(compiled, "rb", 0) as file:
        compiled_from, data = marshal.loads(file.read())
        if compiled_from == text:
            return dict(data)

    import tomllib

    data = tomllib.loads(text.decode())
    with suppress(OSError):  # an installation may be read-only
        os.makedirs(os.path.dirname(compiled), exist_ok=True)
        with open(draft := f"{compiled}.{os.getpid()}", "wb") as output:
            marshal.dump((text, data), output)
        os.replace(draft, compiled)
    return data
