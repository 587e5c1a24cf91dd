"""The checker's answer: its schema, and what makes one usable."""

import json
import posixpath
import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ValidationError

from mihenk.audit.results import Opinion, Status
from mihenk.audit.rubric import Rubric
from mihenk.checkout.readable import ReadableCopy
from mihenk.text import shorten

_LONGEST_REASON = 1_200
_ITEM = {
    "id": {"type": "string"},
    # The model writes in this order, so it has looked and reasoned before it decides.
    "evidence": {"type": "array", "items": {"type": "string"}},
    "reason": {"type": "string"},
    "status": {"type": "string", "enum": [status.value for status in Status]},
}


def _strict(properties: dict[str, object]) -> dict[str, object]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


SCHEMA = _strict({"items": {"type": "array", "items": _strict({**_ITEM})}})


class UnusableAnswerError(Exception):
    """Its text finishes the sentence "The checker's answer ..."."""


_Word = BeforeValidator(lambda value: str(value).strip().lower())


class _Item(BaseModel):
    id: Annotated[str, _Word]
    status: Annotated[Status, _Word]
    reason: str
    evidence: list[str] = []


class _Answer(BaseModel):
    items: list[_Item]


def opinions_in(text: str, rubric: Rubric, copy: ReadableCopy) -> dict[str, Opinion]:
    """One opinion for each item of the rubric, citing only files that exist."""
    try:
        # Some models wrap the object in a code fence, or a sentence.
        answer = _Answer.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ValidationError as error:
        problem = error.errors()[0]
        raise UnusableAnswerError(
            f"is not the JSON that was asked for ({json.dumps(problem['loc'])}: {problem['msg']})"
        ) from error
    opinions = {}
    for item in rubric.items:
        given = [entry for entry in answer.items if entry.id == item.id]
        if not given:
            raise UnusableAnswerError(f"leaves out item {item.id}")
        if len({entry.status for entry in given}) > 1:
            raise UnusableAnswerError(f"gives item {item.id} more than one status")
        evidence = _existing(given[0].evidence, rubric, copy)
        if given[0].status is Status.PASS and not evidence:
            raise UnusableAnswerError(f"passes item {item.id} without citing a file that exists")
        reason = shorten(rubric.mask(given[0].reason.strip()), _LONGEST_REASON)
        opinions[item.id] = Opinion(given[0].status, reason or "No reason given.", evidence)
    return opinions


def _existing(cited: Sequence[str], rubric: Rubric, copy: ReadableCopy) -> tuple[str, ...]:
    """The files that are cited, however the model spelt them: `./a.js`, `a.js:12` or in full."""
    near = rubric.folder.relative_to(rubric.root).as_posix()
    names = []
    for citation in cited:
        path = citation.strip().removeprefix(f"{copy.root}/")
        path = path if copy.holds(path) else re.sub(r"(?::|#L)\d[\d:,L–-]*$", "", path)
        spellings = (posixpath.normpath(path), posixpath.normpath(posixpath.join(near, path)))
        names += [name for name in spellings if copy.holds(name)][:1]
    return tuple(dict.fromkeys(names))
