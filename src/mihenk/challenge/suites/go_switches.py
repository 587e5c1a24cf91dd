"""Many edits of Go source in one build, each behind a switch that a variable turns on.

Compiling a package takes far longer than running most tests.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

from mihenk.challenge.model import Edit, Files
from mihenk.text import decode

VARIABLE = "_MIHENK_EDIT"
_READER = 'package {}\n\nimport "os"\n\nvar mihenkEdit = os.Getenv("' + VARIABLE + '")\n'
_FEWEST = 3  # each copy has to build it once


def switched(edits: Sequence[Edit], sources: Files) -> tuple[Files, dict[Edit, str]]:
    """The files, and the value of the variable for each edit that they hold."""
    values: dict[Edit, str] = {}
    insertions: dict[str, list[tuple[tuple[int, ...], str]]] = defaultdict(list)
    for number, edit in enumerate(dict.fromkeys(edits), 1):
        if edit.scope.name and (around := _around(edit, f'mihenkEdit == "{number}"')):
            values[edit], (start, end) = str(number), edit.span
            # At one place, ends come before starts, and they nest as brackets do.
            insertions[edit.scope.path].append(((start, 1, -end, number), around[0]))
            insertions[edit.scope.path].append(((end, 0, -start, -number), around[1]))
    files = {}
    for path, own in insertions.items():
        text = decode(sources[path] or b"")
        for (offset, *_), code in sorted(own, reverse=True):
            text = f"{text[:offset]}{code}{text[offset:]}"
        package = "".join(re.findall(r"(?m)^package\s+(\w+)", text)[:1])
        files[path] = text.encode()
        reader = posixpath.join(posixpath.dirname(path), "mihenk_edit.go")
        files[reader] = _READER.format(package).encode()
    return (files, values) if len(values) >= _FEWEST else ({}, {})


def _around(edit: Edit, is_on: str) -> tuple[str, str] | None:
    """What goes before and after the code, if that is enough to make this edit."""
    if edit.now.startswith("return "):
        return f"if {is_on} {{ {edit.now} }}; ", ""
    match edit.kind:
        case "negated condition":
            return "((", f") != ({is_on}))"
        case "false condition":
            return f"(!({is_on}) && (", "))"
        case "true condition":
            return f"(({is_on}) || (", "))"
        case "moved boundary":
            return f"({is_on} && {edit.now} || !({is_on}) && (", "))"
        case "dropped call" | "dropped assignment":
            return f"if !({is_on}) {{ ", " }"
        case "raised error":
            return f'if {is_on} {{ panic("") }}; ', ""
    return None
