"""Code as the words in it, for telling whether two pieces are about the same things."""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from mihenk.syntax import language_name
from mihenk.syntax.words import words

_TOKEN = r'''"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|\d[\w.]*|\w+'''
_HASH_COMMENT = r"""#(?![\[{]).*|(?m:^=begin[\s\S]*?(?:^=end|\Z))"""
_SLASH_COMMENT = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
_DOCSTRING = r'''(?m:(?:\A|:\s*\n)[ \t]*r?"""[\s\S]*?""")'''
_COMMENTS = {"python": f"{_DOCSTRING}|{_HASH_COMMENT}", "ruby": _HASH_COMMENT}
# Words that any test's name may have.
_FILLING = "test tests it should can be is a an the to of in on for with when if and that does"


def tokens(path: str, code: str) -> tuple[str, ...]:
    """Names, numbers and the contents of strings; no comments, punctuation or spacing."""
    found = re.findall(f"{_comment_in(path)}|({_TOKEN})", code)
    return tuple(sys.intern(token.strip("\"'`") or '""') for token in found if token)


def literals(path: str, code: str) -> set[str]:
    """Its numbers and the contents of its strings, with any `[]`, `{}` or `null`."""
    found = re.findall(rf"{_comment_in(path)}|({_TOKEN}|\[]|{{}})", code)
    values = (each for each in found if each == "null" or not each.isidentifier())
    return {each.strip("\"'`") for each in values if each}


def lines_of_code(path: str, code: str) -> list[str]:
    """Less comments, docstrings and blank lines. A docstring takes the colon before it along."""
    # In a pattern or an address, what looks like a comment has no space before it.
    comment = rf"(?:(?<!\S)|(?=:))(?:{_comment_in(path)})"
    left = re.sub(rf"{comment}|('''[\s\S]*?'''|{_TOKEN})", r"\1", code)
    return [own for line in left.split("\n") if (own := line.rstrip().removesuffix(":"))]


def last_callee(code: str) -> str:
    """The `owed` of `fines.owed(day.plus(2)).total`. Brackets in strings do not count."""
    depth, name = 0, ""
    for word, bracket in re.findall(r'"[^"]*"|(\w*)([()])', code):
        name = word if bracket == "(" and not depth else name
        depth += (bracket == "(") - (bracket == ")")
    return name


def _comment_in(path: str) -> str:
    return _COMMENTS.get(language_name(path) or "", _SLASH_COMMENT)


@lru_cache(maxsize=2)
def uses(path: str, code: str) -> Counter[str]:
    return Counter(tokens(path, code))


@lru_cache(maxsize=8192)
def bare(name: str) -> str:
    """The same for `test_adds_up`, `TestAddsUp` and `"adds up"`, or `--dry-run` and `dryRun`."""
    letters = "".join(filter(str.isalnum, name.lower()))
    return letters.removeprefix("test").removeprefix("should") or name


def terms(listed: Iterable[str]) -> frozenset[str]:
    """The plain words that names and strings are made of: `max`, `age` for `maxAges`."""
    found = {term.removesuffix("s") for token in listed for term in words(token) or (token,)}
    return frozenset(found.difference(_FILLING.split(), ("", "i", "doe")))
