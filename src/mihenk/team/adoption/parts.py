"""One part of the adoption, and the ways in which parts write to a project."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from mihenk import templates
from mihenk.config.settings import read_if_present
from mihenk.errors import MihenkError
from mihenk.storage import locked, project_file, rewrite


class Done(NamedTuple):
    said: str
    file: str | None = None  # to commit, from the root
    undo: str = ""  # for all but a new file, which is simply deleted
    advice: str = ""
    beside: str | None = None  # a folder that must be committed with the file


class Part(NamedTuple):
    name: str
    do: Callable[[], Done]


def rendered(template: str, **values: object) -> str:
    return templates.render(__package__, template, **values)


def kept(name: str) -> Done:
    return Done(f"kept {name}, which is already there")


def create(root: Path, name: str, text: str, advice: str = "") -> Done:
    if os.path.lexists(root / name):
        return kept(name)
    rewrite(project_file(root, name), text)
    return Done(f"wrote {name}", name, advice=advice)


def add_to_yaml(
    root: Path, name: str, edited: Callable[[str], str], expected: Callable[[Any], Any], advice: str
) -> Done:
    """An edit of the text keeps comments and layout. It counts only if it means what it should."""
    file = project_file(root, name)
    with locked(file):
        data = file.read_bytes()
        old = (read_if_present(file) or "").replace("\r\n", "\n")
        new = edited(old if old.endswith("\n") or not old else f"{old}\n")
        try:
            is_right = parsed(new, name) == expected(parsed(old, name))
        except (AttributeError, LookupError, TypeError):
            is_right = False
        if not is_right:
            raise MihenkError(f"cannot add mihenk to {name} as it is laid out", "Add it by hand.")
        rewrite(file, new.replace("\n", "\r\n") if b"\r\n" in data else new)
    return Done(f"added mihenk to {name}", name, f"take mihenk's lines out of {name}", advice)


def parsed(text: str, name: str) -> Any:
    try:  # this loader takes any tag; GitLab allows a header document before the real one
        return [{}, *yaml.load_all(text, yaml.BaseLoader)][-1] or {}
    except (yaml.YAMLError, RecursionError) as error:
        raise MihenkError(f"cannot add mihenk to {name}: {error}", "Add it by hand.") from error
