"""Read a string literal in any language, and decide which part of a value to mask."""

import re
from collections.abc import Iterator

from mihenk.secrets.names import Strength, strength_of, word_set, words_of
from mihenk.secrets.values import Span, is_like_password, is_random, is_secret

PREFIX = r"(?:[bBrRuUfFLNE]{1,2}|u8|[@$]{1,2}|r\#)?"
QUOTE = r"""(?:\\{0,7}+["'`]|&quot;|&\#34;)"""
_LITERAL = r"""
    (?: (?P<triple>"{3}|'{3}) (?P<a>[^\r\n]*?) (?:(?P=triple)|(?=\r|\n|\Z))
      | (?P<escaped>\\{1,7}+["']|&quot;|&\#34;) (?P<b>[^\r\n]*?) (?<!\\)(?P=escaped)
      | (?P<plain>["'`]) (?P<c>(?:\\.|(?P=plain){2}(?=\w)|(?!(?P=plain))[^\r\n])*+) (?P=plain)? )
"""
SCHEME = r"(?i:Bearer|Basic|Token|Bot|Digest|Negotiate|NTLM|OAuth|Api-?Key|Key|JWT|SSWS|DPoP)"
_PLACEHOLDER = (
    r"\$?\{\{[^{}]{0,150}\}\}|[$#%]\{[^{}]{0,150}\}|[$#]\{[\w.]+(?:[(\[][^{}]*)?$|\{\}"
    r"|\{[\w$][^{}]{0,150}\}|[$\\]\([\w./-]+(?:\)|[ (][^)]{0,150}\)?)"
    r"|<%.{0,150}?%>|<[A-Za-z][\w .-]{0,60}>|%\(\w+\)s|(?<!\w)%[sdvq](?!\w)|%[A-Z_]{3,}%|%env\(.*"
    r"|(?<![A-Za-z0-9])\$(?:[A-Z_][A-Z0-9_]*+|[A-Za-z_:]++\d?|\d)(?![\w!$@#])|^@[\w.]+@$|^__\w+__$"
)
_DEFAULT = r"\$\{[\w.-]{1,80}+(?::[-=]?|=)(?![?+])([^{}]{1,200}+)\}"
_BRACES_IN_A_WORD = r"[^\W_]\{[^{}]*+\}|(?<![$#%{])\{[^{}]*+\}[^\W_]"
# A regular expression, or a selector.
_PATTERN = r"\(\?[:!=P]|\(\?[aimsx]+\)|\[\^?(?:a-z|A-Z|0-9|\\[sdw])|\\[sdw][*+]|^\w*\[[a-z-]+=.*\]$"
# A rule of validation, a version, or a pointer into a secret store.
_NO_VALUE = (
    r"[a-z_]+(?::[\w,.]+)?(?:\|[a-z_]+(?::[\w,.]+)?)+$|[\^~<>=v]{0,2}\d+\.\d+(?:\.[\dx*]+|$)"
    r"|(?:env|file|vault|secretsmanager|workspace|npm):[^\d]*$|@string/|[x*.•]+$"
)
TYPES = word_set("""str string bytes byte char text varchar bool boolean int integer number float
    any unknown object function symbol void hashed bearer basic hex utf-8 utf8 ascii latin-1
    binary base64 base64url""")
_COMPLAINTS = word_set("must should can cannot not please enter invalid required missing wrong")
PROSE = _COMPLAINTS | word_set("""the a an of to for is are was be if or and in with that this your
    you it by from has""")
_NAME_WORDS = word_set("""password passwd pass pwd secret token key api apikey access refresh client
    auth authorization id x private current confirm confirmation reset type code credentials""")


def literal_at(text: str, position: int) -> tuple[int, int, int] | None:
    """Where the content of the string here starts and ends, and where the string ends."""
    match = re.compile(f"(?x){PREFIX}{_LITERAL}").match(text, position)
    return (*match.span(match.lastgroup or 0), match.end()) if match else None


def within(text: str, start: int, end: int, strength: Strength) -> Iterator[Span]:
    """What to mask of a literal value: all, a part, or nothing."""
    value = text[start : min(end, start + 400)]
    if scheme := re.match(rf"{SCHEME} +(?=\S*$|\w+=|[$#]?\{{)", value):
        start, value = start + scheme.end(), value[scheme.end() :]
    if strength and value.startswith("http"):  # a webhook's address is its own password
        parts = re.finditer(r"(?<=[^/]/)[\w-]{20,}+", value)
        yield from ((start + at.start(), start + at.end()) for at in parts if is_random(at[0]))
    if not (is_secret(value, strength) or "${" in value) or re.search(_PATTERN, value):
        return
    if re.search(_PLACEHOLDER, value):
        for default in re.finditer(_DEFAULT, value):
            yield from within(text, start + default.start(1), start + default.end(1), strength)
        if _holds_more_than_placeholders(value, strength):
            yield start, end
    elif is_random(value) or not _is_description(value):
        yield start, end


def is_reference(value: str) -> bool:
    return bool(re.search(_PLACEHOLDER, value)) and not _holds_more_than_placeholders(
        value, Strength.SURE
    )


def without_placeholders(value: str) -> str:
    return re.sub(_PLACEHOLDER, " ", value)


def _holds_more_than_placeholders(value: str, strength: Strength) -> bool:
    if is_random(value) and not re.search(r"\{[ {]|[$#][{(][\w.]{3}|\{[a-z_]{4}", value):
        return True
    # Braces in the middle of a word are more likely a password's own than a template's.
    if strength is Strength.SURE and " " not in value and re.search(_BRACES_IN_A_WORD, value):
        return True
    parts = without_placeholders(value).split()
    return any(is_secret(part, strength.capped) and not re.search("^/|=..", part) for part in parts)


def _is_description(value: str) -> bool:
    """Whether it is a label, a message or the name of something."""
    if value.lower() in TYPES or value.endswith(" ") or re.match(_NO_VALUE, value):
        return True
    words = words_of(value)
    if " " in value.strip():
        return _is_message(value, words)
    if not strength_of(value):
        return False
    # A variable, a flag or a class.
    if re.fullmatch(r"[A-Z]+(?:_[A-Z][A-Z\d]*)+|--[a-z-]+|(?:[a-z_]+\.){2,}[A-Z]\w+", value):
        return True
    return bool(re.fullmatch(r"[A-Za-z_.-]+", value)) and _NAME_WORDS.issuperset(words)


def _is_message(value: str, words: list[str]) -> bool:
    """As against a passphrase, such as "this is my secret" or "Correct horse battery staple"."""
    if any(map(is_like_password, value.split())):
        return False
    is_sentence = value[0].isupper() and (PROSE.intersection(words) or strength_of(value))
    return bool(is_sentence or _COMPLAINTS.intersection(words) or value.rstrip()[-1] in ".:?")
