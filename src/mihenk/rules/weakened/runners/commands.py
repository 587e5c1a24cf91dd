"""The test and lint commands in scripts, recipes and CI jobs."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from mihenk.rules.weakened.runners.entries import Entry, Keys, logical_lines
from mihenk.rules.weakened.runners.options import Option, flag_options

# How each tool's command starts, once wrappers are taken off. The first match wins.
_TOOLS = {
    "pytest": r"py\.?test",
    "unittest": r"unittest|manage\.py test",
    "coverage": r"coverage report",
    "jest": r"jest(\.js)?|(react-scripts|craco) test",
    "vitest": r"vitest( run)?",
    "mocha": r"_?mocha",
    "playwright": r"playwright test",
    "cypress": r"cypress run",
    "node": r"(node|tsx)(?= (\S+ )*--test )|(bun|deno) test|ava|tap|jasmine|karma start",
    "nyc": r"(nyc|c8)(?= (\S+ )*--(lines|branches|functions|statements))",
    "go": r"go test|gotestsum|ginkgo",
    "cargo": r"cargo (test|nextest run)",
    "maven": r"mvnw?(?= (\S+ )*(test|verify|install|package) )",
    "gradle": r"gradlew?(?= (\S+ )*\S*([tT]est|check|build) )",
    "dotnet": r"dotnet test",
    "phpunit": r"phpunit|pest|paratest|artisan test",
    "rspec": r"rspec",
    "lint": r"eslint|stylelint|oxlint|biome (check|lint|ci)|tsc(?= (\S+ )*--noEmit)|ruff check"
    r"|flake8|pylint|mypy|pyright|golangci-lint|go vet|staticcheck|rubocop|standardrb|phpstan"
    r"|psalm|phpcs|ktlint|detekt|cargo clippy|shellcheck|pre-commit run",
    "script": r"tox|nox|(npm|yarn|pnpm|bun|make|just|task|composer|rake|rails|turbo|nx|hatch)"
    r"( (run|run-script|-\S+))* (test|spec|lint|e2e|check|typecheck)\S*|(test|lint)\S*\.sh",
}
_WRAPPERS = (
    r"\w+=.*|-.*|\$.*|\d+[sm]?|npx|bunx|pnpm|yarn|exec|run|uv|uvx|poetry|pipenv|pdm|bundle|env|sudo"
    r"|time|timeout|cross-env|xvfb-run|python[\d.]*|php|node|coverage|nyc|c8|sh|bash|then|do|retry"
)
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


def scripts_in(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if not _SCRIPT_KEYS.isdisjoint(entry.keys)]


def commands_in(entries: Sequence[Entry]) -> Iterator[Command]:
    around = _job_options(entries)
    for script in scripts_in(entries):
        keys = script.keys
        inherited = [option for end in range(len(keys)) for option in around.get(keys[:end], ())]
        for offset, line in logical_lines(script.value):
            number = script.line + offset - 1
            if re.fullmatch(r"\s*set \+e\s*", line) and "$?" not in script.value:
                inherited.append(Option("tolerates", "set +e", "true", number))
            elif re.match(r"\s*set -\w*e", line):
                inherited = [option for option in inherited if option.name != "set +e"]
            for command in _commands_on(line, script.name, number):
                yield command._replace(options=(*command.options, *inherited))


def _job_options(entries: Sequence[Entry]) -> dict[Keys, list[Option]]:
    around: dict[Keys, list[Option]] = {}
    for keys, value, line in entries:
        keys = keys[:-1] if keys[-2:] == ("retry", "max") else keys
        if keys and (option := _JOB_KEYS.get((keys[-1], value))):
            around.setdefault(keys[:-1], []).append(option._replace(line=line))
        elif keys and keys[-1] in _JOB_RETRIES:
            around.setdefault(keys[:-1], []).append(Option("retries", keys[-1], value, line))
    return around


def _commands_on(line: str, place: str, number: int) -> Iterator[Command]:
    line = line.strip()
    if len(line) > 4000 or not re.search(r"est|spec|lint|check|[tn]ox|run|mvn|gradle|\bgo\b|moch"
                                         r"|ruff|flake|py|cov|rubo|php|psalm|ava|tap|tsc|nyc|c8"
                                         r"|biome|ginkgo|standard|detekt|clippy|jasm|karma|e2e", line):  # fmt: skip
        return
    # Make and tox ignore the failure of a line that starts with a dash.
    dashed = bool(re.match(r"@?-\s*[\w$.@]", line))
    words = split_words(line.lstrip("@-+ "))
    parts = [
        list(group) for _, group in groupby(words, lambda word: word in ("&&", "||", ";", "|"))
    ]
    for index, part in enumerate(parts):
        is_retry = index > 1 and parts[index - 2 : index] == [part, ["||"]]
        if not is_retry and (found := _tool_of(part)):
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


def _tool_of(words: list[str]) -> tuple[str, list[str]] | None:
    for index, word in enumerate(words[:20]):
        # `$(GO) test`, `${PREFIX}pytest` and `vendor/bin/phpunit` name their programs too.
        program = re.sub(r"^\$[({]?(\w+)[)}]?$", lambda found: found[1].lower(), word)
        program = re.split(r"[/}]", program)[-1]
        text = " ".join([program, *words[index + 1 :], ""])
        for tool, start in _TOOLS.items():
            if found := re.match(f"(?:{start}) ", text):
                return tool, words[index + found[0].count(" ") :]
        after_flag = index > 0 and words[index - 1].startswith("-")
        if not (after_flag or re.fullmatch(_WRAPPERS, word) or re.fullmatch(_WRAPPERS, program)):
            break
    return None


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
