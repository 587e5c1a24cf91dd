"""Find the values of Kubernetes Secrets, whose keys may have any name."""

import base64
import re
from bisect import bisect
from collections.abc import Iterator

from mihenk.secrets import lines
from mihenk.secrets.literals import QUOTE, is_reference, literal_at
from mihenk.secrets.values import Span

_KIND = rf"""(?m)\bkind{QUOTE}?: ?{QUOTE}?(\w+)|"kubernetes_(\w+?)(?:_v1)?"|---\r?$|^diff |^FILE """
_DATA = (
    rf"(?<![\w.])(?<!\w-)(data|stringData|string_data){QUOTE}? ?[:=] ?(?:(\{{)|(?= *(?:#.*)?\r?\n))"
)
_KEY = rf"[ ,]*+(?:{lines.BREAK})*+{QUOTE}?[\w.-]++{QUOTE}? *+[:=] *+"


def spans(text: str) -> Iterator[Span]:
    kinds = [(match.start(), match[1] or match[2]) for match in re.finditer(_KIND, text)]
    done = 0
    for data in re.finditer(_DATA, text):
        if data.start() < done:
            continue
        # The kind may stand above or below. A hunk of a diff may show none.
        index = bisect(kinds, data.start(), key=lambda kind: kind[0])
        around = {kind.lower() for _, kind in kinds[max(0, index - 1) : index + 1] if kind}
        is_secret = "secret" in around or data[1] == "stringData"
        if around and not is_secret:
            continue
        for start, end in (
            _in_braces(text, data.end()) if data[2] else _in_block(text, data.start())
        ):
            value = text[start:end]
            if is_secret or _is_encoded_text(value):
                done = end
                if value and not is_reference(value[:400]):
                    yield start, end
            else:
                break


def _in_braces(text: str, position: int) -> Iterator[Span]:
    while key := re.compile(_KEY).match(text, position):
        if literal := literal_at(text, key.end()):
            yield literal[:2]
            position = literal[2]
        elif word := re.compile(r"(var\.|local\.)?[^\s,{}]+").match(text, key.end()):
            if not word[1]:
                yield word.span()
            position = word.end()
        else:
            return


def _in_block(text: str, position: int) -> Iterator[Span]:
    column = 0
    for line in lines.nested(text, position):
        start, end = line.start, line.end
        column = column or line.column
        if line.column <= column:
            key = re.compile(_KEY).match(text, start, end)
            if not key or re.fullmatch(r"[|>][-+\d]*", text[key.end() : end]):
                continue
            start = key.end()
        literal = literal_at(text, start) if line.column <= column else None
        yield literal[:2] if literal else (start, end)


def _is_encoded_text(value: str) -> bool:
    try:
        decoded = base64.b64decode(value, validate=True).decode("ascii")
    except ValueError:
        return False
    return len(decoded) > 3 and decoded.strip().isprintable()
