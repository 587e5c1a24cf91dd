"""The requests that a review sends."""

import json
from collections.abc import Sequence
from hashlib import sha256

from mihenk import templates
from mihenk.changes import FileChange
from mihenk.errors import MihenkError
from mihenk.findings import Lines, in_order
from mihenk.providers.base import Provider, Request
from mihenk.providers.outgoing import outgoing
from mihenk.review.model.anchor import paths_meant_by
from mihenk.review.model.house_rules import HouseRule
from mihenk.review.model.intent import first_lines, text_within
from mihenk.review.model.material import Material
from mihenk.review.model.pieces import Piece, only_files, only_near, split, tokens_in
from mihenk.review.model.reply import SCHEMA, Claim, fields_of
from mihenk.text import one_line, shorten

LANGUAGE_NAMES = {"en": "English", "tr": "Turkish"}
# Models read a long prompt less closely, however much their context holds.
_MOST_PIECE_TOKENS = 40_000
_LEAST_PIECE_TOKENS = 300
_FRAME_TOKENS = 500  # the words around a piece, and the schema
_LEAST_CONTEXT_FOR_TOOLS = 16_000
# Of the room for a piece, the most that each of these may take.
_HOUSE_RULES, _INTENT, _BY_RULES = 1 / 4, 1 / 10, 1 / 20
# Past this, a verifier gets only the files that its finding names, and then only the lines near
# those that it names: each verifier is paid for anew.
_WHOLE_PIECE_TOKENS = 8000
_NEAR_LINES = 60


def can_look_up(provider: Provider | None) -> bool:
    if provider is None:
        return True
    return provider.can_use_tools and provider.context_tokens >= _LEAST_CONTEXT_FOR_TOOLS


class Prompts:
    def __init__(self, material: Material, provider: Provider | None, *, tools: bool) -> None:
        self._material, self._tools = material, tools
        self._house_rules: list[HouseRule] = []
        room = room_beside(self._system("system.md"), provider, tools=tools)
        self._house_rules = _within(material.house_rules, int(room * _HOUSE_RULES))
        self._intent = material.intent(int(room * _INTENT))
        self._room_for_rules = int(room * _BY_RULES)
        self._reviewing = self._system("system.md")
        beside = self._reviewing + self._intent
        room = room_beside(beside, provider, tools=tools) - self._room_for_rules
        self.pieces = split(material.files, room)

    def to_review(self, piece: Piece) -> Request:
        found = [f for f in in_order(self._material.by_rules) if f.file in piece.paths]
        rows = [shorten(one_line(f"{f.file}:{f.line} {f.rule}: {f.title}"), 300) for f in found]
        by_rules = "\n".join(first_lines(rows, self._room_for_rules))
        return self._request(self._reviewing, piece.text, by_rules=by_rules)

    def to_verify(self, piece: Piece, claim: Claim) -> Request:
        text = piece.text
        if tokens_in(text) > _WHOLE_PIECE_TOKENS:
            [path] = paths_meant_by(claim.file, piece.paths)[:1] or [claim.file]
            places = [Lines(path, claim.line, claim.line), *claim.evidence]
            text = only_files(piece, {place.file for place in places}) or text
            if tokens_in(text) > _WHOLE_PIECE_TOKENS:
                text = only_near(piece, places, _NEAR_LINES) or text
        finding = json.dumps(fields_of(claim), ensure_ascii=False, indent=1)
        system = self._system("verifier.md")
        return self._request(system, text, finding=finding, is_cut=text != piece.text)

    def _request(self, system: str, change: str, *, is_cut: bool = False, **blocks: str) -> Request:
        is_partial = is_cut or len(self.pieces) > 1
        prompt = _prompt(change, is_partial=is_partial, intent=self._intent, **blocks)
        workspace = self._material.revision if self._tools else None
        return Request(system, prompt, SCHEMA, workspace=workspace)

    def _system(self, template: str) -> str:
        lang, guidance = self._material.settings["lang"], self._material.guidance
        return _system(template, lang, guidance, self._house_rules, tools=self._tools)


def single_request(file: FileChange, lang: str) -> Request:
    """For a small change that is in no repository."""
    [piece] = split([file], _MOST_PIECE_TOKENS)
    return Request(_system("system.md", lang, "", (), tools=False), _prompt(piece.text), SCHEMA)


def _system(
    template: str, lang: str, guidance: str, house_rules: Sequence[HouseRule], *, tools: bool
) -> str:
    return templates.render(
        __package__,
        template,
        tools=tools,
        guidance=guidance,
        house_rules=house_rules,
        marker=marker_for(repr(house_rules)),
        language=LANGUAGE_NAMES[lang],
    )


def _prompt(
    change: str,
    *,
    is_partial: bool = False,
    intent: str = "",
    by_rules: str = "",
    finding: str = "",
) -> str:
    return templates.render(
        __package__,
        "change.md",
        change=change.removesuffix("\n"),
        intent=intent,
        by_rules=by_rules,
        finding=finding,
        marker=marker_for(change + intent + by_rules + finding),
        is_partial=is_partial,
    )


def as_sent(requests: Sequence[Request], provider: Provider | None) -> list[Request]:
    return list(map(provider.preview if provider else outgoing, requests))


def room_beside(system: str, provider: Provider | None, *, tools: bool = False) -> int:
    """How many tokens of a change one request can hold. Look-ups need as many again."""
    if provider is None:
        return _MOST_PIECE_TOKENS
    room = provider.context_tokens - provider.reply_tokens - tokens_in(system) - _FRAME_TOKENS
    if room < _LEAST_PIECE_TOKENS:
        raise MihenkError(
            f"the instructions leave no room for the change in a context of "
            f"{provider.context_tokens:,} tokens",
            f"Raise providers.{provider.name}.context_tokens, or shorten any MIHENK.md.",
        )
    return min(room // 2 if tools else room, _MOST_PIECE_TOKENS)


def marker_for(text: str) -> str:
    """A word to fence the text with. The text cannot hold it, since it is made from the text."""
    return sha256(text.encode(errors="replace")).hexdigest()[:12]


def _within(rules: Sequence[HouseRule], tokens: int) -> list[HouseRule]:
    """Each gets an even share of the room, and the longer ones what the shorter leave."""
    kept = {}
    for index, rule in enumerate(sorted(rules, key=lambda rule: len(rule.text))):
        path = one_line(rule.path)
        share = tokens // (len(rules) - index) - tokens_in(path) - 20
        if share > 20 or share >= tokens_in(rule.text):
            kept[rule] = HouseRule(path, text_within(rule.text, share))
            tokens -= tokens_in(path + kept[rule].text) + 20
    return [kept[rule] for rule in rules if rule in kept]
