"""The checks that one side of a test makes."""

from __future__ import annotations

from bisect import bisect_left
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from mihenk.languages.claims.claim import Claim, plain
from mihenk.languages.claims.matchers import DEMANDS
from mihenk.languages.claims.reading import checks_in, claims_of
from mihenk.languages.tree import contains, lines
from mihenk.rules.comparing.words import tokens

if TYPE_CHECKING:
    from collections.abc import Iterable

    from mihenk.languages.model import Assertion
    from mihenk.rules.comparing.units import Unit

_VAGUE = DEMANDS["true"] | DEMANDS["differs"] | DEMANDS["type"]
# No more of a test's assertions than this are weighed against any one, to keep the cost linear.
_NEARBY = 40


class Statement:
    """An assertion as it is written. What it claims is read only when that is needed."""

    def __init__(self, unit: Unit, assertion: Assertion) -> None:
        self.unit = unit
        self._assertion = assertion
        # Of `if got != want { t.Fatal() }`, the condition is what checks.
        guard = assertion.condition
        self.node = guard if guard and not contains(assertion.node, guard) else assertion.node
        self.text = plain(self.node)
        # On the new side of the change: for an old statement, the nearest line that remains.
        self.line = unit.version.line_now(lines(self.node)[0])

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(tokens(self.unit.version.path, self.node.text()))

    @cached_property
    def checks(self) -> list[Check]:
        claims = claims_of(self.unit.version.source, self._assertion)
        return [Check(claim, self, self.line) for claim in claims]


class Check(NamedTuple):
    claim: Claim
    statement: Statement
    line: int

    @property
    def meaning(self) -> object:
        claim = self.claim
        return claim.kind, frozenset(claim.subjects), claim.expected, claim.demands, claim.slack

    @property
    def is_vague(self) -> bool:
        """Whether most wrong results would pass it. `assert a.is_paid()` is not vague."""
        claim = self.claim
        is_predicate = claim.kind == "true" and (claim.is_exact or "(" in "".join(claim.subjects))
        return claim.demands <= _VAGUE and not is_predicate


def statements_of(unit: Unit) -> list[Statement]:
    """Those of the unit itself and, on the new side, of any test inside it that is new."""
    source = unit.version.source
    inner = [each.node for each in unit.children if each.twin or unit.version.is_old]
    theirs = {each.node for node in inner for each in checks_in(source, node)}
    own = [each for each in checks_in(source, unit.node) if each.node not in theirs]
    return sorted((Statement(unit, each) for each in own), key=lambda statement: statement.line)


def checks_of(statements: Iterable[Statement]) -> list[Check]:
    return [check for statement in statements for check in statement.checks]


Placed = TypeVar("Placed", Check, Statement)


def near(listed: list[Placed], line: int) -> list[Placed]:
    """The nearest of a list that is in order of lines, nearest first."""
    middle = bisect_left(listed, line, key=lambda each: each.line)
    window = listed[max(middle - _NEARBY // 2, 0) : middle + _NEARBY // 2]
    return sorted(window, key=lambda each: abs(each.line - line))


def root_of(subject: str) -> str:
    """The `order` of `order.items[0]`, and the `self.order` of `self.order.total`."""
    own = next((each for each in ("self.", "this.", "$this->") if subject.startswith(each)), "")
    rest = subject[len(own) :]
    length = next((n for n, c in enumerate(rest) if not (c.isalnum() or c in "_$@")), len(rest))
    return own + rest[:length]
