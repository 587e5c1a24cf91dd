"""One test before and after: which of its checks stayed, changed, went and came."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from mihenk.rules.comparing.loosening import how_looser
from mihenk.rules.comparing.multisets import grouped, unshared
from mihenk.rules.comparing.words import last_callee, tokens
from mihenk.syntax.assertions.matchers import negate

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from mihenk.rules.comparing.units import Unit
    from mihenk.syntax.assertions.claims import Claim
    from mihenk.syntax.assertions.listing import Assertion

# A test that gains more words than this, outside its checks, has been reworked.
_FEW_WORDS = 4
_DECLARING = ("const", "let", "var", "val", "final", "await")
# No more of a test's checks than this are weighed against any one, to keep the cost linear.
_NEARBY = 40


class Check:
    """One claim of an assertion."""

    __slots__ = ("assertion", "claim", "line", "unit")

    def __init__(self, claim: Claim, assertion: Assertion, unit: Unit) -> None:
        self.claim, self.assertion, self.unit = claim, assertion, unit
        # On the new side of the change: for an old check, the nearest line that remains.
        self.line = unit.version.line_now(assertion.first)

    @property
    def words(self) -> frozenset[str]:
        return frozenset(tokens(self.unit.version.path, self.assertion.code))

    @property
    def changed_line(self) -> int | None:
        """Its own first line if it is changed, or else that of a changed value that it reads."""
        version, assertion = self.unit.version, self.assertion
        if version.is_changed(assertion.first, assertion.last):
            return assertion.first
        return next((line for line in assertion.values_at if version.is_changed(line, line)), None)

    @property
    def subjects(self) -> tuple[str, ...]:
        """In either form, so that one is known again after a rename, and after a new set-up."""
        return (*self.claim.subjects, *self.claim.written)


class Successor(NamedTuple):
    """A new check on an old one's subject. `how` says in what way it is looser, if it is."""

    old: Check
    new: Check
    how: str | None


class Edit:
    def __init__(self, was: Unit, now: Unit) -> None:
        self.was, self.now = was, now
        # A test that is new inside an old one may have taken over that one's checks.
        inner = [each for each in now.children if not each.twin]
        self.before, self.after = checks_of([was]), checks_of([now, *inner])
        lost, self.gained = unshared(self.before, self.after, _in_place, _anywhere)
        self.successors: list[Successor] = []
        # Old checks with no new one on their subject.
        self.missing = self._match(lost) if lost else []

    @cached_property
    def unmatched(self) -> list[Check]:
        """New checks that follow no old one."""
        taken = {each.new for each in self.successors}
        return [check for check in self.gained if check not in taken]

    @cached_property
    def kept(self) -> list[tuple[Check, Check]]:
        """Each new check that is an old one, as it was or changed, after that old one."""
        before = grouped(self.before, _anywhere)
        changed = {new: old for old, new, _ in self.successors}
        pairs = (
            (next(iter(near(before[_anywhere(new)], new.line)), changed.get(new)), new)
            for new in self.after
        )
        return [(old, new) for old, new in pairs if old]

    @cached_property
    def gained_words(self) -> Counter[str]:
        """Those that the test has more of, outside its checks."""
        return _other_words(self.now, self.after) - _other_words(self.was, self.before)

    @cached_property
    def lost_words(self) -> Counter[str]:
        return _other_words(self.was, self.before) - _other_words(self.now, self.after)

    @cached_property
    def is_reworked(self) -> bool:
        """Whether more has happened to the test than to its checks and to what they read."""
        known = (
            " ".join((check.assertion.form, check.assertion.code))
            for check in (*self.gained, *self.missing)
        )
        in_checks = {*tokens(self.now.version.path, " ".join(known)), *_DECLARING}
        gained = sum(n for word, n in self.gained_words.items() if word not in in_checks)
        return gained > _FEW_WORDS or (gained > 0 and self.lost_words.total() > 4 * _FEW_WORDS)

    @property
    def is_moved(self) -> bool:
        return self.was.version.file.path != self.now.version.file.path

    @cached_property
    def is_gutted(self) -> bool:
        """Whether a test case is left with no check that a wrong result is likely to fail."""
        is_vague = all(check.claim.is_vague for check in self.after)
        return self.now.is_case and not self.now.children and is_vague

    def _match(self, lost: list[Check]) -> list[Check]:
        by_meaning = grouped(self.gained, lambda check: check.claim.meaning)
        by_text = grouped(self.gained, lambda check: (check.assertion.text, check.claim.written))
        by_subject = grouped(
            ((s, c) for c in self.gained for s in {*c.subjects}), lambda pair: pair[0]
        )
        about = {subject: [check for _, check in pairs] for subject, pairs in by_subject.items()}
        free = set(self.gained)

        def related(old: Check) -> list[Check]:
            found = [c for each in old.subjects for c in near(about.get(each, []), old.line)]
            return sorted(dict.fromkeys(found), key=lambda new: _distance(old, new))

        def unexplained(
            candidates: Callable[[Check], list[Check]], may_be_looser: bool
        ) -> Iterator[Check]:
            for old in lost:
                pairs = (
                    Successor(old, new, how_looser(old, new))
                    for new in candidates(old)
                    if new in free
                )
                if pair := next((each for each in pairs if may_be_looser or not each.how), None):
                    free.remove(pair.new)
                    self.successors.append(pair)
                else:
                    yield old

        # The best explanation goes first, so that a tight check is never taken for a loose one's.
        lost = list(unexplained(lambda old: near(by_meaning[old.claim.meaning], old.line), False))
        kept = {*self.after} - free
        lost = list(
            unexplained(
                lambda old: near(by_text[old.assertion.text, old.claim.written], old.line), True
            )
        )
        lost = list(unexplained(related, False))
        lost = list(unexplained(related, True))
        return [
            old
            for old in lost
            if all(new in kept and _says_something_else(old, new) for new in related(old))
        ]


def checks_of(units: Iterable[Unit]) -> list[Check]:
    found = (
        Check(claim, each, unit)
        for unit in units
        for each in unit.body.assertions
        for claim in each.claims
    )
    return sorted(found, key=lambda check: check.line)


def near(listed: list[Check], line: int) -> list[Check]:
    """The nearest of a list that is in order of lines, nearest first."""
    middle = bisect_left(listed, line, key=lambda each: each.line)
    window = listed[max(middle - _NEARBY // 2, 0) : middle + _NEARBY // 2]
    return sorted(window, key=lambda each: abs(each.line - line))


def root_of(subject: str) -> str:
    """The `order` of `order.items[0]`, and the `self.order` of `self.order.total`."""
    own = next((each for each in ("self.", "this.", "$this.") if subject.startswith(each)), "")
    rest = subject[len(own) :]
    length = next((n for n, c in enumerate(rest) if not (c.isalnum() or c in "_$@")), len(rest))
    return own + rest[:length]


def gist_of(claim: Claim) -> object:
    """What it expects of which call, whatever that call is made on. None if that says little."""
    last_call = re.search(r"\b\w+\([^()]*\)[^()]*$", "".join(claim.subjects[:1]))
    return (claim.kind, last_call[0], claim.expected) if last_call and not claim.is_vague else None


def function_of(claim: Claim) -> str:
    """The one whose result it is about: the `total` of `cart.total(prices(), 10)`."""
    subject = "".join(claim.subjects[:1])
    return last_callee(subject) if subject.endswith(")") else ""


def _distance(old: Check, new: Check) -> tuple[bool, bool, int]:
    return new.claim.kind != old.claim.kind, new.claim.is_vague, abs(new.line - old.line)


def _anywhere(check: Check) -> object:
    return check.assertion.form, check.claim.meaning, check.assertion.checks_its_stub


def _in_place(check: Check) -> object:
    return _anywhere(check), check.line


def _other_words(unit: Unit, checks: list[Check]) -> Counter[str]:
    codes = {(check.assertion.first, check.assertion.code) for check in checks}
    return Counter(unit.tokens) - Counter(
        tokens(unit.version.path, "\n".join(code for _, code in codes))
    )


def _says_something_else(old: Check, new: Check) -> bool:
    """Of `a and b` cut down to `a`, whether the half that stays cannot stand for the other."""
    was, now = old.claim, new.claim
    if was.kind in ("above", "below"):
        return now.kind == negate(was.kind)
    is_telling = was.kind in ("equal", "size", "part", "lacks")
    return is_telling and was.meaning != now.meaning and not was.demands < now.demands
