"""Mask whatever may be a secret. `find` gives only what surely is one."""

import os
import re
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from mihenk.errors import MihenkError
from mihenk.secrets.files import holds_secrets
from mihenk.secrets.formats import Secret, find
from mihenk.secrets.hints import IN_NAMES, places, possible_secrets

if TYPE_CHECKING:
    from pathlib import Path

__all__ = [
    "MODEL_KEY_VARIABLES",
    "find",
    "hidden",
    "hide",
    "hide_contents",
    "hide_credentials",
    "holds_secrets",
    "mask",
    "mask_output",
    "masked",
    "masked_values",
]

Data = TypeVar("Data")
Span = tuple[int, int]

# The variables that hold a model's key. They are masked in output and kept from project commands.
MODEL_KEY_VARIABLES = (
    "MIHENK_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "OPENAI_API_KEY",
    "CODEX_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "OLLAMA_API_KEY",
)
_HOST_TOKEN_VARIABLES = ("GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN")
# Masking a shorter value, such as the key "ollama", would mangle ordinary text.
_SHORTEST_HIDDEN = 8
_hidden: set[str] = set()
_MOST_PASSES = 4
_MARKER = r"\[masked(?: [A-Za-z ]{1,30})?\]"


def hide(value: str) -> None:
    """Mask this value from now on, whatever its format: it is one of the user's credentials."""
    if len(value) >= _SHORTEST_HIDDEN:
        _hidden.add(value)


def hidden() -> list[str]:
    """For another process of ours, to `hide` them there as well."""
    return list(_hidden)


def hide_contents(path: "Path") -> None:
    """Mask the values in this file or folder from now on: weak ones only in `mask_output`."""
    from mihenk.secrets import contents, known

    known.remember(contents.values_under(path))
    _hidden.update(known.strong)


@cache
def hide_credentials(folder: "Path") -> None:
    """The same for the credential files of a project whose commands are about to run."""
    from mihenk.secrets import contents, known

    known.remember(contents.credentials_under(folder))
    _hidden.update(known.strong)


def mask(text: str, also: Iterable[Span] = ()) -> str:
    """The text with a marker for each secret, and for each span given. Lines keep their numbers."""
    # A marker can change how its line reads. Masking twice must come to the same as masking once.
    for _ in range(_MOST_PASSES):
        found = _found(text, also)
        earlier, text, also = text, _replaced(text, found) if found else text, ()
        if text == earlier:
            break
    return text


def mask_output(text: str) -> str:
    """`mask` for what a project's command printed, which may hold what it was given to read."""
    return mask(text, _readable_values(text))


def masked_values(text: str) -> set[str]:
    """What `mask_output` would take out of the text, to hide it in a picture as well."""
    return {text[start:end] for start, end, _ in _found(text, _readable_values(text))}


def masked(data: Data) -> Data:
    """Plain data with every text in it masked, however deep it lies."""
    mask_once = cache(mask)  # findings repeat their texts

    def copy(data: Any) -> Any:
        if isinstance(data, str) and not isinstance(data, Enum):
            return mask_once(data)
        if isinstance(data, MihenkError):
            return MihenkError(mask_once(data.message), mask_once(data.hint))
        if isinstance(data, dict):
            return {key: copy(value) for key, value in data.items()}
        if isinstance(data, tuple | list):
            return getattr(data, "_make", type(data))(map(copy, data))
        if hasattr(data, "__dataclass_fields__"):
            from dataclasses import fields, replace

            return replace(data, **{f.name: copy(getattr(data, f.name)) for f in fields(data)})
        return data

    return cast(Data, copy(data))


def _readable_values(text: str) -> list[Span]:
    from mihenk.secrets import known

    known.remember(known.telling_variables())
    _hidden.update(known.strong)
    return [*known.weak_values(text), *known.cut_values(text)]


def _found(text: str, also: Iterable[Span]) -> list[tuple[int, int, str]]:
    sure = [secret for secret in find(text) if not _is_reference(text, secret)]
    possible = (*possible_secrets(text, sure), *_hidden_values(text), *also)
    found = [(secret.start, secret.end, f"[masked {secret.kind}]") for secret in sure]
    return found + [(start, end, "") for start, end in possible]


def _is_reference(text: str, secret: Secret) -> bool:
    """Whether a variable stands in the place of an address's password."""
    if not secret.placeholder or secret.kind != "password in an address":
        return False
    from mihenk.secrets.literals import is_reference

    return is_reference(text[secret.start : secret.end])


def _hidden_values(text: str) -> Iterator[Span]:
    for variable in (*MODEL_KEY_VARIABLES, *_HOST_TOKEN_VARIABLES):
        hide(os.environ.get(variable, "").strip())
    for name, value in _long_variables():
        if value in text and value not in _hidden:
            from mihenk.secrets import known

            if known.is_telling_variable(name):
                known.remember([(name, value)])
                _hidden.update(known.strong)
    for value in tuple(_hidden):  # another thread may add one
        yield from ((start, start + len(value)) for start in places(value, text))


@cache
def _long_variables() -> list[tuple[str, str]]:
    """Those that may be random secrets. One is judged only once a text holds it."""
    return [
        (name, value)
        for name, value in os.environ.items()
        if len(value) >= 12 and name != "PWD" and any(word in name.lower() for word in IN_NAMES)
    ]


def _replaced(text: str, found: list[tuple[int, int, str]]) -> str:
    """Spans that overlap become one marker. A marker that is already there counts as a span."""
    earlier = [(*match.span(), match[0]) for match in re.finditer(_MARKER, text)]
    merged: list[tuple[int, int, str]] = []
    for start, end, marker in sorted(earlier + found, key=lambda span: (span[0], -span[1])):
        if merged and start < merged[-1][1]:
            first, last, first_marker = merged[-1]
            merged[-1] = first, max(last, end), first_marker or marker
        else:
            merged.append((start, end, marker))
    pieces, position = [], 0
    for start, end, marker in merged:
        pieces += [text[position:start], marker or "[masked]", "\n" * text.count("\n", start, end)]
        position = end
    return "".join([*pieces, text[position:]])
