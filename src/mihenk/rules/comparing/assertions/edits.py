"""One test before and after: which of its checks stayed, changed, went and came."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from mihenk.languages.claims.matchers import negate
from mihenk.rules.comparing.assertions.checks import Check, checks_of, near, statements_of
from mihenk.rules.comparing.assertions.loosening import how_looser
from mihenk.rules.comparing.multisets import unshared

if TYPE_CHECKING:
    from mihenk.rules.comparing.units import Unit
    from mihenk.rules.rule import Hit

# A test that gains more words than this, outside the checks that it kept, has been reworked.
_FEW_WORDS = 4


class Successor(NamedTuple):
    """A new check on an old one's subject. `how` says in what way it is looser, if it is."""

    old: Check
    new: Check
    how: str | None


class Edit:
    def __init__(self, was: Unit, now: Unit) -> None:
        self.was, self.now = was, now
        self.before, self.after = statements_of(was), statements_of(now)
        gone, come = unshared(self.before, self.after, lambda s: (s.text, s.line), lambda s: s.text)
        self._come = come
        self.successors: list[Successor] = []
        # Old checks with no new one on their subject.
        self.missing: list[Check] = []
        if gone:
            self._match(checks_of(gone))

    @cached_property
    def gained(self) -> list[Check]:
        return checks_of(self._come)

    @cached_property
    def unmatched(self) -> list[Check]:
        """New checks that follow no old one."""
        taken = {each.new for each in self.successors}
        return [check for check in self.gained if check not in taken]

    @cached_property
    def is_reworked(self) -> bool:
        """Whether more has happened to the test than to its checks."""
        added = Counter(self.now.tokens) - Counter(self.was.tokens)
        in_checks = frozenset().union(*(statement.words for statement in self._come))
        return sum(n for word, n in added.items() if word not in in_checks) > _FEW_WORDS

    @cached_property
    def checks_nothing(self) -> bool:
        """Whether no check is left that a wrong result is likely to fail."""
        return all(c.is_vague for statement in self.after for c in statement.checks)

    def weigh(self, hit: Hit) -> Hit:
        """In a test that was reworked or moved, a check may live on in a form that we miss."""
        is_moved = self.was.version.file.path != self.now.version.file.path
        return hit._replace(is_doubtful=True) if is_moved or self.is_reworked else hit

    def _match(self, lost: list[Check]) -> None:
        by_meaning, by_subject = defaultdict(list), defaultdict(list)
        for check in self.gained:
            by_meaning[check.meaning].append(check)
            for subject in check.claim.subjects:
                by_subject[subject].append(check)
        free = set(self.gained)

        def succeeds(old: Check, candidates: list[Check], *, may_be_looser: bool) -> bool:
            for new in candidates:
                how = how_looser(old, new) if new in free else None
                if new in free and (may_be_looser or not how):
                    free.remove(new)
                    self.successors.append(Successor(old, new, how))
                    return True
            return False

        def related(old: Check) -> list[Check]:
            found = [c for each in old.claim.subjects for c in near(by_subject[each], old.line)]
            return sorted(found, key=lambda new: abs(new.line - old.line))

        # The best explanation goes first, so that a tight check is never taken for a loose one's.
        lost = [
            old
            for old in lost
            if not succeeds(old, near(by_meaning[old.meaning], old.line), may_be_looser=False)
        ]
        kept = {each.new for each in self.successors}
        lost = [old for old in lost if not succeeds(old, related(old), may_be_looser=False)]
        lost = [old for old in lost if not succeeds(old, related(old), may_be_looser=True)]
        self.missing = [
            old
            for old in lost
            if all(new in kept and _says_something_else(old, new) for new in related(old))
        ]


def _says_something_else(old: Check, new: Check) -> bool:
    """Of `a and b` cut down to `a`, whether the half that stays cannot stand for the other."""
    was, now = old.claim, new.claim
    if was.kind in ("above", "below"):
        return now.kind == negate(was.kind)
    is_telling = was.kind in ("equal", "size", "part", "lacks")
    return is_telling and old.meaning != new.meaning and not was.demands < now.demands
