"""From a comparison to the text and hunks of the files that it changes."""

from collections.abc import Iterator
from typing import NamedTuple

from mihenk.changes import Change, FileChange, Skipped
from mihenk.config.settings import POLICY_FILES
from mihenk.errors import MihenkError
from mihenk.git.content import Blobs, Content, read_file
from mihenk.git.entries import Entry, list_entries, paths_in_pathspecs
from mihenk.git.line_diff import diff_lines
from mihenk.git.revisions import WORKTREE, Comparison
from mihenk.git.trees import tree_of
from mihenk.languages import is_test_path
from mihenk.patterns import PathTest
from mihenk.review.policy import Policy
from mihenk.review.policy_edits import with_policy_edits
from mihenk.review.selection import is_for_rules, left_out_by_content, may_hold_policy
from mihenk.text import decode

MAX_CHANGE_BYTES = 128 * 2**20


class Reading(NamedTuple):
    # The files under review: chosen by the filters, not left out, and new to every parent.
    files: tuple[FileChange, ...]
    skipped: tuple[Skipped, ...]
    # The change against each parent, with files outside the filters: a test may have moved there.
    changes: tuple[Change, ...]
    # Every changed path that the filters choose, left out or not, and the policy's files.
    chosen: frozenset[str]


def read_change(
    blobs: Blobs,
    comparison: Comparison,
    policy: Policy,
    wanted: PathTest = lambda _path: True,
    *,
    trusts_new_marks: bool = True,
) -> Reading:
    """Unless it `trusts_new_marks`, a new test file cannot excuse itself as generated."""
    by_parent = [
        list(_without_moves_out_of_sight(list_entries(blobs.repo, comparison, base), policy))
        for base in comparison.bases
    ]
    chosen = {entry.path for entry in by_parent[0] if wanted(entry.path)}
    for entries in by_parent[1:]:
        chosen &= {entry.path for entry in entries}
    if comparison.pathspecs:
        chosen &= paths_in_pathspecs(blobs.repo, comparison)

    after = tree_of(comparison.target, blobs)
    readers = [_Reader(blobs, policy, chosen, trusts_new_marks) for _ in by_parent]
    changes = tuple(
        Change(reader.read(entries), tree_of(base, blobs), after)
        for reader, entries, base in zip(readers, by_parent, comparison.bases, strict=True)
    )
    files = [file for file in changes[0].files if file.path in chosen]
    for other in changes[1:]:
        files = _new_to(other, files)
    return Reading(
        tuple(file for file in files if not policy.left_out(file.path)),
        tuple(skip for skip in readers[0].skipped if skip.file in chosen),
        tuple(with_policy_edits(*each, policy) for each in zip(changes, by_parent, strict=True)),
        frozenset(chosen).union(() if comparison.pathspecs else filter(wanted, POLICY_FILES)),
    )


def _without_moves_out_of_sight(entries: list[Entry], policy: Policy) -> Iterator[Entry]:
    """A file that moves to a path which is not checked has been deleted, as far as rules go."""
    for entry in entries:
        is_moved = entry.path != entry.old_path
        if is_moved and policy.left_out(entry.path) and not policy.left_out(entry.old_path):
            yield entry._replace(path=entry.old_path, new_blob=None)
            yield entry._replace(old_path=entry.path, old_blob=None)
        else:
            yield entry


def _new_to(parent: Change, files: list[FileChange]) -> list[FileChange]:
    added = {file.path: set(file.added) for file in parent.files}
    return [
        file._replace(added=tuple(line for line in file.added if line in added.get(file.path, ())))
        for file in files
    ]


class _Reader:
    def __init__(
        self, blobs: Blobs, policy: Policy, chosen: set[str], trusts_new_marks: bool
    ) -> None:
        self._trusts_new_marks = trusts_new_marks
        self._blobs, self._policy, self._chosen = blobs, policy, chosen
        self._bytes = 0
        self.skipped: list[Skipped] = []

    def read(self, entries: list[Entry]) -> tuple[FileChange, ...]:
        files = []
        for entry in sorted(entries, key=lambda entry: entry.path not in self._chosen):
            if file := self._read_one(entry):
                files.append(file)
            if self._bytes > MAX_CHANGE_BYTES:
                if entry.path not in self._chosen:
                    break  # the rest is only context
                raise MihenkError(
                    f"the changed files hold over {MAX_CHANGE_BYTES >> 20} MiB of text",
                    "Review them in parts with --dir, or list some in .mihenkignore.",
                )
        files.sort(key=lambda file: file.path)
        hunks = diff_lines([(file.old_text or "", file.new_text or "") for file in files])
        return tuple(
            file._replace(hunks=own, added=tuple(line for hunk in own for line in hunk.new))
            for file, own in zip(files, hunks, strict=True)
        )

    def _read_one(self, entry: Entry) -> FileChange | None:
        if entry.kind != "file":
            self.skipped.append(Skipped(entry.path, entry.kind, entry.kind == "unmerged"))
        elif skip := self._policy.left_out(entry.path):
            self.skipped.append(skip)
            if not may_hold_policy(entry.path):
                return None
        elif entry.is_filtered and not is_for_rules(entry.path):
            # No filter is run, and this one may encrypt the file.
            self.skipped.append(Skipped(entry.path, "has a git filter"))
            return None
        # What comes in from a path that was not checked is new code.
        was_checked = entry.old_path == entry.path or not self._policy.left_out(entry.old_path)
        try:
            old = self._content(entry.old_blob if was_checked else None, entry.old_path)
            new = self._content(entry.new_blob, entry.path)
        except OSError as error:
            self.skipped.append(Skipped(entry.path, f"unreadable: {error.strerror}", True))
            return None
        if old and new and old.is_binary:
            old = None
        sides = [side for side in (old, new) if side]
        if not sides:
            return None
        is_doubted = not (old or self._trusts_new_marks) and is_test_path(entry.path)
        if skip := left_out_by_content(entry.path, *sides, may_be_generated=not is_doubted):
            self.skipped.append(skip if new else skip._replace(unchecked=False))
            return None
        self._bytes += sum(side.size for side in sides)
        old_text, new_text = (decode(side.data) if side else None for side in (old, new))
        return FileChange(entry.path, entry.old_path, old_text, new_text, (), ())

    def _content(self, blob: str | None, path: str) -> Content | None:
        if blob is None:
            return None
        if blob == WORKTREE:
            return read_file(self._blobs.repo.root / path)
        if content := self._blobs.read(blob):
            return content
        raise MihenkError(
            f"git does not have the content of {path}",
            "In a partial clone, fetch it; otherwise run `git fsck`.",
        )
