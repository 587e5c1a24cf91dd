"""The project as it is in a commit, in the index or on disk: each is a `changes.Tree`."""

import os
import posixpath
import re
from functools import cached_property
from pathlib import Path

from mihenk.changes import Tree
from mihenk.git.content import Blobs, Content, read_file
from mihenk.git.repository import Repository
from mihenk.git.revisions import INDEX, WORKTREE, empty_tree

_GREP = ("grep", "-z", "-l", "-I", "-F", "-w", "--no-color", "--no-recurse-submodules")
_MOST_LINKS = 8


def tree_of(side: str, blobs: Blobs) -> Tree:
    """On every side, a link to a file of the project reads as that file."""
    return FolderTree(blobs.repo.root, blobs.repo) if side == WORKTREE else LinkedTree(side, blobs)


class StoredTree:
    """A commit, or the index. A link reads as the path that it holds."""

    def __init__(self, side: str, blobs: Blobs) -> None:
        self._side, self._blobs, self._repo = side, blobs, blobs.repo

    def read(self, path: str) -> str | None:
        return text_of(self.content(path))

    def content(self, path: str) -> Content | None:
        prefix = ":0" if self._side == INDEX else self._side
        return self._blobs.read(f"{prefix}:{posixpath.normpath(path)}")

    def glob(self, pattern: str) -> list[str]:
        if pattern == "**":
            return list(self._all_paths)
        # A Java or C# test has one of these looked up for each class that it names.
        if named := re.fullmatch(r"\*\*(/[\w.]+)", pattern):
            return [path for path in self._all_paths if f"/{path}".endswith(named[1])]
        return self._listed(pattern)

    def _listed(self, pattern: str) -> list[str]:
        if self._side == INDEX:
            return self._repo.names("ls-files", "-z", "--", f":(glob){pattern}")
        # ls-tree takes no globs, but a comparison with nothing does.
        every_file = ("diff-tree", "-r", "-z", "--name-only", self._nothing, self._side)
        return self._repo.names(*every_file, "--", f":(glob){pattern}")

    def grep(self, word: str) -> list[str]:
        if self._side == INDEX:
            return self._repo.names(*_GREP, "--cached", "-e", word, ok=(0, 1))
        found = self._repo.names(*_GREP, "-e", word, self._side, "--", ok=(0, 1))
        return [name.removeprefix(f"{self._side}:") for name in found]

    @cached_property
    def _all_paths(self) -> list[str]:
        return self._listed("**")

    @cached_property
    def _nothing(self) -> str:
        return empty_tree(self._repo)


class LinkedTree(StoredTree):
    """A commit or the index, in which links are followed."""

    def __init__(self, side: str, blobs: Blobs) -> None:
        super().__init__(side, blobs)
        self.links: set[str] = set()  # those that it has met

    def content(self, path: str) -> Content | None:
        for _ in range(_MOST_LINKS):
            content = super().content(path)
            # Asking costs a git call, which a file is spared if it is empty or has a line end.
            if not (content and content.data and b"\n" not in content.data and self._is_link(path)):
                return content
            self.links.add(path)
            path = posixpath.join(posixpath.dirname(path), os.fsdecode(content.data))
        return None

    def _is_link(self, path: str) -> bool:
        listing = ("ls-files", "--stage") if self._side == INDEX else ("ls-tree", self._side)
        row = self._repo.run("--literal-pathspecs", *listing, "--", posixpath.normpath(path))
        return row.startswith(b"120000 ")


class FolderTree:
    """Files on disk, tracked or not, less what git ignores. The folder needs no repository."""

    def __init__(self, root: Path, repo: Repository | None) -> None:
        self._root, self._repo = root.resolve(), repo
        self._paths: list[str] | None = None

    def read(self, path: str) -> str | None:
        try:
            file = (self._root / path).resolve()
            return text_of(read_file(file)) if file.is_relative_to(self._root) else None
        except (OSError, RuntimeError, ValueError):  # a name made up from code may be no path
            return None

    def glob(self, pattern: str) -> list[str]:
        from mihenk.patterns import matcher

        if pattern == "**":
            return list(self._all_paths())
        return list(filter(matcher([f"/{pattern}"]), self._all_paths()))

    def grep(self, word: str) -> list[str]:
        if self._repo:
            return self._repo.names(*_GREP, "--untracked", "-e", word, ok=(0, 1))
        whole_word = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        return [path for path in self._all_paths() if whole_word.search(self.read(path) or "")]

    def _all_paths(self) -> list[str]:
        if self._paths is None:
            from mihenk.git.listing import files_under

            self._paths = files_under(self._root)
        return self._paths


def text_of(content: Content | None) -> str | None:
    if content is None or content.is_binary or not content.is_whole:
        return None
    return content.text
