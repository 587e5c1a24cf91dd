"""What an assertion demands of its subject, going by the name of its matcher.

Libraries in every language build these names from the same few words, so one table serves all.
One assertion is vaguer than another when it demands a strict subset of what the other does.
"""

from functools import cache

from mihenk.languages.names import words

Demands = frozenset[str]


def _demands(listed: str) -> Demands:
    return frozenset(("runs", *listed.split()))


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
    "members": _demands("exists truthy type part members"),
    "among": _demands("exists truthy type among"),
    "near": _demands("exists truthy type bound near"),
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
_FILLING = "assert should must expect expects to been be is are has have does did was with that"
_NEGATIONS = "not no never refute wont doesnt"
# What is left of a name without its filling, by kind. A `*` stands for any other words.
_NAMES = {
    "null": "null nil null_value nil_value none undefined",
    "empty": "empty zero blank",
    "true": "true ok truthy truth",
    "false": "false falsy falsey",
    "exists": "defined present exist exists anything visible attached in_the_document",
    "near": "*close_to *almost_equal *almost_equals approx* allclose isclose near *_delta "
    "*_epsilon within within_duration close",
    "message": "message* exception_message*",
    "raises": "throw* *_throw* raise* rejects rejected* panic* fails* warns* error error_is "
    "error_as error_contains equal_error match_error exception",
    "called": "called* last_called* nth_called* awaited* receive received any_call calls",
    "size": "length length_of len size count single",
    "type": "instance instance_of a_instance_of an_instance_of kind_of a_kind_of isinstance "
    "isinstanceof type type_of of_type a an assignable_*",
    "above": "greater* more* above least at_least gt gte positive",
    "below": "less* below most at_most lt lte negative",
    "among": "one_of any_of",
    "members": "contains_only",
    "equal": "equal *_equal equals *_equals eq eql same equal_to equal_values same_as identical_to "
    "same_instance_as equivalent equivalent_to text value *snapshot exactly contain_exactly* "
    "contains_exactly* match_array elements_match json_eq",
    "part": "contain* include* match* start_with* starts_with* startswith end_with* ends_with* "
    "endswith string_* in regex regexp reg_exp subset prefix suffix like text_content search key "
    "hasattr",
}


@cache
def matcher(name: str) -> tuple[str, bool]:
    """A matcher's kind and whether it is negated: `shouldNotContain` is `("part", True)`.

    A name made only of filling, such as `to` or `Be`, gives an empty kind; an unknown one, itself.
    """
    rest, negated = list(words(name)), False
    while rest and (rest[0] in _FILLING.split() or rest[0] in _NEGATIONS.split()):
        negated ^= rest.pop(0) in _NEGATIONS.split()
    core = "_".join(rest).removesuffix("_async")
    for candidate in (core, core.removesuffix("f")):  # testify's `Equalf`
        for kind, patterns in _NAMES.items():
            if any(_fits(candidate, pattern) for pattern in patterns.split()):
                return kind, negated
    return core, negated


def negate(kind: str) -> str:
    return _NEGATED.get(kind, f"not {kind}")


def demands_of(kind: str) -> Demands:
    return DEMANDS.get(kind) or frozenset(("runs", kind, *([] if "not " in kind else ["exists"])))


def _fits(name: str, pattern: str) -> bool:
    """`fnmatch` would compile each pattern, which a commit has no time for."""
    if pattern.startswith("*"):
        return pattern[1:-1] in name if pattern.endswith("*") else name.endswith(pattern[1:])
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern
