"""What mihenk hides at the very start of its posts, to know them again on the next run.

Further down a post quotes code and a model, which could imitate a marker, so none counts there.
"""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from typing import NamedTuple

from mihenk.errors import MihenkError

VERSION = 1
_MARKER = r"<!-- mihenk:(\d+) ([A-Za-z0-9+/=]*) -->"


class Told(NamedTuple):
    """A finding that has been posted."""

    fingerprint: str
    rule: str | None
    file: str
    line: int
    title: str
    # The content at the time. A model that only changes its mind has fixed nothing.
    blob: str
    # Empty while the finding stands; afterwards, the words that say when it went.
    outcome: str = ""


def marker(told: Iterable[Told]) -> str:
    data = json.dumps(list(told), separators=(",", ":"))
    return f"<!-- mihenk:{VERSION} {b64encode(data.encode()).decode()} -->"


def read(body: str) -> list[Told] | None:
    """None if this is not one of mihenk's posts."""
    if not (match := re.match(_MARKER, body)):
        return None
    if match[1] != str(VERSION):
        raise MihenkError(
            f"this pull request has a review in format {match[1]}, and this mihenk writes "
            f"format {VERSION}",
            "Upgrade mihenk.",
        )
    try:
        return [Told(*fields) for fields in json.loads(b64decode(match[2]))]
    except (ValueError, TypeError):  # edited by hand
        return None


def without(body: str) -> str:
    return re.sub(_MARKER, "", body, count=1).strip()
