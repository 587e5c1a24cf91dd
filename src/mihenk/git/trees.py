"""The project as it is in a commit, in the index or on disk: each is a `changes.Tree`."""

import posixpath
from pathlib import Path

from mihenk.changes import Tree
from mihenk.git.content import Blobs, Content, read_file
from mihenk.git.listing import files_under
from mihenk.git.repository import Repository
from mihenk.git.revisions import INDEX, WORKTREE, empty_tree
from mihenk.text import decode

_GREP = ("grep", "-z", "-l", "-I", "-F", "-w", "--no-color", "--no-recurse-submodules")


def tree_of(side: str, blobs: Blobs) -> Tree:
    return FolderTree(blobs.repo.root, blobs.repo) if side == WORKTREE else StoredTree(side, blobs)


class StoredTree:
    """A commit, or the index."""

    def __init__(self, side: str, blobs: Blobs) -> None:
        self._side, self._blobs, self._repo = side, blobs, blobs.repo

    def read(self, path: str) -> str | None:
        prefix = ":0" if self._side == INDEX else self._side
        return _text(self._blobs.read(f"{prefix}:{posixpath.normpath(path)}"))

    def glob(self, pattern: str) -> list[str]:
        if self._side == INDEX:
            return self._repo.names("ls-files", "-z", "--", f":(glob){pattern}")
        # ls-tree takes no globs, but a comparison with nothing does.
        every_file = ("diff-tree", "-r", "-z", "--name-only", empty_tree(self._repo), self._side)
        return self._repo.names(*every_file, "--", f":(glob){pattern}")

    def grep(self, word: str) -> list[str]:
        if self._side == INDEX:
            return self._repo.names(*_GREP, "--cached", "-e", word, ok=(0, 1))
        found = self._repo.names(*_GREP, "-e", word, self._side, "--", ok=(0, 1))
        return [name.removeprefix(f"{self._side}:") for name in found]


class FolderTree:
    """Files on disk, tracked or not, less what git ignores. The folder needs no repository."""

    def __init__(self, root: Path, repo: Repository | None) -> None:
        self._root, self._repo = root.resolve(), repo
        self._paths: list[str] | None = None

    def read(self, path: str) -> str | None:
        try:
            file = (self._root / path).resolve()
            return _text(read_file(file)) if file.is_relative_to(self._root) else None
        except (OSError, RuntimeError, ValueError):  # a name made up from code may be no path
            return None

    def glob(self, pattern: str) -> list[str]:
        from mihenk.patterns import matcher

        return list(filter(matcher([f"/{pattern}"]), self._all_paths()))

    def grep(self, word: str) -> list[str]:
        if self._repo:
            return self._repo.names(*_GREP, "--untracked", "-e", word, ok=(0, 1))
        import re

        whole_word = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        return [path for path in self._all_paths() if whole_word.search(self.read(path) or "")]

    def _all_paths(self) -> list[str]:
        if self._paths is None:
            self._paths = files_under(self._root)
        return self._paths


def _text(content: Content | None) -> str | None:
    if content is None or content.is_binary or not content.is_whole:
        return None
    return decode(content.data)
