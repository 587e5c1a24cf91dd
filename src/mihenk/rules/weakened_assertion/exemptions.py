"""The honest reasons for a test to lose a check, or for one to say less."""

from __future__ import annotations

import re
from collections import Counter
from typing import TYPE_CHECKING

from mihenk.rules.comparing.edits import near, root_of
from mihenk.rules.comparing.loosening import values_in
from mihenk.rules.comparing.pairing import likeness
from mihenk.rules.comparing.places import is_replaced_at
from mihenk.rules.rule import Exemptions
from mihenk.syntax.assertions.matchers import DEMANDS

if TYPE_CHECKING:
    from mihenk.rules.comparing.edits import Check
    from mihenk.rules.weakened_assertion.losses import Loss
    from mihenk.syntax.facts.declarations import Call
    from mihenk.syntax.facts.tables import Unpacking

QUIET: Exemptions[Loss] = Exemptions()

# A renamed test that is less like its old self than this is another test.
_SAME_TEST = 0.5
_FAILING = ("raises", "exists", "fail")
_SUCCEEDING = ("null", "runs")
_HANDLING = ("catch", "except", "rescue", "suppress", "runCatching", "catch_unwind", "recover")


@QUIET.certain
def another_test(loss: Loss) -> bool:
    edit = loss.edit
    is_unlike = edit.was.name != edit.now.name and likeness(edit.was, edit.now) < _SAME_TEST
    return is_unlike and not edit.is_gutted


@QUIET.certain
def could_not_fail(loss: Loss) -> bool:
    old = loss.old.assertion
    is_idle = old.guard is not None and old.guard.kind in ("swallowed", "unreachable", "left")
    return not loss.old.claim.demands or is_idle or old.checks_its_stub


@QUIET.certain
def in_a_helper(loss: Loss) -> bool:
    """The helper is still called, and is compared by itself; or it only guards its own work."""
    old = loss.old.assertion
    calls = (check.assertion for check in near(loss.edit.after, loss.old.line))
    is_still_called = any(
        each.helper and each.code == old.code and each.values_at == () for each in calls
    )
    return bool(old.helper) and (is_still_called or old.is_incidental)


@QUIET.certain
def implied(loss: Loss) -> bool:
    """A check that remains could not pass if this one would have failed."""
    old, remaining = loss.old.claim, near(loss.edit.after, loss.old.line)
    if not old.subjects:
        return False
    subject = old.subjects[0]
    if old.demands <= DEMANDS["exists"] or (old.kind == "true" and old.is_vague):
        parts = (f"{each}{sign}" for each in loss.old.subjects for sign in ".[")
        if any(own.startswith(part) for part in parts for new in remaining for own in new.subjects):
            return True
    needs_an_element = old.kind == "true" or (old.kind == "above" and (old.slack or 0) >= -1)
    if needs_an_element and loss.is_gone and _takes_an_element(loss):
        return True
    if any(_holds_all_of(new, subject) for new in near(loss.edit.gained, loss.old.line)):
        return True
    if old.is_exact and old.kind in ("true", "false"):
        return False
    says_no_value = not old.expected or old.kind in ("above", "below", "differs")
    others = (new for new in remaining if loss.is_gone or new is not loss.new)
    stronger = (new for new in others if old.demands < new.claim.demands)
    return says_no_value and any(subject in new.claim.subjects for new in stronger)


@QUIET.certain
def key_has_a_value(loss: Loss) -> bool:
    """`data.get("id") is not None` says more than `"id" in data` did."""
    old = loss.old.claim
    whole, key = "".join(old.subjects), "".join(old.expected)
    reads = (f"{whole}.get({key})", f"{whole}[{key}]") if old.kind == "part" else ()
    gained = (new.claim for new in near(loss.edit.gained, loss.old.line))
    return any("exists" in new.demands and "".join(new.subjects) in reads for new in gained)


@QUIET.certain
def counted_by_unpacking(loss: Loss) -> bool:
    """`(row,) = rows` fails on any other number of rows."""
    return any(each.is_exact for each in unpackings_of(loss))


@QUIET.certain
def repeated(loss: Loss) -> bool:
    """The same check, or the exact value, stays beside it with nothing but checks between."""
    old, remaining = loss.old, {new.claim.meaning for new in near(loss.edit.after, loss.old.line)}
    beside = (
        each for each in near(loss.edit.before, old.line) if each.assertion.run == old.assertion.run
    )
    return loss.is_gone and any(
        other is not old
        and other.claim.meaning in remaining
        and (other.claim.meaning == old.claim.meaning or _settles(other, old))
        for other in beside
    )


@QUIET.certain
def spelt_out(loss: Loss) -> bool:
    """The value that it expected is now checked piece by piece, or in a later step."""
    edit, old = loss.edit, loss.old.claim
    unmatched = (
        new
        for new in near(edit.unmatched, loss.old.line)
        if not loss.new or new.assertion is not loss.new.assertion
    )
    others = [
        new for new in unmatched if not new.claim.is_vague and new.claim.ranges_over != "some"
    ]
    # That each piece is in it does not say that nothing else is.
    only_contains = old.kind in ("equal", "size") and all(
        new.claim.kind == "part" and new.claim.subjects[:1] == old.subjects[:1] for new in others
    )
    has_no_pieces = old.is_exact and old.kind in ("true", "false")
    if (
        loss.is_gone
        or loss.how == "mocked"
        or has_no_pieces
        or not others
        or (only_contains and not loss.removed_code.is_reworked)
    ):
        return False
    values = values_in(*old.expected) or values_in(*old.subjects)
    # What the subject was given says nothing of what is checked.
    said = (
        values_in(
            new.assertion.text, *new.claim.expected, *new.claim.subjects[bool(old.expected) :]
        )
        for new in near(edit.gained, loss.old.line)
    )
    return old.kind == "raises" or 2 * len(values & set().union(*said)) >= len(values)


@QUIET.certain
def moved_into_a_wait(loss: Loss) -> bool:
    edit, old = loss.edit, loss.old.claim
    waits = " ".join(Counter(edit.now.body.waits) - Counter(edit.was.body.waits))
    values = [each for each in old.expected if len(each) > 4]
    is_waited_for = any(each in waits for each in (*loss.old.subjects, *values) if each != "raises")
    asked = values_in(*old.subjects, *old.expected)
    gained = (new.assertion for new in near(edit.gained, loss.old.line)[:4])
    if old.kind == "fail" and waits:
        return True  # the failure of a hand-written time-out, which a helper now has
    return is_waited_for or any(
        each.waits
        and not asked.isdisjoint(values_in(each.form))
        and loss.how != "tolerance"
        and not loss.old.assertion.waits
        for each in gained
    )


@QUIET.certain
def part_of_an_error_check(loss: Loss) -> bool:
    """An error is now expected in another way, which takes this check in."""
    errors = [c for c in near(loss.edit.gained, loss.old.line) if c.claim.kind == "raises"]
    if loss.old.claim.kind in ("fail", "raises"):
        return loss.is_gone and (bool(errors) or loss.edit.now.body.checks_types)
    return loss.is_gone and any(error.claim.demands > DEMANDS["raises"] for error in errors)


@QUIET.certain
def error_fails_it_anyway(loss: Loss) -> bool:
    """It only said that some calls throw nothing, and they are now made with no handler."""
    return loss.old.assertion.forbids_errors and leaves_its_calls_bare(loss)


@QUIET.certain
def new_outcome(loss: Loss) -> bool:
    """The test now expects something else, in which this check has no place."""
    edit = loss.edit
    gained = [new.claim for new in near(edit.unmatched, loss.old.line) if not new.assertion.flaw]
    if any(new.kind == "raises" for new in gained):
        return True
    expected_an_error = any(old.claim.kind == "raises" for old in near(edit.missing, loss.old.line))
    # That something which the test had anyway exists says nothing of how the call went.
    telling = (n for n in gained if n.kind != "exists" or edit.was.words.isdisjoint(n.written))
    if loss.is_gone and expected_an_error and any(new.demands for new in telling):
        return True
    pairs = ((old.claim, new.claim) for old, new, how in edit.successors if not how)
    turned = [
        (was, now) for was, now in pairs if was.kind != now.kind and not was.demands <= now.demands
    ]
    if loss.is_gone and any(
        was.kind in _FAILING and now.kind in _SUCCEEDING for was, now in turned
    ):
        return True
    holders = {_holder_of(subject) for _, now in turned for subject in now.written}
    return not holders.isdisjoint(map(_holder_of, loss.old.claim.written))


@QUIET.certain
def replaced(loss: Loss) -> bool:
    """By a check on something else that says as much."""
    return any(_is_as_telling(loss.old, new) for new in loss.in_its_place)


@QUIET.certain
def follows_its_input(loss: Loss) -> bool:
    """A bound moves with a number that the test puts in."""
    if not loss.new or loss.how != "tolerance" or loss.old.claim.kind not in ("above", "below"):
        return False
    old, new = loss.old.claim, loss.new.claim
    was = {*loss.edit.lost_words, *(values_in(*old.subjects) - values_in(*new.subjects))}
    now = {*loss.edit.gained_words, *(values_in(*new.subjects) - values_in(*old.subjects))}
    return any(word[0].isdigit() for word in was) and any(word[0].isdigit() for word in now)


@QUIET.certain
def went_with_its_branch(loss: Loss) -> bool:
    """It was for one side of a choice, such as of a platform, that is now made."""
    return loss.is_gone and any(has_other_arm for _, has_other_arm in lost_conditions(loss))


@QUIET.certain
def went_with_its_call(loss: Loss) -> bool:
    """It only said that a call gave no error, and the call is gone or gives none."""
    old, edit = loss.old.claim, loss.edit
    is_named_so = old.written[:1] in (("err",), ("ok",))
    is_one_result = is_named_so or "".join(old.subjects).endswith((")[1]", ")[2]"))
    if not (loss.is_gone and old.kind in (*_SUCCEEDING, "true") and is_one_result):
        return False
    return edit.lost_words[old.written[0]] > 0 and "_" not in edit.gained_words


@QUIET.certain
def moved_to_another_test(loss: Loss) -> bool:
    return loss.is_gone and loss.arrivals.include(loss.old)


@QUIET.certain
def handed_to_a_helper(loss: Loss) -> bool:
    """One that is out of reach gets both the subject and the expected value."""
    expected = set(loss.old.claim.expected)
    return any(not expected.isdisjoint(call.arguments) for call in new_helpers(loss))


@QUIET.certain
def went_with_its_code(loss: Loss) -> bool:
    edit, code = loss.edit, loss.removed_code
    dropped = edit.was.words - edit.now.words
    is_used_less = loss.is_gone and code.lost_a_use_of(loss.old.words & dropped)
    return is_used_less or code.was_used_by(dropped, edit.now.version)


@QUIET.certain
def went_with_its_set_up(loss: Loss) -> bool:
    """In a reworked test most checks do. Not so one whose subject is intact."""
    edit, old = loss.edit, loss.old
    if not (loss.is_gone and edit.is_reworked) or edit.is_gutted:
        return False
    roots = {root_of(subject).rpartition(".")[2].lstrip("$@") for subject in old.claim.written}
    is_replaced = is_replaced_at(edit.was.version.file, old.assertion.first)
    return old.claim.is_vague or is_replaced or roots.isdisjoint(edit.now.words)


def _is_as_telling(old: Check, new: Check) -> bool:
    is_about_the_whole = any(was.startswith(now) for was in old.subjects for now in new.subjects)
    is_the_same_call = old.claim.kind == "true" and any(
        now.startswith(was.removesuffix(")")) for was in old.claim.subjects for now in new.subjects
    )
    is_a_name = "".join(new.claim.written).isidentifier()
    is_any_value = new.claim.kind == "true" and is_a_name and not is_the_same_call
    is_only_run = new.claim.kind == "runs" and any(
        was in now for was in old.claim.written[:1] for now in new.claim.written
    )
    says_little = new.claim.is_vague and (
        is_about_the_whole or is_any_value or is_only_run or new.claim.kind == "exists"
    )
    can_fail = (
        new.claim.demands
        and new.claim.kind != "pass"
        and new.assertion.flaw in ("", old.assertion.flaw)
    )
    return bool(can_fail) and (not says_little or old.claim.is_vague)


def _takes_an_element(loss: Loss) -> bool:
    """Whether the test still reads the first or last of what this one needed some of."""
    name = re.escape("".join(loss.old.claim.written[:1]))
    return bool(re.search(rf"(?<![\w.]){name}\[(0|-1|{name}\.length - 1)\]", loss.edit.now.text))


def _holds_all_of(check: Check, subject: str) -> bool:
    """Whether it demands the exact value of something that the subject is a part of."""
    is_whole = check.claim.kind == "equal" and "".join(check.claim.expected)[:1] in ("{", "[")
    return is_whole and any(subject.startswith((f"{s}.", f"{s}[")) for s in check.claim.subjects)


def _settles(exact: Check, old: Check) -> bool:
    """As `rows == [1, 2]` does `len(rows) == 2`."""
    claim = exact.claim
    is_exact = claim.kind == "equal" and bool(claim.expected)
    return is_exact and claim.subjects == old.claim.subjects and claim.demands > old.claim.demands


def _holder_of(subject: str) -> str:
    """Its variable. A function gives each call a result of its own."""
    root = root_of(subject)
    return subject if subject.startswith(f"{root}(") else root


def leaves_its_calls_bare(loss: Loss) -> bool:
    """Whether the check is gone, and all that the test called is still called, with no handler."""
    edit = loss.edit
    if not (loss.is_gone and edit.now.words.isdisjoint(_HANDLING)):
        return False
    called = Counter(call.name for call in edit.was.body.calls if not call.is_an_assertion)
    # A call that comes out of its wrapper is on a new line.
    is_unwrapped = edit.now.version.file.adds_within(*edit.now.lines)
    return is_unwrapped and called <= Counter(call.name for call in edit.now.body.calls)


def unpackings_of(loss: Loss) -> list[Unpacking]:
    """Those of what it counted, into as many elements as it expected."""
    old, was, now = loss.old.claim, loss.edit.was.body, loss.edit.now.body
    return [
        each
        for each in now.unpackings
        if (old.kind, old.subjects[:1], old.expected) == ("size", (each.value,), (str(each.size),))
        and (each.is_exact or each not in was.unpackings)
    ]


def lost_conditions(loss: Loss) -> list[tuple[str, bool]]:
    remaining = {text for new in loss.edit.after for text, _ in new.assertion.conditions}
    return [each for each in loss.old.assertion.conditions if each[0] not in remaining]


def new_helpers(loss: Loss) -> list[Call]:
    """The calls that the test has gained, that are given the subject and may check it."""
    before = Counter(call.name for call in loss.edit.was.body.calls)
    more = Counter(call.name for call in loss.edit.now.body.calls) - before
    subjects = {"t", *loss.old.subjects, *map(root_of, loss.old.claim.written)}
    subjects.update(each for each in loss.old.claim.expected if each.startswith('"'))
    gained = (call for call in loss.edit.now.body.calls if call.may_check and call.name in more)
    return [
        call
        for call in gained
        if loss.is_gone and (call.is_named_as_a_check or not subjects.isdisjoint(call.arguments))
    ]
