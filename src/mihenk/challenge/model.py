"""What a challenge is given, the edits that it tries, and what it finds."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from mihenk.changes import Skipped
from mihenk.findings import Counts
from mihenk.syntax.edits.model import Kind

DEFAULT_SECONDS = 120.0
# What some files of a copy hold in the place of the change's own; None for no file.
Files = Mapping[str, bytes | None]
Form = Literal["adjustment", "rewrite", "minor"]


def out_of_time(path: str, before: str) -> Skipped:
    hint = "Run `mihenk challenge` with more --max-time, or with --shard."
    return Skipped(path, f"the time ran out before {before}", True, hint)


def without_its_tests(path: str, reason: str) -> Skipped:
    """The source is not at fault, so to ignore it is no advice."""
    hint = "Name the project's own test command with --command."
    return Skipped(path, reason, True, "" if "--command" in reason else hint)


class Options(NamedTuple):
    seconds: float = DEFAULT_SECONDS
    template: str | None = None  # the user's own command for the tests
    folder: str = ""  # from the root: where that command runs
    shard: tuple[int, int] = (1, 1)
    only: tuple[str, int] | None = None  # a file, and a line of the one function or test to try


Progress = Callable[[str], None]


class Weakening(NamedTuple):
    """A place where the rules see that the change asks less of the code."""

    kind: Literal["skipped", "deleted", "loosened", "narrowed"]
    path: str
    line: int
    scope: str  # the test's name
    is_doubtful: bool  # or the rules know an honest reason for it


class Scope(NamedTuple):
    """A function, or with no name what a file has outside its functions. It gets one finding."""

    path: str
    name: str
    first: int
    last: int


class Edit(NamedTuple):
    """The lines `new` in the place of the file's `lines`."""

    kind: Kind | Literal["undone"]
    scope: Scope
    lines: range
    new: tuple[str, ...] | None  # None removes the file
    shown: tuple[str, ...]  # those lines as a person would write them
    # Only a test that gets to this line can notice it. None if any test may.
    entry: int | None
    was: str = ""
    now: str = ""
    subject: str = ""
    span: tuple[int, int] = (0, 0)  # of `was`, in the file's characters
    # For an undone hunk, the changed imports: without them it may not compile.
    imports: "tuple[Edit, ...]" = ()
    # It only shows whether tests depend on a line that is nearly all old, and is never reported.
    is_probe: bool = False

    @property
    def line(self) -> int:
        return self.lines.start


class Hunk(NamedTuple):
    """What is to be tried on the part of a hunk that lies in one function."""

    scope: Scope
    undo: Edit | None
    breaks: tuple[Edit, ...]  # the most telling first
    # An `adjustment` adds or exchanges a condition or a value, and so is meant to change a result.
    # A `minor` one rewords a text or removes a whole function, and has nothing to break.
    form: Form = "rewrite"
    only_removes: bool = False

    @property
    def path(self) -> str:
        return self.scope.path

    @property
    def edits(self) -> tuple[Edit, ...]:
        return (self.undo, *self.breaks) if self.undo else self.breaks

    @property
    def line(self) -> int:
        return min(edit.line for edit in self.edits)


class Failure(NamedTuple):
    kind: Literal["passed", "new", "load", "skipped", "deleted", "loosened"]
    path: str
    line: int | None
    test: str
    output: str
    runs: int
    others: int = 0  # tests that fail with it, at the same place

    @property
    def is_hidden(self) -> bool:
        return self.kind in ("skipped", "deleted", "loosened")


class Survivor(NamedTuple):
    edit: Edit
    tests: int  # how many passed with it
    is_confirmed: bool  # every test has run with it
    # It is an undone hunk whose lines the tests do catch being broken.
    is_run_by_tests: bool = False


class Report(NamedTuple):
    failures: tuple[Failure, ...] = ()
    survivors: tuple[Survivor, ...] = ()
    counts: Counts = Counts()
    skipped: tuple[Skipped, ...] = ()
    notices: tuple[str, ...] = ()
