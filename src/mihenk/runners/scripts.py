"""How the scripts of a `package.json` start a test runner."""

import re
import shlex
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import dropwhile, groupby, pairwise, takewhile
from typing import NamedTuple

Scripts = Mapping[str, str]

_MANAGERS = ("npm", "pnpm", "yarn", "bun", "nr")
_STARTS_SEVERAL = ("run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently")
_FOR_OTHER_PACKAGES = r"-[rwCF]|--(recursive|workspaces?|filter|prefix|dir|cwd)(=.*)?"
_LOADERS = ("dotenv", "dotenvx", "env-cmd")
_AFTER_A_LOADER = ("--", "node", "npx", "cross-env", *_MANAGERS)
_NODE_FLAGS = r"--(env-file(-if-exists)?|conditions|import|require)=.+|--expose[-_]gc"
# These pass their arguments on to Jest.
_JEST_WRAPPER = (
    r"(react-scripts|react-app-rewired|craco|rescripts|tsdx|dts|kcd-scripts) test"
    r"|wp-scripts test-unit-js"
)
_VARIABLE = r"[A-Z_]\w*=[^$]*"
# After any other flag, a word may be its value.
_BEFORE_A_FILTER = (
    r"[^-].*|.*=.*|-i|--|--no-.*|--testPathPatterns?"
    r"|--(run|coverage|ci|verbose|silent|globals|passWithNoTests|runInBand|forceExit)"
)
_NO_FILTER = r"-.*|run|watch|dev|true|false|.*\$[\w({].*"
_NOT_OF_UNITS = r"e2e|integ|browser|smoke|live|issues|bench|perf|types?\b|dts"


class Flags(NamedTuple):
    """Those of a runner that decide which tests there are, and how they run."""

    switches: tuple[str, ...] = ()
    with_a_value: tuple[str, ...] = ()
    with_a_list: tuple[str, ...] = ()


class Start(NamedTuple):
    """What a script such as `TZ=UTC jest -c unit.config.js` gives the runner."""

    variables: tuple[tuple[str, str], ...] = ()
    arguments: tuple[str, ...] = ()
    node: tuple[str, ...] = ("node",)  # with its flags, and what loads a file of variables for it
    wrapper: tuple[str, ...] = ()  # as `react-scripts test`, which starts it with its own settings
    filters: tuple[str, ...] = ()  # as in `jest test/unit`

    @property
    def loader(self) -> tuple[str, ...]:
        return self.node[: self.node.index("node")]

    def takes(self, file: str) -> bool:
        """A filter is text to Vitest, a pattern to Jest, and a glob to the shell."""
        path = f"/{file}".lower()
        filters = [each.lower().removeprefix("./") for each in self.filters]
        return not filters or any(
            each in path or fnmatchcase(path, f"/{each.replace('**/', '*')}") or _has(each, path)
            for each in filters
        )


def starts_in(scripts: Scripts, name: str, program: str, flags: Flags) -> list[Start]:
    """Each time that this script starts the program, itself or through other scripts."""
    found = (_start_in(words, program, flags) for words in _commands(scripts, name, ()))
    return list(dict.fromkeys(each for each in found if each is not None))


def other_starts(scripts: Scripts, program: str, flags: Flags) -> list[Start]:
    """Those of all scripts for tests, and the plain one, the likeliest for unit tests first."""
    named = [
        (name, start)
        for name in scripts
        if re.match(r"test|unit\b|.*[:-]tests?\b", name)
        for start in starts_in(scripts, name, program, flags)
    ]

    def rank(pair: tuple[str, Start]) -> tuple[bool, ...]:
        name, start = pair
        is_special = bool(re.search(_NOT_OF_UNITS, name))
        return is_special, not name, "unit" not in name, bool(start.arguments or start.filters)

    return list(dict.fromkeys(start for _, start in sorted([*named, ("", Start())], key=rank)))


def _commands(scripts: Scripts, name: str, callers: tuple[str, ...]) -> Iterator[list[str]]:
    if name in scripts and name not in callers:
        for words in _split(str(scripts[name])):
            yield from _followed(words, scripts, (*callers, name))


def _split(script: str) -> list[list[str]]:
    lexer = shlex.shlex(script, posix=True, punctuation_chars="&|;()")
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:  # a shell would not run it either
        return []
    parts = groupby(words, key=lambda word: not word.strip("&|;()"))
    return [list(part) for is_between, part in parts if not is_between]


def _followed(words: list[str], scripts: Scripts, callers: tuple[str, ...]) -> Iterator[list[str]]:
    """The command, or else those of the scripts that it calls."""
    at = next((n for n, word in enumerate(words) if word in (*_MANAGERS, *_STARTS_SEVERAL)), None)
    if at is None and "--run" in words and words[words.index("--run") - 1] == "node":
        at = words.index("--run")
    if at is None:
        yield words
        return
    before, after = words[:at], words[at + 1 :]
    if words[at] in _STARTS_SEVERAL:
        for task in after:
            is_a_name = words[at] != "concurrently" or re.match(r"\w+:\S", task)
            called = "npm run " + re.sub(r"^(p?npm|yarn|bun|node):", "", task)
            for inner in _split(called if is_a_name else task):
                yield from _followed([*before, *inner], scripts, callers)
        return
    own = list(takewhile(lambda word: word[:1] == "-" or word in ("run", "run-script"), after))
    if any(re.fullmatch(_FOR_OTHER_PACKAGES, word) for word in own):
        return
    wanted, *given = after[len(own) :] or [""]
    names = [name for name in scripts if _is_called(name, wanted) and name not in callers]
    for name in names:
        for inner in _commands(scripts, name, callers):
            yield [*before, *inner, *(word for word in given if word != "--")]
    if not names:
        yield words


def _is_called(name: str, wanted: str) -> bool:
    """pnpm takes a regular expression. In a glob of npm-run-all, only `**` goes past a colon."""
    if re.fullmatch(r"/.+/", wanted):
        return _has(wanted[1:-1], name)
    return fnmatchcase(name, wanted) and ("**" in wanted or name.count(":") == wanted.count(":"))


def _has(pattern: str, text: str) -> bool:
    try:
        return bool(re.search(pattern, text))
    except re.error:
        return False


def _start_in(words: list[str], program: str, flags: Flags) -> Start | None:
    is_program = (re.fullmatch(rf"(\S*/)?{program}(\.m?js)?", word) for word in words)
    at = next((n for n, found in enumerate(is_program) if found), None)
    wrapper: tuple[str, ...] = ()
    for number, pair in enumerate(pairwise(words), 1):
        if program == "jest" and re.fullmatch(_JEST_WRAPPER, " ".join(pair)):
            at, wrapper = number, pair
    if at is None:
        return None
    env = {"CI": "true"} if wrapper else {}  # or it would watch the files for ever
    env |= dict(word.split("=", 1) for word in words[:at] if re.fullmatch(_VARIABLE, word))
    if "--experimental-vm-modules" in words[:at]:  # the runner's workers need it too
        env.setdefault("NODE_OPTIONS", "--experimental-vm-modules")
    kept = tuple(dict.fromkeys(_kept(words[at + 1 :], flags)))
    values = {each.partition("=")[2] for each in kept}
    filters = (each for each in _filters(words[at:]) if each not in values)
    return Start(tuple(env.items()), kept, _node_in(words[:at]), wrapper, tuple(filters))


def _node_in(before: list[str]) -> tuple[str, ...]:
    """Without `dotenv -e .env.test`, the tests may take the developer's own database for theirs."""
    from_loader = dropwhile(lambda word: word not in _LOADERS, before)
    loader = list(takewhile(lambda word: word not in _AFTER_A_LOADER, from_loader))
    after_node = dropwhile(lambda word: word != "node", before)
    own = [word for word in after_node if re.fullmatch(_NODE_FLAGS, word)]
    return (*loader, *["--"] * ("--" in before and bool(loader)), "node", *own)


def _filters(words: list[str]) -> Iterator[str]:
    for before, word in pairwise(takewhile(lambda word: not re.match(r"\d*[<>]", word), words)):
        if joined := re.fullmatch(r"--testPathPatterns?=(.+)", word):
            yield joined[1]
        elif re.fullmatch(_BEFORE_A_FILTER, before) and not re.fullmatch(_NO_FILTER, word):
            yield word


def _kept(words: list[str], flags: Flags) -> Iterator[str]:
    for at, word in enumerate(words):
        flag, is_joined, value = word.partition("=")
        flag = "--config" if flag == "-c" else flag
        values = list(takewhile(lambda word: word[:1] != "-", words[at + 1 :]))
        if flag in flags.switches:
            yield word
        elif flag in (*flags.with_a_value, *flags.with_a_list):
            values = [value] if is_joined else values if flag in flags.with_a_list else values[:1]
            yield from (f"{flag}={each}" for each in values if "$" not in each)
