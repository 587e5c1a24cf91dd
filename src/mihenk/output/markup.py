"""Putting outside text into Markdown so that it stays text, on a code host too."""

import re

from mihenk.text import inert

# Code spans and fenced blocks, which advice is full of, are worth keeping as code.
_CODE = r"(?ms)^[ \t]*```(\w*)[^\n`]*\n(.*?)\n[ \t]*```[ \t]*$|`([^`\n]+)`"
_JOINER = "&#8203;"  # a zero-width space: the text reads the same, and mentions nobody
_PLAIN_LANGUAGES = (
    *("python", "javascript", "typescript", "tsx", "go", "java", "kotlin", "csharp", "php"),
    *("ruby", "rust", "c", "cpp", "swift", "sql", "sh", "bash", "toml", "yaml", "json", "diff"),
)


def text(value: str) -> str:
    """One line with no markup, links, mentions or commands."""
    escaped = re.sub(r"[\\`*_\[\]~|$]", r"\\\g<0>", inert(re.sub(r"\s+", " ", value)))
    escaped = escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # After these a host would make a mention, an issue link, an emoji or a web link.
    escaped = re.sub(r"(?i)[@#]|:(?=\S)|\bwww(?=\.)|\bgh(?=-\d)", rf"\g<0>{_JOINER}", escaped)
    # At the start of a line these would make a list, a rule or a GitLab quick action.
    return re.sub(r"^\s*(?=[-+=/#]|\d+[.)])", _JOINER, escaped)


def prose(value: str) -> str:
    """Like `text`, but its code stays code."""
    pieces, position = [], 0
    for match in re.finditer(_CODE, value):
        language, block, span = match.groups()
        # Two spans in a row would run their fences together, and expose what is in them.
        pieces.append(text(value[position : match.start()]) or (" " if position else ""))
        pieces.append(code(span) if block is None else f"\n\n{fenced(block, language)}\n\n")
        position = match.end()
    return "".join([*pieces, text(value[position:])]).strip()


def code(value: str) -> str:
    shown = inert(value).replace("\n", "\\n")
    fence = _fence(shown, 1)
    padding = " " if "`" in shown else ""
    return f"{fence}{padding}{shown}{padding}{fence}"


def fenced(value: str, language: str | None = None) -> str:
    # A host gives some names a meaning: a `suggestion` can be committed, a diagram is drawn.
    name = language if language in _PLAIN_LANGUAGES else ""
    fence = _fence(value, 3)
    return f"{fence}{name}\n{inert(value)}\n{fence}"


def suggestion(value: str) -> str:
    """Code that GitHub offers to commit in the place of the lines under the comment."""
    fence = _fence(value, 3)
    return "\n".join(filter(None, [f"{fence}suggestion", inert(value), fence]))


def _fence(value: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", value)), default=0))
