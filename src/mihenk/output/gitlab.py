"""A review as a GitLab Code Quality report."""

import hashlib
import json

from mihenk.changes import Skipped
from mihenk.findings import Finding
from mihenk.output.formats import View
from mihenk.output.labels import Labels
from mihenk.review.result import Review
from mihenk.text import one_line

_SEVERITIES = {
    "critical": "blocker",
    "high": "critical",
    "medium": "major",
    "low": "minor",
    "info": "info",
}


def render(review: Review, _view: View) -> str:
    labels = Labels(review.lang)
    items = [_item(finding, labels) for finding in review.findings]
    # The format has no other place to say so, and an empty list would read as a clean review.
    items += map(_not_checked, (*review.unchecked, *review.unread))
    return json.dumps(items, indent=2) + "\n"


def _not_checked(skip: Skipped) -> dict[str, object]:
    return {
        "description": one_line(f"Not checked: {skip.reason}"),
        "check_name": "not-checked",
        "fingerprint": hashlib.sha256(ascii(skip[:2]).encode()).hexdigest()[:16],
        "severity": "major",
        "location": {"path": skip.file, "lines": {"begin": 1, "end": 1}},
    }


def _item(finding: Finding, labels: Labels) -> dict[str, object]:
    lines = {"begin": max(1, finding.line), "end": max(1, finding.line_end)}
    return {
        "description": one_line(f"{finding.title.rstrip('.')}. {labels.advice(finding)}"),
        "check_name": finding.rule or "model",
        "fingerprint": finding.fingerprint,
        "severity": _SEVERITIES[finding.severity],
        "location": {"path": finding.file, "lines": lines},
    }
