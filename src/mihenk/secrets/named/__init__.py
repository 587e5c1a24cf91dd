"""Find the values that stand under a telling name, in the syntax of any language or format."""

import re
from collections.abc import Iterable, Iterator

from mihenk.secrets import lines
from mihenk.secrets.named import assignments, maps, mentions
from mihenk.secrets.named.reader import Reader
from mihenk.secrets.names import Strength, strength_of
from mihenk.secrets.values import Span

# The name is itself a value, and the secret is its neighbour: `name: X` and `value: Y`.
_BEFORE_LABEL = r"(?i)(?:name|key|variable|param\w*|id|type)\W{1,6}$"


def spans(text: str, names: Iterable[tuple[int, str]]) -> Iterator[Span]:
    """`names` are the telling names of the text, in order, each with where it starts."""
    reader, masked = Reader(text), range(0)
    for start, name in names:
        if start in masked:
            continue
        for span in _values_of(reader, name, start, strength_of(name)):
            if masked.stop <= start or span[1] - span[0] > len(masked):
                masked = range(*span)
            yield span


def _values_of(reader: Reader, name: str, start: int, strength: Strength) -> Iterable[Span]:
    end, lead = start + len(name), lines.before(reader.text, start)
    if re.search(r"\[masked [A-Za-z ]*$", lead[-40:]):
        return ()
    if separator := reader.match(assignments.SEPARATOR, end):
        return assignments.assigned(reader, lead, name, separator, strength)
    if re.fullmatch(rf"{lines.MARGIN}\[", lead) and (heading := reader.match(r"\]\r?\n", end)):
        return maps.in_section(reader, name, heading.end(), strength)
    if lead.endswith(("/", "::")) or re.search(r"\.[a-z]{1,4}(?<!key)(?<!pass)$", name):
        return ()  # a file or a test
    if re.search(_BEFORE_LABEL, lead[-20:]):
        return assignments.labelled(reader, start, end, strength)
    if re.search(r"<(?:\w+:)?$", lead[-20:]):
        return assignments.in_element(reader, end, strength)
    return mentions.mentioned(reader, lead, name, end, strength)
