"""What an assertion demands of its subject, going by the name of its matcher.

Libraries in every language build these names from the same few words, so one table serves all.
One assertion is vaguer than another when it demands a strict subset of what the other does.
"""

import re
from functools import cache

Demands = frozenset[str]


def _demands(words: str) -> Demands:
    return frozenset(("runs", *words.split()))


NOTHING: Demands = frozenset()
DEMANDS = {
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
    "among": _demands("exists truthy type among"),
    "near": _demands("exists truthy type bound near"),
    "equal": _demands("exists truthy type bound near size part among differs value"),
    # These two are added to by their arguments and by later steps.
    "raises": _demands("exists truthy raises"),
    "called": _demands("exists called"),
}
_NEGATED = {
    **{"exists": "null", "null": "exists", "true": "false", "false": "true", "empty": "true"},
    **{"above": "below", "below": "above", "equal": "differs", "differs": "equal"},
    **{"part": "lacks", "among": "lacks", "raises": "runs"},
}
_PREFIX = r"(assert|should|must|expects?|to|been|be|is|are|has|have|does|was|with|that)_"
_NEGATION = r"(not|no|never|refute|wont|doesnt|did_not)_"
_NAMES = {
    "null": r"(null|nil)(_value)?|none|undefined",
    "empty": r"empty|zero|blank",
    "true": r"true|ok|truthy|truth",
    "false": r"false|falsy|falsey",
    "exists": r"defined|present|exists?|anything|visible|attached|in_the_document",
    "near": r".*(close_to|almost_equals?|approx\w*|allclose|isclose|near|delta|epsilon)"
    r"|within(_duration)?|close",
    "message": r"(exception_)?message.*",
    "raises": r".*(throws?|thrown_by|raises?|raised|rejects|rejected|panics?|fails|warns).*"
    r"|(equal_|match_)?error(_is|_as|_contains)?|exception",
    "called": r"(last_|nth_)?(called|awaited|received?)(_.*)?|any_call|calls",
    "size": r"length(_of)?|len|size|count|single",
    "type": r"(an?_)?(instance(_of)?|kind_of)|isinstance(of)?|(of_)?type(_of)?|an?"
    r"|assignable_\w+|is_array",
    "above": r"(greater|more)\w*|above|(at_)?least|gte?",
    "below": r"less\w*|below|(at_)?most|lte?",
    "among": r"one_of|any_of",
    "equal": r"((deep|strict|array|list|dict|set|tuple|json|sequence|iterable)_)*(equals?|eql?|same)"
    r"(_to|_as)?|identical_to|equivalent(_to)?|text|value|\w*snapshot|exactly"
    r"|contains?_exactly\w*|match_array|elements_match|count_equal",
    "part": r"(string_)?(contains?|includes?|match(es)?|(starts?|ends?)_?with)(_\w+)?|in|regexp?"
    r"|subset|prefix|suffix|like|text_content|search|key|hasattr",
}


@cache
def matcher(name: str) -> tuple[str, bool]:
    """A matcher's kind and whether it is negated: `shouldNotContain` is `("part", True)`.

    A name made only of filling, such as `to` or `Be`, gives an empty kind; an unknown one, itself.
    """
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().strip("_?!") + "_"
    negated = False
    while found := re.match(f"{_PREFIX}|{_NEGATION}", words):
        negated ^= found[2] is not None
        words = words[found.end() :]
    words = words.removesuffix("_").removesuffix("_async")
    for candidate in (words, words.removesuffix("f")):  # testify's `Equalf`
        for kind, names in _NAMES.items():
            if re.fullmatch(names, candidate):
                return kind, negated
    return words, negated


def negate(kind: str) -> str:
    return _NEGATED.get(kind, f"not {kind}")


def demands_of(kind: str) -> Demands:
    return DEMANDS.get(kind) or frozenset(("runs", kind, *([] if "not " in kind else ["exists"])))
