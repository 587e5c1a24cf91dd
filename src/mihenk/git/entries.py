"""Which files differ between two sides, whatever the user's diff settings."""

import os
from typing import NamedTuple

from mihenk.git.repository import Repository
from mihenk.git.revisions import INDEX, WORKTREE, Comparison

_RAW_DIFF = (
    *("-c", "diff.autoRefreshIndex=true", "diff", "--raw", "-z", "--no-abbrev", "--no-color"),
    *("--no-ext-diff", "--no-textconv", "--no-relative", f"-O{os.devnull}"),
    *("--find-renames", "-l5000", "--ignore-submodules=dirty"),
)
_NOT_FILES = {"120000": "symbolic link", "160000": "submodule"}


class Entry(NamedTuple):
    """A changed path. A side's blob is None where there is no file, or `WORKTREE` if on disk."""

    path: str
    old_path: str
    old_blob: str | None
    new_blob: str | None
    kind: str = "file"  # or "symbolic link", "submodule", "unmerged"


def list_entries(repo: Repository, comparison: Comparison, base: str) -> list[Entry]:
    entries = _raw_diff(repo, base, comparison.target, ())
    if comparison.untracked:
        others = repo.names("ls-files", "-z", "--others", "--exclude-standard")
        entries += [Entry(path, path, None, WORKTREE) for path in others if not path.endswith("/")]
    # An unmerged path is listed twice, and must stay marked as unmerged.
    by_path = {entry.path: entry for entry in sorted(entries, key=lambda e: e.kind == "unmerged")}
    return [by_path[path] for path in sorted(by_path)]


def paths_in_pathspecs(repo: Repository, comparison: Comparison) -> set[str]:
    """Asked apart from the entries, since a pathspec would turn a rename into a new file."""
    narrowed = _raw_diff(repo, comparison.bases[0], comparison.target, comparison.pathspecs)
    return {entry.path for entry in narrowed}


def _raw_diff(repo: Repository, base: str, target: str, pathspecs: tuple[str, ...]) -> list[Entry]:
    sides = {INDEX: ["--cached", base], WORKTREE: [] if base == INDEX else [base]}
    fields = iter(repo.names(*_RAW_DIFF, *sides.get(target, [base, target]), "--", *pathspecs))
    entries = []
    for record in fields:
        *modes_and_blobs, status = record.lstrip(":").split()
        old_path = next(fields)
        path = next(fields) if status.startswith("R") else old_path
        if status == "U" or record.startswith("::"):
            entries.append(Entry(path, path, None, None, "unmerged"))
            continue
        old_mode, new_mode, old_blob, new_blob = modes_and_blobs
        kind = _NOT_FILES.get(new_mode if status != "D" else old_mode, "file")
        entries.append(
            Entry(path, old_path, _blob(old_mode, old_blob), _blob(new_mode, new_blob), kind)
        )
    return entries


def _blob(mode: str, blob: str) -> str | None:
    if not mode.startswith("100"):
        return None
    return blob if blob.strip("0") else WORKTREE
