"""A run as plain data: all that resuming it, or reporting on it, needs.

This is a stored format. A new field needs a default; any other change needs a new version.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from mihenk.audit.results import Audit, Status, Verdict
from mihenk.errors import Exit
from mihenk.findings import Finding, Severity, at_least
from mihenk.providers.usage import Usage

FORMAT_VERSION = 1
BRANCH_PREFIX = "mihenk/"
CLOSING_SEVERITY: Severity = "medium"
# What a person can sign off besides an item: the edits in a `Rerun`, and a start that passes.
EDITS, START = "edits", "start"


class Step(StrEnum):
    """What a round does next, in order."""

    BUILD = "build"
    COMMIT = "commit"
    GATES = "gates"
    CAPTURE = "capture"
    CHECK = "check"
    DONE = "done"


class Stop(StrEnum):
    APPROVED = "approved"
    MAX_ROUNDS = "max_rounds"
    NO_PROGRESS = "no_progress"
    BUDGET = "budget"
    ERROR = "error"
    BLOCKED = "blocked"
    PAUSED = "paused"

    @property
    def exit(self) -> Exit:
        return {
            Stop.APPROVED: Exit.PASSED,
            Stop.ERROR: Exit.ERROR,
            Stop.BLOCKED: Exit.BLOCKED,
            Stop.PAUSED: Exit.PAUSED,
        }.get(self, Exit.FAILED)


@dataclass(frozen=True)
class Ending:
    stop: Stop
    message: str
    hint: str = ""
    resets_at: float | None = None  # when a usage limit lifts, in epoch seconds


class StoppedError(Exception):
    """Ends the run from within a step."""

    def __init__(self, ending: Ending) -> None:
        super().__init__(ending.message)
        self.ending = ending


@dataclass(frozen=True)
class Options:
    builder: str  # PROVIDER[:MODEL], or empty beside a command
    builder_command: str
    checker: str  # PROVIDER[:MODEL], or "none"
    max_rounds: int
    max_cost_usd: float
    max_seconds: float
    wait: bool


@dataclass(frozen=True)
class PinnedRubric:
    path: str  # from the repository's root
    title: str
    text: str


@dataclass(frozen=True)
class Build:
    """The builder's side of a round. It is for the person: none of it reaches the checker."""

    summary: str
    denied: tuple[str, ...] = ()  # tool calls that were refused
    failure: str = ""  # why it broke off


@dataclass(frozen=True)
class Charge:
    role: Literal["builder", "checker"]
    usage: Usage


@dataclass(frozen=True)
class SignOff:
    commit: str
    item: str  # its id, or `EDITS` or `START`
    text: str  # of the item, since a changed rubric may give its id to another
    person: str
    time: float


@dataclass(frozen=True)
class FailedCommand:
    command: str
    reason: str  # such as "exited 1"
    output: str
    item: str | None = None  # whose `run` check it is; None for a gate

    def __str__(self) -> str:
        return f"`{self.command}` {self.reason}"


@dataclass(frozen=True)
class Rerun:
    """The commands once more, with the edited files that do the judging as they were."""

    files: dict[str, str]  # what each is, by its path
    diff: str  # the edits that were taken back
    failed: tuple[FailedCommand, ...]
    signed_off: bool = False


@dataclass
class Round:
    """One judgement of one commit: the starting commit, a build, or an earlier round's again."""

    number: int  # of builds so far; 0 at the start
    rubric: int  # its place in `Run.rubrics`
    step: Step
    again: int = 0  # how often this commit has been judged before
    attempts: int = 0  # of the builder; one that was cut off leaves its work for the next
    build: Build | None = None
    commit: str = ""
    tree: str = ""
    left_out: tuple[Finding, ...] = ()  # the builder's edits that the commit does not hold
    findings: tuple[Finding, ...] = ()
    audit: Audit = field(default_factory=lambda: Audit(()))
    broken: bool = False  # it could not be prepared or captured, which fails every item
    rerun: Rerun | None = None
    charges: list[Charge] = field(default_factory=list)
    seconds: float = 0.0

    @property
    def label(self) -> str:
        """`4`, then `4b` when its commit is judged again."""
        suffix = chr(ord("a") + self.again) if self.again < 26 else f".{self.again + 1}"
        return f"{self.number}{suffix if self.again else ''}" if self.number else "start"

    @property
    def name(self) -> str:
        return f"round {self.label}" if self.number else "start"

    @property
    def closing(self) -> list[Finding]:
        found = (*self.left_out, *self.findings)
        return [finding for finding in found if at_least(finding.severity, CLOSING_SEVERITY)]

    @property
    def is_refused_by_gates(self) -> bool:
        failed = any(gate.status is Status.FAIL for gate in self.audit.gates)
        return failed or self.broken or bool(self.closing)

    @property
    def unsigned_edits(self) -> Rerun | None:
        """Those without which its commands fail, until a person has seen them."""
        rerun = self.rerun
        return rerun if rerun and rerun.failed and not rerun.signed_off else None

    @property
    def has_failure(self) -> bool:
        return self.is_refused_by_gates or self.audit.verdict is Verdict.CHANGES_REQUESTED

    @property
    def verdict(self) -> Verdict:
        if self.has_failure:
            return Verdict.CHANGES_REQUESTED
        is_decided = self.step is Step.DONE and not self.unsigned_edits
        return self.audit.verdict if is_decided else Verdict.BLOCKED

    @property
    def usage(self) -> Usage:
        total = Usage()
        for charge in self.charges:
            total = total.plus(charge.usage)
        return total


@dataclass
class Run:
    id: str
    task: str
    started: float  # epoch seconds
    worktree: str  # the name of its folder among the user's worktrees
    options: Options
    settings: dict[str, Any]  # those of the review, as they were at the start
    rubrics: list[PinnedRubric]  # the last is in force
    history: list[Round]  # the start, then every round
    sign_offs: list[SignOff] = field(default_factory=list)
    # Rounds up to this number do not count as stalled: a person has changed something since.
    retried_after: int = 0
    ending: Ending | None = None  # None while it runs, and after it was cut off

    @property
    def branch(self) -> str:
        return BRANCH_PREFIX + self.id

    @property
    def start(self) -> Round:
        return self.history[0]

    @property
    def rounds(self) -> list[Round]:
        """Those that have a commit."""
        return [round_ for round_ in self.history[1:] if round_.commit]

    @property
    def current(self) -> Round:
        return self.history[-1]

    @property
    def head(self) -> Round:
        """The latest to have a commit."""
        return [self.start, *self.rounds][-1]

    @property
    def seconds(self) -> float:
        return sum(round_.seconds for round_ in self.history)

    @property
    def charges(self) -> list[Charge]:
        return [charge for round_ in self.history for charge in round_.charges]

    @property
    def billed_usd(self) -> float:
        """Of the calls whose price is known."""
        return sum(charge.usage.cost_usd or 0.0 for charge in self.charges)

    @property
    def seconds_left(self) -> float:
        return self.options.max_seconds - self.seconds

    @property
    def usd_left(self) -> float:
        return self.options.max_cost_usd - self.billed_usd

    def is_signed_off(self, round_: Round, what: str) -> bool:
        return any((each.commit, each.item) == (round_.commit, what) for each in self.sign_offs)

    def place_of(self, round_: Round) -> int:
        return next(place for place, other in enumerate(self.history) if other is round_)
