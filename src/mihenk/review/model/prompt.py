"""The requests that a review sends."""

from collections.abc import Sequence
from hashlib import sha256

from mihenk import templates
from mihenk.changes import FileChange
from mihenk.errors import MihenkError
from mihenk.providers.base import Provider, Request
from mihenk.providers.outgoing import outgoing
from mihenk.review.model.pieces import Piece, split, tokens_in
from mihenk.review.model.reply import SCHEMA
from mihenk.review.policy import Policy
from mihenk.rules.catalog import RULES, severity_of, text_of

LANGUAGE_NAMES = {"en": "English", "tr": "Turkish"}
# Models read a long prompt less closely, however much their context holds.
_MOST_PIECE_TOKENS = 40_000
_LEAST_PIECE_TOKENS = 300
_FRAME_TOKENS = 500  # the words around a piece, and the schema


def requests_for(
    files: Sequence[FileChange], policy: Policy, provider: Provider | None
) -> list[tuple[Piece, Request]]:
    system = _system(policy)
    pieces = split(files, room_beside(system, provider))
    return [(p, Request(system, _prompt(p, len(pieces) > 1), SCHEMA)) for p in pieces]


def as_sent(requests: Sequence[Request], provider: Provider | None) -> list[Request]:
    return list(map(provider.preview if provider else outgoing, requests))


def room_beside(system: str, provider: Provider | None) -> int:
    """How many tokens of a change one request can hold."""
    if provider is None:
        return _MOST_PIECE_TOKENS
    room = provider.context_tokens - provider.reply_tokens - tokens_in(system) - _FRAME_TOKENS
    if room < _LEAST_PIECE_TOKENS:
        raise MihenkError(
            f"the instructions leave no room for the change in a context of "
            f"{provider.context_tokens:,} tokens",
            f"Raise providers.{provider.name}.context_tokens, or shorten any MIHENK.md.",
        )
    return min(room, _MOST_PIECE_TOKENS)


def marker_for(text: str) -> str:
    """A word to fence the text with. The text cannot hold it, since it is made from the text."""
    return sha256(text.encode()).hexdigest()[:12]


def _system(policy: Policy) -> str:
    covered = [
        f"{rule} ({text_of(rule, 'en').title.lower()})"
        for rule in RULES
        if rule != "added-suppression" and severity_of(rule, "", policy.settings)
    ]
    return templates.render(
        __package__,
        "system.md",
        covered=covered,
        guidance=policy.guidance,
        language=LANGUAGE_NAMES[policy.settings["lang"]],
    )


def _prompt(piece: Piece, is_partial: bool) -> str:
    return templates.render(
        __package__,
        "change.md",
        change=piece.text.removesuffix("\n"),
        marker=marker_for(piece.text),
        is_partial=is_partial,
    )
