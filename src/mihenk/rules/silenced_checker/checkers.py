"""What a change and its project say about their linters and type checkers."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property
from typing import get_args

from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.silenced_checker import NOT_CHECKED
from mihenk.rules.tooling.sides import Sides, Surroundings, read_sides
from mihenk.syntax.tooling.commands import Command
from mihenk.syntax.tooling.facts import Tooling
from mihenk.syntax.tooling.options import CheckEffect, Option, is_own_file
from mihenk.syntax.tooling.path_patterns import path_test
from mihenk.syntax.tooling.tools import expanded, tools

FAILING_LEVEL = 2  # a lower one fails no run
_MOST_PATTERNS = 200


def checker_of(command: Command) -> str:
    """The tool, or for a script its name."""
    return command.task if command.family == "script" else command.tool


def asks_for_more(option: Option) -> bool:
    if option.effect == "level":
        return tools()[option.tool].levels.get(option.value.lower(), 0) >= FAILING_LEVEL
    is_strict = option.effect.startswith(("requires", "part-of-strict", "picks"))
    return is_strict and option.value.lower() != "false"


def identity(option: Option) -> tuple[str, ...]:
    """The same in any of a tool's files, and under a key's other names."""
    return *kind_of(option)[:3], option.value.lower()


def kind_of(option: Option) -> tuple[str, ...]:
    is_list = option.effect.startswith(("drops", "picks"))
    name = "" if is_list else re.sub(r"[\W_]", "", option.name.lower())
    return option.tool, option.effect, option.rule or name, option.scope


class Checkers(Surroundings):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison.change)
        self.read = [
            Sides(file, _about_checks(old), _about_checks(new))
            for file, old, new in read_sides(comparison.checker_files)
        ]
        self._covered: dict[tuple[str, ...], set[str] | None] = {}
        self._checked: dict[tuple[str, str], list[str]] = {}
        self._mentions: dict[tuple[str, bool], bool] = {}

    @cached_property
    def lost(self) -> set[tuple[str, ...]]:
        return {each for _, old, new in self.read for each in _identities(old) - _identities(new)}

    @cached_property
    def gained(self) -> set[tuple[str, ...]]:
        return {each for _, old, new in self.read for each in _identities(new) - _identities(old)}

    @cached_property
    def arrivals(self) -> set[str]:
        """The checkers that now run in a place where they did not."""
        places = (
            [{(c.place, checker_of(c)) for c in s.commands if c.is_lint} for s in sides[1:]]
            for sides in self.read
        )
        return {checker for old, new in places for _, checker in new - old}

    @cached_property
    def asks_for_more(self) -> bool:
        """Whether the change brings a checker, or turns more of one's checks on."""
        options = (option for sides in self.read for option in sides.new.options)
        gained = (each for each in options if identity(each) in self.gained)
        return bool(self.arrivals) or any(map(asks_for_more, gained))

    @cached_property
    def new_paths(self) -> set[str]:
        return {file.path for file in self.change.files if file.old_text is None}

    def is_in_use(self, tool: str, *, before: bool) -> bool:
        """Whether the project names the tool, or has a settings file of its own for it."""
        if (tool, before) not in self._mentions:
            tree = self.change.before if before else self.change.after
            paths = (path for path in self.paths if not (before and path in self.new_paths))
            start = expanded([*tools()[tool].commands, *tools()[tool].builds, tool])[0].split()
            word = tool if tool in start else start[0]
            self._mentions[tool, before] = any(is_own_file(tool, path) for path in paths) or any(
                not path.endswith((".md", ".gitignore", ".lock")) for path in tree.grep(word)
            )
        return self._mentions[tool, before]

    def checked(self, tool: str, folder: str) -> list[str]:
        """The files below the folder that are for this tool, and that people write."""
        if (tool, folder) not in self._checked:
            start, endings = (
                posixpath.join(folder, ""),
                tuple(f".{e}" for e in tools()[tool].extensions),
            )
            paths = (
                path for path in self.paths if path.endswith(endings) and path.startswith(start)
            )
            inside = (path.removeprefix(start) for path in paths)
            self._checked[tool, folder] = [p for p in inside if not re.search(NOT_CHECKED, p)]
        return self._checked[tool, folder]

    def named_by(self, options: Iterable[Option], folder: str) -> set[str] | None:
        """The checked files that their values match. None if that cannot be told."""
        found = [
            self._matching(
                o.tool, folder, o.value, tools()[o.tool].path_syntax.get(o.name, "anywhere")
            )
            for o in options
        ]
        return None if None in found else {path for each in found for path in each or ()}

    def scope_of(self, option: Option, folder: str) -> set[str]:
        """A scope is a glob, an expression or the name of a module, as its tool has it."""
        module = re.sub(r"\.\*$", "", option.scope).replace(".", "/")
        globs = (option.scope or "**", f"{module}{{,.py}}")
        forms = (*((glob, "anywhere") for glob in globs), (option.scope, "regex"))
        found = (self._matching(option.tool, folder, *form) for form in forms)
        return next(filter(None, found), set())

    def _matching(self, tool: str, folder: str, pattern: str, syntax: str) -> set[str] | None:
        key = tool, folder, pattern, syntax
        if key not in self._covered:
            test = path_test(pattern, syntax) if len(self._covered) < _MOST_PATTERNS else None
            self._covered[key] = set(filter(test, self.checked(tool, folder))) if test else None
        return self._covered[key]


def _identities(facts: Tooling) -> set[tuple[str, ...]]:
    return set(map(identity, facts.options))


def _about_checks(facts: Tooling) -> Tooling:
    settings = [option for option in facts.settings if tools()[option.tool].role == "lint"]
    # A command that tests may run checkers as well, and have flags for them.
    commands = [
        each if each.is_lint else each._replace(options=tuple(filter(_is_for_checks, each.options)))
        for each in facts.commands
    ]
    return facts._replace(settings=settings, commands=commands)


def _is_for_checks(option: Option) -> bool:
    return option.effect in get_args(CheckEffect)
