"""Decide about a value without quotes, which is data in YAML or a shell but a variable in code."""

import re
from collections.abc import Iterator

from mihenk.secrets import lines
from mihenk.secrets.literals import PROSE, SCHEME, TYPES, within
from mihenk.secrets.names import Strength, strength_of, word_set
from mihenk.secrets.values import Span, is_like_password, is_random

_KEYWORDS = TYPES | word_set("new await return raise throw self this not lambda yield typeof async")
_PLACEHOLDER = r"\$?\{\{[^{}\n]{0,150}\}\}|\$\{[^{}\n]{0,150}\}"
_INNER_QUOTE = r"""(?<=\w\w)["'](?=\w{1,40}+[^"'=:])"""
_WORD = rf"""(?:{_PLACEHOLDER}|{_INNER_QUOTE}|\\[^nrt"'\s]|[^\s"'`\\\x1b])"""
_NEXT_PARAMETER = r"[&;,][\w.%\[\]-]+[=:]|;[A-Z][a-z]+$|&amp;|%26|</|/>"
_CHAIN = r"[&*!@:$-]{0,2}[A-Za-z_$][\w$]*+(?:(?:[?!&]?\.|->|::)[A-Za-z_$][\w$]*+)*+[?!]?"
_OPENS_LINE = (
    rf"(?:[\w./-]+[:-](?=\d))?{lines.MARGIN}"
    r"(?:(?:#|//|export|ENV|ARG|set|SET)[ \t]*)?[\"']?"
)
_TYPE = r"(?:[A-Z]+[a-z]+\d*)*(?:Str|String|Type|Bytes|Buffer|Array|Field|Input|Config|Options|Ref)"


def word_at(text: str, position: int, *, is_parameter: bool = True) -> str:
    """The unquoted value here, less the syntax that closes it."""
    match = re.compile(rf"{_WORD}{{1,400}}+").match(text, position)
    word = match[0] if match else ""
    if is_parameter:
        word = re.split(_NEXT_PARAMETER, word, maxsplit=1)[0]
    while word and (word[-1] in ",;.:" or _closes_nothing(word)):
        word = word[:-1]
    return word


def _closes_nothing(word: str) -> bool:
    opener = {")": "(", "]": "[", "}": "{"}.get(word[-1])
    return bool(opener and word.count(opener) < word.count(word[-1]))


def within_word(text: str, start: int, word: str, strength: Strength) -> Iterator[Span]:
    """A long word is judged by its start, and masked to its end."""
    for first, last in within(text, start, start + len(word), strength):
        more = re.compile(rf"{_WORD}++").match(text, last) if last - start > 390 else None
        yield first, more.end() if more else last


def after_separator(
    text: str, lead: str, name: str, separator: str, position: int, strength: Strength
) -> Iterator[Span]:
    """What to mask at a position that follows `lead`, a name and a separator such as ` = `."""
    if scheme := re.compile(rf"{SCHEME} (?=[^\s=|])").match(text, position):
        word = word_at(text, scheme.end())
        if word.lower() not in PROSE and ("auth" in name.lower() or is_like_password(word)):
            yield from within_word(text, scheme.end(), word, strength)
        return
    opening = re.fullmatch(_OPENS_LINE, lead.rpartition("\\n")[2])
    # With a line to itself, a password may hold any punctuation.
    word = word_at(text, position, is_parameter=not (opening and strength is Strength.SURE))
    if "cookie" in name.lower() and re.match(r"[\w-]+=[^=]", word):
        return
    end = position + len(word)
    rest = text[end : end + 400].partition("\n")[0].rstrip()
    if not word or word.lower() in _KEYWORDS or _is_expression(word, rest):
        return
    rest = re.split(r"\s(?:#|//|\\$)|\\[rn]", rest)[0].rstrip()
    is_setting = bool(opening) and not _is_last_argument(text, end) and _is_setting(name, separator)
    if is_setting and not rest:
        is_data = _is_data(lead, name, separator, word) or _is_in_section(text, position)
    elif is_setting and _is_phrase(word + rest, name, separator):
        is_data, word = True, word + rest
    else:
        is_data = _is_parameter(lead, name, separator, word, rest)
    if is_data and strength is Strength.SURE:
        yield from within_word(text, position, word, strength)
    elif is_random(word) or not is_variable(word):
        yield from within_word(text, position, word, strength.capped)


def is_variable(word: str) -> bool:
    """Whether it reads as a name in code, such as `form.password` or `token2`, unlike `hunter2`."""
    if not re.fullmatch(_CHAIN, word):
        return False
    digits = sum(map(str.isdigit, word))
    is_qualified = bool(re.search(r"[.>]|::|^[$@]|^[a-z_]+_[a-z_\d]+$", word))
    return not digits or (digits < 2 and bool(strength_of(word))) or (is_qualified and digits < 4)


def _is_expression(word: str, rest: str) -> bool:
    # In code, no letter follows a closing brace.
    if word.startswith("${") or re.fullmatch(r"\w+\{\w*\}\w+", word):
        return False
    if is_random(word) and not re.match(rf"{_CHAIN}[(\[](?:[a-z_.]*[)\],]|$)", word):
        return False
    head = re.match(_CHAIN, word)
    if not head:
        is_alias_or_tag = re.fullmatch(r"[*&!]{1,2}[A-Za-z_.-]+|\[masked.*", word)
        return bool(
            is_alias_or_tag or re.match(r"[(\[{<|`=>]|/[\^\[(\\*/]|\$\(|[\d.]+[*/+)]|\.\w", word)
        )
    tail = word[head.end() :] + rest
    if re.match(r"[(\[<{](?:.*[)\]>}]|.*[(\[{,]$|$)|[)\]][.,;)\]]", tail):
        return True
    return bool(re.match(r" (?:[-+*/%|&?<>=!:]{1,3}|if|or|and|as|in|unless)(?: |$)", tail))


def _is_setting(name: str, separator: str) -> bool:
    return separator.strip() in ("=", ":", "?=", ":=") and not name.startswith(("self.", "this."))


def _is_last_argument(text: str, end: int) -> bool:
    """The last of a call or an object that is spread over lines has no comma after it."""
    return bool(re.compile(rf"[ \t]*{lines.BREAK}[)}}\]]").match(text, end))


def _is_data(lead: str, name: str, separator: str, word: str) -> bool:
    """For a value that has its line to itself."""
    if not re.fullmatch(_CHAIN, word) or (separator == "=" and (name.isupper() or "." in name)):
        return not word.startswith(("os.", "process.env", "settings."))
    if re.search(r"^[@:*&!]|\.|->|::", word):
        return not is_variable(word)
    if separator == "=":
        return word.lower() not in name.lower()
    if separator.strip() == ":":
        is_type = re.fullmatch(_TYPE, word) or (word[0].isupper() and strength_of(word))
        return not (is_type and word.isalpha())
    # `password = existing` is as likely in a function as `password = swordfish` is in settings.
    is_one_word = word.isalpha() and word.islower() and len(word) > 7 and not strength_of(word)
    return is_one_word and not re.search(r"(?<!\d)\t$|  $", lead)


def _is_in_section(text: str, position: int) -> bool:
    """Whether an INI file's heading stands above."""
    above = text[max(0, position - 1000) : position]
    return bool(re.search(rf'(?m)^{lines.MARGIN}(?<!  )\[[\w .:"-]+\]\r?$', above))


def _is_phrase(value: str, name: str, separator: str) -> bool:
    """Whether several words are one password, and neither code nor a description."""
    if separator == "=" and name.isupper():  # a command follows
        return False
    words = value.split()
    return (
        len(words) > 1
        and bool(re.fullmatch(r"[a-z][\w !@-]*", value) or is_like_password(words[0]))
        and not PROSE.intersection(words)
        and not re.search(r"[=(]|[,;]$", value)
        and bool(re.search("(?i)pass|secret|^value$", name))
    )


def _is_parameter(lead: str, name: str, separator: str, word: str, rest: str) -> bool:
    """Whether it is a part of a command, an address, a connection string or a header."""
    if separator == ": ":
        return "-" in name and lead.endswith(("'", '"')) and rest[:1] == lead[-1]
    if separator != "=" or word.lower() == name.lower():
        return False
    if lead.endswith(("?", "&", ";")) or name.startswith("-") or re.search(r"\d,$|--set $", lead):
        return True
    is_argument = rest.startswith((",", ")")) or re.fullmatch(rf".*[(,] ?|{lines.MARGIN}", lead)
    return not (is_argument or "." in name) or (name.isupper() and not rest.startswith((",", ")")))
