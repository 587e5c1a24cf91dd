"""Telling by its tokens a hunk that means to change a result from one that may be a refactoring."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from mihenk.syntax.edits.model import DEPTH, TEXT

_DECIDING = ("if", "elif", "and", "or", "&&", "||", "??", "?", "?.", "except", "catch", "case")
_COMPARING = ("==", "!=", "<", "<=", ">", ">=", "not", "!", "and", "or", "&&", "||")
# To go from one to the other is a lint fix.
_LOOSELY = {"===": "==", "!==": "!="}
_NUMBER = r"(?i)\d[\w.]*|true|false"
_SENTENCE = rf"{TEXT}\W*[A-Z][a-z]+[:,]? \S+ \S"
_LINK = rf"{TEXT}\W*https?://[^\s{{%]+"
_OF_A_CLASS = r"(export )?(default )?(abstract )?class |@ (\w+ \. )?(dataclass|define)\b"
_AN_ERROR = r"Error|Exception|Warning"
_NOTHING = ("None", "nil", "null", "undefined")
_ASKS_FOR_NOTHING = rf"((not|!) )?(is( not)?|[!=]=) ({'|'.join(_NOTHING)})"
_NOT_NAMES = (*_NOTHING, "true", "false")
_FOR_READERS = ("help", "usage", "epilog", "metavar")
# Comparing costs the square of this, and a longer hunk is a rewrite anyway.
_MOST_TOKENS = 400


def differs_in_numbers(old: Sequence[str], new: Sequence[str]) -> bool:
    """Or in truth values, and in nothing else."""
    pairs = swaps(old, new)
    return pairs is not None and all(re.fullmatch(_NUMBER, t) for pair in pairs for t in pair)


def only_rewords(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether it differs only in sentences, which are for people to read."""
    pairs = swaps(old, new) or ()
    return bool(pairs) and all(re.match(_SENTENCE, token) for pair in pairs for token in pair)


def only_links(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether it only gains or exchanges web addresses and their keys, as a test would restate."""
    gained, lost = Counter(new) - Counter(old), Counter(old) - Counter(new)
    others = [each for each in (*gained, *lost) if not re.fullmatch(_LINK, each)]
    is_of_keys = all(re.fullmatch(rf"{TEXT}.*|:|\w+", each) for each in others)
    links = sum(count for each, count in gained.items() if re.fullmatch(_LINK, each))
    return links > 0 and is_of_keys and len(set(others) - {":"}) <= links


def only_heads_a_class(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether a class gets other bases or options. An error's bases decide who catches it."""
    sides = [
        " ".join(token for token in side if not token.startswith(DEPTH)) for side in (old, new)
    ]
    return all(re.match(_OF_A_CLASS, each) and not re.search(_AN_ERROR, each) for each in sides)


def only_names_values(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether names take the place of literals, as when a constant is put to use."""
    pairs = swaps(old, new) or ()
    return bool(pairs) and all(
        _is_value(was) and now.isidentifier() and not _is_value(now) and now not in _NOTHING
        for was, now in pairs
    )


def only_passes_on(old: Sequence[str], new: Sequence[str], more_commas: int) -> bool:
    """Whether all that it adds is names in lists, as of parameters and of arguments."""
    gained = Counter(new) - Counter(old)
    rest = [token for token in new if token not in gained]
    is_of_names = all(re.fullmatch(r"[a-z_]\w*", t) and t not in _NOT_NAMES for t in gained)
    return is_of_names and 0 < gained.total() <= more_commas and rest == list(old)


def swaps(old: Sequence[str], new: Sequence[str]) -> set[tuple[str, str]] | None:
    """The tokens that differ, each with the one in its place; None if more than that does."""
    if len(old) != len(new):
        return None
    return {(one, other) for one, other in zip(old, new, strict=True) if one != other}


def adjusts(old: Sequence[str], new: Sequence[str], more_commas: int) -> bool:
    """Whether the code stays, and only gains or exchanges a condition, a value or an entry."""
    if max(len(old), len(new)) > _MOST_TOKENS:
        return False
    old, new = ([_LOOSELY.get(t, t) for t in _without_help(side)] for side in (old, new))
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    lost = [token for step, a, b, _, _ in steps if step != "equal" for token in old[a:b]]
    gained = [token for step, _, _, a, b in steps if step != "equal" for token in new[a:b]]
    if _is_a_handler(old) and _is_a_handler(new):  # which takes other errors now
        return "as" not in gained and "as" not in lost
    # `if x` and `if x is not None` differ on zero and on what is empty.
    if re.fullmatch(_ASKS_FOR_NOTHING, " ".join(t for t in (*lost, *gained) if t.strip("()"))):
        return True
    # Go's passing on of an error is never broken either.
    if not lost and "err != nil" not in " ".join(gained):
        is_an_entry = more_commas > 0 and not any(token.startswith(TEXT) for token in gained)
        return is_an_entry or any(token in _DECIDING or _is_value(token) for token in gained)
    # A pattern stands between two `/`.
    return all(token in (*_COMPARING, "/") or _is_value(token) for token in (*lost, *gained))


def _is_a_handler(tokens: Sequence[str]) -> bool:
    """Whether they are the heading of one in Python, and no more."""
    return list(tokens[:1]) == ["except"] and tokens.count(":") == 1 and tokens[-1] == ":"


def _without_help(tokens: Sequence[str]) -> list[str]:
    """Less the text of `help="…"` and its like, and less the depths."""
    kept: list[str] = []
    for token in filter(None, tokens):
        is_help = len(kept) > 1 and kept[-2] in _FOR_READERS and kept[-1] in ("=", ":")
        if not (token.startswith(DEPTH) or (is_help and token.startswith(TEXT))):
            kept.append(token)
    return kept


def _is_value(token: str) -> bool:
    """A number, a truth value, or a text that is neither a sentence nor empty."""
    if token.startswith(TEXT):
        return not re.search(r'[a-z]{2} +[a-z%{]|[a-z]: |^.""$', token)
    return bool(re.fullmatch(_NUMBER, token))
