"""Comparing the assertions of a test that is on both sides of a change."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from mihenk.languages.claims import Claim, checks_in, claims_of, plain
from mihenk.languages.flow import Guard, branches_around, guard_of
from mihenk.languages.matchers import DEMANDS
from mihenk.languages.tree import contains, lines
from mihenk.rules.rule import Hit
from mihenk.rules.weakened.loosening import how_looser
from mihenk.rules.weakened.multisets import unshared
from mihenk.rules.weakened.pairing import likeness
from mihenk.rules.weakened.places import removed_lines
from mihenk.rules.weakened.units import Unit, tokens
from mihenk.text import one_line, shorten

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.rules.weakened.comparison import Comparison

RULE = "weakened-assertion"

_HELPER = r"(?i)_?(assert|check|verify|expect|ensure|validate|compare|require|must|wait_?(for|on))"
_VAGUE = DEMANDS["true"] | DEMANDS["differs"] | DEMANDS["type"]
# No more of a test's assertions than this are weighed against any one, to keep the cost linear.
_NEARBY = 40


class Check(NamedTuple):
    claim: Claim
    node: SgNode
    line: int  # on the new side; for an old check, the nearest that remains
    words: frozenset[str]

    @property
    def identity(self) -> object:
        claim = self.claim
        return claim.kind, frozenset(claim.subjects), claim.expected, claim.demands, claim.slack


def assertion_hits(comparison: Comparison) -> Iterator[Hit]:
    edits = [_Edit(was, now) for was, now in comparison.pairing.edited]
    context = _Context(comparison, edits)
    for edit in edits:
        hits = [*edit.guarded(), *edit.loosened(context)]
        unique = {(hit.line, hit.description): hit for hit in reversed(hits)}
        yield from (unique[key]._replace(scope=edit.now.qualified_name) for key in sorted(unique))


class _Context:
    """What the rest of the change says about an assertion that one test has lost."""

    def __init__(self, comparison: Comparison, edits: Sequence[_Edit]) -> None:
        self.comparison = comparison
        self._edits = edits

    def has_moved(self, check: Check) -> bool:
        claim = check.claim
        return (claim.kind, claim.subjects) in self._arrived or bool(
            claim.expected and len(claim.expected[0]) > 8 and claim.expected in self._arrived
        )

    @cached_property
    def _arrived(self) -> set[object]:
        checks = [check for edit in self._edits for check in edit.unmatched]
        for version in self.comparison.pairing.everything_new:
            fresh = (unit for unit in version.units if not unit.twin and not unit.parent)
            checks += [check for unit in fresh for check in _checks(unit, is_old=False)]
        claims = [check.claim for check in checks]
        return {key for c in claims for key in ((c.kind, c.subjects), c.expected)}


class _Edit:
    def __init__(self, was: Unit, now: Unit) -> None:
        self.was, self.now = was, now
        self._old, self._new = _checks(was, is_old=True), _checks(now, is_old=False)
        self._lost, self._gained = unshared(
            self._old, self._new, lambda c: (c.identity, c.line), lambda c: c.identity
        )
        self._looser: list[tuple[Check, Check, str]] = []
        self._missing: list[Check] = []
        self.unmatched = self._match()

    def _match(self) -> list[Check]:
        """Sets each lost check against the new ones on its subject. Returns those left over."""
        by_subject = defaultdict(list)
        for check in self._gained:
            for subject in check.claim.subjects:
                by_subject[subject].append(check)
        used: set[Check] = set()
        pending = []
        for old in self._lost:
            related = [c for s in old.claim.subjects for c in _near(by_subject[s], old.line)]
            related.sort(key=lambda new: abs(new.line - old.line))
            free = [new for new in related if new not in used]
            if as_good := next((n for n in free if not how_looser(old.claim, n.claim)), None):
                used.add(as_good)
            else:
                pending.append((old, related))
        for old, related in pending:
            free = [new for new in related if new not in used]
            if not related:
                self._missing.append(old)
            elif free and not self._is_spelt_out(old):
                used.add(free[0])
                self._looser.append((old, free[0], how_looser(old.claim, free[0].claim) or ""))
        return [check for check in self._gained if check not in used]

    def _is_spelt_out(self, old: Check) -> bool:
        """Whether the value that it expected is now checked piece by piece, or in a later step."""
        path = self.was.version.source.path
        values = set(tokens(path, " ".join(old.claim.expected)))
        others = [new for new in _near(self._gained, old.line) if not new.claim.demands <= _VAGUE]
        if len(self._gained) < 2 or len(others) < 1 + (old.claim.kind != "raises"):
            return False
        found = values & frozenset().union(*(new.words for new in others))
        return old.claim.kind == "raises" or 2 * len(found) > len(values)

    def loosened(self, context: _Context) -> Iterator[Hit]:
        if self.was.name != self.now.name and likeness(self.was, self.now) < 0.5:
            return  # another test in its place
        for old, new, how in self._looser:
            if not self._is_implied(old) and not self._went_with_code(old, context):
                yield self._changed(old, new, how)
        spare = list(self.unmatched)
        taken: set[Check] = set()
        for old in self._missing:
            if not old.claim.demands or self._is_implied(old) or self._is_error_guard(old):
                continue
            nearby = [new for new in _near(spare, old.line) if _may_replace(old, new, taken)]
            if good := next((new for new in nearby if _is_as_telling(old, new)), None):
                taken.add(good)
            elif self._is_in_error_check(old) or self._calls_new_helper or context.has_moved(old):
                continue
            elif self._went_with_code(old, context) or self._guard(old, self.was):
                continue
            elif nearby:
                taken.add(nearby[0])
                yield self._changed(old, nearby[0], "vaguer")
            else:
                hit = removed_lines(RULE, self.was.version.file, *lines(old.node))
                if hit.path != self.now.version.file.path:
                    line = self.now.lines[0]
                    hit = hit._replace(path=self.now.version.file.path, line=line, line_end=line)
                yield hit._replace(description="removed")

    def guarded(self) -> Iterator[Hit]:
        """Assertions that are still there, but can no longer fail the test."""
        text = self.now.node.text()
        if not re.search(r"(?i)try|rescue|suppress|catch|retr|\bif\b|unless", text):
            return
        path = self.now.version.file.path
        before = {check.identity: check for check in self._old}
        for new in self._new:
            old = before.get(new.identity)
            if old is None or new.claim.kind == "fail":
                continue
            if (guard := self._guard(new, self.now)) and not self._guard(old, self.was):
                line = lines(guard.node)[0]
                rule = "added-retry" if guard.kind == "retried" else RULE
                yield Hit(rule, path, line, line, description=guard.kind)
            elif (condition := _own_condition(new, self.now)) and not _is_conditional(
                old, self.was
            ):
                yield Hit(RULE, path, *lines(condition), description="conditional")

    def _guard(self, check: Check, unit: Unit) -> Guard | None:
        return guard_of(unit.version.source, check.node, unit.node)

    def _changed(self, old: Check, new: Check, how: str) -> Hit:
        values = {"was": shorten(one_line(old.node.text()), 120)}
        return Hit(RULE, self.now.version.file.path, *lines(new.node), "", how, values=values)

    def _is_implied(self, old: Check) -> bool:
        """Whether a check that remains could not pass if this one would have failed."""
        if not old.claim.demands <= _VAGUE or old.claim.expected or not old.claim.subjects:
            return False
        subject = re.escape(old.claim.subjects[0])
        is_presence = old.claim.demands <= DEMANDS["exists"]
        for new in _near(self._new, old.line):
            if is_presence and re.search(rf"(?<![\w.]){subject}(\.|\[|->)", new.node.text()):
                return True
            if (
                old.claim.subjects[0] in new.claim.subjects
                and old.claim.demands < new.claim.demands
            ):
                return True
        return False

    def _is_in_error_check(self, old: Check) -> bool:
        """Whether a check of an error's message has become part of expecting the error."""
        errors = (new.claim for new in _near(self._gained, old.line) if new.claim.kind == "raises")
        return any("message" in claim.demands or "given" in claim.demands for claim in errors)

    def _is_error_guard(self, old: Check) -> bool:
        """Go's `if err != nil`, which goes when the call or its error does."""
        subject = next(iter(old.claim.subjects), "")
        if not re.fullmatch(r"err\w*|ok", subject) or old.claim.kind not in (
            "null",
            "runs",
            "true",
        ):
            return False
        was, now = (len(re.findall(rf"\b({subject}|_)\b[\w, ]*:?=[^=]", unit.node.text()))
                    for unit in (self.was, self.now))  # fmt: skip
        return now < was

    def _went_with_code(self, old: Check, context: _Context) -> bool:
        gone = self.was.words - self.now.words
        return context.comparison.removed_code.was_used_by(gone, self.now.version)

    @cached_property
    def _calls_new_helper(self) -> bool:
        """Whether the test now calls something that may do its checking."""
        source = self.now.version.source
        before = Counter(call.name for call in self.was.version.source.calls_in(self.was.node))
        calls = source.calls_in(self.now.node)
        more = Counter(call.name for call in calls) - before
        asserting = {check.node for check in self._new if check.claim.kind != "helper"}
        subjects = {s for check in self._missing for s in check.claim.subjects}
        subjects |= {re.split(r"[^\w$]", subject)[0] for subject in subjects} - {"", "self"}
        for call in calls:
            is_own = not call.receiver or call.receiver.name in ("self", "this", "$this", "s")
            if call.name not in more or source.outermost(call).node in asserting:
                continue
            if re.match(_HELPER, call.name) or call.name in self.now.version.asserting_helpers:
                return True
            takes_subject = any(plain(each) in (*subjects, "t") for each in call.inputs)
            if (
                is_own
                and takes_subject
                and not re.match(r"print|puts|log|p$|var_dump|allow$", call.name)
            ):
                return True
        return False


def _checks(unit: Unit, *, is_old: bool) -> list[Check]:
    """Those of the unit itself, and of any test inside it that is on one side only."""
    source, file = unit.version.source, unit.version.file
    inner = [each.node for each in unit.children if each.twin or is_old]
    skipped = {each.node for node in inner for each in checks_in(source, node)}
    checks = []
    for assertion in checks_in(source, unit.node):
        if assertion.node in skipped:
            continue
        node = assertion.node
        if assertion.call and assertion.condition and not contains(node, assertion.condition):
            node = assertion.condition
        line = file.nearest_line(lines(node)[0]) if is_old else lines(node)[0]
        words = frozenset(tokens(source.path, node.text()))
        checks += [Check(claim, node, line, words) for claim in claims_of(source, assertion)]
    return sorted(checks, key=lambda check: check.line)


def _near(checks: list[Check], line: int) -> list[Check]:
    middle = bisect_left(checks, line, key=lambda check: check.line)
    window = checks[max(middle - _NEARBY // 2, 0) : middle + _NEARBY // 2]
    return sorted(window, key=lambda check: abs(check.line - line))


def _may_replace(old: Check, new: Check, taken: set[Check]) -> bool:
    """It stands where the old one stood, or it speaks of the same things."""
    if new not in taken and abs(new.line - old.line) <= 6:
        return True
    named = set(re.findall(r"\w+", " ".join((*old.claim.subjects, *old.claim.expected))))
    return bool((named - {"self", "this"}) & new.words)


def _is_as_telling(old: Check, new: Check) -> bool:
    if not new.claim.demands:
        return False
    is_about_the_whole = any(
        was.startswith(now) for was in old.claim.subjects for now in new.claim.subjects
    )
    is_vague = new.claim.demands <= _VAGUE and (is_about_the_whole or new.claim.kind == "exists")
    return not is_vague or old.claim.demands <= new.claim.demands


def _is_conditional(check: Check, unit: Unit) -> bool:
    branches = branches_around(unit.version.source, check.node, unit.node)
    return any(branch.condition for branch in branches)


def _own_condition(check: Check, unit: Unit) -> SgNode | None:
    """The `x` of `if (x) { expect(x.name)… }`: it is checked only when it is likely to pass."""
    source = unit.version.source
    for branch in branches_around(source, check.node, unit.node):
        if not branch.condition or re.search(r"\b(else|elif|elsif)\b", branch.node.text()):
            continue
        asked = re.search(r"[a-z_$][\w$]*", plain(branch.condition).removeprefix("not"))
        roots = {re.split(r"[^\w$]", subject)[0] for subject in check.claim.subjects[:1]}
        if asked and asked[0] in roots - {"self", "this", "$this", "tt", "tc", "test", "err"}:
            return branch.condition
    return None
