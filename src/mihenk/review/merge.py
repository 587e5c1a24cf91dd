"""Joining the rules' findings and the model's into one list."""

from collections import defaultdict, deque
from collections.abc import Iterable

from mihenk.findings import Finding, highest, in_order


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """Every model finding is kept, and stands in for one rule finding on its line.

    It takes that rule's id and fingerprint and the higher severity, so a model cannot open a gate
    that a rule closes.
    """
    ordered = in_order(findings)
    by_rules: dict[tuple[str, int], deque[Finding]] = defaultdict(deque)
    for finding in ordered:
        if finding.source == "rule":
            by_rules[finding.file, finding.line].append(finding)
    merged = []
    for finding in ordered:
        if finding.source == "model":
            same_line = by_rules[finding.file, finding.line]
            # An unplaced finding's line is only a claim, and may be about anything.
            joins = same_line and finding.anchored
            merged.append(_joined(finding, same_line.popleft()) if joins else finding)
    return in_order([*merged, *(finding for rest in by_rules.values() for finding in rest)])


def _joined(model: Finding, rule: Finding) -> Finding:
    severity = highest(model.severity, rule.severity)
    return model._replace(severity=severity, rule=rule.rule, fingerprint=rule.fingerprint)
