"""What a command line asks for, read as it was typed: it may be the very thing that is wrong."""

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from mihenk.cli.parser import COMMANDS, DEFAULT_COMMAND

_WITHOUT_RESULT = {"-h", "--help", "--version", "--init"}
_BEFORE_A_NAME = ("-f", "--file", "-d", "--dir", "--model", "--policy-from")


class Typed(NamedTuple):
    command: str
    output: Path | None  # None too when the command would write no result
    others: list[str]  # the words besides those two


def read(words: list[str]) -> Typed:
    end = words.index("--") if "--" in words else len(words)
    rest, output, others = words[:end], None, []
    while rest:
        word = rest.pop(0)
        if not (option := re.fullmatch(r"(?s)(?:-y*o=?|--output(?:=|\Z))(.*)", word)):
            others.append(word)
        elif option[1] or word.endswith("="):
            output = Path(option[1])
        elif rest and not re.match("-.", rest[0]):
            output = Path(rest.pop(0))
    commands = (
        word
        for before, word in pairwise(["", *others])
        if (word in COMMANDS and before not in _BEFORE_A_NAME)
        or not (before or word.startswith("-"))
    )
    command = next(commands, DEFAULT_COMMAND)
    output = output if _WITHOUT_RESULT.isdisjoint(others) else None
    return Typed(command, output, [word for word in others if word != command] + words[end:])


def wants_json(words: list[str]) -> bool:
    typed = {word.lower() for word in (*words, *map("=".join, pairwise(words)))}
    return not typed.isdisjoint(("--json", "--format=json"))
