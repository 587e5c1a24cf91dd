"""Where GitHub takes a comment: on a line of its own patch. One outside it loses the review."""

import re

from mihenk.findings import Finding

_HUNK = r"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@"


def anchor(finding: Finding, patch: str) -> dict[str, object] | None:
    """The fields that place a comment on this finding, or None where it has no place."""
    if not finding.anchored:
        return None
    for old_start, _old_count, new_start, new_count in re.findall(_HUNK, patch):
        start, length = int(new_start), int(new_count or 1)
        if start == length == 0:  # nothing of the file is left
            return {"path": finding.file, "line": int(old_start), "side": "LEFT"}
        first, last = max(finding.line, start), min(finding.line_end, start + length - 1)
        if first <= last:
            span = {"start_line": first, "start_side": "RIGHT"} if first < last else {}
            return {"path": finding.file, "line": last, "side": "RIGHT", **span}
    return None
