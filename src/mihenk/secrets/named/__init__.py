"""Find the values that stand under a telling name, in the syntax of any language or format."""

import re
from collections.abc import Iterable, Iterator

from mihenk.secrets import lines
from mihenk.secrets.named import assignments, mentions
from mihenk.secrets.named.reader import Reader
from mihenk.secrets.names import Strength, strength_of
from mihenk.secrets.values import Span

_LONGEST_NAME = 120
# The name is itself a value, and the secret is its neighbour: `name: X` and `value: Y`.
_BEFORE_LABEL = r"(?i)(?:name|key|variable|param\w*|id|type)\W{1,6}$"


def spans(text: str, hints: Iterable[int]) -> Iterator[Span]:
    """`hints` are the places, in order, of words that may be part of a telling name."""
    reader, end, masked = Reader(text), 0, range(0)
    for hint in hints:
        if hint < end or hint in masked:
            continue
        start, end = _name_around(text, hint)
        name = text[start:end]
        if len(name) <= _LONGEST_NAME and (strength := strength_of(name)):
            for span in _values_of(reader, name, start, strength):
                if masked.stop <= end or span[1] - span[0] > len(masked):
                    masked = range(*span)
                yield span


def _name_around(text: str, position: int) -> Span:
    start = position - _name_length(text[max(0, position - _LONGEST_NAME) : position][::-1], 0)
    before = text[start - 1 : start]
    is_escape = before == "\\" and text[start] in "nt"
    is_diff_sign = before in "\n" and text[start] == "-" and text[start + 1] != "-"
    return start + (is_escape or is_diff_sign), position + _name_length(text, position)


def _name_length(text: str, position: int) -> int:
    match = re.compile(r"[\w.-]++").match(text, position)
    return match.end() - position if match else 0


def _values_of(reader: Reader, name: str, start: int, strength: Strength) -> Iterable[Span]:
    end, lead = start + len(name), lines.before(reader.text, start)
    if re.search(r"\[masked [A-Za-z ]*$", lead[-40:]):
        return ()
    if separator := reader.match(assignments.SEPARATOR, end):
        return assignments.assigned(reader, lead, name, separator, strength)
    if lead.endswith(("/", "::")) or re.search(r"\.[a-z]{1,4}(?<!key)(?<!pass)$", name):
        return ()  # a file or a test
    if re.search(_BEFORE_LABEL, lead[-20:]):
        return assignments.labelled(reader, start, end, strength)
    if re.search(r"<(?:\w+:)?$", lead[-20:]):
        return assignments.in_element(reader, end, strength)
    return mentions.mentioned(reader, lead, name, end, strength)
