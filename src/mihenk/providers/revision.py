"""One side of a change as the files of a model's tools. They are read from git, never copied."""

import os
import posixpath
from collections.abc import Collection

from mihenk.git.content import Blobs, Content, read_file
from mihenk.git.files import LINK, SUBMODULE, File, files_of, ignored_among
from mihenk.git.repository import Repository
from mihenk.git.revisions import WORKTREE
from mihenk.patterns import PathTest
from mihenk.providers.base import Scope
from mihenk.providers.confinement import (
    CLOSED,
    LARGEST_FILE,
    OUTSIDE,
    DeniedError,
    ToolError,
    is_private,
)

_MOST_LINKS = 8


class Revision:
    """A commit, the index or the working copy, less the `hidden` files and the ignored ones.

    The `shown` files are open although git ignores them: the model has been sent them already.
    """

    writable = False

    def __init__(
        self, repo: Repository, side: str, hidden: PathTest, shown: Collection[str] = ()
    ) -> None:
        self._repo, self._hidden = repo, hidden
        self._files = files_of(repo, side)
        self._ignored = ignored_among(repo, side, self._files).difference(shown)

    def read(self, given: str) -> bytes:
        return self.content(self.locate(given)).text.encode()

    def scope(self, given: str) -> Scope:
        start = self.locate(given)
        inside = [path for path in self._files if not start or f"{path}/".startswith(f"{start}/")]
        if start and not inside:
            raise ToolError("there is no such folder")
        files = [
            (path, self._files[path].blob)
            for path in sorted(inside)
            if self._files[path].kind == "file" and not self._is_closed(path)
        ]
        return Scope(self._repo.root, start, files, self._repo.env)

    def locate(self, given: str) -> str:
        """The path from the root, with the revision's own links followed."""
        path = given.removeprefix(f"{self._repo.root}/")
        for _ in range(_MOST_LINKS):
            path = posixpath.normpath(path)
            if posixpath.isabs(path) or path.split("/")[0] == "..":
                raise DeniedError(OUTSIDE)
            if path == ".":
                return ""
            if self._is_closed(path):
                raise DeniedError(CLOSED)
            if (followed := self._through_link(path)) is None:
                return path
            path = followed
        raise ToolError("it leads through too many links")

    def content(self, path: str) -> Content:
        """A text file, at a path that `locate` gave."""
        if path not in self._files:
            is_folder = not path or any(name.startswith(f"{path}/") for name in self._files)
            raise ToolError("it is a folder; use Glob" if is_folder else "there is no such file")
        content = self._stored(path, self._files[path])
        if content.size > LARGEST_FILE:
            raise ToolError(f"it is larger than {LARGEST_FILE:,} bytes")
        if content.is_binary:  # pictures too: they cannot be masked
            raise ToolError("it is not a text file")
        return content

    def text_file(self, given: str) -> tuple[str, Content] | None:
        """The path and content of a file, if a model could read it."""
        try:
            path = self.locate(given)
            return path, self.content(path)
        except (ToolError, OSError):
            return None

    def _is_closed(self, path: str) -> bool:
        return path in self._ignored or is_private(path) or self._hidden(path)

    def _through_link(self, path: str) -> str | None:
        parts = path.split("/")
        for depth in range(1, len(parts) + 1):
            head = "/".join(parts[:depth])
            file = self._files.get(head)
            if file and file.kind == SUBMODULE:
                raise ToolError(f"{head} is a submodule, whose files cannot be read")
            if file and file.kind == LINK:
                target = self._target(head, file)
                return posixpath.join(posixpath.dirname(head), target, *parts[depth:])
        return None

    def _target(self, path: str, link: File) -> str:
        if link.blob == WORKTREE:
            return os.readlink(self._repo.root / path)
        return os.fsdecode(self._stored(path, link).data)

    def _stored(self, path: str, file: File) -> Content:
        with Blobs(self._repo) as blobs:  # its own, as conversations run side by side
            is_on_disk = file.blob == WORKTREE
            content = read_file(self._repo.root / path) if is_on_disk else blobs.read(file.blob)
        if content is None:
            raise ToolError("this clone does not have its content")
        return content
