"""The one kind of result that rules, models and test runs produce."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

Severity = Literal["critical", "high", "medium", "low", "info"]
SEVERITIES: tuple[Severity, ...] = ("critical", "high", "medium", "low", "info")


class Proof(NamedTuple):
    """What came of running a flagged test under stress, or the tests on a change."""

    test: str
    outcome: Literal["flaky", "stable", "broken", "unchecked", "failed", "survived"]
    summary: str
    runs: int = 0
    failures: int = 0
    stress: Mapping[str, object] | None = None
    reproduce: str | None = None
    edit: str | None = None  # the one that survived, as lines that begin with - and +
    output: str | None = None  # of the test that failed


class Counts(NamedTuple):
    """The edits that a challenge tried, by their outcome, and the hunks that it never tried."""

    tried: int = 0
    caught: int = 0
    survived: int = 0
    untried: int = 0


class Lines(NamedTuple):
    file: str
    line: int
    line_end: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + f"-{self.line_end}" * (self.line_end > self.line)


class Fix(NamedTuple):
    """Code to put in the place of whole lines. It has the file's line ends, less the last.

    No text at all deletes the lines.
    """

    line: int
    line_end: int
    text: str

    @property
    def lines(self) -> list[str]:
        return self.text.replace("\r\n", "\n").replace("\r", "\n").split("\n") if self.text else []


class Finding(NamedTuple):
    severity: Severity
    file: str
    line: int
    line_end: int
    title: str
    description: str
    suggestion: str
    source: Literal["rule", "model", "run"]
    fingerprint: str
    rule: str | None = None
    language: str | None = None
    snippet: str | None = None
    # The snippet is code that the change removed, and `line` the nearest line that remains.
    removed: bool = False
    # False when a model quoted code that was not found, so `line` is only its claim.
    anchored: bool = True
    proof: Proof | None = None
    # It is in a file that the change did not touch, such as a caller that now breaks.
    outside_change: bool = False
    # The lines that a model read and rests the finding on.
    evidence: tuple[Lines, ...] = ()
    fix: Fix | None = None


def at_least(severity: Severity, threshold: Severity) -> bool:
    return SEVERITIES.index(severity) <= SEVERITIES.index(threshold)


def highest(*severities: Severity) -> Severity:
    return min(severities, key=SEVERITIES.index)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Most severe first, then by place; the same findings always come out the same way."""
    return sorted(
        findings,
        key=lambda f: (SEVERITIES.index(f.severity), f.file, f.line, f.rule or "", f.fingerprint),
    )


def fingerprint(kind: str, file: str, scope: str, code: str, occurrence: int) -> str:
    """An identity that holds no line number or spacing, so it survives moves and reformatting.

    Users store these in baselines: what goes in must never change.
    """
    from hashlib import sha256

    parts = (kind, file, scope, "".join(code.split()), str(occurrence))
    return sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:16]
