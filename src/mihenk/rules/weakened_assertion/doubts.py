"""The likely reasons for a test to lose a check. Each makes its finding a guess."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.comparing.edits import near
from mihenk.rules.comparing.loosening import values_in
from mihenk.rules.comparing.words import terms, tokens
from mihenk.rules.rule import Exemptions
from mihenk.rules.weakened_assertion.exemptions import lost_conditions, new_helpers, unpackings_of

if TYPE_CHECKING:
    from mihenk.rules.comparing.edits import Check
    from mihenk.rules.weakened_assertion.losses import Loss

DOUBTS: Exemptions[Loss] = Exemptions()


@DOUBTS.guess
def no_longer_an_error(loss: Loss) -> bool:
    """Where errors are values: it spoke of one, and now only of a good result."""
    edit = loss.edit
    was, now = (terms(unit.words) for unit in (edit.was, edit.now))
    is_unwrapped = "unwrap" in edit.gained_words and loss.is_gone
    return "err" in was - now and (is_unwrapped or ("ok" in now - was and bool(edit.gained)))


@DOUBTS.guess
def may_be_in_a_helper(loss: Loss) -> bool:
    is_in_one = loss.is_gone and loss.arrivals.may_be_in_a_helper_of(loss.edit, loss.old)
    return is_in_one or bool(new_helpers(loss))


@DOUBTS.guess
def may_be_in_the_set_up(loss: Loss) -> bool:
    """It waited for a page to be ready, and went with steps that a new hook may now take."""
    edit, old = loss.edit, loss.old
    is_a_wait = old.assertion.waits and old.claim.kind == "exists"
    hooks = (each for each in edit.now.version.units if each.facts.role == "hook" and not each.twin)
    is_first = min(edit.before, key=lambda each: each.assertion.first) is old
    if not (loss.is_gone and is_a_wait and is_first and edit.after):
        return False
    return any(not each.words.isdisjoint(edit.lost_words) for each in hooks)


@DOUBTS.guess
def may_be_counted_by_unpacking(loss: Loss) -> bool:
    """`const [row] = rows` says how many are meant, although it lets more through."""
    return bool(unpackings_of(loss))


@DOUBTS.guess
def may_have_come_back(loss: Loss) -> bool:
    """With new source, tests that looked for the absence of something now look for that thing."""
    edit, code, absent = loss.edit, loss.removed_code, ("null", "lacks", "empty", "false")
    if loss.old.claim.kind not in absent or not code.has_source:
        return False
    was = {text for old in edit.missing if old.claim.kind in absent for text in _texts_in(old)}
    here, anywhere = (
        {text for new in checks if new.claim.kind not in absent for text in _texts_in(new)}
        for checks in (edit.unmatched, loss.arrivals.checks)
    )
    is_back_here = loss.old.claim.kind != "false" and bool(was & here)
    return is_back_here or code.gains_a_use_of(anywhere.intersection(_texts_in(loss.old)))


@DOUBTS.guess
def may_share_a_value(loss: Loss) -> bool:
    """What now works the expected value out may be the test's own, and not the code under test."""
    return loss.how == "computed"


@DOUBTS.guess
def bound_on_time(loss: Loss) -> bool:
    """Such a check is most often widened or dropped because it was flaky."""
    return loss.old.assertion.reads_the_clock and not loss.edit.is_gutted


@DOUBTS.guess
def went_with_a_clean_up(loss: Loss) -> bool:
    return loss.is_gone and loss.old.assertion.guards_clean_up and not loss.edit.is_gutted


@DOUBTS.guess
def lost_its_condition(loss: Loss) -> bool:
    """It held only in some case, such as an old version, that is no longer named."""
    return loss.new is None and bool(lost_conditions(loss))


@DOUBTS.guess
def reworked(loss: Loss) -> bool:
    """In a test that was reworked or moved, a check may live on in a form that we miss."""
    old, new = loss.old.claim, loss.new.claim if loss.new else None
    is_the_same_call = (
        new
        and new.subjects[:1] == old.subjects[:1]
        and "".join(old.subjects[:1]).endswith(")")
        and not "".join(old.subjects[:1]).endswith("()")
    )
    is_left_empty = not (loss.edit.after or loss.removed_code.has_source) and loss.edit.is_gutted
    is_plain = is_the_same_call or is_left_empty or loss.how == "mocked"
    return not is_plain and (loss.edit.is_moved or loss.edit.is_reworked)


@DOUBTS.guess
def text_may_have_grown(loss: Loss) -> bool:
    """All of the old value is still required, and the code may now give more."""
    old, new = loss.old.claim, loss.new.claim if loss.new else None
    keeps_it_all = new is not None and new.kind == "part" and new.expected == old.expected
    is_whole = bool(old.expected) or (new is not None and new.subjects == old.subjects)
    is_for_one_test = loss.edit.was.is_case and loss.removed_code.has_source
    return old.kind == "equal" and is_whole and keeps_it_all and is_for_one_test


@DOUBTS.guess
def may_follow_the_change(loss: Loss) -> bool:
    """The code or a library gives something else now. A silent drop to a vague check is no such."""
    code, new = loss.removed_code, loss.new
    is_explained = loss.edit.is_reworked or (new is not None and _is_under_a_new_comment(new))
    if loss.how == "mocked":
        return False
    if not (code.is_reworked or code.changes_a_dependency):
        # After so small an edit, the new result is as easy to write down as the old one was.
        gives_up = not is_explained and not loss.is_gone and _gives_up_the_value(loss)
        return not gives_up and code.changes_what_is_named(_telling_words(loss))
    is_vague = loss.edit.is_gutted or (new is not None and new.claim.is_vague)
    return is_explained or not is_vague


@DOUBTS.guess
def may_allow_for_new_code(loss: Loss) -> bool:
    """It now also speaks of something that comes with the change."""
    old, new = (values_in(*each.claim.subjects) if each else set() for each in (loss.old, loss.new))
    return old < new and loss.removed_code.brings_one_of(new - old)


@DOUBTS.guess
def may_follow_from_another(loss: Loss) -> bool:
    """A check that stays beside it has the exact value that this one read a part of."""
    exact = (
        new.claim.written[0]
        for new in near(loss.edit.after, loss.old.line)[:4]
        if new.claim.kind == "equal" and new.claim.written and new is not loss.new
    )
    read = "".join(loss.old.claim.written[:1])
    return any(read.endswith(f"({each})") or (read == each and not loss.is_gone) for each in exact)


@DOUBTS.guess
def failure_would_show_later(loss: Loss) -> bool:
    """It said that a call went well, and the test still takes that call's output apart."""
    made = "".join(loss.old.claim.subjects[:1]).rpartition(".")[0]
    exact = (c.claim for c in near(loss.edit.after, loss.old.line) if c.claim.kind == "equal")
    is_a_status = loss.is_gone and loss.old.claim.kind in ("true", "null") and made.endswith(")")
    if not is_a_status or "return" in loss.edit.gained_words:
        return False
    return any(f"({made}." in each for claim in exact for each in claim.subjects)


@DOUBTS.guess
def may_be_in_a_new_check(loss: Loss) -> bool:
    """Further on, the test has gained an exact check of something that it did not look at."""
    gained = near(loss.edit.unmatched, loss.old.line)
    exact = (new for new in gained if new.claim.kind in ("equal", "null") and new is not loss.new)
    return loss.is_gone and any(not new.assertion.flaw for new in exact)


@DOUBTS.guess
def may_be_checked_another_way(loss: Loss) -> bool:
    """The whole of what it read is now compared, or the call is told to check its own result."""
    read, edit = "".join(loss.old.claim.subjects[:1]), loss.edit
    exact = (c.claim for c in near(edit.gained, loss.old.line) if c.claim.kind == "equal")
    is_whole_compared = any(read.startswith(each.subjects) for each in exact)
    return loss.is_gone and (is_whole_compared or "check" in edit.gained_words)


@DOUBTS.guess
def may_be_a_round_of_a_loop(loss: Loss) -> bool:
    """What it expected is now in the table that the test goes over."""
    units = loss.edit.was, loss.edit.now
    was, now = ({cell for row in unit.body.rows for cell in row.cells} for unit in units)
    return not (now - was).isdisjoint(loss.old.claim.expected)


@DOUBTS.guess
def may_check_the_effect(loss: Loss) -> bool:
    """Each text that a mock had to be given is now looked for in another way."""
    given = loss.old.claim.expected if loss.old.claim.kind == "called" else ()
    texts = [each[1:-1] for each in given if each.startswith('"') and len(each) > 4]
    gained = near(loss.edit.gained, loss.old.line)
    others = (new.assertion.code for new in gained if new.claim.kind != "called")
    return bool(texts) and any(all(text in code for text in texts) for code in others)


@DOUBTS.guess
def flag_may_be_waited_for(loss: Loss) -> bool:
    """The test has gained a wait, which takes the place of a flag or now gives one."""
    edit, checks = loss.edit, (each.claim for each in (loss.old, loss.new) if each)
    is_a_flag = any("".join(each.written).isidentifier() for each in checks)
    has_a_wait = "wait" in terms(edit.gained_words) or any(c.assertion.waits for c in edit.gained)
    return loss.is_gone and loss.old.claim.kind in ("true", "false") and is_a_flag and has_a_wait


@DOUBTS.guess
def may_be_split_off(loss: Loss) -> bool:
    return loss.is_gone and loss.arrivals.may_be_split_from(loss.edit, loss.old)


@DOUBTS.guess
def may_come_from_a_helper(loss: Loss) -> bool:
    """It now trims or sorts its value, as a helper did before."""
    gained = loss.new.words - loss.old.words if loss.new and loss.new.claim.blurs else set()
    return bool(gained) and gained <= loss.arrivals.words_out_of_helpers


@DOUBTS.guess
def helper_is_told_another_way(loss: Loss) -> bool:
    """An argument says whether a helper makes this check, in a form whose value is not known."""
    if loss.new is None or loss.new.claim.kind != "either":
        return False
    old, new = loss.old.claim, loss.new.claim
    if helper := loss.old.assertion.helper:
        return helper == loss.new.assertion.helper and old.written != new.written
    is_alike = old.kind == "either" and old.slack == new.slack and not loss.edit.was.is_case
    return is_alike and old.written != new.written and old.written[1:] == new.written[1:]


@DOUBTS.guess
def bound_was_an_input(loss: Loss) -> bool:
    """Its limit is a value that has changed, and that the file also uses outside its checks."""
    old, version = loss.old, loss.old.unit.version
    changed = (line for line in old.assertion.values_at if version.is_changed(line, line))
    targets = (version.lines[line - 1].partition("=")[0] for line in changed)
    names = old.words.intersection(tokens(version.path, " ".join(targets)))
    if old.claim.kind not in ("above", "below") or not names:
        return False
    checks = {
        each.code for unit in version.users_of_changed_values for each in unit.body.assertions
    }
    in_checks = tokens(version.path, "\n".join({*checks, old.assertion.code}))
    limits = names.difference(tokens(version.path, "".join(old.claim.written[:1])))
    return any(version.tokens.count(name) > 1 + in_checks.count(name) for name in limits)


def _gives_up_the_value(loss: Loss) -> bool:
    old, new = loss.old.claim, loss.new.claim if loss.new else None
    if new is None or not old.expected:
        return False
    return new.is_vague or not new.expected or new.wildcards > old.wildcards


def _telling_words(loss: Loss) -> set[str]:
    """Its values and keys, and the words that the test has lost with it."""
    claim = loss.old.claim
    keys = "".join(claim.written).split('"')[1::2]
    return {*values_in(*claim.expected), *keys, *(loss.old.words - loss.edit.now.words)}


def _texts_in(check: Check) -> list[str]:
    return check.assertion.form.split('"')[1::2]


def _is_under_a_new_comment(check: Check) -> bool:
    version, above = check.unit.version, check.assertion.first - 1
    is_a_comment = version.lines[above - 1].lstrip().startswith(("#", "//"))
    return is_a_comment and version.is_changed(above, above)
