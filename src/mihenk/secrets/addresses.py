"""Find the password in an address, whatever it holds that should have been escaped."""

import re
from collections.abc import Iterator

from mihenk.secrets.literals import within, without_placeholders
from mihenk.secrets.names import Strength
from mihenk.secrets.values import Span

_SLASHES = r":(?://|\\/\\/)"
# A user may be an email address, or a variable with a default.
_USER = r"""(?:\{[^\s{}]{0,80}+\}|[^\s/\\:?'"`\[]){0,100}+"""
# A quote ends the address, unless it stands in a word or in a template's braces.
_REST = rf"""(?:\{{[^\s{{}}@]{{0,80}}+\}}|(?<=\w)['"](?=\w)|(?!{_SLASHES})[^\s'"]){{1,4000}}+"""
_ADDRESS = rf"{_SLASHES}({_USER}):({_REST})"
# As a shell takes it. Code that joins strings has an operator after the quote.
_QUOTED = rf"""{_SLASHES}{_USER}:(['"])(?![+.,&|~%])([^\s'"]{{1,200}}+)\1@"""
_ENCODED = r"(?i)%3A%2F%2F(?:[\w.-]|%2540){0,100}+%3A((?:(?!%40|%2F)[\w.~%!*-]){1,200}+)%40"
_BEFORE_HOST = r"""@(?=[\w\[{$%#<(/]|['"]|$)"""
_WITHOUT_SCHEME = (
    r"""(?<![\w.:])(?<!\w-)(?!mailto:|sip:|jdbc:)\w[\w.-]{0,60}+:(?!//)([^\s'"@]{1,200}+)"""
    r"@(?!sha\d)[\w.-]{1,200}+:\d{2,5}\b"
)
_PARAMETER = r"[?#&;,][\w.-]{1,40}+="
_PORT = r"(\d{1,5}+|[$#]?\{[^{}]*+\}+|\$\w++|%[sdv])(?:\\?/|[?#&;,)\]>])"
_WEB = r"(?i)(?:http|ws)s?$"


def spans(text: str) -> Iterator[Span]:
    for address in re.finditer(_WITHOUT_SCHEME, text):
        yield from within(text, *address.span(1), Strength.SURE)
    for start, end in passwords(text):
        if re.search(r"[^\W_]", without_placeholders(text[start:end])):
            yield start, end
        else:  # a variable, which may have a default or only look like one
            yield from within(text, start, end, Strength.SURE)


def passwords(text: str) -> Iterator[Span]:
    yield from (address.span(2) for address in re.finditer(_QUOTED, text))
    yield from (address.span(1) for address in re.finditer(_ENCODED, text))
    for address in re.finditer(_ADDRESS, text):
        user, rest = address.groups()
        if length := _length_of_password(rest):
            is_web = bool(re.search(_WEB, text[max(0, address.start() - 5) : address.start()]))
            if not _is_host_and_port(user, rest[:length], is_web=is_web):
                yield address.start(2), address.start(2) + length


def _length_of_password(rest: str) -> int:
    """Up to the `@` before the host. Another may be in the password, the path or the query."""
    length = 0
    for sign in re.finditer(_BEFORE_HOST, rest):
        between = rest[length + 1 : sign.start()]
        if length and (re.search(_PARAMETER, between) or _has_host(between)):
            break
        length = sign.start()
    return length


def _has_host(text: str) -> bool:
    return bool(re.match(r"(?:[\w.-]+\.[a-z\d]+|localhost|[\w.-]+:\d+|\$?\{.*?\})\\?/", text))


def _is_host_and_port(user: str, password: str, *, is_web: bool) -> bool:
    """As in `http://localhost:3000/users/me@corp.io`, where the `@` belongs to the path."""
    if user.startswith("git@"):  # a port or a path follows, and a revision after the next `@`
        return True
    port = re.match(_PORT, password)
    if port is None:
        return False
    is_number = port[1].isdigit()
    if is_number and int(port[1]) > 65535:
        return False
    if user == "localhost" or password.endswith("/") or re.search(_PARAMETER, password):
        return True
    is_usual = not is_number or int(port[1]) in (80, 443) or int(port[1]) >= 1024
    return is_usual and (not is_number or (is_web and bool(re.search(r"[.{$%]", user))))
