"""Find the password in an address, whatever it holds that should have been escaped.

What stands between `user:` and `@host` is a password, unless it is plainly something else.
"""

import re
from collections.abc import Iterator

from mihenk.secrets.literals import within, without_placeholders
from mihenk.secrets.names import Strength, strength_of
from mihenk.secrets.values import Span

_SLASHES = r"(?://|\\/\\/)"
# A user may be an email address, or a variable with a default.
_USER = r"""(?:\{[^\s{}]{0,80}+\}|[^\s/\\:?'"`\[]){0,100}+"""
# A quote ends the address, unless it stands in a word or in a template's braces.
_SIGN = rf"""(?:\{{[^\s{{}}@]{{0,80}}+\}}|(?<=\w)['"](?=\w)|(?!:{_SLASHES})[^\s'"@])"""
_WORDS = rf"{_SIGN}{{1,100}}+(?: {{1,3}}+{_SIGN}{{1,100}}+){{1,15}}+(?=@[\w\[{{$])"
# After a space or at the start of a line, slashes more often begin a comment: `//go:embed a@b`.
_COMMENT = rf"(?<![^\s+-])//[\w-]++:{_WORDS}"
_ADDRESS = rf"(?<!\w)(?!{_COMMENT}){_SLASHES}({_USER}):((?:{_WORDS})?(?:{_SIGN}|@){{1,4000}}+)"
# As a shell takes it. Code that joins strings has an operator after the quote.
_QUOTED = rf"""{_SLASHES}{_USER}:(['"])(?![\s+.,&|~%])([^\r\n'"]{{1,200}}+)\1@"""
_ENCODED = r"(?i)%3A%2F%2F(?:[\w.-]|%2540){0,100}+%3A((?:(?!%40|%2F)[\w.~%!*+-]){1,200}+)%40"
_BEFORE_HOST = r"""@(?=[\w\[{$%#<(/]|['"]|$)"""
# After these come a person or a package, and after the `@` their domain or version.
_NO_USER = (
    r"(?i:mailto|sips?|xmpp|acct|e?mail|from|to|cc|author|contact|group|serviceaccount"
    r"|jdbc|npm|jsr|pkg|github|patch|workspace):"
)
_VERSION = r"sha\d|v?\d++(?!(?:\.\d++){3}|\.?[a-z-]{2})"
_CSS_RULE = r"[};]@(?:media|keyframes|font-face|supports|import|layer|container)[ ({\"']"
# As in `x[i:j]@w`.
_IN_BRACKETS = r"(?<=[(\[])[^\s@)\]]{1,100}+[)\]]"
_WITHOUT_SLASHES = (
    rf"(?<![\w.:/@%])(?<!\w-)(?=\w[\w.-]{{0,60}}+:)(?!{_NO_USER}|{_IN_BRACKETS})\w[\w.-]{{0,60}}+:(?![:/]|\\/)"
    rf"((?:{_WORDS}(?=@[\w.-]++:\d)|{_SIGN}{{1,200}}+)@(?:{_SIGN}|@){{1,400}}+)"
)
_PARAMETER = r"[?#&;,][\w.-]{1,40}+="
_PORT = r"(\d{1,5}+|[$#]?\{[^{}]*+\}+|\$\w++|%[sdv])(?:\\?/|[ ?#&;,)\]>`])"
_LOCAL_HOST = r"localhost|\d+(?:\.\d+){3}"
_PLAIN_NAME = r"[a-z_]+|[A-Z_]+|\d"


def spans(text: str) -> Iterator[Span]:
    for address in re.finditer(_WITHOUT_SLASHES, text):
        start, length = address.start(1), _length_of_password(address[1])
        is_css = re.compile(_CSS_RULE).match(text, start + length - 1)
        if length and not (is_css or re.match(_VERSION, address[1][length + 1 :])):
            yield from _unless_variable(text, start, start + length)
    for start, end in passwords(text):
        yield from _unless_variable(text, start, end)


def passwords(text: str) -> Iterator[Span]:
    yield from (address.span(2) for address in re.finditer(_QUOTED, text))
    yield from (address.span(1) for address in re.finditer(_ENCODED, text))
    for address in re.finditer(_ADDRESS, text):
        user, rest = address.groups()
        if (length := _length_of_password(rest)) and not _is_host_and_port(user, rest, length):
            yield address.start(2), address.start(2) + length


def _unless_variable(text: str, start: int, end: int) -> Iterator[Span]:
    """`{password}` and `${DB}` are variables. `{Xy7}` only looks like one."""
    value = text[start:end]
    names = re.findall(r"\w+", value)
    is_named = any(map(strength_of, names)) or all(re.fullmatch(_PLAIN_NAME, n) for n in names)
    if re.search(r"[^\W_]", without_placeholders(value)) or not (is_named or "${" in value):
        yield start, end
    else:  # it may have a default
        yield from within(text, start, end, Strength.SURE)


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


def _is_host_and_port(user: str, rest: str, at: int) -> bool:
    """As in `http://localhost:3000/users/me@corp.io`, where the `@` belongs to the path."""
    if user.startswith("git@"):  # a port or a path follows, and a revision after the next `@`
        return True
    if re.match(r"@sha\d+:", rest[at:]):  # an image's tag and digest
        return True
    port = re.match(_PORT, rest[:at])
    if port is None:
        return False
    is_in_path = rest[at - 1] == "/" or re.match(_VERSION, rest[at + 1 :])
    is_in_query = re.search(_PARAMETER, rest[:at])
    return bool(
        re.fullmatch(_LOCAL_HOST, user) or is_in_path or is_in_query or not port[1].isdigit()
    )
