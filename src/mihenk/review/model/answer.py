"""Finding the JSON answer in a reply, and judging by its form alone whether it can be trusted."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from mihenk.secrets import masked
from mihenk.text import shorten

# The property by which a model says that it did not do the work.
UNABLE = {
    "type": ["string", "null"],
    "maxLength": 300,
    "description": "Only if you could not read all of the change: the reason. Otherwise null.",
}


class Parsed(NamedTuple):
    fields: dict[str, Any]  # masked; empty if the reply holds no answer
    problem: str | None = None


def read_answer(
    text: str, earlier: Sequence[str], schema: Mapping[str, Any], listed: str
) -> Parsed:
    """The object that has the list `listed`. `earlier` is what the model said before `text`.

    Some models wrap an answer in a sentence. Beside an empty list, any such words may be the
    reason why it is empty, so it counts only if it is all that the model said.
    """
    document, around = _find_object(text, listed)
    if document is None:
        return Parsed({}, f'it is not JSON with a list of "{listed}"')
    fields = masked({name: document[name] for name in schema["properties"] if name in document})
    if fields.get("unable") not in (None, "", False):
        reason = shorten(str(fields["unable"]), 200)
        return Parsed(fields, f"it could not read the change ({reason})")
    if not document[listed]:
        others = (_find_object(each, listed) for each in earlier if _unreasoned(each))
        if not all(_is_bare(*each, schema, listed) for each in [(document, around), *others]):
            return Parsed(fields, f'it has other words beside an empty list of "{listed}"')
    return Parsed(fields)


def _is_bare(
    document: dict[str, Any] | None, around: str, schema: Mapping[str, Any], listed: str
) -> bool:
    if document is None or document[listed] or document.get("unable"):
        return False
    extra = (value for name, value in document.items() if name not in schema["properties"])
    is_fence = re.fullmatch(r"(?i)[`~]*+(?:json)?[`~]*+", "".join(around.split()))
    return bool(is_fence) and all(value in (None, "") for value in extra)


def _find_object(text: str, listed: str) -> tuple[dict[str, Any] | None, str]:
    """The one object with such a list, and the text around it."""
    text = _unreasoned(text)
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_without_repeats)
    answers: list[tuple[dict[str, Any], int, int]] = []
    for start in islice(re.finditer(r'\{\s*"', text), 200):
        if answers and start.start() < answers[-1][2]:
            continue
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        if isinstance(value.get(listed), list) and _is_shallow(value, 8):
            answers.append((value, start.start(), end))
    if len(answers) != 1:  # of two answers, neither can be trusted to be the one that was meant
        return None, text
    document, begin, end = answers[0]
    return document, text[:begin] + text[end:]


def _unreasoned(text: str) -> str:
    """Less the reasoning at its start, which may hold drafts. Some servers cut its opening tag."""
    text = text.removeprefix("\ufeff").strip()
    reasoning, end, rest = text.partition("</think>")
    if end and not text.startswith(("{", "```")) and reasoning.find("<think>") <= 0:
        return rest.strip()
    return text


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A second value under one name would hide the first."""
    fields = dict(pairs)
    if len(fields) < len(pairs) and any(fields[name] != value for name, value in pairs):
        raise ValueError("a name is repeated")
    return fields


def _is_shallow(value: object, levels: int) -> bool:
    parts = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(parts, list):
        return True
    return levels > 0 and all(_is_shallow(part, levels - 1) for part in parts)
