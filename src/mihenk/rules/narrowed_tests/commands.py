"""The test and lint commands in scripts, recipes and CI jobs."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from mihenk.rules.narrowed_tests.entries import Entry, Keys, logical_lines
from mihenk.rules.narrowed_tests.options import Option, flag_options
from mihenk.rules.narrowed_tests.tools import may_run_a_tool, tool_of

_LONGEST = 4_000
_SCRIPT_KEYS = {"run", "script", "scripts", "command", "commands", "cmd", "cmds", "tasks", "bash"}
_NO_OPS = ("true", ":", "echo", "printf")
# What a CI job or step says about the commands inside it.
_JOB_KEYS: dict[tuple[str, str], Option] = {
    ("continue-on-error", "true"): Option("tolerates", "continue-on-error", "true", 0),
    ("continueOnError", "true"): Option("tolerates", "continueOnError", "true", 0),
    ("allow_failure", "true"): Option("tolerates", "allow_failure", "true", 0),
    ("soft_fail", "true"): Option("tolerates", "soft_fail", "true", 0),
    ("ignore_error", "true"): Option("tolerates", "ignore_error", "true", 0),
    ("if", "false"): Option("drops-all", "if", "true", 0),
    ("if", "${{ false }}"): Option("drops-all", "if", "true", 0),
    ("if", "${{false}}"): Option("drops-all", "if", "true", 0),
    ("condition", "false"): Option("drops-all", "condition", "true", 0),
    ("when", "manual"): Option("drops-all", "when", "true", 0),
    ("when", "never"): Option("drops-all", "when", "true", 0),
}
_JOB_RETRIES = ("retry", "max_attempts", "attempt_limit", "retryCountOnTaskFailure")


class Command(NamedTuple):
    tool: str
    place: str  # the script, target or job that holds it
    text: str
    options: tuple[Option, ...]
    line: int

    @property
    def is_lint(self) -> bool:
        return self.tool == "lint" or bool(re.search(r"\b(lint|typecheck)", self.text))

    @property
    def task(self) -> str:
        """What it gets done: the same for `npm test` and `yarn run test --ci`."""
        named = re.search(r"\b(test|spec|lint|e2e|check|typecheck)\S*", self.text)
        if self.tool == "script":
            return named[0] if named else self.tool
        return self.text.partition(" -")[0] if self.tool == "lint" else self.tool

    @property
    def is_spare(self) -> bool:
        """Whether it is in a script for people to call when they wish, such as `test:watch`."""
        name = self.place.removeprefix("scripts.")
        return name != self.place and name not in ("test", "tests", "lint", "check", "ci")


def scripts_in(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if not _SCRIPT_KEYS.isdisjoint(entry.keys)]


def commands_in(entries: Sequence[Entry]) -> Iterator[Command]:
    around = _job_options(entries)
    for script in scripts_in(entries):
        keys = script.keys
        inherited = [option for end in range(len(keys)) for option in around.get(keys[:end], ())]
        shell: list[Option] = []
        for offset, line in logical_lines(script.value):
            number = script.line + offset - 1
            shell = _shell_options(shell, line, number, script)
            for command in _commands_on(line, script.name, number):
                yield command._replace(options=(*command.options, *inherited, *shell))


def _shell_options(so_far: list[Option], line: str, number: int, script: Entry) -> list[Option]:
    """What the lines of a script, up to this one, mean for the commands after them."""
    words = line.split()
    if line.rstrip() == "exit 0":
        return [*so_far[-2:], Option("drops-all", "exit 0", "true", number)]
    if words[:1] != ["set"] or len(words) < 2 or "e" not in words[1]:
        return so_far
    if words[1].startswith("+"):
        return [] if "$?" in script.value else [Option("tolerates", "set +e", "true", number)]
    # A CI step stops at a failure anyway; a script of its own does not.
    is_own_file = script.value.startswith("#!")
    return [Option("insists", "set -e", "true", number)] if is_own_file else []


def _job_options(entries: Sequence[Entry]) -> dict[Keys, list[Option]]:
    around: dict[Keys, list[Option]] = {}
    for keys, value, line in entries:
        keys = keys[:-1] if keys[-2:] == ("retry", "max") else keys
        if keys and (option := _JOB_KEYS.get((keys[-1], value.lower()))):
            around.setdefault(keys[:-1], []).append(option._replace(line=line))
        elif keys and keys[-1] in _JOB_RETRIES:
            around.setdefault(keys[:-1], []).append(Option("retries", keys[-1], value, line))
    return around


def _commands_on(line: str, place: str, number: int) -> Iterator[Command]:
    line = line.strip()
    if len(line) > _LONGEST or not may_run_a_tool(line):
        return
    # Make and tox ignore the failure of a line that starts with a dash.
    dashed = bool(re.match(r"@?-\s*[\w$.@]", line))
    words = split_words(line.lstrip("@-+ "))
    parts = [
        list(group) for _, group in groupby(words, lambda word: word in ("&&", "||", ";", "|"))
    ]
    for index, part in enumerate(parts):
        is_retry = index > 1 and parts[index - 2 : index] == [part, ["||"]]
        if part[0] in ("nyc", "c8"):  # it has floors of its own, and may run a tool
            yield Command("nyc", place, part[0], tuple(flag_options("nyc", part, number)), number)
        if not is_retry and (found := tool_of(part)):
            tool, arguments = found
            options = list(flag_options(tool, arguments, number))
            options += _aftermath(part, parts[index + 1 :], number)
            if dashed:
                options.append(Option("tolerates", "-", "true", number))
            yield Command(tool, place, " ".join(part), tuple(options), number)


def _aftermath(command: list[str], rest: list[list[str]], line: int) -> Iterator[Option]:
    """What the rest of a line does about a command's failure."""
    for (operator, *_), following in zip(rest[::2], rest[1::2], strict=False):
        succeeds = following[0] in _NO_OPS or following[:2] == ["exit", "0"]
        if operator == "||" and following == command:
            yield Option("retries", "||", "1", line)
        elif succeeds and following is rest[-1] and operator == "||":
            yield Option("tolerates", f"|| {following[0]}", "true", line)
        elif operator == ";" and following in (["true"], ["exit", "0"]):
            yield Option("tolerates", f"; {following[0]}", "true", line)


def split_words(text: str) -> list[str]:
    text = re.sub(r"\$\{\{.{0,200}?\}\}", "$VALUE", text)
    lexer = shlex.shlex(text, posix=True, punctuation_chars=";&|")
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # a quotation that goes on in the next line
        return text.split()


def steps_in(entries: Sequence[Entry]) -> set[str]:
    """Everything that a file runs, known or not, less what does nothing."""
    scripts = [*scripts_in(entries), *(entry for entry in entries if "uses" in entry.keys)]
    steps = (step.strip(" \t@") for s in scripts for step in re.split(r"&&|;|\n", s.value))
    return {step for step in steps if step and not step.startswith((*_NO_OPS, "#", "exit"))}
