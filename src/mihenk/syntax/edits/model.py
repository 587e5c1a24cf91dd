"""Some lines of source as plain data. Lines count from 1, and offsets in characters from 0."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple, get_args

Kind = Literal[
    "negated condition",
    "moved boundary",
    "dropped call",
    "dropped error",
    "empty return",
    "raised error",
    "false condition",
    "true condition",
    "swapped operator",
    "dropped assignment",
    "dropped operand",
    "dropped argument",
    "dropped fallback",
    "wrong value",
]
MOST_TELLING_FIRST: tuple[Kind, ...] = get_args(Kind)
# Begins a token that stands for a statement's depth, where indentation has a meaning.
DEPTH = "\0"
# Begins a token that is the inside of a string or a pattern.
TEXT = "\1"


class Break(NamedTuple):
    """An edit that makes the code wrong: `text` goes in the place of `start` to `end`."""

    kind: Kind
    start: int
    end: int
    text: str
    # As a person would write it. `text` may keep the old code, so that its names stay in use.
    shown: str
    subject: str  # the code that a test would have to check
    lines: tuple[int, ...] = ()  # those that were asked about, and that it breaks
    # It says little, so it is only for lines that no other edit breaks.
    is_last_resort: bool = False
    # The first line of the branch that it cuts off. If that is old code, it asks nothing new.
    branch: int | None = None
    is_trivial: bool = False  # if it survived, that would not be worth a test


class Function(NamedTuple):
    name: str  # with those of the classes and functions around it
    first: int
    last: int


class Code(NamedTuple):
    # By line, and only those that bear on behaviour: none of a comment, type, import or log call.
    tokens: Mapping[int, list[str]]
    functions: tuple[Function, ...] = ()  # each before those inside it
    breaks: tuple[Break, ...] = ()
    # The lines of whole functions, classes and constants, which do nothing until they are used.
    declarations: tuple[range, ...] = ()
    tests: tuple[range, ...] = ()  # the lines of those that share the file with the source
    wrappers: tuple[Function, ...] = ()  # each is one call of a shared object's method
    accessors: frozenset[str] = frozenset()  # by name, those that only give a field or a text
    errors: frozenset[int] = frozenset()  # the lines that only word an error or pass one on
    uncovered: frozenset[int] = frozenset()  # the lines that a mark keeps from a coverage tool
    variables: tuple[tuple[int, str], ...] = ()  # where a function binds each name of its own
    parameters: Mapping[str, list[str]] = MappingProxyType({})  # by function, their names

    def tokens_on(self, lines: Iterable[int]) -> list[str]:
        return [token for line in lines for token in self.tokens.get(line, ())]

    def function_at(self, line: int) -> Function | None:
        return next((f for f in reversed(self.functions) if f.first <= line <= f.last), None)
