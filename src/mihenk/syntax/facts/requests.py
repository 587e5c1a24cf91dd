"""Calls of a network library that name a public host, or a local one with a fixed port."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.callees import means
from mihenk.syntax.facts import Place, place_of_step
from mihenk.syntax.flow import may_fail, runner_of
from mihenk.syntax.suites import titles
from mihenk.syntax.values import string_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

_HOST = r"(?:\w+://)?((?:[a-z\d-]+\.)+[a-z]{2,})(?:[:/?].*)?"
_NOT_PUBLIC = (".localhost", ".local", ".test", ".invalid", ".example", ".internal")
# What tests call to get no answer: an address that is not routed, or a port that is filtered.
_SILENT = (
    r"""["'`](?:\w+://)?(\d+(?:\.\d+){3}|[a-z\d.-]+\.(?:com|org|net):(?!80\b|443\b)\d+)[:/"'`]"""
)
_TIME_OUT = r"(?i)time[sd]?[ _-]?out"
_LOCAL = r"""["'`](?:\w+://)?(?:localhost|127\.0\.0\.1):(\d{4,5})[/"'`]"""
_MAY_NAME_ONE = r"""\w+[( ]\s*(["'`][^\n]*\.[a-z]{2}|[A-Za-z_$]\w*\s*[,)])"""


class Request(NamedTuple):
    place: Place
    host: str
    is_intercepted: bool
    may_fail: bool
    # The test is about a time-out, and counts on getting no answer.
    is_to_hang: bool = False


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
    is_about_time_outs = re.search(_TIME_OUT, source.text)
    for call, host in _given_an_address(source, _SILENT) if is_about_time_outs else ():
        if _is_to_hang(call, host):
            yield Request(place_of_step(call), host, _is_intercepted(call), False, is_to_hang=True)


def _is_to_hang(call: Node, host: str) -> bool:
    source = call.source
    if not re.search(_TIME_OUT, " ".join(titles(call)[-1:])):
        return False
    may_connect = call.name[:1].islower() and source.has_word(call.name, "calling-words")
    if host.startswith(tuple(source.listed("unrouted-addresses"))):
        return may_connect or means(call, "connects") or may_fail(call, in_any_way=True)
    # A public host in a known call is a request like any other.
    return may_connect and host[0].isalpha() and not means(call, "connects")


def local_requests_in(source: Source) -> Iterator[tuple[Node, int]]:
    """Each real call of this machine, with the port that it names."""
    for call, port in _given_an_address(source, _LOCAL):
        is_only_built = source.has_word(call.name, "building-words")
        if means(call, "connects") and not (is_only_built or _is_intercepted(call)):
            yield call, int(port)


def _given_an_address(source: Source, pattern: str) -> Iterator[tuple[Node, str]]:
    for found in re.finditer(pattern, source.text):
        text = source.at(found.start(1))
        if text.kind == "string" and text.taker:
            yield text.taker, found[1]


def _is_intercepted(call: Node) -> bool:
    """By a library that the file names, or by any mock in the test's own function."""
    source, runner = call.source, runner_of(call)
    if any(map(source.vocabulary.holds, source.listed("intercepts-requests"))):
        return True
    return runner is not None and source.has_word(runner.text, "stand-in-words")
