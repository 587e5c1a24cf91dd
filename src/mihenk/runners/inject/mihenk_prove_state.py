"""What tests have changed in their process, and how to put each change back.

This runs in the project's interpreter, from Python 3.7 on. It calls none of the project's code:
objects are compared by identity, and read past their own `__getattr__` and `__iter__`.
"""

from __future__ import annotations

import collections
import contextlib
import functools
import os
import random
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

_OWN_DEPTH, _LIBRARY_DEPTH, _MOST_OBJECTS = 5, 2, 200_000
_RUNNER = ("_pytest", "pytest", "pluggy", "py", "coverage", "mihenk", "__main__", "importlib")
# The interpreter's and pytest's own bookkeeping.
_IGNORED = ("sys.modules", "sys.std", "sys.last_", "sys.path_importer_cache", "os.environ")
_ATOMS = (str, bytes, int, float, bool, type(None))
_CONTAINERS = (collections.OrderedDict, dict, list, set, collections.deque)
_MISSING = object()
_CACHED = type(functools.lru_cache()(len))


class State:
    def __init__(self, root: str) -> None:
        self._variables, self._folder = dict(os.environ), os.getcwd()
        self._modules, self._random = dict(sys.modules), random.getstate()
        # Each with its name, itself and what it held.
        self._owners: list[tuple[str, Any, dict[str, Any]]] = []
        self._containers: list[tuple[str, Any, list[Any]]] = []
        self._caches: list[tuple[str, Any, int]] = []
        self._seen = {id(sys.modules), id(os.environ), id(self)}
        own: list[tuple[str, Any]] = []
        libraries: list[tuple[str, Any]] = []
        for name, module in sorted(self._modules.items()):
            if not _is_runner(name):
                file = str(_attributes(module).get("__file__"))
                is_own = file.startswith(root) and "site-packages" not in file
                (own if is_own else libraries).append((name, module))
        self._walk("attribute", own, _OWN_DEPTH)
        self._walk("library", libraries, _LIBRARY_DEPTH)

    def watch_fixture(self, name: str, value: Any) -> None:
        self._walk("fixture", [(name, value)], _OWN_DEPTH)

    def changes(self) -> dict[str, Callable[[], None]]:
        """By `kind name`, what puts it back."""
        found = (*self._in_process(), *self._in_objects())
        return {name: functools.partial(_attempt, *call) for name, *call in found}

    def _in_process(self) -> Iterator[tuple[Any, ...]]:
        for name in _differing(self._variables, dict(os.environ)):
            yield f"variable {name}", _set_item, os.environ, name, self._variables
        if _attempt(os.getcwd) != self._folder:
            yield "folder ", os.chdir, self._folder
        if random.getstate() != self._random:
            yield "random ", random.setstate, self._random
        for name in _differing(self._modules, dict(sys.modules)):
            if not _is_runner(name):
                yield f"module {name}", _set_item, sys.modules, name, self._modules

    def _in_objects(self) -> Iterator[tuple[Any, ...]]:
        for path, owner, then in self._owners:
            for name in _differing(then, _attributes(owner)):
                if not _is_ignored(f"{path}.{name}"):
                    yield f"{path}.{name}", _set_attribute, owner, name, then.get(name, _MISSING)
        for path, container, held in self._containers:
            now = _contents(container)
            if len(now) != len(held) or not all(map(_is_same, held, now)):
                yield path, _refill, container, held
        for path, cached, misses in self._caches:
            if cached.cache_info().misses != misses:
                yield path, cached.cache_clear

    def _walk(self, kind: str, starts: list[tuple[str, Any]], depth: int) -> None:
        """Level by level, so that each object gets its shortest name."""
        level = [(f"{kind} {name}", value) for name, value in starts]
        for _ in range(depth + 1):
            below: list[tuple[str, Any]] = []
            # A class is named after its own module, and not after one that imports it.
            for path, value in sorted(level, key=lambda each: _is_imported(*each)):
                if id(value) not in self._seen and len(self._seen) < _MOST_OBJECTS:
                    below += self._note(path, value)
            level = [each for each in below if _is_worth_a_look(kind, *each)]

    def _note(self, path: str, value: Any) -> list[tuple[str, Any]]:
        self._seen.add(id(value))
        inside: list[tuple[str, Any]] = []
        if issubclass(type(value), _CONTAINERS):
            held = _contents(value)
            self._containers.append((path, value, held))
            is_dict = issubclass(type(value), dict)
            pairs = zip(held[::2], held[1::2]) if is_dict else enumerate(held)  # noqa: B905
            inside += [(f"{path}[{k!r}]", v) for k, v in pairs if type(k) in _ATOMS]
        if type(value) is _CACHED:
            self._caches.append((path, value, value.cache_info().misses))
        if type(value) is types.FunctionType:
            inside += [
                (f"{path}.__defaults__[{n}]", v) for n, v in enumerate(value.__defaults__ or ())
            ]
        if type(value) not in _CONTAINERS:
            attributes = _attributes(value)
            self._owners.append((path, value, attributes))
            inside += [(f"{path}.{name}", each) for name, each in attributes.items()]
        return inside


def _is_runner(module: str) -> bool:
    return module.partition(".")[0] in _RUNNER or module.startswith(("mihenk_", "pytest_"))


def _is_ignored(path: str) -> bool:
    is_special = path.endswith(("__builtins__", "__warningregistry__", "__spec__", "__loader__"))
    return is_special or path.partition(" ")[2].startswith(_IGNORED)


def _home(value: Any) -> str:
    kind = value if issubclass(type(value), type) else type(value)
    return str(_attributes(kind).get("__module__", ""))


def _is_imported(path: str, value: Any) -> bool:
    return not path.partition(" ")[2].startswith(_home(value).partition(".")[0])


def _is_worth_a_look(kind: str, path: str, value: Any) -> bool:
    if type(value) in _ATOMS or issubclass(type(value), types.ModuleType):
        return False
    if kind == "library" and type(value) is types.FunctionType:
        return False
    return not (_is_ignored(path) or _is_runner(_home(value)))


def _attributes(value: Any) -> dict[str, Any]:
    read: Any = type.__getattribute__ if issubclass(type(value), type) else object.__getattribute__
    found = _attempt(lambda: dict(read(value, "__dict__"))) or {}
    return {name: each for name, each in found.items() if type(name) is str}


def _base(container: Any) -> Any:
    return next(kind for kind in _CONTAINERS if issubclass(type(container), kind))


def _contents(container: Any) -> list[Any]:
    """A mapping's keys and values come in turn."""
    base = _base(container)
    if issubclass(base, dict):
        return [each for pair in list(dict.items(container)) for each in pair]
    return list(base.__iter__(container))


def _is_same(one: Any, other: Any) -> bool:
    return one is other or (type(one) in _ATOMS and type(one) is type(other) and one == other)


def _differing(then: dict[str, Any], now: dict[str, Any]) -> list[str]:
    names = {**then, **now}
    return [n for n in names if not _is_same(then.get(n, _MISSING), now.get(n, _MISSING))]


def _attempt(function: Any, *arguments: Any) -> Any:
    with contextlib.suppress(Exception):
        return function(*arguments)
    return None


def _set_item(mapping: Any, name: str, then: dict[str, Any]) -> None:
    if name in then:
        mapping[name] = then[name]
    else:
        del mapping[name]


def _set_attribute(owner: Any, name: str, value: Any) -> None:
    kind: Any = type if issubclass(type(owner), type) else object
    if value is _MISSING:
        kind.__delattr__(owner, name)
    else:
        kind.__setattr__(owner, name, value)


def _refill(container: Any, held: list[Any]) -> None:
    base = _base(container)
    base.clear(container)
    if issubclass(base, dict):
        for key, value in zip(held[::2], held[1::2]):  # noqa: B905
            base.__setitem__(container, key, value)
    else:
        (set.update if base is set else base.extend)(container, held)
