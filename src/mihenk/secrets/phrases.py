"""Find secrets that their place gives away: in an address, a header, a command or a login call."""

import re
from collections.abc import Iterator

from mihenk.secrets.literals import within
from mihenk.secrets.names import Strength, strength_of
from mihenk.secrets.values import Span

_ARGUMENT = r"""(?:'([^'\n]{1,200}+)'|"([^"\n]{1,200}+)"|([^\s"'`;|<\\-][^\s"'`;|\\]{0,200}+))"""
_STRING = r"""b?(?:'([^'\n]{1,200}+)'|"([^"\n]{1,200}+)")"""
_SKIPPED = r"""(?:'[^'\n]{0,200}+'|"[^"\n]{0,200}+"|[\w.$]{1,60}+|\{[^{}]{0,200}+\}),\s?"""
_BEFORE_LAST = r"(?:[^()\n]|\([^()\n]{0,100}+\)){1,200}?, "
_AS_LAST = r"(?:\.toCharArray\(\))?\)"
# Up to a later word of the command, which may go on in the next lines.
_THEN = r"(?:[^\n|;&\\]|\\\r?\n|\\.){0,400}?(?<!\S)"
_USER = r"[\w.@%+${}-]{0,100}+"
_AFTER_USER = rf"""(?:'{_USER}:([^'\n]+)'|"{_USER}:([^"\n]+)"|{_USER}:([^\s"'`;|]+))"""
# A password field's selector, as a step of a rubric names it.
_FIELD = (
    r"""(?i:[\[=#](?:[^\s:,{}]|:(?! )){0,60}?(?:passw(?:or)?d|(?<![a-z])pwd?\b)"""
    r"""[\w\\"'\]-]{0,20}?["'\]])"""
)
# The same field, as a browser test finds it and types into it.
_LOCATED = r"""(?i:pass(?:w(?:or)?d|phrase))[^()\n]{0,60}+\){1,2}(?:\.clear\(\))?\s{0,40}+"""
_TYPES_IN = "fill|Fill|FillAsync|type|pressSequentially|send_keys|[sS]endKeys|setValue|set"
_FROM_LITERAL = rf"""--from-literal[= ]['"]?[\w.-]++={_ARGUMENT}"""
_TYPED = r"""([^\s,{}'"]{1,200}+)(?=[ \t]*+(?:[,}\r\n]|$))"""

# By how sure the place is: lower-case words of which a text must hold one, and a pattern.
_PHRASES: dict[Strength, dict[tuple[str, ...], str]] = {
    Strength.SURE: {
        ("@tcp(", "@unix(", "@/"): r""":(?<=\w:)(?!//)([^\s'":]{1,200}?)@(?:tcp\(|unix\(|/\w)""",
        ("oracle:", "sqlplus"): r"(?:oracle:\w+:|sqlplus (?:-\w+ )?)\w+/([^\s@]{1,99}+)@",
        ("pwd={",): r"(?i);pwd=\{([^{}\n]++)\}",
        ("password={",): r"(?i);password=\{([^{}\n;]*+;[^{}\n]*+)\}",
        ("fill", "type"): rf"{_FIELD}: (?:{_STRING}|{_TYPED})",
        ("passw", "passphrase"): rf"{_LOCATED}\.(?:{_TYPES_IN})\({_STRING}",
        ("--from-literal",): rf"secret generic {_THEN}{_FROM_LITERAL}",
        ("identified ",): rf"(?i)identified (?:with \w+ )?(?:by|as) (?:password )?{_STRING}",
        ("identified by",): r"IDENTIFIED BY (?!PASSWORD|RANDOM)([\w#$]+)",
        ("password for ",): rf"(?i)set password for \S++ = (?:password\()?{_STRING}",
        ("curl ",): rf"curl {_THEN}(?:-[a-zA-Z]{{0,4}}[uU] ?|--(?:proxy-)?user[ =]){_AFTER_USER}",
        ("mysql", "mariadb"): rf"(?:mysql|mariadb)\w{{0,6}} {_THEN}-p{_ARGUMENT}",
        ("sshpass ",): rf"sshpass -p ?{_ARGUMENT}",
        (" login ",): rf"(?:docker|podman|az|oc|cf|registry) login {_THEN}-p {_ARGUMENT}",
        ("mongo",): rf"mongo(?:sh|dump|restore)? {_THEN}-p ?(?![\d.]+:){_ARGUMENT}",
        ("redis-cli ",): rf"redis-cli {_THEN}-a {_ARGUMENT}",
        ("sqlcmd ",): rf"sqlcmd {_THEN}-P ?{_ARGUMENT}",
        ("ldap",): rf"ldap(?:search|add|modify|whoami) {_THEN}-w {_ARGUMENT}",
        ("openssl ",): rf"openssl (?:enc|aes){_THEN}-[kK] {_ARGUMENT}",
        ("pass:",): r"""-pass\w* ['"]?pass:([^\s'"]+)""",
        ("htpasswd ",): rf"htpasswd -\w{{0,4}}b\w{{0,4}} (?:\S++ ){{1,2}}{_ARGUMENT}",
        ("chpasswd",): rf"echo {_AFTER_USER} ?\| ?(?:sudo )?chpasswd",
        ("-stdin", "sudo -s"): rf"echo (?:-n )?{_ARGUMENT} ?\| {_THEN}(?:--\w+-stdin|sudo -S)",
        ("securestring",): rf"ConvertTo-SecureString (?:-String )?{_STRING}",
        ("auth(", "auth=(", "auth = ("): rf"[aA]uth(?: ?= ?)?\({_SKIPPED}{_STRING}\)",
        ("login(", "authentication("): rf"(?:[lL]ogin|Authentication)\({_SKIPPED}{_STRING}\)",
        ("credential",): rf"Credentials?(?:\.basic)?\({_SKIPPED}{_STRING}\)",
        ("getconnection(", "_connect(", "pdo("): (
            rf"(?:getConnection|mysqli?_connect|PDO)\((?:{_SKIPPED}){{2}}{_STRING}"
        ),
        ("keystore", "truststore"): rf"(?i:(?:key|trust)store)\({_BEFORE_LAST}{_STRING}{_AS_LAST}",
        (".tochararray(",): rf"\.(?:load|init|getKey)\({_BEFORE_LAST}{_STRING}\.toCharArray\(",
        ("jwt.", "createhmac("): (
            rf"(?:(?:jwt|JWT)\.(?:sign|verify|encode|decode)|createHmac)\({_SKIPPED}{_STRING}"
        ),
    },
    Strength.LIKELY: {
        ("bearer ",): r"(?:[bB]earer|BEARER) ([\w.~+/|:-]{6,}+=*)",
        ("literals:",): r"(?m)^[ +-]*+\w[\w.-]*+=(\S++)\r?$",
        ("--from-literal",): _FROM_LITERAL,
    },
    Strength.FAINT: {
        ("basic ",): r"Basic ([\w+/]{8,}+=*)",
        # A token in the place of the user.
        ("://",): r"://([\w.~%-]{12,200}+)(?::[\w-]{0,20}+)?@",
        ("curl ",): rf"""curl {_THEN}(?:-u|--user) ?['"]?([\w-]++):""",
    },
}
_INSERT = r"(?i)insert into [^\s(]{1,99}+ ?\(([^()]{1,999}+)\)\s{0,99}+values ?\((.{1,2000}+)"
_COOKIES = r"""(?i)cookie\\?["']?\]? ?[:=,] ?\\?["'`]?((?:[\w.-]++=[^\s;"'`\\]*+(?:; ?)?)++)"""
_COOKIE = r"(?i)(?<![\w.-])(?!(?:path|domain|expires|max-age|samesite)=)[\w.-]++=([^\s;]{6,})"


def spans(text: str, lowered: str) -> Iterator[Span]:
    for strength, phrases in _PHRASES.items():
        for words, pattern in phrases.items():
            if any(word in lowered for word in words):
                for match in re.finditer(pattern, text):
                    yield from within(text, *match.span(match.lastindex or 0), strength)
    if "insert into" in lowered:
        yield from _inserted(text)
    if "cookie" in lowered:
        for header in re.finditer(_COOKIES, text):
            for cookie in re.compile(_COOKIE).finditer(text, *header.span(1)):
                yield from within(text, *cookie.span(1), Strength.SURE)


def _inserted(text: str) -> Iterator[Span]:
    """What SQL puts into a column with a telling name, in its first row."""
    for insert in re.finditer(_INSERT, text):
        cells = re.compile(r"(?:\w+\()?'([^']*)'|[^\s,)]+").finditer(text, *insert.span(2))
        for column, cell in zip(insert[1].split(","), cells, strict=False):
            if cell[1]:
                yield from within(text, *cell.span(1), strength_of(column.strip()))
