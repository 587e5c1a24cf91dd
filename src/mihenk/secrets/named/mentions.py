"""Find a value near a name that has no separator: a flag, a call, an argument or a sentence."""

import re
from collections.abc import Iterator

from mihenk.secrets.lines import BREAK, MARGIN
from mihenk.secrets.literals import PROSE, QUOTE, literal_at, within
from mihenk.secrets.named import bare
from mihenk.secrets.named.reader import Reader
from mihenk.secrets.names import Strength
from mihenk.secrets.values import Span, is_like_password, is_random

_GAP = rf"[ \t]++(?:\\{BREAK})?"
# A command may also be a list of strings, or a list in YAML.
_GAP_AFTER_FLAG = rf"""{_GAP}|["'], ?(?:{BREAK})?|{BREAK}(?<=- )"""
_DEFINES = r"\b(?:ENV|ARG|def|define|(?i:setenv)|setx|set -\w+|config(?:ure)? set|\w+_header) $"
_CALL_WITH_NAME = (
    r"(?i)(?:env\w*|get\w*|fetch|config|set\w*|put\w*|add\w*|define|header|append|flag\.string)"
    r"\( ?\W{1,3}$"
)
_COMPARED = r"""(["'])([^\s"']{6,})\1(?: ?[=!]==? ?|\.equals\()$"""
_FILLER = r"(?:(?:is|was|to|set|now|[|](?= \S+ +[|](?! \w+ \}\}))):? +){1,3}"


def mentioned(reader: Reader, lead: str, name: str, end: int, strength: Strength) -> Iterator[Span]:
    if call := reader.match(r"\( ?", end):
        # `secret("name")` looks one up.
        sets = re.search(r"(?:^|\.)(?:[sS]et|[wW]ith|(?!secret)[a-z]*$)", name)
        takes_user = re.search("(?i)basic_?auth|username", name)
        own = strength if sets and not takes_user else strength.weaker
        yield from reader.strings(call.end(), own)
    else:
        yield from _after_gap(reader, lead, name, end, strength)
    pair = reader.match(rf"{QUOTE}(?:, ?|\) \{{ )", end)
    if pair and re.search(_CALL_WITH_NAME, lead[-40:]):
        yield from reader.strings(pair.end(), strength)
    closing = reader.match(QUOTE, end)
    yield from reader.nearby(closing.end() if closing else end, strength)
    if lead.endswith(("= ", "=", "(")) and (compared := re.search(_COMPARED, lead)):
        offset = end - len(name) - len(lead)
        first, last = compared.span(2)
        yield from within(reader.text, offset + first, offset + last, strength.weaker)


def _after_gap(
    reader: Reader, lead: str, name: str, end: int, strength: Strength
) -> Iterator[Span]:
    is_flag = name.startswith("-") and not re.match(r"--?(?:no|ask|with|show|use)-", name)
    if not (gap := reader.match(_GAP_AFTER_FLAG if is_flag else _GAP, end)):
        return
    is_directive = name in ("requirepass", "masterauth") or re.search(_DEFINES, lead[-30:])
    takes_value = bool(is_flag or is_directive)
    if literal_at(reader.text, gap.end()):
        is_quoted_name = reader.text[gap.end()] == "`"
        is_direct = takes_value or (
            not is_quoted_name and (name.isupper() or _is_command(lead, name))
        )
        yield from reader.strings(gap.end(), strength if is_direct else strength.weaker)
    elif "," not in gap[0] and not re.match("[A-Z][a-z]+[A-Z]", name):  # a variable follows a type
        yield from _word(reader, gap.end(), strength, takes_value)


def _is_command(lead: str, name: str) -> bool:
    """Whether the name is a word of a build script or of SQL, and not of a sentence."""
    opens_line = name != "secret" and re.fullmatch(MARGIN, lead)
    return bool(opens_line or re.search(r"(?i)(?:create|alter) (?:role|user) ", lead))


def _word(reader: Reader, position: int, strength: Strength, is_value: bool) -> Iterator[Span]:
    if filler := reader.match(_FILLER, position):
        position, is_value = filler.end(), False
    word = bare.word_at(reader.text, position)
    if re.match(r"[-\[(<|&>]|\w+=[^=]|[0-9a-f]{16}$", word) and not (is_value and word.isalnum()):
        return  # another flag, or a fingerprint after the name of the `secret` rule
    if is_value and word.lower() not in PROSE and not (word.isupper() and word.isalpha()):
        yield from bare.within_word(reader.text, position, word, strength)
    elif is_random(word) and not re.search(r"[(\[]|^[\w-]+[./]\w+[./]", word):
        yield from bare.within_word(reader.text, position, word, Strength.FAINT)
    elif is_like_password(word) and re.fullmatch(r"[A-Za-z]++(?:\d|[!@#$%]\w)[\w!@#$%]*", word):
        yield from bare.within_word(reader.text, position, word, strength.weaker)
