"""Where GitHub takes a comment: on a line of its own patch. One outside it loses the review."""

import re

from mihenk.findings import Finding

_HUNK = r"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@"


def anchor(finding: Finding, patch: str) -> dict[str, object] | None:
    """The fields that place a comment on this finding, or None where it has no place."""
    # A secret's line in an earlier commit is not the line of that number in the patch.
    if not finding.anchored or (finding.rule == "secret" and finding.removed):
        return None
    for old_start, start, length in _hunks(patch):
        if start == length == 0:  # nothing of the file is left
            return {"path": finding.file, "line": old_start, "side": "LEFT"}
        first, last = max(finding.line, start), min(finding.line_end, start + length - 1)
        if first <= last:
            return _on_lines(finding.file, first, last)
    return None


def anchor_of_fix(finding: Finding, patch: str) -> dict[str, object] | None:
    """A suggestion replaces just the lines under its comment, so one hunk must hold them all."""
    fix = finding.fix
    if fix and any(at <= fix.line and fix.line_end < at + size for _, at, size in _hunks(patch)):
        return _on_lines(finding.file, fix.line, fix.line_end)
    return None


def _hunks(patch: str) -> list[tuple[int, int, int]]:
    """Each one's old start, and its new start and length."""
    found = re.findall(_HUNK, patch)
    return [(int(old), int(new), int(length or 1)) for old, _old_length, new, length in found]


def _on_lines(path: str, first: int, last: int) -> dict[str, object]:
    span = {"start_line": first, "start_side": "RIGHT"} if first < last else {}
    return {"path": path, "line": last, "side": "RIGHT", **span}
