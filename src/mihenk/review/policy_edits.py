"""Edits of the policy that the changed files do not show, for `policy-changed` to see."""

from mihenk.changes import Change, FileChange
from mihenk.config.settings import POLICY_FILES
from mihenk.git.entries import Entry
from mihenk.git.line_diff import diff_lines
from mihenk.review.policy import Policy


def with_policy_edits(change: Change, entries: list[Entry], policy: Policy) -> Change:
    """A policy file may be or have been a link, or be left out as large or generated."""
    compared = {p for f in change.files if f.old_text is not None for p in (f.path, f.old_path)}
    touched = {p for e in entries if e.kind != "unmerged" for p in (e.path, e.old_path)}
    edits = {}
    for name in POLICY_FILES:
        if name in compared or not (name in touched or name in policy.links):
            continue
        old, new = change.before.read(name), change.after.read(name)
        if old != new:
            [hunks] = diff_lines([(old or "", new or "")])
            added = tuple(line for hunk in hunks for line in hunk.new)
            edits[name] = FileChange(name, name, old, new, hunks, added)
    others = (file for file in change.files if file.path not in edits)
    return change._replace(files=(*others, *edits.values()))
