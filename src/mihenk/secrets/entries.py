"""Read names and values out of settings in any format, also where a parser would refuse them."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress

Entry = tuple[str, str]

_ENTRY = r"""(?xm)
    (?<![\w.-]) (?P<around>["']?) (?P<name>[\w.-]++) (?P=around) \]?
    [ \t]*+ (?:=>?|:(?!//)|>) [ \t]*+
    (?: (?P<quote>"{3}|'{3}|["'`]) (?P<quoted>(?:\\.|[^\\]){0,16000}?) (?P=quote)
      | [|>][+-]?\n (?P<block>(?P<indent>[ \t]++).*+ (?:\n(?P=indent).*+)*+)
      | (?P<bare>[^\s\[{"'<] (?:(?!</|,[ ]?")[^\n])*+) )
    | "(?P<item>(?:\\.|[^"\\\n])*+)"
    | ^[ \t]*+ (?:-[ ])? (?P<line>[^\s"'=:<\[{\#]++=*+) [ \t]*$
"""
_WITHOUT_SIGN = (
    # define('NAME', 'value'), and key="NAME" value="value"
    r"""["']([\w.:-]++)["'](?:, *+| ++value=)(?:"([^"\n]++)"|'([^'\n]++)')""",
    # .netrc, and the settings of many servers
    r"""(?m)(?:^|[ \t])(\w*pass\w*+|secret)[ \t]++(?:"([^"\n]++)"|([^\s=:]\S*+))""",
)
# The last field of .pgpass and .htpasswd, and of a list of `user:password` lines.
_LAST_FIELD = r"(?m)^(?:[^\s:=]++:){1,4}+((?!//)\S[^\n]*+)$"


def entries(text: str) -> Iterator[Entry]:
    """A value that has no name comes with an empty one."""
    for match in re.finditer(_ENTRY, text):
        name = match["name"] or ""
        if bare := match["bare"]:
            # Formats differ on whether a comment or a comma ends the value.
            readings = [bare, re.split(r"\s[#;]", bare)[0].rstrip(" ,;}")]
        else:
            written = match["quoted"] or match["block"] or match["item"] or match["line"] or ""
            readings = [written, _unescaped(written)]
        yield from ((name, value) for value in dict.fromkeys(map(str.strip, readings)) if value)


def other_readings(text: str) -> Iterator[Entry]:
    """Of the formats that put no `=` or `:` after a name. Most of these are not entries at all."""
    for pattern in _WITHOUT_SIGN:
        yield from ((name, one or other) for name, one, other in re.findall(pattern, text))
    lines = text.strip().split("\n")
    for delimiter in ",;\t":
        if delimiter in lines[0]:
            with suppress(csv.Error):
                names, *rows = csv.reader(lines, delimiter=delimiter)
                yield from (cell for row in rows for cell in zip(names, row, strict=False))


def last_fields(text: str) -> Iterator[Entry]:
    for field in re.findall(_LAST_FIELD, text):
        yield "password", re.sub(r"\\(.)", r"\1", field)


def _unescaped(written: str) -> str:
    try:
        return str(json.loads(f'"{written}"', strict=False))
    except ValueError:
        return re.sub(r"\\(.)", r"\1", written)
