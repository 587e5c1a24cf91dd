"""Which Python files lead to some others by their imports."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

_IMPORT = r"(?m)^[ \t>]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|(?:.*\\\n)*.*)"
# Settings, `mock.patch` and `python -m` name a module in a string.
_QUOTED = r"""["']([A-Za-z_]\w*(?:\.\w+)*)[:"']"""


def importers(changed: Sequence[str], texts: Mapping[str, str]) -> list[str]:
    """The changed files, and those of `texts` that lead to them, the nearest first."""
    by_name: dict[str, set[str]] = defaultdict(set)
    for path in {*texts, *changed}:
        parts = _parts(path)
        # Any folder above it may be on the path.
        for start in range(len(parts)):
            if start == 0 or "/".join([*parts[:start], "__init__.py"]) not in texts:
                by_name[".".join(parts[start:])].add(path)
    users: dict[str, set[str]] = defaultdict(set)
    for path, text in texts.items():
        for name in _names_in(path, text):
            for used in by_name.get(name, ()):
                users[used].add(path)
        folder = path
        while folder:
            folder = posixpath.dirname(folder)
            for name in ("conftest.py", "__init__.py"):
                users[posixpath.join(folder, name)].add(path)
    found = dict.fromkeys(changed)
    queue = list(found)
    for path in queue:
        fresh = sorted(user for user in users[path] if user not in found)
        found |= dict.fromkeys(fresh)
        queue += fresh
    return queue


def _parts(path: str) -> list[str]:
    return path.removesuffix(".py").removesuffix("/__init__").split("/")


def _names_in(path: str, text: str) -> Iterator[str]:
    names = set(re.findall(_QUOTED, text))
    for origin, listed in re.findall(_IMPORT, text):
        if dots := len(origin) - len(origin.lstrip(".")):
            origin = ".".join(filter(None, [*path.split("/")[:-dots], origin[dots:]]))
        names |= {f"{origin}.{name}".strip(".") for name in re.findall(r"[\w.*]+", listed)}
    for name in names:
        while name:
            yield name
            name = name.rpartition(".")[0]
