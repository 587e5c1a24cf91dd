"""What an assertion demands of its subject, going by the name of its matcher.

Libraries in every language build these names from the same few words, so one pack serves all.
One assertion is vaguer than another when it demands a strict subset of what the other does.
"""

import re
from collections.abc import Iterable
from functools import cache

from mihenk.data_files import read_toml
from mihenk.syntax.packs import FOLDER
from mihenk.syntax.words import words

Demands = frozenset[str]


def _demands(listed: str) -> Demands:
    return frozenset(("runs", *listed.split()))


NOTHING: Demands = frozenset()
DEMANDS = {
    "nothing": NOTHING,
    "runs": _demands(""),
    "exists": _demands("exists"),
    "true": _demands("exists truthy"),
    "false": _demands("exists false"),
    "null": _demands("null"),
    "empty": _demands("exists type bound empty"),
    "differs": _demands("exists differs"),
    "lacks": _demands("exists lacks"),
    "type": _demands("exists truthy type"),
    "above": _demands("exists type bound"),
    "below": _demands("exists type bound"),
    "size": _demands("exists truthy type bound size"),
    "part": _demands("exists truthy type part"),
    "members": _demands("exists truthy type part members"),
    "among": _demands("exists truthy type among"),
    "near": _demands("exists truthy type bound size near"),
    "equal": _demands("exists truthy type bound near size part members among differs value"),
    # These two are added to by their arguments and by later steps.
    "raises": _demands("exists truthy raises"),
    "called": _demands("exists called"),
}
_OPPOSITES = (("exists", "null"), ("true", "false"), ("above", "below"), ("equal", "differs"))
_NEGATED = {
    **dict(_OPPOSITES),
    **{other: one for one, other in _OPPOSITES},
    "empty": "true",
    "part": "lacks",
    "among": "lacks",
    "raises": "runs",
}


@cache
def matcher(name: str) -> tuple[str, bool]:
    """A matcher's kind and whether it is negated: `shouldNotContain` is `("part", True)`.

    A name made only of filling, such as `to` or `Be`, gives an empty kind; an unknown one, itself.
    """
    pack = read_toml(f"{FOLDER}/matchers.toml")
    filling, negations = pack["filling"].split(), pack["negations"].split()
    rest, negated = list(words(name)), False
    while rest and (rest[0] in filling or rest[0] in negations):
        negated ^= rest.pop(0) in negations
    core = "_".join(rest).removesuffix("_async")
    if core in pack["types"].split() and words(name)[-2:-1] in (("is",), ("be",)):
        return "type", negated
    for candidate in (core, core.removesuffix("f")):  # testify's `Equalf`
        for fits in (str.__eq__, _fits):
            for kind, patterns in pack["kinds"].items():
                if any(fits(candidate, pattern) for pattern in patterns.split()):
                    return kind, negated
    return core, negated


@cache
def has_a_word_of_its_own(name: str) -> bool:
    """Whether an assertion's name says more than how it compares, as `assertParseEqual` does."""
    pack = read_toml(f"{FOLDER}/matchers.toml")
    listed = [pack[key] for key in ("filling", "negations", "types", "plain_words")]
    known = " ".join([*listed, *pack["kinds"].values()]).replace("*", " ").replace("_", " ").split()
    endings = ("", "s", "f")  # testify's `Equalf`
    return any(all(word.removesuffix(end) not in known for end in endings) for word in words(name))


def is_laxer(old: str, new: str, file: str = "") -> bool:
    """Whether two assertions in plain code differ only in a matcher that lets more through.

    `file` is the text of the new one's file.
    """
    pack = read_toml(f"{FOLDER}/matchers.toml")
    swapped = (
        lax for exact, lax in pack["laxer"] if exact in old and old.replace(exact, lax) == new
    )
    strict = pack["strict_mode"]
    return any(
        lax not in strict["matchers"] or not re.search(strict["import"], file) for lax in swapped
    )


def is_reversed(old: str, new: str) -> bool:
    """Whether two assertions in plain code differ only in a matcher that says the opposite."""
    pairs = read_toml(f"{FOLDER}/matchers.toml")["opposites"]
    both_ways = (each for pair in pairs for each in (pair, pair[::-1]))
    return any(one in old and old.replace(one, other) == new for one, other in both_ways)


def gives_up_order(old: str, new: str) -> bool:
    """Whether an assertion in plain code has come to sort, or to use a matcher for any order."""
    known = read_toml(f"{FOLDER}/matchers.toml")["any_order"].split()
    return not {*words(new)}.difference(words(old)).isdisjoint(known)


def gives_up_inner_order(old: str, new: str) -> bool:
    """Whether all that it has gained is a matcher for any order, inside one for the whole value."""
    gained = {*words(new)}.difference(words(old))
    known = read_toml(f"{FOLDER}/matchers.toml")["any_inner_order"]
    return any(gained == {*each.split()} for each in known)


def speaks_of_order(name: str) -> bool:
    known = read_toml(f"{FOLDER}/common/words.toml")["lists"]["order-words"].split()
    return not {*words(name)}.isdisjoint(known)


def leaves_something_out(old: str, new: str) -> bool:
    """Whether an assertion in plain code is the old one, with a filter, a default or a slice."""
    was, now = set(words(old)), set(words(new))
    known = read_toml(f"{FOLDER}/matchers.toml")["leaving_out"].split()
    is_sliced = new.count("[<") > old.count("[<")
    return was <= now and (is_sliced or not (now - was).isdisjoint(known))


def laxer_set_up(old: str, new: str) -> tuple[str, str] | None:
    """What a test has less of, and the laxer thing that it has more of."""
    pairs = read_toml(f"{FOLDER}/matchers.toml")["laxer_set_up"]
    swapped = (
        (a, b) for a, b in pairs if old.count(a) > new.count(a) and new.count(b) > old.count(b)
    )
    return next(swapped, None)


def wildcards_among(names: Iterable[str]) -> int:
    return sum(map(_wildcards().__contains__, names))


@cache
def _wildcards() -> frozenset[str]:
    return frozenset(read_toml(f"{FOLDER}/matchers.toml")["wildcards"].split())


def negate(kind: str) -> str:
    return _NEGATED.get(kind, f"not {kind}")


@cache
def demands_of(kind: str) -> Demands:
    own = frozenset(("runs", kind, *([] if "not " in kind else ["exists"])))
    return DEMANDS.get(kind, own)


def _fits(name: str, pattern: str) -> bool:
    """`fnmatch` would compile each pattern, which a commit has no time for."""
    if pattern.startswith("*"):
        return pattern[1:-1] in name if pattern.endswith("*") else name.endswith(pattern[1:])
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern
