"""Which of the user's files a copy holds, and in what form."""

import os
from collections.abc import Callable, Collection, Iterator
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mihenk.checkout import packages
from mihenk.git import checkouts

# Of one file or folder that git ignores, or that lies outside the project.
MOST_BYTES, MOST_FILES = 256 * 2**20, 10_000


class Kind(Enum):
    FILE = auto()
    VARIABLES = auto()  # a file of them, whose paths must lead to the copy as the others' do
    FOLDER = auto()
    LINK = auto()  # with `target` as its text
    REDIRECTED_LINK = auto()  # to the copy of `target`
    VIRTUALENV = auto()
    REPOSITORY = auto()  # a `.git`


class Entry(NamedTuple):
    kind: Kind
    target: str = ""


class Layout:
    """Entries by the user's path, each folder before what it holds."""

    def __init__(self, project: Path, copies: Path, *, can_clone: bool) -> None:
        self.entries: dict[Path, Entry] = {}
        self.left_out: set[Path] = set()  # for their size, or because they may not be read
        self._project, self._copies, self._can_clone = project, copies, can_clone

    def add_project(self, files: Collection[str], wanted: Collection[Path]) -> None:
        """These files and the `wanted` paths whatever their size, and the rest if it is small."""
        paths = {*(self._project / name for name in files), *wanted}
        kept = {self._project, *paths, *(up for path in paths for up in path.parents)}
        for path in wanted:
            self.add(path)
        self._add_content(self._project, kept.__contains__)
        for folder in self._project.parents:
            if packages.is_node_modules(folder / "node_modules"):
                self.share(folder / "node_modules")

    def add(self, path: Path) -> None:
        """A copy of all of it, or of what it leads to if it is a link."""
        if packages.is_virtualenv(path):
            self.share(path)
        else:
            self._add_content(path, _always)

    def add_if_small(self, path: Path) -> None:
        self._add(path, lambda _path: False)

    def add_link(self, path: Path, text: str) -> Entry:
        """What a link with this text is in the copy. If it leads outside, so does the layout."""
        written, target = os.path.normpath(path.parent / text), _real(path.parent / text)
        if not os.path.isabs(text) and Path(written).is_relative_to(self._project):
            return Entry(Kind.LINK, text)
        if "node_modules" in path.parts and not packages.is_installed(target):
            target = self._in_this_worktree(target)
        is_own = target.is_relative_to(self._project)
        is_device = os.path.exists(target) and not (target.is_file() or target.is_dir())
        if is_device or (not is_own and packages.is_installed(target)):
            return Entry(Kind.LINK, str(target))
        if not (is_own or self._project.is_relative_to(target)):
            self.add_if_small(target)
        return Entry(Kind.REDIRECTED_LINK, str(target))

    def share(self, path: Path) -> None:
        """A virtualenv or a `node_modules`."""
        if packages.is_virtualenv(path):
            self.entries[path] = Entry(Kind.VIRTUALENV)
        elif packages.depends_on_own_code(path):
            self.add(path)
        else:
            self._link_each_package(path)

    @cached_property
    def _worktrees(self) -> list[Path]:
        return checkouts.worktrees_of(self._project)

    def _in_this_worktree(self, path: Path) -> Path:
        """A workspace's links lead into the worktree that its packages were installed from."""
        top = next((each for each in (path, *path.parents) if each in self._worktrees), None)
        return self._project / path.relative_to(top) if top else path

    def _link_each_package(self, folder: Path) -> None:
        """So that the caches beside them are written in the copy."""
        self.entries[folder] = Entry(Kind.FOLDER)
        for path in folder.iterdir():
            if path.name.startswith(packages.NODE_CACHES):
                continue
            if path.is_dir() and (path.name.startswith("@") or path.name == ".bin"):
                self._link_each_package(path)
            elif path.name.startswith(".") and path.name not in packages.NODE_STORES:
                self.add_if_small(path)  # generated, as `.prisma` is
            elif path.is_file() and not path.is_symlink():
                self.entries[path] = Entry(Kind.FILE)
            elif not path.is_symlink() or packages.is_installed(_real(path)):
                self.entries[path] = Entry(Kind.LINK, str(_real(path)))
            else:  # a package of the workspace, or one from `npm link`
                self.entries[path] = self.add_link(path, str(_real(path)))

    def _add(self, path: Path, is_kept: Callable[[Path], bool]) -> None:
        """What is not kept must be small."""
        if path in self.entries or path == self._copies or path.name == "__pycache__":
            return
        if path.name == ".git":
            self.entries[path] = Entry(Kind.REPOSITORY)
        elif _is_shared(path, is_kept(path) and not os.path.islink(path)):
            self.share(path)
            for inner in path.iterdir() if packages.is_virtualenv(path) and is_kept(path) else ():
                if inner.name not in packages.VIRTUALENV_PARTS and not path.is_symlink():
                    self._add(inner, is_kept)
        elif os.path.islink(path):
            self.entries[path] = self.add_link(path, os.readlink(path))
        elif packages.is_conda_environment(path):
            self.entries[path] = Entry(Kind.LINK, str(path))
        elif is_kept(path):
            self._add_content(path, is_kept)
        elif path.name in packages.ALWAYS_COPIED or self._is_small(path):
            self._add_content(path, _always)
        else:
            self.left_out.add(path)

    def _add_content(self, path: Path, is_kept: Callable[[Path], bool]) -> None:
        if not (os.path.isfile(path) or os.path.isdir(path)):
            return  # a socket or a pipe
        if not os.access(path, os.R_OK | (os.X_OK if path.is_dir() else 0)):
            self.left_out.add(path)
        elif path.is_file():
            holds_variables = path.name.startswith(".env") or path.name.endswith(".env")
            self.entries[path] = Entry(Kind.VARIABLES if holds_variables else Kind.FILE)
        else:
            self.entries[path] = Entry(Kind.FOLDER)
            for inner in path.iterdir():
                self._add(inner, is_kept)

    def _is_small(self, path: Path) -> bool:
        room = MOST_BYTES
        for number, file in enumerate(_unshared_files(path), 1):
            room -= 0 if self._can_clone else os.lstat(file).st_size
            if room < 0 or number > MOST_FILES:
                return False
        return True


def _always(_path: Path) -> bool:
    return True


def _is_shared(path: Path, is_kept: bool) -> bool:
    if not packages.is_node_modules(path) or "node_modules" in path.parent.parts:
        return packages.is_virtualenv(path)
    return not is_kept or packages.was_installed(path)


def _unshared_files(path: Path) -> Iterator[Path]:
    if os.path.isfile(path):
        yield path
    for parent, folders, names in os.walk(path):
        folders[:] = [
            name
            for name in folders
            if name not in (".git", "__pycache__")
            and not _is_shared(Path(parent, name), is_kept=False)
            and not packages.is_conda_environment(Path(parent, name))
        ]
        yield from (Path(parent, name) for name in names)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
