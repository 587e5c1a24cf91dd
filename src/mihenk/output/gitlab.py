"""A review as a GitLab Code Quality report."""

import json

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
    return json.dumps([_item(finding, labels) for finding in review.findings], indent=2) + "\n"


def _item(finding: Finding, labels: Labels) -> dict[str, object]:
    lines = {"begin": max(1, finding.line), "end": max(1, finding.line_end)}
    return {
        "description": one_line(f"{finding.title.rstrip('.')}. {labels.advice(finding)}"),
        "check_name": finding.rule or "model",
        "fingerprint": finding.fingerprint,
        "severity": _SEVERITIES[finding.severity],
        "location": {"path": finding.file, "lines": lines},
    }
