"""Edits that git is told not to see: assume-unchanged, skip-worktree and a sparse checkout.

People use these for settings of their own, so only what has changed in the turn is brought out.
"""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from mihenk.git.entries import without_filters
from mihenk.git.repository import NO_HOOKS, Repository, with_settings
from mihenk.git.revisions import unstaged

# By path, the size and times of each such file. One that is not on disk has none, and stands as
# its topmost missing folder, since a sparse checkout may leave out most of a large project.
Flagged = dict[str, list[int]]

_PLAIN_INDEX = [("core.ignoreStat", "false"), ("core.splitIndex", "false")]


def flagged(repo: Repository) -> Flagged:
    return {place: stamp for _, place, stamp in _flagged_files(repo)}


@contextlib.contextmanager
def seeing_edits(
    repo: Repository, before: Flagged | None, head: str | None
) -> Iterator[Repository]:
    """The repository with a copy of its index, in which the files edited since have no flag."""
    paths = _edited(repo, before, head)
    if not paths:
        yield repo
        return
    with tempfile.TemporaryDirectory(prefix="mihenk-") as folder:
        # With its time, by which git tells whether an entry's own times can be trusted.
        index = shutil.copy2(repo.git_dir / "index", Path(folder, "index"))
        env = with_settings(repo.env, _PLAIN_INDEX) | {"GIT_INDEX_FILE": str(index)}
        seeing = repo._replace(env=env)
        writer, _ = without_filters(seeing, unstaged())
        names = os.fsencode("".join(f"{path}\0" for path in paths))
        for option in ("--no-assume-unchanged", "--no-skip-worktree"):  # git takes one at a time
            writer.run(*NO_HOOKS, "update-index", option, "-z", "--stdin", stdin=names)
        yield seeing


def _edited(repo: Repository, before: Flagged | None, head: str | None) -> list[str]:
    known, edited, gone = before or {}, [], []
    for path, _, stamp in _flagged_files(repo):
        if stamp:
            edited += [path] * (known.get(path) != stamp)
        elif all(known.get(each) != [] for each in _from_the_top(path)):
            gone.append(path)
    if gone and head:
        # A file that came with a pull or another branch may never have been on disk.
        had = repo.names("ls-tree", "-r", "-z", "--name-only", head, ok=(0, 128))
        edited += set(had).intersection(gone)
    return edited


def _flagged_files(repo: Repository) -> Iterator[tuple[str, str, list[int]]]:
    exists = cache(lambda path: os.path.lexists(repo.root / path))
    for row in repo.names("ls-files", "-z", "-v"):
        if row[0] in "hsS":
            path = row[2:]
            if missing := next((each for each in _from_the_top(path) if not exists(each)), None):
                yield path, missing, []
            else:
                status = (repo.root / path).lstat()
                yield path, path, [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _from_the_top(path: str) -> Iterator[str]:
    names = path.split("/")
    return ("/".join(names[:depth]) for depth in range(1, len(names) + 1))
