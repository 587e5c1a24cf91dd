"""Makes Python import a project's code from its copy, however the project was installed.

This runs in the project's interpreter, from Python 3.7 on, and needs only the standard library.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES

TYPE_CHECKING = False  # `typing` would slow the start of every Python
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def redirect(worktrees: list[str], root: str) -> None:
    finder = _Redirector(worktrees, root)
    earlier: list[Any] = [
        each for each in sys.meta_path if getattr(each, "places", None) == finder.places
    ]
    paths = [finder.in_copy(path) or path if os.path.isabs(path) else path for path in sys.path]
    installed = [path for path in paths if path.endswith(("site-packages", "dist-packages"))]
    for folder in installed:
        for source, modules, is_compiled in _snapshots(folder, finder):
            if not is_compiled:
                paths.insert(paths.index(installed[0]), source)
                continue
            # What was compiled or generated has no source to import, and stays where it is.
            for each in modules:
                file = os.path.join(source, each)
                if os.path.exists(file):
                    (earlier or [finder])[0].sources[os.path.join(folder, each)] = file
    sys.path[:] = dict.fromkeys(paths)
    if not earlier:
        sys.meta_path.insert(0, finder)


def add_user_site(base: str) -> None:
    """Add the user's own packages, which the checkout's PYTHONUSERBASE has hidden."""
    import site

    own = os.environ["PYTHONUSERBASE"], site.USER_BASE, site.USER_SITE
    os.environ["PYTHONUSERBASE"], site.USER_BASE, site.USER_SITE = base, None, None
    original = site.getusersitepackages()
    os.environ["PYTHONUSERBASE"], site.USER_BASE, site.USER_SITE = own
    if os.path.isdir(original):
        site.addsitedir(original)


class _Redirector:
    """An editable install may be an import hook or a link, which `sys.path` does not show."""

    def __init__(self, worktrees: list[str], root: str) -> None:
        # The innermost first, since one may lie inside another.
        self.places = (sorted((each + os.sep for each in worktrees), reverse=True), root + os.sep)
        # For a package with compiled code: each installed module's source in the copy.
        self.sources: dict[str, str] = {}
        # An interpreter and its packages may lie inside the project.
        others = (root, sys.prefix, sys.base_prefix, os.path.dirname(__file__))
        self._others = [os.path.realpath(each) + os.sep for each in others]

    def in_copy(self, path: str) -> str | None:
        """Where a file or folder of the project's own code is in the copy."""
        real, (worktrees, root) = os.path.realpath(path) + os.sep, self.places
        project = next(filter(real.startswith, worktrees), None)
        if project is None or f"-packages{os.sep}" in real[len(project) :]:
            return None
        if any(real.startswith(each) and not project.startswith(each) for each in self._others):
            return None
        return (root + real[len(project) :]).rstrip(os.sep)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        following = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (
            each.find_spec(name, path, target) for each in following if hasattr(each, "find_spec")
        )
        spec = next(filter(None, specs), None)
        if spec is None:
            return None
        origin = spec.origin or ""
        file = spec.has_location and (self.sources.get(origin) or self.in_copy(origin))
        if file:
            if not os.path.exists(file):
                raise ModuleNotFoundError(f"No module named {name!r} in the checkout", name=name)
            from importlib.util import spec_from_file_location

            moved: Any = spec_from_file_location(name, file)
            if origin in self.sources and spec.submodule_search_locations:
                moved.submodule_search_locations[:0] = spec.submodule_search_locations
            return moved
        folders = list(spec.submodule_search_locations or ()) if spec.origin is None else []
        if any(map(self.in_copy, folders)):  # a namespace package
            spec.submodule_search_locations = [self.in_copy(each) or each for each in folders]
        return spec


def _snapshots(folder: str, finder: _Redirector) -> Iterator[tuple[str, list[str], bool]]:
    """`pip install .` leaves a snapshot of the code, which is the same whatever the copy holds."""
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        record = os.path.join(folder, name, "direct_url.json")
        if not (name.endswith(".dist-info") and os.path.exists(record)):
            continue
        import json
        from urllib.parse import unquote

        with open(record, "rb") as file:
            origin = json.load(file)
        if origin.get("dir_info", {"editable": True}).get("editable"):
            continue
        path = unquote(origin["url"][len("file://") :])
        source = path if f"{path}{os.sep}".startswith(finder.places[1]) else finder.in_copy(path)
        with open(os.path.join(folder, name, "RECORD"), encoding="utf-8") as listing:
            files = [line.partition(",")[0] for line in listing]
        is_compiled = any(each.endswith(tuple(EXTENSION_SUFFIXES)) for each in files)
        if source and not (is_compiled and source == path):  # else the copy itself has built it
            modules = [each for each in files if each.endswith(".py")]
            for top in (os.path.join(source, each) for each in ("src", "lib", "python")):
                if any(os.path.exists(os.path.join(top, each)) for each in modules):
                    source = top
            yield source, modules, is_compiled
