"""Finding what went wrong in a tool's output."""

import re

from mihenk.text import shorten

_ERROR = r"(?m)^(?:E  |[^\w\n]*\w*(?:Error|error|ERROR)\b|.*\berror TS\d|[ \t]*Cannot find module)"
_COMPLAINT = r"(?im)^.*\b(error|failed|failure|fatal)\b"


def cause_in(output: str) -> str:
    """The line that says it."""
    text = re.sub(r"\n\s+at .*", "", output).strip()
    found = re.search(_ERROR, text)
    line = text[found.start() :].partition("\n")[0] if found else text.rpartition("\n")[2]
    return shorten(" ".join(line.removeprefix("E  ").split()), 200)


def around_cause(output: str) -> str:
    """Build tools list their steps before an error, and give general advice after it."""
    starts = [found.start() for sign in (_ERROR, _COMPLAINT) if (found := re.search(sign, output))]
    return output[min(starts) :][:2000] if starts else output[-500:]
