"""The content of the files that make a copy of the working tree into either side of a change."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from mihenk.challenge.model import Edit, Files
from mihenk.git.content import Blobs
from mihenk.git.entries import Entry, list_entries
from mihenk.git.listing import files_under
from mihenk.git.revisions import WORKTREE, Comparison
from mihenk.syntax.edits.grammars import grammar_of


class Sides(NamedTuple):
    after: Files  # the changed files, and those that differ on disk
    before: Files  # on top of `after`
    paths: list[str]  # every file of the project after the change

    def before_where(self, is_wanted: Callable[[str], bool]) -> dict[str, bytes | None]:
        return {path: data for path, data in self.before.items() if is_wanted(path)}

    def with_edits(self, edits: Iterable[Edit]) -> Files:
        """The other lines keep their bytes, whatever the file's encoding."""
        files: dict[str, bytes | None] = {}
        for edit in sorted(edits, key=lambda edit: (edit.lines.start, edit.lines.stop))[::-1]:
            path = edit.scope.path
            lines = (files.get(path) or self.after[path] or b"").split(b"\n")
            ending = b"\r" * lines[0].endswith(b"\r")
            new = [line.encode() + ending for line in edit.new or ()]
            lines[edit.lines.start - 1 : edit.lines.stop - 1] = new
            files[path] = None if edit.new is None else b"\n".join(lines)
        return files


def read_sides(blobs: Blobs, comparison: Comparison) -> Sides:
    repo, target = blobs.repo, comparison.target
    on_disk = files_under(repo.root)
    after: dict[str, bytes | None] = {}
    if target != WORKTREE:
        # A test that is not part of the change must neither fail it nor cover for it.
        untracked = repo.names("ls-files", "-z", "--others", "--exclude-standard")
        after = {path: None for path in untracked if _is_own_code(path)}
        after |= _old_side(blobs, list_entries(repo, Comparison((target,), WORKTREE), target))
    entries = list_entries(repo, comparison, comparison.bases[0])
    for entry in entries:
        file = repo.root / entry.path
        if entry.kind == "file" and entry.path not in after:
            after[entry.path] = file.read_bytes() if entry.new_blob and file.is_file() else None
    paths = sorted(path for path in {*on_disk, *after} if after.get(path, b"") is not None)
    return Sides(after, _old_side(blobs, entries), paths)


def _old_side(blobs: Blobs, entries: list[Entry]) -> dict[str, bytes | None]:
    files = [entry for entry in entries if entry.kind == "file"]
    old: dict[str, bytes | None] = {entry.path: None for entry in files}
    for entry in files:
        if content := entry.old_blob and blobs.read(entry.old_blob):
            old[entry.old_path] = b"".join(content.chunks())
    return old


def _is_own_code(path: str) -> bool:
    return bool(grammar_of(path)) and {"node_modules", "site-packages"}.isdisjoint(path.split("/"))
