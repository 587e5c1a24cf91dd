"""An audit as plain data. The verdict is computed from it, never stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

from mihenk.browser.evidence import Evidence, Figure, Outcome
from mihenk.errors import Exit, MihenkError
from mihenk.providers.usage import Usage

FORMAT_VERSION = 1


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    BLOCKED = "blocked"


class Verdict(StrEnum):
    APPROVE = "approve"
    CHANGES_REQUESTED = "changes_requested"
    BLOCKED = "blocked"


class Change(StrEnum):
    """What became of an item between two audits."""

    FIXED = "fixed"
    BROKEN = "broken"
    ALREADY_PASSED = "already_passed"
    STILL_FAILING = "still_failing"
    UNKNOWN = "unknown"  # blocked on one side or both


_CHANGES = {
    (Status.FAIL, Status.PASS): Change.FIXED,
    (Status.PASS, Status.FAIL): Change.BROKEN,
    (Status.PASS, Status.PASS): Change.ALREADY_PASSED,
    (Status.FAIL, Status.FAIL): Change.STILL_FAILING,
}


@dataclass(frozen=True)
class Reading:
    """What one check found in one scenario."""

    check: str
    scenario: str | None  # None for `run`
    outcome: Outcome
    reason: str
    evidence: tuple[str, ...] = ()
    figure: Figure | None = None
    output: str = ""  # of `run`


@dataclass(frozen=True)
class Opinion:
    """What the checker said of an item, whether or not that decided it."""

    status: Status
    reason: str
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class ItemResult:
    id: str
    text: str
    status: Status
    source: Literal["measured", "model", "human"]
    reason: str
    evidence: tuple[str, ...] = ()
    readings: tuple[Reading, ...] = ()
    opinion: Opinion | None = None

    def change_since(self, earlier: "ItemResult") -> Change:
        return _CHANGES.get((earlier.status, self.status), Change.UNKNOWN)


@dataclass(frozen=True)
class GateResult:
    command: str
    status: Status
    reason: str  # such as "exited 1"
    output: str


@dataclass(frozen=True)
class Failure:
    """Why the checker gave no answer."""

    message: str
    hint: str
    # Or another fault that waiting will lift, at `resets_at` (epoch seconds) if known.
    usage_limit: bool = False
    resets_at: float | None = None

    def __str__(self) -> str:
        return str(MihenkError(self.message, self.hint))


@dataclass(frozen=True)
class Grading:
    """The checker's part in an audit."""

    provider: str
    model: str
    usage: Usage
    denied: tuple[str, ...] = ()  # tool calls that were refused
    too_large: int = 0  # source files that its copy had no room for
    failure: Failure | None = None


@dataclass(frozen=True)
class Audit:
    items: tuple[ItemResult, ...]
    gates: tuple[GateResult, ...] = ()
    captures: tuple[Evidence, ...] = ()
    grading: Grading | None = None  # None when no model was asked
    server_output: str = ""  # the latest of `start`

    @property
    def failure(self) -> Failure | None:
        return self.grading.failure if self.grading else None

    @property
    def complete(self) -> bool:
        return self.failure is None

    @property
    def verdict(self) -> Verdict:
        statuses = {item.status for item in self.items} | {gate.status for gate in self.gates}
        if Status.FAIL in statuses:
            return Verdict.CHANGES_REQUESTED
        # A checker that never answered might have been stricter than the checks.
        if Status.BLOCKED in statuses or not self.complete:
            return Verdict.BLOCKED
        return Verdict.APPROVE

    @property
    def exit(self) -> Exit:
        if self.verdict is Verdict.BLOCKED:
            return Exit.BLOCKED if self.complete else Exit.ERROR
        return Exit.PASSED if self.verdict is Verdict.APPROVE else Exit.FAILED


@dataclass(frozen=True)
class Base:
    """The audit of an earlier revision, by the same rubric."""

    revision: str
    commit: str
    audit: Audit
    error: str | None = None  # why its page could not be captured

    def changes(self, later: Audit) -> dict[str, Change]:
        """By item id."""
        pairs = zip(later.items, self.audit.items, strict=True)
        return {item.id: item.change_since(earlier) for item, earlier in pairs}

    def gate_change(self, gate: GateResult) -> Change:
        earlier = (each.status for each in self.audit.gates if each.command == gate.command)
        return _CHANGES.get((next(earlier, Status.BLOCKED), gate.status), Change.UNKNOWN)


def to_stored(audit: Audit) -> dict[str, Any]:
    """All of an audit as JSON values, for `from_stored`. Its images stay in their folder."""
    from pydantic import TypeAdapter

    return {"version": FORMAT_VERSION, **TypeAdapter(Audit).dump_python(audit, mode="json")}


def from_stored(stored: Mapping[str, Any]) -> Audit:
    from pydantic import TypeAdapter, ValidationError

    if stored.get("version") != FORMAT_VERSION:
        raise MihenkError("a stored audit is of another version", "Upgrade mihenk.")
    try:
        return TypeAdapter(Audit).validate_python(stored)
    except ValidationError as error:
        raise MihenkError("a stored audit is damaged", "Run it again.") from error
