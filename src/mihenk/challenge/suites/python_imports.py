"""Which Python files lead to some others by their imports."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

_IMPORT = r"(?m)^[ \t>]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|(?:.*\\\n)*.*)"
# Settings, `mock.patch` and `python -m` name a module in a string.
_QUOTED = r"""["']([A-Za-z_]\w*(?:\.\w+)*)[:"']"""
# The start of a name that is finished at run time, as in `f"shop.{name}"` or `"shop." + name`.
_OPEN_ENDED = r"""["']([A-Za-z_][\w.]*)\.(?:\{|%s|["'] *\+)"""
_LOADS_ITS_NEIGHBOURS = r"""iter_modules\(|walk_packages\(|import_module\(f?["'](?:\.|\{__)"""


def importers(changed: Sequence[str], texts: Mapping[str, str]) -> list[str]:
    """The changed files, and those of `texts` that lead to them, the nearest first."""
    by_name: dict[str, set[str]] = defaultdict(set)
    for path in {*texts, *changed}:
        for name in _names_of(path, texts):
            by_name[name].add(path)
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


def _names_of(path: str, texts: Mapping[str, str]) -> Iterator[str]:
    """Any folder above it may be on the path. `shop.*` is for all the modules of a package."""
    parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
    for start in range(len(parts)):
        if start == 0 or "/".join([*parts[:start], "__init__.py"]) not in texts:
            yield ".".join(parts[start:])
            yield from (".".join([*parts[start:end], "*"]) for end in range(start + 1, len(parts)))


def _names_in(path: str, text: str) -> Iterator[str]:
    names = set(re.findall(_QUOTED, text))
    names |= {f"{name}.__main__" for name in names if "-m" in text}
    if "import_module" in text or "__import__" in text:
        names |= {f"{package}.*" for package in re.findall(_OPEN_ENDED, text)}
    if re.search(_LOADS_ITS_NEIGHBOURS, text):
        names.add(".".join([*path.split("/")[:-1], "*"]))
    for origin, listed in re.findall(_IMPORT, text):
        if dots := len(origin) - len(origin.lstrip(".")):
            origin = ".".join(filter(None, [*path.split("/")[:-dots], origin[dots:]]))
        names |= {f"{origin}.{name}".strip(".") for name in re.findall(r"[\w.]+", listed) or [""]}
    for name in names:
        while name:
            yield name
            name = name.rpartition(".")[0]
