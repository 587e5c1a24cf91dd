"""Find private keys that lack the form of a whole PEM block."""

import base64
import re
from collections.abc import Iterable, Iterator

from mihenk.secrets.formats import Secret
from mihenk.secrets.lines import BREAK
from mihenk.secrets.values import Span

_LETTER = "[A-Za-z0-9+/]"
_RUN = rf"(?<!{_LETTER}){_LETTER}{{40,}}+={{0,2}}"
# "PRIVATE KEY" in base64, at its three alignments, and the start of an OpenSSH key.
_ENCODED = ("UFJJVkFURSBLRV", "BSSVZBVEUgS0VZ", "QUklWQVRFIEtFW", "b3BlbnNzaC1rZXktdjE")
_TO_NEXT_LINE = rf"""(?:(?:\\r)?\\n)?["']?[ +,.\\]{{0,3}}{BREAK}(?:b?["'])?(?:\\n)?|(?:\\r)?\\n"""
_NEXT_LINE = rf"(?:{_TO_NEXT_LINE})({_LETTER}++={{0,2}})(?![\"'] *:)(?=[\"'\\\r\n]|\Z)"
_JUST_ABOVE = r"\W[\W\dn]*$"
_PUBLIC = r"(?:BEGIN [A-Z ]*(?:CERTIFICATE|PUBLIC KEY|SIGNATURE)[A-Z ]*-----|Public-Lines: \d+)"
_PRIVATE = r"(?:Private-Lines: \d+|BEGIN [A-Z\d ]*PRIVATE KEY(?: BLOCK)?[ -]+)"
_OF_JWK = r"""(?<![\w-])(?:d|p|q|dp|dq|qi|k)\\?["']? *(?::|=>?) *\\?["']([\w+/-]{16,}+=*)"""
_MORE_OF_JWK = rf"""(?:{_TO_NEXT_LINE})([\w-]++)(?!["']? *:)(?=["'\r\n])"""


def spans(text: str, found: Iterable[Secret]) -> Iterator[Span]:
    for secret in found:
        if secret.kind == "private key" and not text.startswith("-----END", secret.end):
            yield from _last_line(text, secret.end)
    yield from _blocks(text)
    if "kty" in text:
        for first in re.finditer(_OF_JWK, text):
            part: re.Match[str] | None = first
            while part:
                yield part.span(1)
                part = re.compile(_MORE_OF_JWK).match(text, part.end())


def _last_line(text: str, position: int) -> Iterator[Span]:
    """It is too short to be told from a word, except by following a key that has no END line."""
    if text[position - 1] == "=":
        return
    if match := re.compile(_NEXT_LINE).match(text, position):
        if len(match[1]) > 3:
            yield match.span(1)
        return
    following = "\n".join(text[position : position + 200].split("\n")[:2])
    for word in re.finditer(rf"(?<!\\){_LETTER}{{2,}}+(?:==?(?![\w\"']\w))?", following):
        if len(word[0]) % 4 == 0 and re.search(r"=|[a-z]\d|\d[A-Za-z]|[a-z][A-Z]{2}", word[0]):
            yield position + word.start(), position + word.end()
            return


def _blocks(text: str) -> Iterator[Span]:
    """Base64 that is a key, or that is wrapped like one: a diff may show only a key's middle."""
    position = 0
    while run := re.compile(_RUN).search(text, position):
        rows, position = [run.span()], run.end()
        while text[position - 1] != "=" and (row := re.compile(_NEXT_LINE).match(text, position)):
            rows.append(row.span(1))
            position = row.end()
            if len(row[1]) < 40:
                break
        above = text[max(0, run.start() - 100) : run.start()]
        is_wrapped = _is_wrapped(text, rows) and not re.search(_PUBLIC + _JUST_ABOVE, above)
        if is_wrapped or _is_key(run[0]) or re.search(_PRIVATE + _JUST_ABOVE, above):
            yield from rows


def _is_wrapped(text: str, rows: list[Span]) -> bool:
    first, end = text[slice(*rows[0])], rows[-1][1]
    if len(rows) < 2 or not 56 <= len(first) <= 80:
        return False
    is_mixed = min(sum(map(str.isupper, first)), sum(map(str.islower, first))) > 12
    return is_mixed and (rows[1][1] - rows[1][0] >= 40 or "PRIVATE" in text[end : end + 80])


def _is_key(run: str) -> bool:
    if any(part in run for part in _ENCODED):
        return True
    # In DER, a private key is a sequence that starts with its version. A certificate is not.
    start = base64.b64decode(run.removeprefix("+")[:12])
    return bool(re.match(rb"(?s)\x30(?:[\x20-\x7f]|\x81.|\x82..)\x02\x01[\x00\x01\x03]", start))
