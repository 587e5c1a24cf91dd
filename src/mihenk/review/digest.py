"""A change in plain language, as a model gives it: an overview, and changes by area."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from mihenk.secrets import mask


def _text(limit: int) -> dict[str, object]:
    return {"type": "string", "maxLength": limit}


def _object(**properties: object) -> dict[str, object]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _list(items: object, most: int) -> dict[str, object]:
    return {"type": "array", "items": items, "maxItems": most}


SCHEMA = _object(
    overview=_text(800), areas=_list(_object(name=_text(60), changes=_list(_text(400), 15)), 15)
)


class Digest(NamedTuple):
    overview: str
    areas: dict[str, list[str]]

    def fields(self) -> dict[str, object]:
        areas = [{"name": name, "changes": changes} for name, changes in self.areas.items()]
        return {"overview": self.overview, "areas": areas}


def read_digest(text: str) -> Digest | None:
    """None if the reply holds none. Some models wrap it in a fence, or think aloud first."""
    if not text.lstrip().startswith("{"):
        text = text.rpartition("</think>")[2]
    try:
        found, _end = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))
        parts = [Digest("", {_line(a["name"]): _lines(a["changes"])}) for a in found["areas"]]
        digest = joined([Digest(_line(found["overview"]), {}), *parts])
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
    return digest if digest.overview else None


def joined(digests: Sequence[Digest]) -> Digest:
    """Side by side, with areas of the same name as one."""
    names: dict[str, str] = {}
    areas: dict[str, list[str]] = {}
    for digest in digests:
        for name, changes in digest.areas.items():
            known = areas.setdefault(names.setdefault(name.casefold(), name), [])
            known += [change for change in dict.fromkeys(changes) if change not in known]
    overview = " ".join(dict.fromkeys(digest.overview for digest in digests if digest.overview))
    return Digest(overview, {name: changes for name, changes in areas.items() if changes})


def _line(text: str) -> str:
    return " ".join(mask(text).split())


def _lines(texts: object) -> list[str]:
    if not isinstance(texts, list):
        raise TypeError(texts)
    return list(filter(None, map(_line, texts)))
