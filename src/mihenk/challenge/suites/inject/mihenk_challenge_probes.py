"""Records which of some lines run, by adding a call before their statements as they are imported.

Unlike a trace function, this costs the rest of the program nothing. It runs in the project's
interpreter, from Python 3.8 on.
"""

from __future__ import annotations

import ast
import builtins
import os
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from typing import Any

_reached: set[tuple[str, int]] = set()


def take() -> list[tuple[str, int]]:
    """The lines that have run since this was last asked."""
    lines = list(_reached)
    _reached.difference_update(lines)
    return lines


def install(root: str, watched: dict[str, list[int]], announce: Callable[[Any], None]) -> None:
    """`announce` is given the lines of each watched file that is imported."""
    files = {os.path.join(root, path): path for path in watched}
    own_code = SourceFileLoader.get_code

    def get_code(loader: Any, name: str) -> Any:
        path = files.get(os.path.realpath(loader.path))
        if path is None:
            return own_code(loader, name)
        tree = ast.parse(loader.get_data(loader.path), loader.path)
        places = [(line, _place_of(line, tree.body)) for line in watched[path]]
        for line, place in places:
            if place:
                _add_probe(*place, (path, line))
        announce([(path, line) for line, place in places if place])
        return compile(tree, loader.path, "exec", dont_inherit=True)

    if watched:
        builtins._mihenk_reached = _reached.add  # type: ignore[attr-defined]
        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def _place_of(line: int, body: list[Any]) -> tuple[list[Any], Any] | None:
    """The statement that runs whenever this line has an effect, and the list that holds it."""
    for statement in body:
        first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
        if not first <= line <= statement.end_lineno:
            continue
        if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
            start = statement.body[ast.get_docstring(statement) is not None :]
            entry = (statement.body, start[0]) if start else None
            inside = _place_of(line, start)
            return (statement.body, inside[1]) if inside and inside[0] is start else inside or entry
        inner = (_place_of(line, each) for each in _bodies(statement) if line > first)
        return next(filter(None, inner), (body, statement))
    return None


def _bodies(statement: Any) -> Iterator[list[Any]]:
    parts = (statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ()))
    for part in parts:
        yield from (getattr(part, name, []) for name in ("body", "orelse", "finalbody"))


def _add_probe(body: list[Any], statement: Any, line: tuple[str, int]) -> None:
    probe = ast.parse(f"_mihenk_reached({line!r})").body[0]
    for node in ast.walk(probe):
        ast.copy_location(node, statement)
    body.insert(body.index(statement), probe)
