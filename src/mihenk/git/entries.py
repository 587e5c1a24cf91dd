"""Which files differ between two sides, whatever the user's diff settings."""

import os
from typing import NamedTuple

from mihenk.git.repository import NO_HOOKS, NOTHING, Repository, split_names, with_settings
from mihenk.git.revisions import INDEX, WORKTREE, Comparison, unstaged

_RAW_DIFF = (
    *NO_HOOKS,
    *("-c", "diff.autoRefreshIndex=true", "diff", "--raw", "-z", "--no-abbrev", "--no-color"),
    *("--no-ext-diff", "--no-textconv", "--no-relative", f"-O{NOTHING}"),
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
    # Git would pass the file on disk through a program, so it may not be what gets committed.
    is_filtered: bool = False


def list_entries(repo: Repository, comparison: Comparison, base: str) -> list[Entry]:
    repo, filters = without_filters(repo, comparison)
    entries = _raw_diff(repo, base, comparison.target, ())
    if comparison.target == WORKTREE:
        entries = _without_unstored_blobs(repo, base, entries)
    if comparison.untracked:
        others = repo.names("ls-files", "-z", "--others", "--exclude-standard")
        others += comparison.ignored
        entries += [Entry(path, path, None, WORKTREE) for path in others if not path.endswith("/")]
    # An unmerged path is listed twice, and must stay marked as unmerged.
    by_path = {entry.path: entry for entry in sorted(entries, key=lambda e: e.kind == "unmerged")}
    on_disk = [path for path, entry in by_path.items() if entry.new_blob == WORKTREE]
    for path in _filtered(repo, on_disk, filters) if filters and on_disk else ():
        by_path[path] = by_path[path]._replace(is_filtered=True)
    return [by_path[path] for path in sorted(by_path)]


def paths_in_pathspecs(repo: Repository, comparison: Comparison) -> set[str]:
    """Asked apart from the entries, since a pathspec would turn a rename into a new file."""
    repo, _ = without_filters(repo, comparison)
    narrowed = _raw_diff(repo, comparison.bases[0], comparison.target, comparison.pathspecs)
    return {entry.path for entry in narrowed}


def filtered_on_disk(repo: Repository) -> list[str]:
    """The files of the working copy that git would pass through a program."""
    repo, filters = without_filters(repo, unstaged())
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return _filtered(repo, repo.names(*listing), filters) if filters else []


def without_filters(repo: Repository, comparison: Comparison) -> tuple[Repository, set[str]]:
    """Git runs a file's clean filter to compare it with a blob. Also gives the filters' names."""
    if comparison.target != WORKTREE:
        return repo, set()
    programs = ("config", "-z", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process)$")
    keys = repo.names(*programs, ok=(0, 1))
    names = {key.removeprefix("filter.").rpartition(".")[0] for key in keys}
    off = [(key, "") for key in (*keys, *(f"filter.{name}.required" for name in names))]
    return repo._replace(env=with_settings(repo.env, off)), names


def _filtered(repo: Repository, paths: list[str], filters: set[str]) -> list[str]:
    asked = os.fsencode("\0".join([*paths, ""]))
    fields = split_names(repo.run("check-attr", "-z", "--stdin", "filter", stdin=asked))
    return [path for path, name in zip(fields[::3], fields[2::3], strict=True) if name in filters]


def _without_unstored_blobs(repo: Repository, base: str, entries: list[Entry]) -> list[Entry]:
    """To find renames, git hashes files on disk, and then names blobs that it has not stored."""
    if all(entry.new_blob and entry.path == entry.old_path for entry in entries):
        return entries
    plain = _raw_diff(repo, base, WORKTREE, (), "--no-renames")
    on_disk = {entry.path for entry in plain if entry.new_blob == WORKTREE}
    return [
        each._replace(new_blob=WORKTREE) if each.new_blob and each.path in on_disk else each
        for each in entries
    ]


def _raw_diff(
    repo: Repository, base: str, target: str, pathspecs: tuple[str, ...], *flags: str
) -> list[Entry]:
    sides = {INDEX: ["--cached", base], WORKTREE: [] if base == INDEX else [base]}
    fields = iter(
        repo.names(*_RAW_DIFF, *flags, *sides.get(target, [base, target]), "--", *pathspecs)
    )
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
