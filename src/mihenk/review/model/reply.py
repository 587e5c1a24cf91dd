"""Reading a model's reply. Clean, findings and no verdict are three different results."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mihenk.findings import SEVERITIES, Lines, Severity
from mihenk.review.model.answer import UNABLE, Parsed, read_answer

MOST_FINDINGS = 50
LONGEST_CODE = 1500


def _text(limit: int) -> dict[str, Any]:
    return {"type": "string", "maxLength": limit}


# Bounded, because a small model held to an open schema repeats itself until it is cut off.
SCHEMA = {
    "type": "object",
    "properties": {
        "findings": {
            "type": "array",
            "maxItems": MOST_FINDINGS,
            "items": {
                "type": "object",
                "properties": {
                    "severity": {"type": "string", "enum": list(SEVERITIES)},
                    "file": _text(500),
                    "line": {"type": "integer"},
                    "line_end": {"type": ["integer", "null"]},
                    "title": _text(150),
                    "description": _text(1000),
                    "evidence": {"type": ["array", "null"], "maxItems": 8, "items": _text(520)},
                    "suggestion": _text(1000),
                    "language": {**_text(30), "type": ["string", "null"]},
                    "snippet": {**_text(LONGEST_CODE), "type": ["string", "null"]},
                    "replacement": {**_text(LONGEST_CODE), "type": ["string", "null"]},
                },
                "required": ["severity", "file", "line", "title", "description", "suggestion"],
                "additionalProperties": False,
            },
        },
        "unable": UNABLE,
    },
    "required": ["findings"],
    "additionalProperties": False,
}


class Claim(NamedTuple):
    """A finding as the model gave it, masked, and not yet checked against the code."""

    severity: Severity
    file: str
    line: int
    line_end: int
    title: str
    description: str
    suggestion: str
    language: str
    snippet: str
    replacement: str | None
    evidence: tuple[Lines, ...]


class Verdict(NamedTuple):
    claims: list[Claim]
    # Why this is no verdict. The claims that could be read are kept all the same.
    problem: str | None = None


def read_reply(text: str, earlier: Sequence[str] = ()) -> Verdict:
    fields, problem = parse_review(text, earlier)
    return Verdict(claims_in(fields), problem)


def parse_review(text: str, earlier: Sequence[str]) -> Parsed:
    fields, problem = read_answer(text, earlier, SCHEMA, "findings")
    if not problem and len(claims_in(fields)) < len(fields["findings"]):
        problem = "a finding lacks a valid severity, file or title"
    return Parsed(fields, problem)


def claims_in(fields: Mapping[str, Any]) -> list[Claim]:
    return list(filter(None, map(_claim, fields.get("findings", ()))))


def fields_of(claim: Claim) -> dict[str, object]:
    """What a verifier needs, in the form that it answers in."""
    fields = claim._asdict() | {"line_end": max(claim.line, claim.line_end)}
    fields["evidence"] = list(map(str, claim.evidence))
    return {
        name: value for name, value in fields.items() if name not in ("replacement", "language")
    }


def _cited(items: object) -> tuple[Lines, ...]:
    form = r"(?:\./)?(.+?):L?(\d{1,9})(?:[-–]L?(\d{1,9}))?"
    found = (
        (re.match(form, str(item).strip(" `")) for item in items) if isinstance(items, list) else ()
    )
    return tuple(Lines(m[1], int(m[2]), max(int(m[2]), int(m[3] or 0))) for m in found if m)


def _claim(item: object) -> Claim | None:
    if not isinstance(item, dict):
        return None

    def words(name: str) -> str:
        value = item.get(name)
        return value.strip("\n") if isinstance(value, str) else ""

    def number(name: str) -> int:
        return int(match[0]) if (match := re.match(r"\d{1,9}", str(item.get(name)))) else 0

    severity = next((s for s in SEVERITIES if s == words("severity").strip().lower()), None)
    if not (severity and words("file") and words("title").strip()):
        return None
    return Claim(
        severity,
        words("file"),
        number("line"),
        number("line_end"),
        words("title"),
        words("description"),
        words("suggestion"),
        words("language"),
        words("snippet"),
        words("replacement") if isinstance(item.get("replacement"), str) else None,
        _cited(item.get("evidence")),
    )
