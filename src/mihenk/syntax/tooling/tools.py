"""The packs in `packs/tools/`, and recognising a tool among the words of a command.

Wherever a pack lists names, `{a,b}` stands for each of them and `*` for any text. A flag or key
written `name=value` counts only with that value.
"""

import os
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from mihenk.data_files import read_toml
from mihenk.syntax.tooling.path_patterns import expand

FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "packs", "tools")
_EMPTY: Mapping[str, Any] = MappingProxyType({})
# A variable, a flag or the duration of `timeout`.
_BEFORE_A_PROGRAM = r"\w+=.*|-.*|\$.*|\d+[sm]?"


class Tool(NamedTuple):
    name: str
    role: Literal["test", "lint", "wrapper"] = "lint"
    # The tools of a family stand in for each other. All linters are one.
    family: str = ""
    extensions: Sequence[str] = ()  # of the files that it runs or checks
    # How its command starts. `…` is any words, and `TASK` one of `tasks`, perhaps after `run`.
    commands: Sequence[str] = ()
    tasks: Sequence[str] = ()
    wrappers: Sequence[str] = ()
    # Other ways in which it checks: commands that also build, CI actions and pre-commit hooks.
    builds: Sequence[str] = ()
    steps: Sequence[str] = ()
    is_built_in: bool = False  # the compiler checks, with no setting-up
    # By effect (see `options`). `targets` is the effect of the words that are no flags.
    flags: Mapping[str, Sequence[str]] = _EMPTY
    targets: str = ""
    hands_flags_to: Sequence[str] = ()
    events: Mapping[str, Sequence[str]] = _EMPTY
    gates: Sequence[str] = ()
    job: Mapping[str, Sequence[str]] = _EMPTY
    # Each has `files` (`name#section`) and keys by effect. In a key, `**` is any depth, and
    # `<rule>` and `<path>` say what it is about. `scopes` are the keys beside it that say where
    # it holds, and `flags` those that hold flags.
    settings: Sequence[Mapping[str, Sequence[str]]] = ()
    lists: Sequence[str] = ()  # keys that hold several values in one text
    levels: Mapping[str, int] = _EMPTY
    path_syntax: Mapping[str, str] = _EMPTY  # by flag or key; see `path_patterns`
    never_runs: Sequence[str] = ()  # names of folders
    # The endings of the expected files that it writes anew from whatever the code gives.
    writes_if_missing: Sequence[str] = ()
    only_with: Mapping[str, str] = _EMPTY
    hooks: Sequence[Mapping[str, Any]] = ()  # see `hooks`
    casts: Sequence[str] = ()  # see `casts`
    directives: Sequence[Mapping[str, Any]] = ()  # see `directives`


class Call(NamedTuple):
    tool: Tool
    arguments: list[str]
    is_build: bool


@cache
def tools() -> dict[str, Tool]:
    names = sorted(name[:-5] for name in os.listdir(FOLDER) if name.endswith(".toml"))
    return {name: Tool(name, **read_toml(f"{FOLDER}/{name}.toml")) for name in names}


def expanded(patterns: Sequence[str]) -> list[str]:
    return [each for pattern in patterns for each in expand(pattern)]


def may_run_a_tool(line: str) -> bool:
    """Most lines do not, and need not be split as a shell would."""
    return ".sh" in line or not _starts().keys().isdisjoint(re.findall(r"\w[\w.-]*", line.lower()))


def tool_of(words: list[str]) -> Call | None:
    for index, word in enumerate(words[:20]):
        # `$(GO) test`, `${PREFIX}pytest` and `vendor/bin/phpunit` name their programs too.
        program = re.sub(r"^\$[({]?(\w+)[)}]?$", lambda found: found[1].lower(), word)
        program = re.split(r"[/}]", program)[-1]
        for tool, (name, *start), is_build in _starts().get(program) or _starts()["*"]:
            arguments = _arguments(tool, start, words[index + 1 :])
            if arguments is not None and tool.role != "wrapper" and fnmatchcase(program, name):
                return Call(tool, arguments, is_build)
        after_flag = index > 0 and words[index - 1].startswith("-")
        is_wrapper = any(fnmatchcase(program, each) for each in tools()["scripts"].wrappers)
        if not (after_flag or is_wrapper or re.fullmatch(_BEFORE_A_PROGRAM, word)):
            break
    return None


def tool_of_step(name: str) -> Tool | None:
    """By the id of a pre-commit hook, or the name of a CI action."""
    return next((tool for tool in tools().values() if name in expanded(tool.steps)), None)


@cache
def _starts() -> dict[str, list[tuple[Tool, list[str], bool]]]:
    """By program. `bun test` is a runner before it is a script."""
    starts: dict[str, list[tuple[Tool, list[str], bool]]] = {}
    for is_build in (False, True):
        for tool in sorted(tools().values(), key=lambda tool: bool(tool.tasks)):
            for words in map(str.split, expanded(tool.builds if is_build else tool.commands)):
                program = "*" if "*" in words[0] else words[0]
                starts.setdefault(program, []).append((tool, words, is_build))
    return starts


def _arguments(tool: Tool, start: list[str], words: list[str]) -> list[str] | None:
    if words[:1] and words[0].startswith("+"):  # `cargo +nightly test`
        words = words[1:]
    if start[:1] == ["…"]:
        return words if any(fnmatchcase(word, start[1]) for word in words) else None
    if start == ["TASK"]:
        for index, word in enumerate(words):
            if word not in ("run", "run-script") and not word.startswith("-"):
                is_task = any(fnmatchcase(word, task) for task in expanded(tool.tasks))
                return words[index + 1 :] if is_task else None
        return None
    return words[len(start) :] if words[: len(start)] == start else None
