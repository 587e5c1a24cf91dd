"""Tests that only follow a message which the source now words in another way."""

import re
from collections.abc import Iterable, Sequence

from mihenk.challenge.changed import Changed
from mihenk.syntax.edits.model import TEXT

_QUOTED = r"""(["'`])((?:(?!\1).){4,})\1"""


def reworded_texts(tests: Changed, sources: Sequence[Changed]) -> set[str]:
    """Parts of an old message that it looked for, where it now looks for a part of a new one."""
    pairs = [(each, hunk) for each in sources for hunk in each.source_hunks]
    was = _texts(token for each, hunk in pairs for token in each.old.tokens_on(hunk.old))
    now = _texts(token for each, hunk in pairs for token in each.new.tokens_on(hunk.new))
    found: set[str] = set()
    for hunk in tests.test_hunks:
        old, new = (_quoted_in(lines) for lines in tests.lines_in(hunk))
        if any(text in now for text in new - old):
            found |= {text for text in old - new if " " in text and text in was and text not in now}
    return found


def _texts(tokens: Iterable[str]) -> str:
    return "\n".join(token for token in tokens if token.startswith(TEXT))


def _quoted_in(lines: list[str]) -> set[str]:
    return {text for line in lines for _, text in re.findall(_QUOTED, line)}
