"""The words that an audit's terminal and HTML reports share."""

from collections import Counter
from collections.abc import Iterable

from mihenk.audit.results import Audit, Base, Change, Status, Verdict
from mihenk.output import markup
from mihenk.providers.usage import Usage
from mihenk.text import count

VERDICTS = {
    Verdict.APPROVE: "Approved",
    Verdict.CHANGES_REQUESTED: "Changes requested",
    Verdict.BLOCKED: "Blocked",
}
CHANGES = {
    Change.FIXED: "fixed",
    Change.BROKEN: "broken",
    Change.ALREADY_PASSED: "already passed",
    Change.STILL_FAILING: "still failing",
    Change.UNKNOWN: "not comparable",
}
_STATUSES = {Status.FAIL: "failed", Status.BLOCKED: "blocked", Status.PASS: "passed"}


def tally(audit: Audit) -> str:
    """Such as `7 items: 2 failed, 5 passed. 1 gate failed.`"""
    found = Counter(item.status for item in audit.items)
    counts = [f"{found[status]} {word}" for status, word in _STATUSES.items() if found[status]]
    items = f"{count(len(audit.items), 'item')}: {', '.join(counts)}"
    if failed := sum(gate.status is Status.FAIL for gate in audit.gates):
        return f"{items}. {count(failed, 'gate')} failed."
    return f"{items}. {count(len(audit.gates), 'gate')} passed." if audit.gates else f"{items}."


def comparison(audit: Audit, base: Base) -> str:
    if base.error:
        return f"{base.revision} could not be audited, so nothing is compared: {base.error}"
    items = f"Since {base.revision} ({base.commit[:7]}): {_counted(base.changes(audit).values())}."
    gates = _counted(map(base.gate_change, audit.gates))
    return f"{items} Gates: {gates}." if gates else items


def checker(audit: Audit, base: Base | None = None) -> str:
    if not (grading := audit.grading):
        return "No model was asked: these results are measured."
    said = f"Checker: {' '.join(filter(None, (grading.provider, grading.model)))}"
    earlier = base and base.audit.grading
    again = f" For {base.revision}: {spent(earlier.usage)}." if base and earlier else ""
    return f"{said}, {spent(grading.usage)}.{again}"


def spent(usage: Usage) -> str:
    price = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.2f}"
    return f"{count(usage.input_tokens + usage.output_tokens, 'token')}, {price}"


def calls(denied: Iterable[str]) -> str:
    return ", ".join(map(markup.code, dict.fromkeys(denied)))


def cautions(audit: Audit, base: Base | None = None) -> list[str]:
    """What a reader must know before trusting the checker's part."""
    if not (grading := audit.grading):
        return []
    said = []
    if audit.failure:
        said.append(f"The audit is incomplete. The checker failed: {audit.failure}")
    if grading.too_large:
        said.append(f"The checker's copy left out {count(grading.too_large, 'file')} for size.")
    if grading.denied:
        said.append(f"These tool calls of the checker's were refused: {calls(grading.denied)}.")
    if base and base.audit.failure:
        said.append(f"The checker failed on {base.revision}: {base.audit.failure}")
    return said


def _counted(changes: Iterable[Change]) -> str:
    found = Counter(changes)
    return ", ".join(f"{found[change]} {word}" for change, word in CHANGES.items() if found[change])
