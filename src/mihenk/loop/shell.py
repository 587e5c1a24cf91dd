"""A rough reading of shell text: which programs it starts, and what becomes of their output."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

# Words that may stand before the program: keywords, variables, and programs that start another.
_LEAD_IN = (
    r"if|then|else|elif|while|until|do|[({!]|\w+=.*|-[\w=-]*|[\d.]+[smh]?|env|exec|command|time|"
    r"timeout|nice|sudo|xargs|xvfb-run|cross-env|dotenv|npx|bunx|uv|poetry|pipenv|pdm|hatch|pixi|"
    r"bundle|coverage|nyc|c8|run"
)
_SUBSTITUTION = r"[$<]\(([^()]*)\)|`([^`]*)`"
_ASSIGNMENT = r"(?m)^[ \t]*(?:export |readonly |local )?(\w+) ?[:?]?= ?(\S.{0,200})$"
_STATEMENT = r"""(?:'[^']*'|"[^"]*"|(?<=>)&|(?<!\|)\|(?!\|)|[^;&|\n])+"""
_STAGE = r"""(?:'[^']*'|"[^"]*"|[^|])+"""
_ONLY_KEEPS_A_LOG = r"\s*(?:tee|tail|head|cat)\b"
_INTO_A_FILE = r"(?<![2&])>(?![&>]|\s*(?:/dev/|\S*\.log\b))"


class Call(NamedTuple):
    words: list[str]  # the program, then its arguments
    is_captured: bool  # another command reads its output
    fed_by: tuple[str, ...] = ()  # the programs before it in its pipeline

    @property
    def written(self) -> set[str]:
        """The files that its output is sent to."""
        return set(re.findall(r"(?:>|^tee| -o| --out\w*)[ =]?([^\s>&]+)", " ".join(self.words)))


def calls_in(text: str) -> Iterator[Call]:
    text = with_variables(re.sub(r"(?m)^[ \t]*#.*", "", text.replace("\\\n", " ")))
    # `$(dirname "$0")` and its like stand for a folder, which a caller does not need to know.
    for _ in range(3):
        for inner in re.findall(_SUBSTITUTION, text):
            yield from (call._replace(is_captured=True) for call in calls_in("".join(inner)))
        text = re.sub(_SUBSTITUTION, "$_", text)
    for statement in re.findall(_STATEMENT, text):
        stages = re.findall(_STAGE, statement)
        earlier: tuple[str, ...] = ()
        for place, stage in enumerate(stages, 1):
            is_read = any(not re.match(_ONLY_KEEPS_A_LOG, later) for later in stages[place:])
            if words := _words(stage):
                yield Call(words, is_read or bool(re.search(_INTO_A_FILE, stage)), earlier)
                earlier += (words[0],)


def with_variables(text: str) -> str:
    """With its value in the place of each variable that the text sets to plain words."""
    values = {
        name: value.strip("'\"")
        for name, value in re.findall(_ASSIGNMENT, text)
        if not re.search(r"[;&|`]|\$\(", value)
    }
    text = re.sub(r"\$\{\w+:?[-=]([^{}]*)\}", r"\1", text)  # a default
    return re.sub(
        r"\$[({](\w+)[)}]|\$(\w+)", lambda m: values.get(m[1] or m[2], f"${m[1] or m[2]}"), text
    )


def _words(stage: str) -> list[str]:
    stage = re.sub(r"^\s*[@+-]*\(?|\)\s*$", "", stage)  # a recipe's prefix, a subshell's brackets
    try:
        words = shlex.split(re.sub(r"<(?=[\w.])", "< ", stage), comments=True)
    except ValueError:  # a quote that is closed in another statement
        words = [word.strip("'\"") for word in stage.split()]
    while words and re.fullmatch(_LEAD_IN, words[0], re.DOTALL):
        del words[0]
    return words
