"""Valid Python that its grammar cannot parse, rewritten so that it can. Every offset stays."""

import tokenize
from collections.abc import Sequence
from itertools import pairwise

from mihenk.syntax.gaps import Gap

# A star after one of these unpacks, and does not multiply.
_BEFORE_UNPACKING = (",", "=", "+=", "[", "return", "yield", "in")


def rewritten(text: str, gaps: Sequence[Gap]) -> str:
    rows = text.split("\n")
    try:
        tokens = list(tokenize.generate_tokens((f"{row}\n" for row in rows).__next__))
    except (SyntaxError, ValueError, tokenize.TokenError):
        return text
    code = [token for token in tokens if token.type not in (tokenize.NL, tokenize.COMMENT)]
    unread = {line for gap in gaps for line in range(gap.first, gap.last + 1)}
    depth = 0
    for before, token in pairwise(code):
        line, column = token.start
        if before.type == tokenize.OP:
            depth += (before.string in "([{") - (before.string in ")]}")
        # Any indentation is valid in brackets, but the grammar may take a short one to end a block.
        if depth and before.end[0] < line <= len(rows):
            rows[line - 1] = "\t" * column + rows[line - 1][column:]
        # In a bare tuple or a subscript, the grammar unpacks only what starts with a name.
        if token.string == "*" and before.string in _BEFORE_UNPACKING and line in unread:
            row = rows[line - 1]
            if row[column + 1 :].lstrip().startswith((*"([{\"'", "await ")):
                rows[line - 1] = f"{row[:column]} {row[column + 1 :]}"
    return "\n".join(rows)
