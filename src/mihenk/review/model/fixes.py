"""A model's replacement for the lines that it quotes, where it is safe to apply as it stands."""

import re

from mihenk.findings import Fix
from mihenk.providers.outgoing import MARKER
from mihenk.review.describe import FileText
from mihenk.review.model.reply import LONGEST_CODE, Claim
from mihenk.text import inert

_FENCED = r"(?s)\s*(```+|~~~+)[\w+#-]*[ \t]*\n(.*?)\n?[ \t]*\1\s*"
_FENCE = r"(?m)^\s*(?:```|~~~)|\A\s*`[^`]*`\s*\Z"
_DELETING = r"(?i)\b(?:remov|delet|drop|sil|kaldır|çıkar)"


def fix_for(claim: Claim, file: FileText, line: int) -> Fix | None:
    """None unless the quotation is of whole lines at `line`, and cannot mean their twins."""
    # A text of the full length may have been cut there.
    if (
        claim.replacement is None
        or max(map(len, (claim.snippet, claim.replacement))) >= LONGEST_CODE - 2
    ):
        return None
    old, new = (_code_in(text, file.path) for text in (claim.snippet, claim.replacement))
    if not old.strip() or (re.search(_FENCE, new) and not re.search(_FENCE, old)):
        return None
    # Some models give an empty text for "no replacement".
    if not new and not re.search(_DELETING, claim.suggestion):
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
    return Fix(first, last, new) if not new or _is_in_line(new, lines, file.lines[:first]) else None


def _code_in(text: str, path: str) -> str:
    text = text.replace("\r\n", "\n")
    fenced = None if path.lower().endswith((".md", ".mdx")) else re.fullmatch(_FENCED, text)
    text = fenced[2] if fenced else text
    return text if text.strip() else ""


def _is_in_line(new: str, old: list[str], above: list[str]) -> bool:
    """Whether it is indented as the old lines are. Models often drop the indentation of a fix."""
    indent, was = (
        next(_indent(line) for line in lines if line.strip()) for lines in (new.split("\n"), old)
    )
    # The fix may be just to move the lines into or out of a block.
    is_moved = new.split() == "\n".join(old).split()
    return indent == was or (is_moved and bool(indent) and indent in map(_indent, above))


def _stands_at(quoted: list[str], lines: list[str], start: int) -> bool:
    return start + len(quoted) - 1 <= len(lines) and all(
        one.strip() == lines[number].strip() for number, one in enumerate(quoted, start - 1)
    )


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())] if line.strip() else ""
