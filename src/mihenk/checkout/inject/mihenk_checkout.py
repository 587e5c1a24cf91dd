"""Makes Python import a project's code from its copy, however the project was installed.

This runs in the project's interpreter, from Python 3.7 on, and needs only the standard library.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES

TYPE_CHECKING = False  # `typing` would slow the start of every Python
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

_COMPILED = tuple(EXTENSION_SUFFIXES)


def redirect(worktrees: list[str], root: str, builder: list[str]) -> None:
    new = _Redirector(worktrees, root, builder)
    earlier: list[Any] = [
        each for each in sys.meta_path if getattr(each, "places", None) == new.places
    ]
    finder: _Redirector = earlier[0] if earlier else new
    paths = [finder.in_copy(path) or path if os.path.isabs(path) else path for path in sys.path]
    installed = [path for path in paths if path.endswith(("site-packages", "dist-packages"))]
    for folder in installed:
        for project, files, is_editable in _installs(folder, finder):
            compiled = [os.path.join(folder, each) for each in files if each.endswith(_COMPILED)]
            if finder.in_copy(project):  # else the copy itself has built them
                finder.compiled.update(dict.fromkeys(compiled, project))
            if is_editable:
                continue
            # `pip install .` leaves a snapshot, which is the same whatever the copy holds.
            modules = [each for each in files if each.endswith(".py")]
            tops, renamed = _sources(finder.in_copy(project) or project, modules)
            if tops and not compiled:
                first = paths.index(installed[0])
                paths[first:first] = tops
                continue
            # What was generated has no source to import, and stays where it is.
            found = ((each, os.path.join(top, each)) for top in tops for each in modules)
            for each, source in (*found, *renamed.items()):
                if os.path.exists(source):
                    finder.sources[os.path.join(folder, each)] = source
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

    def __init__(self, worktrees: list[str], root: str, builder: list[str]) -> None:
        # The innermost first, since one may lie inside another.
        self.places = (sorted((each + os.sep for each in worktrees), reverse=True), root + os.sep)
        self.project = worktrees[0]
        # For a package with compiled code or another name: each module's source in the copy.
        self.sources: dict[str, str] = {}
        # And for each of its compiled modules, the folder that it was installed from.
        self.compiled: dict[str, str] = {}
        self._builder = builder
        self._builds: dict[tuple[str, str], str] = {}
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
        rebuilt = self._rebuilt(name, path, spec)
        if rebuilt or spec is None:
            return rebuilt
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

    def _rebuilt(self, name: str, path: Any, spec: Any) -> Any:
        """For a module that the user has compiled: theirs, if its code is the copy's too."""
        file = self._users_module(name, path, spec)
        if file is None or "_MIHENK_BUILDING" in os.environ:
            return None
        from importlib.util import spec_from_file_location

        source = self._python_source(file)
        if source:
            return spec_from_file_location(name, source)
        origin = os.path.realpath(self.compiled.get(file) or os.path.dirname(file))
        package = name.partition(".")[0], origin
        if package not in self._builds:
            self._builds[package] = self._build(name, file, origin)
        if not self._builds[package]:
            is_in_reach = spec and not self.in_copy(spec.origin)
            return spec if is_in_reach else spec_from_file_location(name, file)
        built = _compiled_file(os.path.join(self._builds[package], *name.split(".")))
        if built is None:
            raise ModuleNotFoundError(f"No module named {name!r} in the checkout", name=name)
        return spec_from_file_location(name, built)

    def _python_source(self, compiled: str) -> str | None:
        """mypyc compiles plain Python, often only when asked. That runs as it is."""
        folder, name = os.path.split(compiled)
        plain = os.path.join(folder, name.partition(".")[0] + ".py")
        source = self.sources.get(plain) or self.in_copy(plain) or ""
        # Beside these, a Python file is only a slower stand-in.
        others = (source[:-3] + ending for ending in (".c", ".cpp", ".pyx"))
        return source if os.path.isfile(source) and not any(map(os.path.exists, others)) else None

    def _users_module(self, name: str, path: Any, spec: Any) -> str | None:
        if spec is None:  # one that was built in place is in no commit
            folders = (each for each in path or sys.path if isinstance(each, str))
            places = (each for folder in folders for each in self._in_worktrees(folder))
            stems = (os.path.join(each, name.rpartition(".")[2]) for each in places)
            return next(filter(None, map(_compiled_file, stems)), None)
        origin: str = spec.origin or ""
        if not origin.endswith(_COMPILED):
            return None
        if origin in self.compiled or self.in_copy(origin):
            return origin
        # A file that was copied keeps its time, unlike one that the copy has built.
        for each in filter(os.path.isfile, self._in_worktrees(origin)):
            if int(os.path.getmtime(each)) == int(os.path.getmtime(origin)):
                return each
        return None

    def _in_worktrees(self, path: str) -> list[str]:
        """Where a path of the copy is among the user's own code."""
        whole, (worktrees, root) = os.path.abspath(path) + os.sep, self.places
        if not whole.startswith(root):
            return []
        places = ((each + whole[len(root) :]).rstrip(os.sep) for each in worktrees)
        return list(filter(self.in_copy, places))

    def _build(self, name: str, file: str, origin: str) -> str:
        import subprocess

        worktrees, root = self.places
        worktree = next(filter(f"{origin}{os.sep}".startswith, worktrees))
        command = [*self._builder, root, sys.executable, name, file, worktree, origin]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            # No ImportError, which a package may answer with its slower code in pure Python.
            said = done.stderr.decode(errors="replace")
            raise RuntimeError(f"{name} must be compiled from the checkout's code, but {said}")
        return os.fsdecode(done.stdout)


def _compiled_file(stem: str) -> str | None:
    files = (each + ending for each in (stem, f"{stem}{os.sep}__init__") for ending in _COMPILED)
    return next(filter(os.path.isfile, files), None)


def _sources(project: str, modules: list[str]) -> tuple[list[str], dict[str, str]]:
    """The folders to import these from, and the files of any whose package has another name."""

    def count(folder: str, names: Iterable[str]) -> int:
        return sum(os.path.exists(os.path.join(folder, each)) for each in names)

    usual = [*(os.path.join(project, each) for each in ("python", "lib", "src")), project]
    tops = [each for each in usual if count(each, modules)][:1]
    left = [each for each in modules if not (tops and count(tops[0], [each]))]
    if left:  # each build tool has a setting of its own that names the folders
        import re

        words = dict.fromkeys(re.findall(r"\w[\w./-]*", _settings_of(project)))
        named = list(filter(os.path.isdir, (os.path.join(project, each) for each in words)))
        tops += [each for each in named if count(each, left)]
        inner = {each: each.partition("/")[2] or each for each in left}
        best = max(named, key=lambda each: count(each, inner.values()), default=project)
        if not tops and count(best, inner.values()) > len(inner) / 2:
            return [], {each: os.path.join(best, name) for each, name in inner.items()}
    return tops or [project], {}


def _settings_of(project: str) -> str:
    text = ""
    for name in ("pyproject.toml", "setup.cfg", "setup.py"):
        if os.path.isfile(os.path.join(project, name)):
            with open(os.path.join(project, name), encoding="utf-8", errors="replace") as file:
                text += file.read() + "\n"
    return text


def _name_of(project: str) -> str:
    """As in the name of its .dist-info folder."""
    text = _settings_of(project)
    for start in ("[project]", "[tool.poetry]", "[metadata]", "setup("):
        for line in text.partition(start)[2].partition("\n[")[0].replace(",", "\n").split("\n"):
            key, _, value = line.partition("#")[0].partition("=")
            if key.strip() == "name":
                return _plain(value.strip(" '\")"))
    return ""


def _plain(name: str) -> str:
    return name.lower().replace("-", "_").replace(".", "_")


def _installs(folder: str, finder: _Redirector) -> Iterator[tuple[str, list[str], bool]]:
    """Those of the project or the copy: from where, with which files, and whether editable."""
    root = finder.places[1]
    own_name = _name_of(root)
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if not name.endswith(".dist-info"):
            continue
        path, is_editable = _origin(os.path.join(folder, name, "direct_url.json"))
        package, listed = _plain(name.partition("-")[0]), f"{folder}/{name}/RECORD"
        # tox builds an archive and installs that.
        is_archive = path.endswith((".whl", ".tar.gz", ".zip"))
        while is_archive and finder.in_copy(path) and _name_of(path) != package:
            path = os.path.dirname(path)
        is_own = f"{path}{os.sep}".startswith(root) or (path and finder.in_copy(path))
        if not is_own and package == own_name and (is_archive or not path):
            path, is_own = finder.project, True
        if is_own and os.path.isdir(path) and os.path.exists(listed):
            with open(listed, encoding="utf-8") as listing:
                files = [line.partition(",")[0] for line in listing]
            yield path, files, is_editable


def _origin(record: str) -> tuple[str, bool]:
    """The file or folder that a package was installed from, if any, and whether editable."""
    if not os.path.exists(record):
        return "", False
    import json
    from urllib.parse import unquote

    with open(record, "rb") as file:
        origin = json.load(file)
    path = unquote(origin["url"][len("file://") :]) if origin["url"].startswith("file:") else ""
    return path, bool(origin.get("dir_info", {}).get("editable"))
