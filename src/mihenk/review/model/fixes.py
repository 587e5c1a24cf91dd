"""A model's replacement for the lines that it quotes, where it is safe to apply as it stands."""

import re

from mihenk.findings import Fix
from mihenk.providers.outgoing import MARKER
from mihenk.review.describe import FileText
from mihenk.review.model.reply import LONGEST_CODE, Claim
from mihenk.text import inert


def fix_for(claim: Claim, file: FileText, line: int) -> Fix | None:
    """None unless the quotation is of whole lines at `line`, and cannot mean their twins."""
    old, new = (text.replace("\r\n", "\n") for text in (claim.snippet, claim.replacement))
    # A text of the full length may have been cut there.
    if not (old.strip() and new.strip()) or max(len(old), len(new)) >= LONGEST_CODE - 2:
        return None
    if re.search(MARKER, old + new) or inert(new) != new:
        return None
    quoted = old.split("\n")
    starts = [n for n in range(1, len(file.lines) + 1) if _stands_at(quoted, file.lines, n)]
    if len(starts) > 1:
        starts = [start for start in starts if start <= claim.line < start + len(quoted)]
    if len(starts) != 1 or not starts[0] <= line < starts[0] + len(quoted):
        return None
    first, last = starts[0], starts[0] + len(quoted) - 1
    lines = file.lines[first - 1 : last]
    if file.masked[first - 1 : last] != lines or new == "\n".join(lines):
        return None
    # A model that drops the indentation of its quotation may have dropped that of its fix.
    is_exact = all(_indent(one) == _indent(other) for one, other in zip(quoted, lines, strict=True))
    return Fix(first, last, new) if is_exact or _indent(new) == _indent(lines[0]) else None


def _stands_at(quoted: list[str], lines: list[str], start: int) -> bool:
    return start + len(quoted) - 1 <= len(lines) and all(
        one.strip() == lines[number].strip() for number, one in enumerate(quoted, start - 1)
    )


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())] if line.strip() else ""
