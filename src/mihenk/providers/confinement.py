"""Which files of a workspace a model may reach."""

import os
from collections.abc import Iterator
from pathlib import Path

from mihenk.git.revisions import WORKTREE
from mihenk.patterns import PathTest, matcher
from mihenk.providers import pictures
from mihenk.providers.base import Scope, Workspace
from mihenk.secrets import holds_secrets, mask
from mihenk.text import decode

LARGEST_FILE = 5_000_000
OUTSIDE = "it is outside the workspace; give paths relative to its root"
CLOSED = "it is not open to agents"


class ToolError(Exception):
    """A tool call that failed. The model is told why, and goes on."""


class DeniedError(ToolError):
    """A tool call that was not allowed."""


class Folder:
    """The files of a workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.writable = workspace, workspace.writable

    def read(self, given: str) -> bytes:
        path = locate(self.workspace, given)
        data = read_bytes(path, pictures.LARGEST_FILE)
        return data if pictures.format_of(data) else read_bytes(path)

    def scope(self, given: str) -> Scope:
        root, start = self.workspace.root.resolve(), locate(self.workspace, given)
        if not start.exists():
            raise ToolError("there is no such folder")
        paths = (path.relative_to(root).as_posix() for path in files_under(self.workspace, start))
        return Scope(root, "/".join(start.relative_to(root).parts), [(p, WORKTREE) for p in paths])


def locate(workspace: Workspace, given: str) -> Path:
    """The real place of a path from a model, with every link followed."""
    root = workspace.root.resolve()
    path = Path(os.path.realpath(root / given))
    if not path.is_relative_to(root):
        raise DeniedError(OUTSIDE)
    if _is_hidden(workspace, path.relative_to(root).as_posix()):
        raise DeniedError(CLOSED)
    return path


def read_bytes(path: Path, largest: int = LARGEST_FILE) -> bytes:
    if not path.is_file():  # to open a named pipe would be to wait for ever
        raise ToolError("it is a folder; use Glob" if path.is_dir() else "there is no such file")
    if path.stat().st_size > largest:
        raise ToolError(f"it is larger than {largest:,} bytes")
    return path.read_bytes()


def shown_text(data: bytes) -> str:
    """A file as a model may see it: masked as a whole, since part of a key looks like none."""
    if b"\0" in data:
        raise ToolError("it is not a text file")
    return mask(decode(data))


def files_under(workspace: Workspace, start: Path) -> Iterator[Path]:
    """The files in reach at or below a path, less links and what `.gitignore` files name."""
    root = workspace.root.resolve()

    def walk(folder: Path, ignores: list[tuple[Path, PathTest]]) -> Iterator[Path]:
        rules = folder / ".gitignore"
        if rules.is_file() and not rules.is_symlink():
            ignores = [*ignores, (folder, matcher(decode(rules.read_bytes()).splitlines()))]
        for path in sorted(folder.iterdir()):
            wanted = start.is_relative_to(path)  # to ask for an ignored folder is to look in it
            if not (wanted or path.is_relative_to(start)) or path.is_symlink():
                continue
            slash = "/" if path.is_dir() else ""
            ignored = any(test(path.relative_to(base).as_posix() + slash) for base, test in ignores)
            if (ignored and not wanted) or _is_hidden(workspace, path.relative_to(root).as_posix()):
                continue
            yield from walk(path, [] if ignored else ignores) if slash else [path]

    return walk(root, [])


def is_private(path: str) -> bool:
    return ".git" in path.lower().split("/") or holds_secrets(path)


def _is_hidden(workspace: Workspace, path: str) -> bool:
    return is_private(path) or matcher(workspace.hidden)(path)
