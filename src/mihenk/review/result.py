"""What a review or a scan returns, and the gate that reads it."""

from typing import Literal, NamedTuple

from mihenk.changes import Skipped
from mihenk.errors import Exit, MihenkError
from mihenk.findings import Counts, Finding, Severity, at_least
from mihenk.providers.usage import Usage


class Excused(NamedTuple):
    """How many findings were left out, by cause."""

    suppressed: int = 0
    baselined: int = 0
    accepted: int = 0

    def plus(self, other: "Excused") -> "Excused":
        return Excused(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


class ModelRun(NamedTuple):
    provider: str
    model: str
    usage: Usage = Usage()  # what this run spent; a cached reply costs nothing
    cached: bool = False  # every reply came from the cache
    error: MihenkError | None = None  # the first, when some of the change went unread
    unparsed: str = ""  # replies that could not be used
    interrupted: bool = False
    # How a review was asked for: with tools to read the repository, or in a single request.
    mode: Literal["tools", "single"] | None = None
    lookups: int = 0  # behind its answers, the cached ones too
    is_capped: bool = False  # the reviewer had to answer before it had looked up all it wanted
    dropped: int = 0  # findings that a verifier refuted
    unverified: int = 0  # findings that stand because their verifier did not finish


class Review(NamedTuple):
    findings: tuple[Finding, ...]
    files: int
    skipped: tuple[Skipped, ...]
    lang: str
    fail_on: Severity | None
    seconds: float
    excused: Excused = Excused()
    added_suppressions: int = 0
    model: ModelRun | None = None
    # Files that the model was meant to read and did not.
    unread: tuple[Skipped, ...] = ()
    tolerates_model_error: bool = False
    notices: tuple[str, ...] = ()
    # The model's findings under their own fingerprints, which a merged card does not show.
    unmerged: tuple[Finding, ...] = ()
    # The findings that are a maintainer's to accept: weakened tests, and secrets that the change
    # calls harmless.
    acceptable: frozenset[str] = frozenset()
    challenge: Counts | None = None

    @property
    def closing(self) -> list[Finding]:
        """The findings that close the gate."""
        return list(filter(self._closes, self.findings))

    @property
    def to_waive(self) -> list[str]:
        """The fingerprints that would have to be accepted for the gate to open."""
        closing = filter(self._closes, (*self.findings, *self.unmerged))
        return list(dict.fromkeys(finding.fingerprint for finding in closing))

    @property
    def unchecked(self) -> list[Skipped]:
        return [skip for skip in self.skipped if skip.unchecked]

    @property
    def complete(self) -> bool:
        return not (self.unchecked or (self.model and self.model.error))

    @property
    def exit_code(self) -> Exit:
        if self.model and self.model.interrupted:
            return Exit.INTERRUPTED
        if self.closing:
            return Exit.FAILED
        if self.complete or (self.tolerates_model_error and not self.unchecked):
            return Exit.PASSED
        return Exit.ERROR

    def _closes(self, finding: Finding) -> bool:
        return self.fail_on is not None and at_least(finding.severity, self.fail_on)
