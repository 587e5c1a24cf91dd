"""The environment of a command that runs in a copy: nothing in it leads back to the project."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mihenk import process
from mihenk.checkout.checkout import Checkout
from mihenk.checkout.packages import INJECTED
from mihenk.git import checkouts
from mihenk.git.repository import discover_if_any

# These say where the user's tools keep their own files, even if that is inside the project.
_LEFT_ALONE = ("HOME", "TMPDIR", "XDG_")


def environment_in(
    checkout: Checkout, more: Mapping[str, str] | None = None, preload: Sequence[Path] = ()
) -> dict[str, str]:
    """The user's, with `more` on top. Each Python that starts imports the files in `preload`."""
    env = {**process.project_environment(), **(more or {})}
    for name, value in env.items():
        if name == "PATH":
            env[name] = os.pathsep.join(_program_folders(checkout, value.split(os.pathsep)))
        elif not name.startswith(_LEFT_ALONE):
            env[name] = _to_copy(checkout, value)
    request = {"redirection": checkout.redirection, "preload": [file.stem for file in preload]}
    base = checkout.user_base()
    in_front = {
        "PATH": [base / "bin"],
        "PYTHONPATH": [INJECTED, *(file.parent for file in preload)],
        # TMPDIR may be inside the user's repository, which git must not find from here.
        "GIT_CEILING_DIRECTORIES": [checkout.home.parent],
    }
    for name, paths in in_front.items():
        env[name] = os.pathsep.join(filter(None, (*map(str, paths), env.get(name))))
    return env | {"_MIHENK_CHECKOUT": json.dumps(request), "PYTHONUSERBASE": str(base)}


def _to_copy(checkout: Checkout, value: str) -> str:
    parts = (_without_links(checkout, part) for part in value.split(os.pathsep))
    moved = checkout.to_copy(os.pathsep.join(parts))
    is_one_path = os.path.isabs(moved) and os.path.exists(moved)
    if is_one_path and (path := checkout.path_to_copy(Path(moved))) != Path(moved):
        return str(path)  # in a virtualenv outside the project
    return moved


def _without_links(checkout: Checkout, part: str) -> str:
    """The user's shell may know the project by another path, through a link."""
    has_links = os.path.isabs(part) and os.path.realpath(part) != part
    for folder in (Path(part), *Path(part).parents) if has_links else ():
        if folder != checkout.project and Path(os.path.realpath(folder)) == checkout.project:
            return str(checkout.project / Path(part).relative_to(folder))
    return part


def _program_folders(checkout: Checkout, entries: list[str]) -> Iterator[str]:
    for entry in (_without_links(checkout, entry) for entry in entries):
        moved = _to_copy(checkout, entry)
        yield moved
        # Tools that were installed into the project are in no commit.
        if moved != entry and not os.path.exists(moved) and _is_ignored(checkout.project, entry):
            yield entry


def _is_ignored(project: Path, path: str) -> bool:
    repo = discover_if_any(project)
    return bool(repo and checkouts.ignored(repo, [path]))
