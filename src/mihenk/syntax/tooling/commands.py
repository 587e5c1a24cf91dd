"""The test and lint commands in scripts, recipes and CI jobs."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from mihenk.syntax.tooling.entries import Entry, Keys, logical_lines, split_words
from mihenk.syntax.tooling.jobs import job_options
from mihenk.syntax.tooling.options import Option, flag_options
from mihenk.syntax.tooling.tools import may_run_a_tool, tool_of, tool_of_step, tools

_LONGEST = 4_000
_SCRIPT_KEYS = {"run", "script", "scripts", "command", "commands", "cmd", "cmds", "tasks", "bash"}
# These succeed whatever the command before them did, and a pipe has its last command's status.
_PIPES = ("| tee", "| cat", "| tail", "| head")
_FILTERS = r"""(?:\| *e?grep (?:-\w+ )?-\w*v(?:'[^']*'|"[^"]*"|[^|()'"])*+)++"""
# `$(go list ./... | grep -v slow)`, and what it lists.
_FILTERED_LIST = rf"\$\$?\((?:[^|()\s]+ )+([^|()\s]+) *{_FILTERS}\)"
# tox's `{posargs:tests}` and a shell's `${@:-tests}`, and what they stand for in a plain run.
_DEFAULT = r"(?:\{posargs:|\$\{[@*1]:-)([^{}]*)\}"
_LOOP = r"(?ms)(?:^|[;&])[ \t]*(for|while|until) (.{1,2000}?)\bdone\b"
_LEAVES = r"(?:(?:echo|printf)\b[^;\n]*[;\n]\s*)?(?:break|exit 0)\b"
# The ways to leave a loop once a command passes. `&& break` needs no loop in sight.
_TRIES = (
    rf"(?m)(?:^|\bdo )([^;\n]+?) *&& *(?!break)(?:\{{\s*)?{_LEAVES}",
    rf"\bif (?!!)([^;\n]+)[;\n]\s*then\s+{_LEAVES}",
    r"^until ([^;\n]+)",
)
# The same as the command alone, with a message.
_FAILS_WITH_IT = r"\bif ! ([^;\n]+)[;\n]\s*then\s+(?:(?:echo|printf)\b[^;\n]*[;\n]\s*)*exit [1-9]"
OF_A_LOOP = " … done"
_NO_OPS = ("true", ":", "echo", "printf")


class Command(NamedTuple):
    tool: str
    place: str  # the script, target or job that holds it
    text: str
    options: tuple[Option, ...]
    line: int
    # It checks while it builds, or is an action or a hook that is called by name.
    is_aside: bool = False

    @property
    def family(self) -> str:
        tool = tools()[self.tool]
        return "lint" if tool.role == "lint" else tool.family or tool.name

    @property
    def is_wrapper(self) -> bool:
        return tools()[self.tool].role == "wrapper"

    @property
    def is_lint(self) -> bool:
        return self.family == "lint" or bool(re.search(r"\b(lint|type-?check)", self.text))

    @property
    def task(self) -> str:
        """What it gets done: the same for `npm test` and `yarn run test --ci`."""
        named = re.search(r"\b(test|spec|lint|e2e|check|type-?check)\S*", self.text)
        if self.family == "script":
            return named[0] if named else self.family
        return self.text.partition(" -")[0] if self.family == "lint" else self.family

    @property
    def is_spare(self) -> bool:
        """Whether it is in a script for people to call when they wish, such as `test:watch`."""
        name = self.place.removeprefix("scripts.")
        return name != self.place and name not in ("test", "tests", "lint", "check", "ci")


def scripts_in(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if not _SCRIPT_KEYS.isdisjoint(entry.keys)]


def commands_in(entries: Sequence[Entry]) -> Iterator[Command]:
    around = job_options(entries)

    def inherited(keys: Keys) -> list[Option]:
        return [option for end in range(len(keys) + 1) for option in around.get(keys[:end], ())]

    for keys, command in _named_steps(entries):
        yield command._replace(options=(*command.options, *inherited(keys)))
    # A script of the same file may run tests under any name.
    checks = {
        script.keys[-1]
        for script in scripts_in(entries)
        if script.keys[:-1] == ("scripts",) and any(_commands_on(script.value, "", 0, ()))
    }
    has_pipefail = any(
        "pipefail" in each.value or "PIPESTATUS" in each.value or each.keys[-1:] == ("shell",)
        for each in entries
    )
    for script in scripts_in(entries):
        from_job = inherited(script.keys)
        # GitLab's shell has `pipefail` on.
        minds_pipes = has_pipefail or "script" in script.keys
        shell: list[Option] = []
        lines = list(logical_lines(script.value))
        tested = _commands_in_conditions([line for _, line in lines])
        for index, (offset, line) in enumerate(lines):
            number = script.line + offset - 1
            shell = _shell_options(shell, line, number, script)
            code, loop = tested.get(index, (line, ""))
            for command in _commands_on(code, script.name, number, checks):
                own = [o for o in command.options if not (minds_pipes and o.name in _PIPES)]
                own += [Option("retries", loop + OF_A_LOOP, "1", number)] if loop else []
                yield command._replace(options=(*own, *from_job, *shell))


def _commands_in_conditions(lines: list[str]) -> dict[int, tuple[str, str]]:
    """By the index of its line: one that must pass, and the word of a loop that retries it."""
    script = "\n".join(lines)
    insisted = re.finditer(_FAILS_WITH_IT, script) if "if ! " in script else ()
    found = {script.count("\n", 0, each.start()): (each[1], "") for each in insisted}
    for loop in re.finditer(_LOOP, script) if "done" in script else ():
        for way in _TRIES:
            for each in re.finditer(way, script[loop.start(1) : loop.end()]):
                if may_run_a_tool(each[1]):
                    found[script.count("\n", 0, loop.start(1) + each.start(1))] = each[1], loop[1]
    return found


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


def _named_steps(entries: Sequence[Entry]) -> Iterator[tuple[Keys, Command]]:
    """The CI actions and pre-commit hooks that run a checker."""
    by_step: dict[Keys, list[Entry]] = {}
    for entry in entries:
        if entry.keys[:1] == ("repos",):
            by_step.setdefault(entry.keys[:4], []).append(entry)
        elif entry.keys[-1:] == ("uses",):
            by_step.setdefault(entry.keys[:-1], []).append(entry)
        elif entry.keys[-2:] == ("with", "args"):
            by_step.setdefault(entry.keys[:-2], []).append(entry)
    for step, own in by_step.items():
        parts = [(entry.name.rpartition(".")[2], entry) for entry in own]
        words = [
            w for key, each in parts if key in ("entry", "args") for w in split_words(each.value)
        ]
        call = tool_of(words)
        for entry in (entry for key, entry in parts if key in ("id", "uses")):
            name = entry.value.partition("@")[0]
            if tool := call.tool if call else tool_of_step(name):
                options = list(flag_options(tool, call.arguments if call else words, entry.line))
                options += [
                    Option("drops-files", key, each.value, each.line, "pre_commit")
                    for key, each in parts
                    if key == "exclude"
                ]
                yield step, Command(tool.name, entry.name, name, tuple(options), entry.line, True)


def _commands_on(line: str, place: str, number: int, checks: Container[str]) -> Iterator[Command]:
    line = line.strip()
    if len(line) > _LONGEST or not may_run_a_tool(line):
        return
    line = re.sub(_DEFAULT, r"\1", line)
    # Make and tox ignore the failure of a line that starts with a dash.
    dashed = bool(re.match(r"@?-\s*[\w$.@]", line))
    filtered = [
        Option("drops-paths", "grep -v", pattern, number)
        for found in re.finditer(rf"{_FILTERS}(?=\)|\| *xargs )", line)
        for pattern in _patterns_of_grep(found[0])
    ]
    words = split_words(re.sub(_FILTERED_LIST, r"\1", line).lstrip("@-+ "))
    parts = [
        list(group) for _, group in groupby(words, lambda word: word in ("&&", "||", ";", "|"))
    ]
    for index, part in enumerate(parts):
        is_retry = index > 1 and parts[index - 2 : index] == [part, ["||"]]
        for tool in tools().values():
            if tool.role == "wrapper" and part[0] in tool.commands:
                floors = tuple(flag_options(tool, part, number))
                yield Command(tool.name, place, part[0], floors, number)
        if not is_retry and (found := tool_of(part)):
            tool, arguments, is_build = found
            options = [*flag_options(tool, arguments, number), *filtered]
            options += _aftermath(part, parts[index + 1 :], number)
            if dashed:
                options.append(Option("tolerates", "-", "true", number))
            yield Command(tool.name, place, " ".join(part), tuple(options), number, is_build)
        elif not is_retry and part[-1] in checks and part[1:-1] in ([], ["run"]):
            options = list(_aftermath(part, parts[index + 1 :], number))
            yield Command("scripts", place, " ".join(part), tuple(options), number)


def _patterns_of_grep(pipes: str) -> list[str]:
    words = (
        word
        for word in split_words(pipes)
        if word not in ("|", "grep", "egrep") and word[:1] != "-"
    )
    return [each.strip("()") for word in words for each in re.split(r"\\?\|", word)]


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
        elif (pipe := f"{operator} {following[0]}") in _PIPES:
            yield Option("tolerates", pipe, "true", line)
        elif (operator, following) == ("&&", ["break"]):
            yield Option("retries", "&& break", "1", line)


def steps_in(entries: Sequence[Entry]) -> set[str]:
    """Everything that a file runs, known or not, less what does nothing."""
    scripts = [*scripts_in(entries), *(entry for entry in entries if "uses" in entry.keys)]
    steps = (step.strip(" \t@") for s in scripts for step in re.split(r"&&|;|\n", s.value))
    return {step for step in steps if step and not step.startswith((*_NO_OPS, "#", "exit"))}
