"""The one form that every assertion takes."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.languages.claims.matchers import NOTHING, Demands

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Claim(NamedTuple):
    kind: str
    # Code without spacing. Libraries disagree on which side is expected, so any that is not a
    # literal may be the subject.
    subjects: tuple[str, ...]
    expected: tuple[str, ...]
    demands: Demands
    # How far a number may stray, or how loose a bound is: more accepts more.
    slack: float | None = None
    # It was written as equality with true, false or null, so it names one value.
    is_exact: bool = False
    # A bound that its own limit passes, as `>=` is.
    is_inclusive: bool = False


ALWAYS_HOLDS = Claim("nothing", (), (), NOTHING)


def plain(node: SgNode) -> str:
    """Code as a formatter would leave it unchanged."""
    text = "".join(node.text().split()).replace("'", '"').replace("?.", ".").replace("!.", ".")
    return text.replace(",)", ")").replace(",]", "]").replace(",}", "}")
