"""Tests and their settings that an agent has put out of git's sight during its turn."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from mihenk.git.content import Blobs
from mihenk.git.repository import Repository, split_names
from mihenk.git.trees import LinkedTree
from mihenk.patterns import PathTest
from mihenk.text import decode, split_lines

# It is right to ignore these, and the tests in them are copies, or other people's.
_MADE = ("node_modules", "site-packages", "vendor", "dist", "build", "out", "target", "obj")
_MARKS = (".git", "pyvenv.cfg", "CACHEDIR.TAG", "conda-meta")


def outside_patterns(repo: Repository) -> str:
    """The text of the ignore files that are not the project's: this clone's, and the user's."""
    named = repo.text("config", "--path", "core.excludesFile", ok=(0, 1))
    default = Path(repo.env.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore")
    files = (repo.common_dir / "info/exclude", repo.root / (named or default))
    return "\n".join(decode(file.read_bytes()) for file in files if _can_read(file))


def _can_read(file: Path) -> bool:
    return os.path.isfile(file) and os.access(file, os.R_OK)


def newly_ignored(repo: Repository, base: str, excludes: str | None, wanted: PathTest) -> list[str]:
    """Untracked files that a pattern hides which neither `base` nor the old `excludes` had.

    One that `base` has is not among them: whatever is left on disk, the project has lost it.
    """
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    names = [name for name in repo.names(*listing) if name.endswith("/") or wanted(name)]
    if not names:
        return []
    asked = os.fsencode("".join(f"./{name}\0" for name in names))
    fields = split_names(repo.run("check-ignore", "-v", "-z", "--stdin", stdin=asked, ok=(0, 1)))
    with Blobs(repo) as blobs:
        tree = LinkedTree(base, blobs)

        @cache
        def patterns_before(source: str) -> list[str] | None:
            """None if they are not known."""
            is_own = os.path.basename(source) == ".gitignore" and not os.path.isabs(source)
            text = tree.read(source) or "" if is_own else excludes
            return None if text is None else [line.strip() for line in split_lines(text)]

        hidden = [
            name.removeprefix("./")
            for source, pattern, name in zip(fields[::4], fields[2::4], fields[3::4], strict=True)
            if (before := patterns_before(source)) is not None and pattern.strip() not in before
        ]
        paths = {path for name in hidden for path in _files_at(repo, name) if wanted(path)}
        return sorted(path for path in paths if tree.content(path) is None)


def _files_at(repo: Repository, name: str) -> Iterator[str]:
    *folders, file = name.split("/")
    place = repo.root.joinpath(*folders)
    is_made = any(folder in _MADE or folder.startswith(".") for folder in folders)
    if is_made or (folders and any(os.path.lexists(place / mark) for mark in _MARKS)):
        return
    if file:
        yield name
        return
    for entry in os.scandir(place):
        yield from _files_at(repo, name + entry.name + "/" * entry.is_dir(follow_symlinks=False))
