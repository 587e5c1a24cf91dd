"""The checker's first message: the rubric, the facts, the page's words and its pictures."""

import json
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from mihenk import templates
from mihenk.audit.results import Audit
from mihenk.audit.rubric import Rubric
from mihenk.browser.evidence import Evidence
from mihenk.browser.plan import STEPS
from mihenk.checkout.readable import ReadableCopy
from mihenk.providers.base import Image, Request, Workspace
from mihenk.text import decode, one_line

MOST_IMAGES = 20  # each is paid for again in every turn of the conversation
_LONGEST_QUOTE = 12_000  # characters of one file
_FILES_LISTED = 150
# The message says these in its own words.
_KNOWN_FACTS = ("schema", "scenario", "viewport", "key_frames", "checks", "network_delay_ms")


class Question(NamedTuple):
    audit: Audit
    rubric: Rubric
    copy: ReadableCopy
    withholds_prose: bool


class _Quote(NamedTuple):
    name: str
    text: str = ""
    is_cut: bool = False
    same_as: str = ""


def request_for(question: Question, complaint: str, context_tokens: int) -> Request:
    from mihenk.audit.answers import SCHEMA  # pydantic is slow to load

    audit, rubric, copy, withholds_prose = question
    first_of = first_of_each_picture(
        [frame.name for capture in audit.captures for frame in capture.frames], copy.root
    )
    images = _images(audit.captures, first_of, copy.root)
    prompt = templates.render(
        __package__,
        "checker-brief.md",
        rubric=rubric,
        audit=audit,
        first_of=first_of,
        attached=[image.name for image in images],
        # At three characters a token, this is a third of the context.
        quotes=_quotes(audit.captures, copy.root, room=context_tokens),
        sources=[one_line(name) for name in copy.sources],
        most_listed=_FILES_LISTED,
        too_large=[one_line(name) for name in copy.too_large],
        withholds_prose=withholds_prose,
        complaint=complaint,
    )
    has_page = bool(audit.captures)
    system = templates.render(__package__, "checker-system.md", has_page=has_page, steps=STEPS)
    return Request(system, prompt, SCHEMA, images, Workspace(copy.root))


def first_of_each_picture(names: Sequence[str], folder: Path) -> dict[str, str]:
    """For each name, the first that holds the same picture."""
    first: dict[bytes, str] = {}
    return {name: first.setdefault((folder / name).read_bytes(), name) for name in names}


def _images(
    captures: Sequence[Evidence], first_of: dict[str, str], root: Path
) -> tuple[Image, ...]:
    """Each distinct key frame, in order. If they cannot all go, each scenario gets its share."""
    shares = ([c.frames[0], *reversed(c.frames[1:])] for c in captures if c.frames)
    fair_order = (first_of[frame.name] for rank in zip_longest(*shares) for frame in rank if frame)
    chosen = list(dict.fromkeys(fair_order))[:MOST_IMAGES]
    return tuple(Image(name, (root / name).read_bytes()) for name in first_of if name in chosen)


def _quotes(captures: Sequence[Evidence], root: Path, room: int) -> dict[str, _Quote]:
    """By name. Short files are quoted whole, and the long ones share the room that is left."""
    texts = {}
    for capture in captures:
        facts = json.loads((root / capture.facts).read_bytes())
        texts[capture.facts] = "\n".join(
            f"{name}: {json.dumps(value, ensure_ascii=False)}"
            for name, value in facts.items()
            if name not in _KNOWN_FACTS and value != {}
        )
        texts |= {name: decode((root / name).read_bytes()) for name in capture.page_texts}
    first = {text: name for name, text in reversed(texts.items())}
    quotes = {name: _Quote(name, same_as=first[text]) for name, text in texts.items()}
    for done, text in enumerate(sorted(first, key=len)):
        share = min(_LONGEST_QUOTE, room // (len(first) - done))
        quotes[first[text]] = _Quote(first[text], text[:share], is_cut=len(text) > share)
        room -= min(share, len(text))
    return quotes
