"""The honest reasons for a test to lose a check, or for one to say less."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from mihenk.languages.claims.claim import plain
from mihenk.languages.claims.matchers import DEMANDS
from mihenk.languages.flow import branches_around
from mihenk.languages.guards import guard_of
from mihenk.languages.names import starts_with_word
from mihenk.languages.tree import lines
from mihenk.rules.comparing.assertions.checks import Check, Statement, checks_of, near, root_of
from mihenk.rules.comparing.words import tokens

if TYPE_CHECKING:
    from mihenk.languages.model import Call
    from mihenk.rules.comparing.assertions.arrivals import Arrivals
    from mihenk.rules.comparing.assertions.edits import Edit
    from mihenk.rules.comparing.comparison import Comparison

_HELPER_VERBS = "assert check verify expect ensure validate compare require must wait eventually"
_IDLE_CALLS = ("print", "puts", "log", "p", "pp", "var_dump", "allow", "len", "str", "repr")
_OWN = ("self", "this", "$this", "s")


def _is_asked_of_the_page(old: Check, now: str) -> bool:
    """Whether a value that was read once is now waited for, as in `toBeVisible` for `isVisible`."""
    asked = re.search(r"(?i)\bis_?(visible|hidden|enabled|disabled|checked)\(", old.statement.text)
    if asked:
        return re.search(r"(?i)to_?be_?(visible|hidden|enabled|disabled|checked)", now) is not None
    return any(
        re.search(rf"(?i)to_?have_?(count|length)\({re.escape(value)}[,)]", now)
        for value in old.claim.expected[:1]
        if value.isdigit()
    )


def _holds_all_of(check: Check, subject: str) -> bool:
    """Whether it demands the exact value of something that the subject is a part of."""
    part = re.sub(r"^\((.*?)as\w+\)", r"\1", subject)  # a cast
    is_whole = check.claim.kind == "equal" and "".join(check.claim.expected)[:1] in ("{", "[")
    return is_whole and any(part.startswith((f"{s}.", f"{s}[")) for s in check.claim.subjects)


def _holder_of(subject: str) -> str:
    """Its variable. A function gives each call a result of its own."""
    root = root_of(subject)
    return subject if subject.startswith(f"{root}(") else root


class Excuses:
    def __init__(self, edit: Edit, comparison: Comparison, arrivals: Arrivals) -> None:
        self._edit = edit
        self._removed_code = comparison.removed_code
        self._arrivals = arrivals

    def for_loosening(self, old: Check, new: Check) -> bool:
        return (
            self._is_implied(old)
            or self._is_spelt_out(old)
            or self._counts_tries(old)
            or _is_asked_of_the_page(old, new.statement.text)
            or self._is_helper(new)
            or self._is_new_outcome(old)
            or self._used_removed_code
        )

    def for_removal(self, old: Check) -> bool:
        return (
            not self._could_fail(old)
            or self._is_implied(old)
            or self._is_repeated(old)
            or self._is_settled_by_a_value(old)
            or any(_is_asked_of_the_page(old, new.statement.text) for new in self._beside(old))
            or self._is_part_of_error_check(old)
            or self._is_new_outcome(old)
            or self._went_with_its_branch(old)
            or self._went_with_its_error(old)
            or self._calls_new_helper
            or self._arrivals.include(old)
            or self._went_with_code(old)
        )

    def _counts_tries(self, old: Check) -> bool:
        """Whether it only ends a wait, as `if tries > 3 { t.Fatal() }` does."""
        code = self._edit.was.text
        is_counter = any(f"{subject}++" in code for subject in old.claim.subjects)
        return is_counter and "sleep" in code.lower() and old.claim.kind in ("above", "below")

    def _beside(self, old: Check) -> list[Check]:
        return [new for new in near(self._edit.gained, old.line) if abs(new.line - old.line) < 4]

    def _could_fail(self, old: Check) -> bool:
        was = self._edit.was
        is_guarded = guard_of(was.version.source, old.statement.node, was.node)
        return bool(old.claim.demands) and not is_guarded

    def _is_implied(self, old: Check) -> bool:
        """Whether a check that remains could not pass if this one would have failed."""
        if not old.claim.subjects:
            return False
        subject, demands = old.claim.subjects[0], old.claim.demands
        remaining = near(self._edit.after, old.line)
        if demands <= DEMANDS["exists"] or (old.claim.kind == "true" and old.is_vague):
            uses = re.compile(rf"(?<![\w.]){re.escape(subject)}(\.|\[|->)")
            texts = (text for each in remaining for text in (each.node.text(), each.text))
            if any(map(uses.search, texts)):
                return True
        if any(_holds_all_of(new, subject) for new in near(self._edit.gained, old.line)):
            return True
        says_no_value = not old.claim.expected or old.claim.kind in ("above", "below", "differs")
        return says_no_value and any(
            subject in new.claim.subjects and demands < new.claim.demands
            for new in checks_of(remaining)
        )

    def _is_repeated(self, old: Check) -> bool:
        """Whether the same check is made again with nothing but checks between."""
        text = old.statement.text
        remains = any(each.text == text for each in near(self._edit.after, old.line))
        return remains and any(
            other is not old.statement and other.text == text for other in self._run_around(old)
        )

    def _is_settled_by_a_value(self, old: Check) -> bool:
        """As `len(rows) == 2` is by a `rows == [1, 2]` that stays beside it."""
        remaining = {new.meaning for new in checks_of(near(self._edit.after, old.line))}
        return any(
            other.claim.kind == "equal"
            and other.claim.expected
            and other.claim.subjects == old.claim.subjects
            and other.claim.demands > old.claim.demands
            and other.meaning in remaining
            for other in checks_of(self._run_around(old))
        )

    def _run_around(self, old: Check) -> list[Statement]:
        """The old statements, its own too, with nothing but checks between them and it."""
        nearby = near(self._edit.before, old.line)
        checking = {
            n for each in nearby for n in range(lines(each.node)[0], lines(each.node)[1] + 1)
        }
        code, own = self._edit.was.version.lines, lines(old.statement.node)[0]
        return [
            other
            for other in nearby
            if all(
                n in checking or not code[n - 1].strip()
                for n in range(*sorted((own, lines(other.node)[0])))
            )
        ]

    def _is_spelt_out(self, old: Check) -> bool:
        """Whether the value that it expected is now checked piece by piece, or in a later step."""
        gained = near(self._edit.gained, old.line)
        others = [new for new in near(self._edit.unmatched, old.line) if not new.is_vague]
        if not others:
            return False
        values = set(tokens(self._edit.was.version.path, " ".join(old.claim.expected)))
        found = values & frozenset().union(*(new.statement.words for new in gained))
        return old.claim.kind == "raises" or not values or 2 * len(found) >= len(values)

    def _is_helper(self, new: Check) -> bool:
        """Whether it is a function of the file's own, whose name only looks like a matcher's."""
        name = new.statement.text.partition("(")[0].rpartition(".")[2]
        return name in self._edit.now.version.asserting_helpers

    def _is_part_of_error_check(self, old: Check) -> bool:
        """Whether an error is now expected in another way, which takes this check in."""
        errors = [c for c in near(self._edit.gained, old.line) if c.claim.kind == "raises"]
        if old.claim.kind in ("fail", "raises"):
            return bool(errors) or "@ts-expect-error" in self._edit.now.text
        return any(error.claim.demands > DEMANDS["raises"] for error in errors)

    def _is_new_outcome(self, old: Check) -> bool:
        """Whether the test now expects something else, in which this check has no place."""
        roots = set(map(_holder_of, old.claim.subjects))
        if any(c.claim.kind == "raises" for c in near(self._edit.unmatched, old.line)):
            return True
        return not roots.isdisjoint(self._roots_with_new_outcome)

    @cached_property
    def _roots_with_new_outcome(self) -> set[str]:
        """Such as `order`, where `order == paid` has become `order is None`."""
        return {
            _holder_of(subject)
            for old, new, how in self._edit.successors
            if not how and old.claim.kind != new.claim.kind
            if not old.claim.demands <= new.claim.demands
            for subject in new.claim.subjects
        }

    def lost_its_condition(self, old: Check) -> bool:
        """Whether it held only in some case, such as an old version, that is no longer named."""
        was = self._edit.was
        branches = branches_around(was.version.source, old.statement.node, was.node)
        others = (b.condition for b in branches if b.condition != old.statement.node)
        return any(plain(condition) not in self._plain_now for condition in others if condition)

    def _went_with_its_branch(self, old: Check) -> bool:
        """Whether it was for one side of a choice, such as of a platform, that is now made."""
        was = self._edit.was
        branches = branches_around(was.version.source, old.statement.node, was.node)
        return any(
            branch.has_other_arm and plain(branch.condition) not in self._plain_now
            for branch in branches
            if branch.condition
        )

    @cached_property
    def _plain_now(self) -> str:
        return plain(self._edit.now.node)

    def _went_with_its_error(self, old: Check) -> bool:
        """Go's `if err != nil`, which goes when the call or its error does."""
        if old.claim.kind not in ("null", "runs", "true") or not old.claim.subjects:
            return False
        subject = old.claim.subjects[0]
        return (subject == "ok" or subject.startswith("err")) and self._has_fewer_errors

    @cached_property
    def _has_fewer_errors(self) -> bool:
        was, now = (
            len(re.findall(r"\b(?:err\w*|ok|_)(?:, *\w+)* *:?=[^=]", unit.text))
            for unit in (self._edit.was, self._edit.now)
        )
        return now < was

    def _went_with_code(self, old: Check) -> bool:
        dropped = old.statement.words & self._dropped_words
        return self._used_removed_code or self._removed_code.lost_a_use_of(dropped)

    @cached_property
    def _used_removed_code(self) -> bool:
        return self._removed_code.was_used_by(self._dropped_words, self._edit.now.version)

    @cached_property
    def _dropped_words(self) -> frozenset[str]:
        return self._edit.was.words - self._edit.now.words

    @cached_property
    def _calls_new_helper(self) -> bool:
        """Whether the test now calls something that may do its checking."""
        was, now = self._edit.was, self._edit.now
        source = now.version.source
        calls = source.calls_in(now.node)
        before = Counter(call.name for call in was.version.source.calls_in(was.node))
        more = Counter(call.name for call in calls) - before
        asserting = {c.statement.node for c in self._edit.gained if c.claim.kind != "helper"}
        subjects = {s for check in self._edit.missing for s in check.claim.subjects}
        subjects |= {root_of(subject) for subject in subjects} | {"t"}
        return any(
            self._may_check(call, subjects)
            for call in calls
            if call.name in more and source.outermost(call).node not in asserting
        )

    def _may_check(self, call: Call, subjects: set[str]) -> bool:
        if call.name in self._edit.now.version.asserting_helpers:
            return True
        if starts_with_word(call.name, _HELPER_VERBS) or re.match(
            r"(expect|assert)[a-z]{3}", call.name
        ):
            return True
        is_own = not call.receiver or call.receiver.name in _OWN
        takes_subject = any(plain(each) in subjects for each in call.inputs)
        return is_own and takes_subject and call.name not in _IDLE_CALLS
