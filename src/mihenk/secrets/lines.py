"""Read lines by their indentation, also behind a diff's signs or a listing's numbers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_NUMBER = r"[ ]*+\d{1,7}+(?:[:\t→]|-(?=[ ]))"
_SIGNS = r"(?:[ \t]*+\d{1,7}+[ ](?=[ |+-]))?[ \t]*+(?:(?:[+>|]|-(?!---))[ \t]*+){0,2}+"
# All that may stand before a line's content. The dash of a YAML list counts as indentation.
MARGIN = rf"(?:{_NUMBER})?+{_SIGNS}"
BREAK = rf"\r?\n{MARGIN}"
_LINE = rf"(?P<number>{_NUMBER})?+{_SIGNS}(?P<content>[^\n]*+)\n?"
_LONGEST_LOOK_BACK = 200


class Line(NamedTuple):
    column: int
    start: int  # of its content
    content: str

    @property
    def end(self) -> int:
        return self.start + len(self.content)


def before(text: str, position: int) -> str:
    """What stands before a position in its line."""
    return text[max(0, position - _LONGEST_LOOK_BACK) : position].rpartition("\n")[2]


def starting_at(text: str, position: int) -> Iterator[Line]:
    """The lines that are not blank, from the start of one."""
    for match in re.compile(_LINE).finditer(text, position):
        if content := match["content"].rstrip():
            start = match.start("content")
            yield Line(start - match.start() - len(match["number"] or ""), start, content)


def nested(text: str, position: int) -> Iterator[Line]:
    """The lines that are indented under the one at this position."""
    lines = starting_at(text, position - len(before(text, position)))
    parent = next(lines)
    for line in lines:
        if line.column <= parent.column:
            return
        yield line
