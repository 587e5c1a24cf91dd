"""Find a value that is given to a name: after a separator, in a block, or in an XML element."""

import re
from collections.abc import Iterator
from itertools import islice

from mihenk.secrets import lines
from mihenk.secrets.lines import BREAK
from mihenk.secrets.literals import PREFIX, QUOTE, literal_at, within
from mihenk.secrets.named import bare, maps
from mihenk.secrets.named.reader import Reader
from mihenk.secrets.names import Strength, words_of
from mihenk.secrets.values import Span

_TYPE = r"(?:[\w.&*|?]|'static|\[[\w ,.|\[\]]{0,40}\]|<[\w ,.<>]{0,40}>|[ ](?![ =]))"
SEPARATOR = rf"""(?x) (?P<close>{QUOTE}?\]?|\*\*)
    (?P<type> \??:[ ]?{_TYPE}{{1,60}}+(?=[ ]=\s|={QUOTE}\w)  # password: str =
      | [ ]++(?:As[ ])?(?i:string|\[\]byte|n?varchar\(\w+\)|text)(?=[ ]*=)  # password string =
      | \[\w{{0,20}}\](?=[ ]*=) | [ ]\{{[ ]get;[\w ;]{{0,30}}\}} )?
    (?P<separator>[ \t]*+(?:[=!]==?|=>|:=|(?:\|\||\?\??|\+)?=|<-|%3D|:(?!:)(?:\*\*)?)[ \t]*+)
    (?:(?:&[\w-]+|!!\w+)[ ](?=[^\s=]))?  # an anchor or a tag of YAML
"""
_BEFORE_STRING = rf"(?:(?P<list>[(\[{{]|\[\]string\{{) ?)?(?:\\?{BREAK})?(?={PREFIX}{QUOTE})"
_BEFORE_BLOCK = r"([|>][-+\d]{0,2}|<<[-~<]?\W?\w+\W?|)[ \t]*+(?:(?<=\s)#.*)?\r?(?=\n)"
_IN_ELEMENT = (
    rf"""{QUOTE}?(?: [\w:]+="[^"\n]{{0,200}}"){{0,4}}>(?:<!\[CDATA\[)?(?:{BREAK})?"""
    rf"([^<\n]{{1,8000}}?)(?:\]\]>)?(?:{BREAK})?</"
)
_VALUE_KEY = r"(?i:(?:parameter|default)?_?value|default|content)"
_ABOUT_VALUE = r"(?i:type|description|sensitive|required|noecho) *[=:]"
_VALUE_AFTER = (
    rf"""(?:(?:" \{{)?{BREAK}{_ABOUT_VALUE}[^\n]{{0,200}}){{0,3}}"""
    rf"""{QUOTE}?(?:</\w+>|[,>]| \{{)?(?: \w+="[^"\n]{{0,80}}"){{0,3}}[ \t]*+(?:{BREAK})?"""
    rf"""(?:{QUOTE}|<|android:)?(?:{_VALUE_KEY}|(?<=<)string)(?=[ \\"']*[:=>])"""
)
_VALUE_BEFORE = rf"""(?:- |\{{\s*|<\w+ )"?(value)\b[^\n]*?(?:{BREAK})?"?(?:name|key)\W{{1,4}}$"""


def assigned(
    reader: Reader, lead: str, name: str, match: re.Match[str], strength: Strength
) -> Iterator[Span]:
    """`match` is the separator after the name, and `lead` what stands before it in its line."""
    text, position, separator = reader.text, match.end(), match["separator"]
    if separator.strip() == ":" and _is_other_colon(lead, name, match):
        return
    if separator.strip() != ":" or match["close"] or re.search(r"(?:^|[-+{,|\d])\s*$", lead):
        yield from maps.in_map(reader, name, position, strength)
    is_unpacked = separator == " = " and re.fullmatch(rf"{lines.MARGIN}[\w.$]+, ", lead)
    if is_unpacked and (first := reader.match(r"[(\[]?[^,(\n]{1,80}, (?=[\"'])", position)):
        yield from reader.strings(first.end(), strength)
    elif lead.endswith("${"):  # a default, as in ${PASSWORD:-...}
        if default := reader.match(r"(?![?+])[-=]?([^{}\n]{1,200})\}", position):
            yield from within(text, *default.span(1), strength)
    elif opening := reader.match(_BEFORE_STRING, position):
        is_arm = lead.endswith("::") and "=>" in separator  # of a `match`
        holds_words = opening["list"] == "[" or is_arm or _spells(name, reader, opening.end())
        yield from _in_strings(reader, opening, strength.capped if holds_words else strength)
    elif block := reader.match(_BEFORE_BLOCK, position):
        yield from _below(reader, block, separator, strength)
    else:
        strength = strength.capped if separator == ":" else strength
        if not match["type"]:  # only code declares types
            yield from bare.after_separator(text, lead, name, separator, position, strength)
        yield from reader.nearby(position, strength)


def labelled(reader: Reader, start: int, end: int, strength: Strength) -> Iterator[Span]:
    """The value beside a name that is itself a value: `name: X` and `value: Y`."""
    text = reader.text
    yield from in_element(reader, end, strength)
    above = text[max(0, start - 400) : start]
    opens_entry = re.search(r"(?:- |[{}]\s*)\W?name\W+$", above[-40:])
    if "value" in above and not opens_entry and (earlier := re.search(_VALUE_BEFORE, above)):
        yield from _after_key(reader, start - len(above) + earlier.end(1), strength)
    for _ in range(2):  # a diff shows the old value and the new
        if not (key := reader.match(_VALUE_AFTER, end)):
            return
        yield from _after_key(reader, key.end(), strength)
        end = key.end() + len(text[key.end() : key.end() + 400].partition("\n")[0])


def in_element(reader: Reader, position: int, strength: Strength) -> Iterator[Span]:
    if match := reader.match(_IN_ELEMENT, position):
        yield from within(reader.text, *match.span(1), strength)


def _after_key(reader: Reader, position: int, strength: Strength) -> Iterator[Span]:
    if match := reader.match(SEPARATOR, position):
        return assigned(reader, "", "value", match, strength)
    return in_element(reader, position, strength)


def _in_strings(reader: Reader, opening: re.Match[str], strength: Strength) -> Iterator[Span]:
    yield from reader.strings(opening.end(), strength, bool(opening["list"]))
    if otherwise := reader.match(r""".{0,120}["'] if .{1,120}? else """, opening.end()):
        yield from reader.strings(otherwise.end(), strength)


def _below(
    reader: Reader, block: re.Match[str], separator: str, strength: Strength
) -> Iterator[Span]:
    position = block.start()
    if block[1].startswith("<"):
        yield from reader.words_below(block.end(), strength)
    elif "=" in separator:
        yield from reader.nearby(position, strength)
    elif position >= reader.read_to:
        read = _in_scalar if block[1] else _in_children
        yield from read(reader, lines.nested(reader.text, position - 1), strength)


def _in_scalar(reader: Reader, nested: Iterator[lines.Line], strength: Strength) -> Iterator[Span]:
    for line in nested:
        if line.content.startswith("{{"):
            return
        yield from within(reader.text, line.start, line.end, strength)
        reader.read_to, strength = line.end, strength.capped


def _in_children(
    reader: Reader, nested: Iterator[lines.Line], strength: Strength
) -> Iterator[Span]:
    """The items of a list, or the default of a setting that is being declared."""
    for line in islice(nested, 50):
        if key := reader.match(rf"{_VALUE_KEY}(?=: \S)", line.start):
            yield from _after_key(reader, key.end(), strength)
        elif literal_at(reader.text, line.start) and ":" not in line.content:
            yield from reader.strings(line.start, strength.capped)
        elif re.fullmatch(r"[^\s(]+[^\s:;,+-]", line.content) and not bare.is_variable(
            line.content
        ):
            yield from within(reader.text, line.start, line.end, strength.capped)
        elif not re.match(_ABOUT_VALUE, line.content):
            return


def _spells(name: str, reader: Reader, position: int) -> bool:
    """Whether the literal only repeats its name, as a constant for a field's name does."""
    literal = reader.match(r"""["']([A-Za-z_.-]{1,80})["']""", position)
    return literal is not None and set(words_of(literal[1])) <= set(words_of(name))


def _is_other_colon(lead: str, name: str, match: re.Match[str]) -> bool:
    """Whether it belongs to a conditional, a place in a file, a URN, a style or a test's result."""
    separator, after = match["separator"], match.string[match.end() : match.end() + 40]
    is_path = lead.endswith(("/", "::")) or re.search(r"\.(?:py|[jt]sx?|go|rb|java|sh|md)$", name)
    return bool(
        (separator.startswith(" ") and "?" in lead)
        or (is_path and not match["close"])
        or (separator == ":" and (lead.endswith(":") or re.match(r"[a-z-]+:[a-z]", after)))
        or name in ("PASS", "--pass")
    )
