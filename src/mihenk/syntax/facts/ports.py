"""Ports that a test listens on, or calls, by their number."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.expansion import expanded
from mihenk.syntax.facts import Place, place_of_step
from mihenk.syntax.flow import may_fail

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.source import Source

_LOWEST, _HIGHEST = 1_024, 65_535
_ADDRESS = (
    r"(?:(?:localhost|[\d.]*|\[[:\d]*\]):|/ip4/(?:127|0)\.[\d.]+/(?:tcp|udp)/)(\d{4,5})(?:/.*)?"
)
_MAY_BE_FIXED = r"\w+[( ][^\n]*?(\d{4}|(?i:port|addr))"


class Port(NamedTuple):
    place: Place
    number: int
    may_fail: bool
    is_called: bool = False


def ports_in(source: Source) -> Iterator[Port]:
    listened = list(_listened_on(source))
    yield from listened
    if not source.mentions("connects"):
        return
    from mihenk.syntax.facts.requests import local_requests_in

    seen = {each.number for each in listened}
    for call, number in local_requests_in(source):
        if number not in seen and not may_fail(call, in_any_way=True):
            seen.add(number)
            yield Port(place_of_step(call), number, may_fail=False, is_called=True)


def _listened_on(source: Source) -> Iterator[Port]:
    may_be_fixed = re.compile(_MAY_BE_FIXED).match
    for call in source.calls("listens", lambda at: may_be_fixed(source.text, at, at + 200)):
        given = [
            *expanded(call).args[:2],
            *(v for k, v in expanded(call).options.items() if k.lower() in ("port", "addr")),
        ]
        values = (
            each
            for node in given
            for each in (node.parts if node.kind == "list" else node.args or [node])
        )
        for value in values:
            found = re.fullmatch(_ADDRESS, value.name) if value.kind == "string" else None
            digits = found[1] if found else value.name if value.kind == "number" else ""
            if digits.isdigit() and _LOWEST <= int(digits) <= _HIGHEST:
                yield Port(place_of_step(call), int(digits), may_fail(call, in_any_way=True))
