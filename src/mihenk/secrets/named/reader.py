"""Read the string literals at or after a position, and mask those that are secrets."""

import re
from collections.abc import Iterator
from itertools import islice

from mihenk.secrets import lines
from mihenk.secrets.lines import BREAK
from mihenk.secrets.literals import PREFIX, QUOTE, literal_at, within
from mihenk.secrets.named.bare import is_variable
from mihenk.secrets.names import Strength
from mihenk.secrets.values import Span

_JOINT = rf" ?(?:[+.]|(?P<comma>,))? ?(?:\\?{BREAK})?(?={PREFIX}{QUOTE})"
_WORD_BELOW = rf"""{BREAK}([^\s"'`()]++)(?=["'`]|\r?\n|\Z)"""
_LOOKUP = r"(?i:env\w*|get\w*|fetch|config\w*|var|(?<!have\.)property|setting|option)"
# What may stand before a literal that is the value itself: a default, or a conversion.
_BEFORE_VALUE = (
    rf"(?:(?:\|\||\?\?|\?:| or| else|^ to|by lazy \{{|default[=:]|{_LOOKUP}\([^(),]+,) ?"
    r"|(?:\[\]byte|(?<!to)String|Str|[sS]ecret|Some|Ptr|\.from|::from|::new|\.of|[eE]ncode|orElse"
    r"|unwrap_or|getOrElse|default)\()$"
)
_OTHER_SUBJECT = (
    r"(?<!with)(?<!default)(?<![=!<>?: ])(?::(?!:)| ?=(?!=))|;|, *\w+ | (?:in|and|from|&&) "
)
_UNFINISHED = rf"(?:^|{_LOOKUP}\(|\|\||\?\?)\r?$"
# A backtick is more often Markdown's than a string's.
_OPENING_QUOTE = rf"""(?<![\w)\]\\]){PREFIX}["']|(?<=[|?]{{2}} )`"""


class Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        # How far values of many parts have been read. To read one twice would take quadratic time.
        self.read_to = 0

    def match(self, pattern: str, position: int) -> re.Match[str] | None:
        return re.compile(pattern).match(self.text, position)

    def strings(self, position: int, strength: Strength, is_list: bool = False) -> Iterator[Span]:
        """A literal, and those that are joined to it or listed with it."""
        text, may_be_key = self.text, is_list
        while literal := literal_at(text, position):
            start, end, after = literal
            if _is_between_strings(lines.before(text, start), text[start : min(end, start + 9)]):
                return
            if may_be_key and self.match(r""" *(?::|=>) *[\w"'\[{]""", after):
                return
            yield from within(text, start, end, strength)
            if end == after:  # it goes on in the next line
                yield from self.words_below(end, strength if start == end else strength.capped)
            joint = self.match(_JOINT, after)
            if not joint or (joint["comma"] and not is_list) or after < self.read_to:
                return
            position, strength, may_be_key = joint.end(), strength.capped, True
            self.read_to = after

    def words_below(self, position: int, strength: Strength) -> Iterator[Span]:
        """Lines of one word each. Code has more, so a string that never ends cannot hide any."""
        while position >= self.read_to and (match := self.match(_WORD_BELOW, position)):
            yield from within(self.text, *match.span(1), strength)
            self.read_to = position = match.end()
            strength = strength.capped

    def nearby(self, position: int, strength: Strength) -> Iterator[Span]:
        """Literals later in the same expression: defaults, arguments, and what is compared."""
        text = self.text
        window = self._rest_of_expression(position)
        if '"' not in window and "'" not in window and "`" not in window:
            return
        after = position
        for _ in range(3):
            quote = re.compile(_OPENING_QUOTE).search(window, after - position)
            if not quote or not (literal := literal_at(text, position + quote.start())):
                return
            between = re.sub(BREAK, " ", re.sub(rf"\({BREAK}", "(", window[: quote.start()]))
            if re.search(_OTHER_SUBJECT, between):
                return
            start, end, after = literal
            is_name = re.search(rf"(?:\w\[|{_LOOKUP}\()$", between)
            if re.search(_BEFORE_VALUE, between):
                yield from within(text, start, end, strength)
            elif is_name or is_variable(text[start : min(end, start + 80)]):
                yield from within(text, start, end, Strength.FAINT)
            elif not self.match(r""" ?(?::|=>)(?! ["'])""", after):
                yield from within(text, start, end, strength.weaker)

    def _rest_of_expression(self, position: int) -> str:
        """The rest of the line, and the lines onto which a formatter has wrapped it."""
        rest = self.text[position : position + 160].partition("\n")[0]
        if re.search(_UNFINISHED, rest):
            for line in islice(lines.nested(self.text, position - 1), 3):
                rest = self.text[position : min(line.end, position + 400)]
                if not line.content.endswith((",", "(", "||", "??")):
                    break
        return rest


def _is_between_strings(lead: str, content: str) -> bool:
    """Whether the quote closes a string, as in `"password=" + given + "&"`, and opens none."""
    if re.match(r"""["'] ?[+.&|,] ?[\w$]|\s|[,;)>] |/?><""", content):
        return True
    return lead.count(lead[-1]) % 2 == 0 and content.startswith((*"+.,;)]}%&|", "\\n"))
