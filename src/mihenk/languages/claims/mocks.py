"""The claim that a mock was called: at all, so many times, or with these arguments."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.languages.claims.claim import Claim, plain
from mihenk.languages.claims.matchers import DEMANDS, demands_of

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call

_COUNTS = ("once", "twice", "thrice", "times", "exactly", "only", "never")
_OPEN_COUNTS = ("atleast", "atmost", "any())->")


def called_claim(subject: SgNode, steps: Sequence[Call]) -> Claim:
    """Jest's `toHaveBeenCalledWith`, Python's `assert_called_once`, RSpec's `receive`."""
    names = " ".join(step.name for step in steps).lower()
    is_rspec = steps[0].name.endswith(("receive", "received"))
    demands = set(DEMANDS["called"])
    if any(word in names for word in ("with", "any_call", "has_calls")):
        demands.add("arguments")
    if (is_rspec or any(word in names for word in _COUNTS)) and "least" not in names:
        demands.add("count")
    method = "".join(map(plain, steps[0].args)) if is_rspec else ""
    expected = tuple(plain(each) for step in steps[is_rspec:] for each in step.inputs)
    return Claim("called", (plain(subject) + method,), expected, frozenset(demands))


def verified_claim(head: Call, steps: Sequence[Call]) -> Claim:
    """Mockito's `verify(mock, times(2)).save(x)`, and its like in MockK, Moq and PHPUnit."""
    text = plain(steps[-1].node)
    lower = text.lower()
    kind = "not called" if any(w in lower for w in ("never", "times(0", "exactly=0")) else "called"
    demands = set(demands_of(kind))
    # Moq's default is "at least once"; the others' is "once".
    is_open = head.receiver is not None and head.name == "Verify" and "Times" not in text
    if not is_open and not any(word in lower for word in _OPEN_COUNTS):
        demands.add("count")
    if head.name == "expects" and "->with" in text:
        demands.add("arguments")
    expected = tuple(plain(each) for step in steps for each in step.inputs)
    return Claim(kind, (_verified_method(head, steps[-1], text),), expected, frozenset(demands))


def _verified_method(head: Call, last: Call, text: str) -> str:
    if last is not head and head.args and head.name != "expects":
        return f"{plain(head.args[0])}.{last.name}"
    words = re.findall(r"[^\W\d]\w*", re.sub(r"\bwith\(.*|,.*?\)\)?(?=\.|$)", "", text[:300]))
    counting = (*_COUNTS, *_OPEN_COUNTS, "any", "this")
    return ".".join([word for word in words if not word.lower().startswith(counting)][:5])
