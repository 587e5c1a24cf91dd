"""Whether one check of a subject accepts all that another does, and more."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.rules.comparing.words import tokens
from mihenk.syntax.assertions.matchers import is_laxer

if TYPE_CHECKING:
    from mihenk.rules.comparing.edits import Check
    from mihenk.syntax.assertions.claims import Claim


def how_looser(old: Check, new: Check) -> str | None:
    """The name of the way in which it does; None for a tighter check or a different one."""
    was, now = old.claim, new.claim
    if new.assertion.checks_its_stub and not old.assertion.checks_its_stub:
        return "mocked"
    if was.kind == "empty" and now.kind == "exists" and new.assertion.waits:
        return None  # no such element, and now one that shows
    if (
        is_weaker_form(old, new)
        or is_blurred(old, new)
        or _takes_in_its_limit(was, now)
        or _takes_in_nothing(was, now, new.assertion.form)
        or _goes_from_zero_to_falsy(old, new)
    ):
        return "vaguer"
    if now.demands < was.demands:
        return None if _leaves_only_new_fields_open(old, new) else _with_fewer_demands(was, now)
    if now.demands != was.demands:
        return None
    if (
        was.kind == "equal"
        and was.expected
        and not now.expected
        and "(" in "".join(now.subjects[1:2])
    ):
        if now.wildcards > was.wildcards:
            return "vaguer"
        one, other = sorted(now.subjects[:2], key=len)
        if one in was.subjects and one in other:
            return "copied"
        is_kept = values_in(*was.expected) <= values_in(*now.subjects)
        return None if is_kept else "computed"
    if now.kind == was.kind and was.slack is not None and now.slack is not None:
        how = "vaguer" if now.kind == "either" else "tolerance"
        return how if (now.slack, now.is_inclusive) > (was.slack, was.is_inclusive) else None
    is_same_bound = was.meaning == now._replace(is_inclusive=was.is_inclusive).meaning
    return (
        "limit"
        if is_same_bound and now.is_inclusive > was.is_inclusive
        else _with_looser_value(was, now)
    )


def is_weaker_form(old: Check, new: Check) -> bool:
    """Whether it is the old check in a laxer spelling, for fewer elements, or against itself."""
    was, now = old.claim, new.claim
    if now.mirrors == "twice" and not was.mirrors and was.kind == now.kind:
        return True
    if (was.ranges_over == "every" or old.assertion.is_repeated) and now.ranges_over == "some":
        is_still_repeated = new.assertion.is_repeated and was.ranges_over != "every"
        return not (was.ranges_over == "some" or is_still_repeated)
    forms = old.assertion.form, new.assertion.form
    return (
        _asks_only_for_the_key(was, now)
        or _looks_for_a_part(old, new)
        or is_laxer(*forms, new.unit.version.text)
    )


def _looks_for_a_part(old: Check, new: Check) -> bool:
    """`getByText(/count/)`, where it was `getByText("count: 1")`."""
    was, now = (each.assertion.form.split('"') for each in (old, new))
    if len(was) != 3 or was[::2] != now[::2] or old.claim.kind != "exists":
        return False
    is_a_pattern = f"/{now[1]}/" in new.assertion.code
    return is_a_pattern and now[1] in was[1] and any(map(str.isalnum, was[1].replace(now[1], "")))


def is_blurred(old: Check, new: Check) -> bool:
    """Whether it expects the same of the value, once that has lost a detail or gained a default."""
    was, now = old.claim, new.claim
    if not (was.kind == now.kind == "equal" and "".join(was.subjects[:1]) in now.blurs):
        return False
    before, after = (
        " ".join((*claim.subjects[1:], *claim.expected)).lower() for claim in (was, now)
    )
    if before.startswith("[") and after[:1] in "[{":  # a list with more in it is another list
        return values_in(before) == values_in(after)
    return values_in(before) <= values_in(after)


def _goes_from_zero_to_falsy(old: Check, new: Check) -> bool:
    """To have a length of zero is no more than to be falsy, and `is False` is exact."""
    if (old.claim.kind, old.claim.expected, new.claim.kind) != ("empty", ("0",), "false"):
        return False
    is_a_size = re.search(r"(?i)\blen|size|count", old.assertion.form)
    return not (is_a_size or re.search(r"\b[Ff]alse\b", new.assertion.code))


def _takes_in_its_limit(old: Claim, new: Claim) -> bool:
    """`calls >= 0`, where it was `calls != 0`."""
    is_about_the_same = (old.subjects, old.expected) == (new.subjects, new.expected)
    return old.kind == "differs" and new.is_inclusive and is_about_the_same


def _asks_only_for_the_key(old: Claim, new: Claim) -> bool:
    """`"pages" in body`, where it was `body["pages"] == 3`."""
    if not (old.expected and new.kind == "part" and len(new.expected) == len(new.subjects) == 1):
        return False
    whole, key = new.subjects[0], new.expected[0]
    return old.subjects[:1] in ((f"{whole}[{key}]",), (f"{whole}.{key[1:-1]}",))


def values_in(*code: str) -> set[str]:
    return set(tokens("", " ".join(code)))


def _takes_in_nothing(old: Claim, new: Claim, form: str) -> bool:
    """Whether it now takes the opposite of empty, true or false too. The demands cannot tell."""
    if old.kind in ("true", "false"):
        # The type is an argument, or a part of the matcher's name.
        said = form.replace("".join(new.written[:1]), "")
        return new.kind == "type" and "bool" in said.lower()
    if old.kind != "empty":
        return False
    listed = "".join(new.expected)[1:-1].split(",")
    return new.kind == "type" or (new.kind == "among" and "".join(old.expected) in listed)


def _with_fewer_demands(old: Claim, new: Claim) -> str | None:
    if (new.is_exact and new.demands) or _expects_the_opposite(old, new):
        return None
    if old.demands - new.demands == {"message"}:
        return "message"
    return "tolerance" if new.kind == "near" else "vaguer"


def _leaves_only_new_fields_open(old: Check, new: Check) -> bool:
    """The pattern `Error::Empty(_)`, where it was `Error::Empty`."""
    was, now = (" ".join((*e.claim.subjects[1:], *e.claim.expected)) for e in (old, new))
    is_open = new.claim.wildcards > old.claim.wildcards or now.count("..") > was.count("..")
    if (old.claim.kind, new.claim.kind) != ("equal", "part") or not is_open or {*now} & {*"[|"}:
        return False
    # Plain code leaves out the name of a struct.
    types = {word for word in new.words if word[0].isupper()}
    return bool(was) and values_in(was) ^ values_in(now) <= {"_", *types}


def _with_looser_value(old: Claim, new: Claim) -> str | None:
    was, now = (" ".join((*claim.subjects[1:], *claim.expected)) for claim in (old, new))
    if was == now or not was:
        return None
    if new.wildcards > old.wildcards and values_in(was) - values_in(now):
        return "vaguer"
    if new.kind != old.kind:
        return None
    is_a_table = now.startswith("{")  # whose entries are no results that would do
    is_a_choice = (new.kind == "among" and not is_a_table) or (
        new.kind == "raises" and now.startswith("[")
    )
    if is_a_choice and values_in(was) < values_in(now):
        return "vaguer"
    if new.kind == "part" and {*new.subjects, *new.expected} < {*old.subjects, *old.expected}:
        return "vaguer"
    # Where only the listed fields must match, fewer fields accept more.
    is_partial = (new.kind == "part" and now.startswith("{")) or "Containing({" in now
    if is_partial and values_in(now) < values_in(was) and now.count(":") < was.count(":"):
        return "vaguer"
    if new.kind in ("part", "raises") and _is_cut_short(was, now):
        return "message" if new.kind == "raises" else "vaguer"
    return None


def _expects_the_opposite(old: Claim, new: Claim) -> bool:
    """The new claim would refuse the value that the old one expected."""
    if new.kind == "differs":
        return (old.expected, set(old.subjects)) == (new.expected, set(new.subjects))
    if old.kind == "raises":
        return new.kind == "runs"
    if old.kind == "equal" and new.kind in ("part", "among") and old.expected and new.expected:
        was, now = old.expected[0].strip('"'), new.expected[0].strip('"')
        is_text = old.expected[0][0] == new.expected[0][0] == '"' and not {*now} & {*"\\^$*+[(|"}
        return is_text and now not in was if new.kind == "part" else was not in now
    value = "".join(old.expected[:1]) or ("0" if old.kind == "empty" else "")
    is_number = value.lstrip("-").replace(".", "", 1).isdecimal()
    if not is_number or new.slack is None or new.kind not in ("above", "below"):
        return False
    margin = new.slack - float(value) if new.kind == "below" else new.slack + float(value)
    return margin < 0 or (margin == 0 and old.kind == "empty" and not new.is_inclusive)


def _is_cut_short(was: str, now: str) -> bool:
    """Whether a text that must be found has shrunk to a small part of itself."""
    old, new = (code[:-1].partition('"')[2] if code.endswith('"') else "" for code in (was, now))
    return bool(old and new) and new in old and 2 * len(new) < len(old)
