"""Calls of a network library that name a public host."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.facts import Place, place_of_step
from mihenk.syntax.flow import may_fail, runner_of
from mihenk.syntax.values import string_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

_HOST = r"(?:\w+://)?((?:[a-z\d-]+\.)+[a-z]{2,})(?:[:/?].*)?"
_NOT_PUBLIC = (".localhost", ".local", ".test", ".invalid", ".example", ".internal")
_MAY_NAME_ONE = r"""\w+[( ]\s*(["'`][^\n]*\.[a-z]{2}|[A-Za-z_$]\w*\s*[,)])"""


class Request(NamedTuple):
    place: Place
    host: str
    is_intercepted: bool
    may_fail: bool


def requests_in(source: Source) -> Iterator[Request]:
    may_name_one = re.compile(_MAY_NAME_ONE).match
    for call in source.calls("connects", lambda at: may_name_one(source.text, at, at + 200)):
        # To a call that takes an address, `rates.json` is a file and no host.
        pattern = _HOST if source.has_word(call.name, "host-words") else rf"(?=\w+://){_HOST}"
        found = (re.fullmatch(pattern, string_of(each) or "") for each in call.args[:2])
        host = next((each[1] for each in found if each), "")
        if host and not host.endswith(_NOT_PUBLIC):
            expects_failure = may_fail(call, in_any_way=True)
            yield Request(place_of_step(call), host, _is_intercepted(call), expects_failure)


def _is_intercepted(call: Node) -> bool:
    """By a library that the file names, or by any mock in the test's own function."""
    source, runner = call.source, runner_of(call)
    if any(map(source.vocabulary.holds, source.listed("intercepts-requests"))):
        return True
    return runner is not None and source.has_word(runner.text, "stand-in-words")
