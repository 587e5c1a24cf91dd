"""The rules of a makefile or a justfile."""

import re
from collections.abc import Iterator

from mihenk.loop import shell

_RULE = r"(?m)^([^\s:=#][^:=\n]*):(?!=)(.*)\n?((?:[ \t]+.*\n?|\n)*)"


def file_targets(makefile: str) -> set[str]:
    """Make runs no recipe for one of these if a file or folder has its name."""
    rules = re.findall(_RULE, shell.with_variables(makefile.replace("\\\n", " ")))
    phony = {name for names, needs, _ in rules if ".PHONY" in names for name in needs.split()}
    return {name for names, *_ in rules for name in names.split()} - phony


def of_targets(text: str, arguments: list[str]) -> Iterator[str]:
    """The recipes of the named targets, or else of the first, and of all that they depend on."""
    rules = [(names.split(), *rest) for names, *rest in re.findall(_RULE, text)]
    known = [name for names, *_ in rules for name in names if not name.startswith(".")]
    wanted = [word for word in arguments if word in known] or known[:1]
    for target in wanted:  # it grows
        for names, needs, recipe in rules:
            if target in names:
                prerequisites, _, inline = needs.partition(";")
                wanted += [each for each in prerequisites.split() if each not in wanted]
                yield f"{inline}\n{recipe}".replace("$$", "$")
