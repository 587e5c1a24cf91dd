"""A throwaway copy of the project, in which its tests run.

What a test or its runner writes there does not reach the project, so there is nothing to put back
after `kill -9`, and an edit made meanwhile is neither lost nor mixed into the proof. Only installed
packages, git's objects and large ignored folders are linked instead.
"""

import contextlib
import fcntl
import itertools
import os
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from mihenk.errors import MihenkError
from mihenk.git.listing import files_under

MAX_FILES = 200_000
# What git ignores is copied up to this size, and beyond it linked.
_IGNORED_BYTES, _IGNORED_FILES = 64 * 2**20, 2000
_GIT_STORES = ("objects", "lfs", "modules")
_NODE_CACHES = (".cache", ".vite", ".vitest")
# A test may have left a folder read-only, or may still be writing. Links are never followed.
_REMOVE_AT_END = 'read _; rm -rf "$0" || { chmod -R u+rwx "$0"; rm -rf "$0"; }'

# By path from the root: where a link points, or None for a file or folder that is copied.
Layout = dict[str, str | None]


class Workspace:
    def __init__(self, project: Path, layout: Layout, folder: Path) -> None:
        self.project = project
        self.scratch = folder  # for reports and builds
        self.temp = folder / "tmp"
        self.root = folder / "copy" / project.relative_to(project.anchor)
        self._layout = layout
        self._made: dict[str, tuple[int, ...]] = {}

    def to_copy(self, text: str) -> str:
        return text.replace(f"{self.project}/", f"{self.root}/")

    def from_copy(self, text: str) -> str:
        return text.replace(str(self.root), str(self.project))

    def reset(self) -> None:
        """Make the copy like the project again, and empty its temporary folder."""
        shutil.rmtree(self.temp, ignore_errors=True)
        self.temp.mkdir(exist_ok=True)
        intact = set(self._remove_changed(""))
        for name, target in self._layout.items():
            if name not in intact:
                with contextlib.suppress(FileNotFoundError, PermissionError):
                    self._make(name, target)

    def _remove_changed(self, folder: str) -> Iterator[str]:
        for entry in list(os.scandir(self.root / folder)):
            name, is_folder = folder + entry.name, entry.is_dir(follow_symlinks=False)
            if self._made.get(name) == _signature(entry.path):
                yield name
                if is_folder:
                    yield from self._remove_changed(f"{name}/")
            elif is_folder:
                shutil.rmtree(entry.path, ignore_errors=True)
            else:
                os.unlink(entry.path)

    def _make(self, name: str, target: str | None) -> None:
        source, copy = self.project / name, self.root / name
        if target is not None:
            copy.symlink_to(target if Path(target) == source else self.to_copy(target))
        elif source.is_dir():
            copy.mkdir(exist_ok=True)
        else:
            shutil.copy2(source, copy)
        self._made[name] = _signature(str(copy))


@contextlib.contextmanager
def workspace(project: Path, layout: Layout) -> Iterator[Workspace]:
    with _free_folder() as folder:
        space = Workspace(project, layout, folder)
        space.root.mkdir(parents=True, exist_ok=True)
        _link_surroundings(space)
        space.reset()
        yield space


def shared_folder() -> Path:
    """This user's folder for copies, and for the compilers' caches that outlast them."""
    folder = Path(tempfile.gettempdir()).resolve() / f"mihenk-prove-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.is_symlink() or folder.stat().st_uid != os.getuid():
        raise MihenkError(f"{folder} belongs to someone else", "Set TMPDIR to another folder.")
    return folder


def layout_of(project: Path) -> Layout:
    files = files_under(project)
    if len(files) > MAX_FILES:
        raise MihenkError(
            f"{project} holds over {MAX_FILES:,} files, too many to copy",
            "Run mihenk in the project's own folder, and have git ignore generated files.",
        )
    folders = {os.path.dirname(name) for name in files}
    own = {*files, *folders, *(str(up) for name in folders for up in Path(name).parents)}
    return dict(_lay_out(project, "", own, shared_folder()))


def _lay_out(
    project: Path, folder: str, own: set[str], copies: Path
) -> Iterator[tuple[str, str | None]]:
    for entry in os.scandir(project / folder):
        name, path = folder + entry.name, Path(entry.path)
        if entry.name == "__pycache__" or path == copies:
            continue
        if entry.name == "node_modules" and entry.is_dir():
            yield from _link_packages(path, name)
        elif entry.name == ".git" and entry.is_dir():
            yield from _lay_out_git(path, name)
        elif entry.is_symlink():
            yield name, os.readlink(path)
        elif not (entry.is_file() or entry.is_dir()):
            continue  # a socket or a pipe
        elif _stays_put(path) or (name not in own and _is_large(path)):
            yield name, entry.path
        else:
            yield name, None
            if entry.is_dir():
                yield from _lay_out(project, f"{name}/", own, copies)


def _lay_out_git(folder: Path, name: str) -> Iterator[tuple[str, str | None]]:
    """The copy gets an index and references of its own, and shares what is only ever added to."""
    yield name, None
    for path in folder.iterdir():
        if path.name in _GIT_STORES:
            yield f"{name}/{path.name}", str(path)
        elif path.name in ("refs", "reftable", "info") or path.is_file():
            for each in (path, *sorted(path.rglob("*"))):
                yield f"{name}/{each.relative_to(folder)}", None


def _link_packages(folder: Path, name: str) -> Iterator[tuple[str, str | None]]:
    """Packages are linked one by one, so that the caches beside them are written in the copy."""
    yield name, None
    for path in folder.iterdir():
        inner = f"{name}/{path.name}"
        if path.name.startswith("@"):
            yield from _link_packages(path, inner)
        elif not path.name.startswith(_NODE_CACHES):
            # A link to one of the project's own packages then leads to that package's copy.
            yield inner, str(path.resolve() if path.is_symlink() else path)


def _stays_put(path: Path) -> bool:
    """A file that points to git's folder, a Python environment, or what we may not read."""
    return (
        path.name == ".git"
        or not os.access(path, os.R_OK)
        or any(os.path.exists(path / mark) for mark in ("pyvenv.cfg", "conda-meta"))
    )


def _is_large(path: Path) -> bool:
    inside = (os.path.join(parent, name) for parent, _, names in os.walk(path) for name in names)
    files = list(itertools.islice(inside, _IGNORED_FILES + 1)) or [str(path)]
    size = sum(os.path.getsize(file) for file in files if os.path.isfile(file))
    return len(files) > _IGNORED_FILES or size > _IGNORED_BYTES


def _link_surroundings(space: Workspace) -> None:
    """So that `../library`, and a `node_modules` above the project, are found from the copy."""
    for real, mirror in zip(space.project.parents[:-1], space.root.parents, strict=False):
        with contextlib.suppress(PermissionError):
            for name in set(os.listdir(real)) - set(os.listdir(mirror)):
                os.symlink(real / name, mirror / name)


@contextlib.contextmanager
def _free_folder() -> Iterator[Path]:
    """Folders are used again, because compilers' caches are keyed by path."""
    for number in itertools.count():
        folder = shared_folder() / str(number)
        with open(f"{folder}.lock", "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            shutil.rmtree(folder, ignore_errors=True)
            # Its input ends when mihenk does, by `kill -9` too, and it holds the lock till done.
            with subprocess.Popen(
                ["/bin/sh", "-c", _REMOVE_AT_END, folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[lock.fileno()],
                start_new_session=True,
            ):
                yield folder
            return


def _signature(path: str) -> tuple[int, ...]:
    status = os.lstat(path)
    if stat.S_ISDIR(status.st_mode):
        return (status.st_mode,)
    return status.st_mode, status.st_size, status.st_mtime_ns
