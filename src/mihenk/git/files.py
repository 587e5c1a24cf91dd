"""Every file of one side of a change, listed without a checkout."""

import os
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mihenk.git.content import Blobs
from mihenk.git.repository import GitError, Repository, run_git, split_names
from mihenk.git.revisions import INDEX, WORKTREE

LINK, SUBMODULE = "symbolic link", "submodule"
_KINDS = {"120000": LINK, "160000": SUBMODULE}


class File(NamedTuple):
    blob: str  # `WORKTREE` if it is to be read from disk
    kind: str = "file"


def files_of(repo: Repository, side: str) -> dict[str, File]:
    """By path. The working copy's are the tracked ones, and the others that git does not ignore."""
    if side == WORKTREE:
        listed = _on_disk(repo)
    else:
        listed = _in_index(repo) if side == INDEX else _in_tree(repo, side)
    # A tree that was made by hand can hold any name.
    return {path: file for path, file in listed if _stays_inside(path)}


def _stays_inside(path: str) -> bool:
    is_windows_path = os.name == "nt" and ("\\" in path or ":" in path)
    return not (is_windows_path or {"", ".", ".."} & {*path.split("/")})


def ignored_among(repo: Repository, side: str, files: dict[str, File]) -> set[str]:
    """The files that the side's own `.gitignore` files or the user's name, tracked or not."""
    if side == WORKTREE:
        return _ignored_in(repo.root, repo, [p for p in files if files[p].blob == WORKTREE])
    with tempfile.TemporaryDirectory(prefix="mihenk-") as folder, Blobs(repo) as blobs:
        for path, file in files.items():
            is_rules = path.rpartition("/")[2] == ".gitignore" and file.kind == "file"
            if is_rules and (content := blobs.read(file.blob)):
                _write(Path(folder), path, content.data)
        return _ignored_in(Path(folder), repo, list(files))


def _write(folder: Path, path: str, data: bytes) -> None:
    try:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    except OSError as error:
        raise GitError(
            f"cannot tell what {path} ignores: {error.strerror}",
            "Check that path, and that the temporary folder has room.",
        ) from error


def _ignored_in(folder: Path, repo: Repository, paths: list[str]) -> set[str]:
    ignored = run_git(
        *(f"--git-dir={repo.git_dir}", f"--work-tree={folder}"),
        *("check-ignore", "--no-index", "-z", "--stdin"),
        cwd=folder,
        env=repo.env,
        stdin=os.fsencode("".join(f"./{path}\0" for path in paths)),  # or `:name` is a pathspec
        ok=(0, 1),
    )
    return {name.removeprefix("./") for name in split_names(ignored)}


def _in_tree(repo: Repository, tree: str) -> Iterator[tuple[str, File]]:
    for row in repo.names("ls-tree", "-r", "-z", "--full-tree", tree):
        about, _, path = row.partition("\t")
        mode, _type, blob = about.split()
        yield path, File(blob, _KINDS.get(mode, "file"))


def _in_index(repo: Repository) -> Iterator[tuple[str, File]]:
    for row in repo.names("ls-files", "-z", "--stage"):
        about, _, path = row.partition("\t")
        mode, blob, stage = about.split()
        if stage == "0":
            yield path, File(blob, _KINDS.get(mode, "file"))


def _on_disk(repo: Repository) -> Iterator[tuple[str, File]]:
    stored, real = dict(_in_index(repo)), cache(os.path.realpath)
    for row in repo.names("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"):
        path, place = row[2:], os.path.normpath(f"{repo.root}/{row[2:]}")
        folder = os.path.dirname(place)
        # A sparse checkout leaves files off the disk that are still part of the project.
        if path in stored and (row.startswith("S") or stored[path].kind == SUBMODULE):
            yield path, stored[path]
        elif real(folder) != folder:
            continue  # a link has taken the place of its folder
        elif os.path.islink(place):
            yield path, File(WORKTREE, LINK)
        elif os.path.isfile(place):
            yield path, File(WORKTREE)
