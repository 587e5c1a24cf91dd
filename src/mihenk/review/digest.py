"""A change in plain language, as a model gives it: an overview, and changes by area."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mihenk.review.model.answer import UNABLE, Parsed, read_answer


def _text(limit: int) -> dict[str, object]:
    return {"type": "string", "maxLength": limit}


def _object(**properties: object) -> dict[str, Any]:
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
SCHEMA["properties"]["unable"] = UNABLE  # it is not required


class Digest(NamedTuple):
    overview: str
    areas: dict[str, list[str]]

    def fields(self) -> dict[str, object]:
        areas = [{"name": name, "changes": changes} for name, changes in self.areas.items()]
        return {"overview": self.overview, "areas": areas}


def parse_summary(text: str, earlier: Sequence[str]) -> Parsed:
    fields, problem = read_answer(text, earlier, SCHEMA, "areas")
    if not problem and digest_in(fields) is None:
        problem = 'it lacks an "overview", or an area lacks its "name" or "changes"'
    return Parsed(fields, problem)


def digest_in(found: Mapping[str, Any]) -> Digest | None:
    try:
        parts = [Digest("", {_line(a["name"]): _lines(a["changes"])}) for a in found["areas"]]
        digest = joined([Digest(_line(found["overview"]), {}), *parts])
    except (KeyError, TypeError, AttributeError):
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
    return " ".join(text.split())


def _lines(texts: object) -> list[str]:
    if not isinstance(texts, list):
        raise TypeError(texts)
    return list(filter(None, map(_line, texts)))
