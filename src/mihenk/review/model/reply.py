"""Reading a model's reply. Clean, findings and no verdict are three different results."""

import json
import re
from itertools import islice
from typing import Any, NamedTuple

from mihenk.findings import SEVERITIES, Severity

MOST_FINDINGS = 50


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
                    "suggestion": _text(1000),
                    "language": {**_text(30), "type": ["string", "null"]},
                    "snippet": {**_text(1000), "type": ["string", "null"]},
                },
                "required": ["severity", "file", "line", "title", "description", "suggestion"],
                "additionalProperties": False,
            },
        },
        "unable": {**_text(300), "type": ["string", "null"]},
    },
    "required": ["findings"],
    "additionalProperties": False,
}
_INABILITY = (
    r"(?:(?:could ?n[o']t|can ?n?[o']t|unable to|failed to|not able to) (?:\w+ )?"
    r"(?:read|see|access|review|open|analy[sz]e)|(?:(?:do|did) ?n[o']t have|have no) access)"
    r"(?! (?:any|an?) (?:\w+ )?(?:problem|issue|bug|defect|fault|error)| anything wrong)"
)
_CHANGE = r"(?:diff|change|patch|code|file|content|input|repository)s?"
# It must be the model that could not, or the change that could not be read: what the code or its
# users cannot do is a remark on it.
_ADMISSION = (
    rf"(?im)(?:^|[.!:;,—\"']|\b(?:I|we|model|reviewer)\b[ '\w]{{0,24}}?) ?{_INABILITY}"
    rf"|{_INABILITY}(?: \w+){{0,3}} (?:diff|patch|changes?)\b"
    rf"|\b(?:{_CHANGE}|it|rest)(?: \w+){{0,3}} "
    r"(?:(?:could|can) ?n?[o']t be (?:read|reviewed|accessed|opened)"
    r"|(?:was|is|appears|seems)(?: to be)? (?:truncated|cut off))"
    r"|no (?:diff|change) (?:was )?(?:provided|given)|okuyama|okunama|göremi|inceleyeme"
)
_NOT_A_REASON = ("", "null", "none", "false", "no", "n/a")


class Claim(NamedTuple):
    """A finding as the model gave it, not yet checked against the code."""

    severity: Severity
    file: str
    line: int
    line_end: int
    title: str
    description: str
    suggestion: str
    language: str
    snippet: str


class Verdict(NamedTuple):
    claims: list[Claim]
    # Why this is no verdict. The claims that could be read are kept all the same.
    problem: str | None = None


def read_reply(text: str) -> Verdict:
    document, prose = _find_object(text)
    if document is None:
        return Verdict([], 'it is not JSON with a "findings" list')
    items = document.pop("findings")
    claims = list(filter(None, map(_claim, items)))
    if (unable := str(document.get("unable")).strip()).lower() not in _NOT_A_REASON:
        return Verdict(claims, f"it could not read the change ({unable[:200]})")
    said = "\n".join([prose, *map(str, document.values())]).replace("’", "'")
    if re.search(_ADMISSION, said):
        return Verdict(claims, "it says that it could not read the change")
    if len(claims) < len(items):
        return Verdict(claims, "a finding lacks a valid severity, file or title")
    return Verdict(claims)


def _find_object(text: str) -> tuple[dict[str, Any] | None, str]:
    """The answer, and the words around it: some models wrap it in a fence or a sentence."""
    if not text.lstrip().startswith("{"):
        text = text.rpartition("</think>")[2]  # reasoning may hold drafts of the answer
    answers: list[tuple[dict[str, Any], int, int]] = []
    for start in islice(re.finditer(r'\{\s*"', text), 200):
        if answers and start.start() < answers[-1][2]:
            continue
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        if isinstance(value.get("findings"), list):
            answers.append((value, start.start(), end))
    if len(answers) != 1:  # of two answers, neither can be trusted to be the one that was meant
        return None, text
    document, begin, end = answers[0]
    return document, text[:begin] + text[end:]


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
        *map(words, ("title", "description", "suggestion", "language", "snippet")),
    )
