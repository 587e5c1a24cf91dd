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
from mihenk.patterns import PathTest
from mihenk.review.policy import Policy
from mihenk.review.policy_edits import with_policy_edits
from mihenk.review.selection import is_for_rules, left_out_by_content, may_hold_policy, unreadable
from mihenk.rules.policy_changed.gate_files import gate_kind
from mihenk.rules.rule import is_test

MAX_CHANGE_BYTES = 128 * 2**20


class Reading(NamedTuple):
    # The files under review: chosen by the filters, not left out, and new to every parent.
    files: tuple[FileChange, ...]
    skipped: tuple[Skipped, ...]
    # The change against each parent, with files outside the filters: a test may have moved there.
    changes: tuple[Change, ...]
    # Every changed path that the filters choose, left out or not, and the policy's files.
    chosen: frozenset[str]
    # Those of `files` whose old side is missing, as it was not text.
    partly_read: tuple[Skipped, ...]
    # The left-out files that may hold a new secret, each as its entry against every parent.
    unsearched: tuple[tuple[Entry, ...], ...]


def read_change(
    blobs: Blobs,
    comparison: Comparison,
    policy: Policy,
    wanted: PathTest = lambda _path: True,
    *,
    trusts_new_marks: bool = True,
) -> Reading:
    """Unless it `trusts_new_marks`, a new test file cannot excuse itself as generated."""
    blobs.start()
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
        Change(reader.read(entries), tree_of(base, blobs), after, reader.left_out)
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
        tuple(skip for skip in readers[0].partly_read if skip.file in chosen),
        tuple(
            tuple(reader.unsearched[path] for reader in readers if path in reader.unsearched)
            for path in readers[0].unsearched
            if path in chosen
        ),
    )


def _without_moves_out_of_sight(entries: list[Entry], policy: Policy) -> Iterator[Entry]:
    """A file that moves to a path which is not checked has been deleted, as far as rules go.

    So has an ignored workflow or hook, wherever it moves: it was read in spite of being ignored.
    """
    for entry in entries:
        is_moved = entry.path != entry.old_path
        if is_moved and (
            gate_kind(entry.old_path)
            if policy.left_out(entry.old_path)
            else policy.left_out(entry.path)
        ):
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
        self.partly_read: list[Skipped] = []
        self.unsearched: dict[str, Entry] = {}

    @property
    def left_out(self) -> tuple[str, ...]:
        return tuple(skip.file for skip in self.skipped)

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
            is_unmerged, hint = entry.kind == "unmerged", "Resolve it and run `git add`."
            self.skipped.append(Skipped(entry.path, entry.kind, is_unmerged, hint))
        elif entry.is_filtered and not is_for_rules(entry.path):
            # No filter is run, and this one may encrypt the file.
            self.skipped.append(Skipped(entry.path, "has a git filter"))
            return None
        elif skip := self._policy.left_out(entry.path):
            self._leave_out(entry, skip)
            if not may_hold_policy(entry.path):
                return None
        # What comes in from a path that was not checked is new code.
        was_checked = entry.old_path == entry.path or not self._policy.left_out(entry.old_path)
        try:
            old = content_of(self._blobs, entry.old_blob if was_checked else None, entry.old_path)
            new = content_of(self._blobs, entry.new_blob, entry.path)
        except OSError as error:
            self.skipped.append(unreadable(entry.path, error))
            return None
        return self._compare(entry, old, new) if old or new else None

    def _compare(self, entry: Entry, old: Content | None, new: Content | None) -> FileChange | None:
        is_a_test = is_test(entry.path, self._policy.settings)
        was_binary = bool(old and new and old.is_binary)
        sides = [side for side in (None if was_binary else old, new) if side]
        is_doubted = is_a_test and (was_binary or not (old or self._trusts_new_marks))
        if skip := left_out_by_content(
            entry.path, *sides, is_test=is_a_test, may_be_generated=not is_doubted
        ):
            self._leave_out(entry, skip if new else skip._replace(unchecked=False))
            return None
        if was_binary and is_test(entry.old_path, self._policy.settings):
            self.partly_read.append(Skipped(entry.path, "before the change: not UTF-8 text"))
        self._bytes += sum(side.size for side in sides)
        old_text = old.text if old and not was_binary else None
        return FileChange(entry.path, entry.old_path, old_text, new.text if new else None, (), ())

    def _leave_out(self, entry: Entry, skip: Skipped) -> None:
        self.skipped.append(skip)
        if entry.new_blob and not self._policy.ignores(entry.path):
            self.unsearched[entry.path] = entry


def content_of(blobs: Blobs, blob: str | None, path: str) -> Content | None:
    if blob is None:
        return None
    if blob == WORKTREE:
        return read_file(blobs.repo.root / path)
    if content := blobs.read(blob):
        return content
    raise MihenkError(
        f"git does not have the content of {path}",
        "In a partial clone, fetch it; otherwise run `git fsck`.",
    )
