"""What a rule is, what it is given and what it reports."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Generic, Literal, NamedTuple, Self, TypeVar

from mihenk.changes import Tree
from mihenk.config.settings import Settings
from mihenk.findings import Severity
from mihenk.patterns import matcher
from mihenk.syntax.paths import is_test_path, start_of_inline_tests

if TYPE_CHECKING:
    from mihenk.rules.comparing.comparison import Comparison

Family = Literal["flaky", "weakened", "run", "other", "loop"]
Fact = TypeVar("Fact")


class Rule(NamedTuple):
    """A `flaky` rule reads one test file. A rule with `when` reads a change, and is loaded only
    for one that could concern it. Any other is raised by the command that it belongs to."""

    family: Family
    severity: Severity
    when: Callable[["Comparison"], object] | None = None
    # It finds what a change has taken away, so `review.strict_losses` lifts its doubtful findings.
    finds_losses: bool = False


class Hit(NamedTuple):
    """One place where a rule applies. The pipeline gives it text, severity and a fingerprint."""

    rule: str
    path: str
    line: int
    line_end: int
    # The enclosing test or function. Part of the fingerprint, so it must not hold a line number.
    scope: str = ""
    # Keys into the rule's `description` and `suggestion` tables, and their `{placeholders}`.
    description: str = "default"
    suggestion: str = "default"
    values: Mapping[str, str] = MappingProxyType({})
    # Code that the change removed; `line` is then the nearest line that remains.
    removed: str | None = None
    # The highest severity that it may have: it is true, but often harmless.
    at_most: Severity | None = None
    # The name of the exemption that applies. One that is a guess makes the hit doubtful, and so
    # `info`; any other means that there is no finding.
    exemption: str = ""
    is_doubtful: bool = False
    # What stays the same when its code is only moved or rewritten.
    identity: object = None
    # How bad it is among its kind. One that an edit makes milder is not that edit's doing.
    degree: float | None = None

    @property
    def is_exempt(self) -> bool:
        return bool(self.exemption) and not self.is_doubtful

    def doubted(self, exemption: str) -> Self:
        return self if self.exemption else self._replace(exemption=exemption, is_doubtful=True)


class Exemptions(Generic[Fact]):
    """A rule's reasons to keep quiet. Each is a function, and its name needs a case."""

    def __init__(self) -> None:
        self._certain: list[Callable[[Fact], object]] = []
        self._guesses: list[Callable[[Fact], object]] = []

    def certain(self, applies: Callable[[Fact], object]) -> Callable[[Fact], object]:
        self._certain.append(applies)
        return applies

    def guess(self, applies: Callable[[Fact], object]) -> Callable[[Fact], object]:
        self._guesses.append(applies)
        return applies

    @property
    def names(self) -> list[str]:
        return [_name(each) for each in (*self._certain, *self._guesses)]

    def weigh(self, hit: Hit, fact: Fact) -> Hit:
        """The hit, with the first exemption that applies to its fact."""
        if reason := next((each for each in self._certain if each(fact)), None):
            return hit._replace(exemption=_name(reason), is_doubtful=False)
        reason = next((each for each in self._guesses if each(fact)), None)
        return hit.doubted(_name(reason)) if reason else hit


def _name(exemption: Callable[..., object]) -> str:
    return exemption.__name__.replace("_", "-")


class Project(NamedTuple):
    """What a rule may know beyond the file at hand."""

    settings: Settings
    tree: Tree  # the revision under review

    def is_test(self, path: str) -> bool:
        return is_test(path, self.settings)

    def start_of_tests(self, path: str, text: str) -> int | None:
        """The line at which a file's test code begins, if it has any."""
        return 1 if self.is_test(path) else start_of_inline_tests(path, text)


def is_test(path: str, settings: Settings) -> bool:
    return is_test_path(path) or matcher(settings["review.test_paths"])(path)
