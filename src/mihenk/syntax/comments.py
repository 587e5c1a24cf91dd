"""What the comments beside a statement say."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mihenk.syntax.node import Node

_MOST_CHARACTERS = 300


def comment_on(statement: Node) -> str:
    """The lines of comment straight above it, and any at the end of its last line."""
    text = statement.source.text
    before = text[max(statement.start - _MOST_CHARACTERS, 0) : statement.start]
    above = re.search(r"(?:^[ \t]*(?:#|//).*\n)+[ \t]*(?:await )?\Z", before, re.MULTILINE)
    after = text[statement.end : statement.end + _MOST_CHARACTERS]
    beside = re.match(r"[ \t;]*(?:#|//|/\*)(.*)", after)
    return f"{above[0].removesuffix('await ') if above else ''} {beside[1] if beside else ''}"
