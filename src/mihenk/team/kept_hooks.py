"""Keeping a git hook that mihenk's block cannot be added to: a link, or a program of another kind.

Such a hook may go by its own name, and find other files from its own folder. So it moves, under its
name, to a folder beside the hooks folder, where a link stands for each of its neighbours.
"""

import contextlib
import os
import re
from pathlib import Path

from mihenk.errors import MihenkError
from mihenk.storage import rewrite

_ENDING = ".before-mihenk"
# `pre-commit install` may later add `.legacy` to the name of this script, and other hooks may be
# links to it. The links are made here, as a neighbour may come at any time.
_CALL = """\
# The hook that was here runs under its own name, among links to its neighbours.
hooks=$(CDPATH= cd -P -- "$(dirname -- "$0")" && pwd) || exit
hooks=${hooks%.before-mihenk}
kept=$hooks.before-mihenk
[ -e "$kept/HOOK" ] || [ -L "$kept/HOOK" ] || exit 0
for link in "$kept"/*; do
  [ -e "$link" ] || [ -e "$hooks/${link##*/}" ] || rm -f "$link"
done
for file in "$hooks"/* "$hooks"/.[!.]*; do
  link=$kept/${file##*/}
  [ ! -e "$file" ] || [ -e "$link" ] || [ -L "$link" ] ||
    ln -s "../${hooks##*/}/${file##*/}" "$link"
done
[ -x "$kept/HOOK" ] && [ ! "$kept/HOOK" -ef "$0" ] || exit 0
name=$(basename -- "$0" .legacy)
[ "$name" = HOOK ] || [ ! -L "$kept/$name" ] || ln -sf HOOK "$kept/$name"
exec "$kept/$name" "$@"
"""
# Scripts that earlier releases installed call the hook under another name, in the same folder.
_RENAMED_CALL = r'\[ ! -x ("\$(?:0|\{0%\.legacy\})\.before-mihenk") \] \|\| exec \1 "\$@"\n'


def folder_beside(script: Path) -> Path:
    return Path(f"{script.parent}{_ENDING}")


def keep(file: Path, hook: str) -> str:
    """Moves the hook away. Returns the shell code that calls it."""
    place = folder_beside(file) / hook
    if _is_link_to_neighbour(place):
        place.unlink()
    if os.path.lexists(place):
        raise MihenkError(
            f"cannot keep the existing hook: {place} is already there",
            "Remove whichever of the two is no longer needed.",
        )
    place.parent.mkdir(exist_ok=True)
    _write_ignore_file(place.parent, {*_kept_in(place.parent), hook})
    file.rename(place)
    return _CALL.replace("HOOK", hook)


def with_name_restored(script: str, file: Path, hook: str) -> str:
    """The script at `file`, after a hook that it calls under another name has got its own back."""
    call, renamed = re.search(_RENAMED_CALL, script), _renamed(file, hook)
    return script.replace(call[0], keep(renamed, hook)) if call and renamed else script


def is_call(code: str, hook: str) -> bool:
    return code == _CALL.replace("HOOK", hook) or bool(re.fullmatch(_RENAMED_CALL, code))


def put_back(file: Path, hook: str, call: str) -> None:
    """In the place of the script that holds only this call."""
    folder = folder_beside(file)
    place = _renamed(file, hook) if re.fullmatch(_RENAMED_CALL, call) else folder / hook
    if place and os.path.lexists(place) and not _is_link_to_neighbour(place):
        place.replace(file)
    else:
        file.unlink()
    if others := _kept_in(folder) - {hook}:
        _write_ignore_file(folder, others)
    elif folder.is_dir():
        _dissolve(folder, file.parent)


def _renamed(file: Path, hook: str) -> Path | None:
    places = (Path(f"{file}{_ENDING}"), file.with_name(hook + _ENDING))
    return next(filter(os.path.lexists, places), None)


def _is_link_to_neighbour(path: Path) -> bool:
    neighbour = Path("..", path.parent.name.removesuffix(_ENDING), path.name)
    return path.is_symlink() and path.readlink() == neighbour


def _kept_in(folder: Path) -> set[str]:
    listing = folder / ".gitignore"
    return set(re.findall(r"(?m)^!/(\w\S*)", listing.read_text())) if listing.exists() else set()


def _write_ignore_file(folder: Path, hooks: set[str]) -> None:
    """The hooks folder may be committed, and then so are these hooks, but not the links."""
    kept = "".join(f"!/{name}\n" for name in (".gitignore", *sorted(hooks)))
    rewrite(folder / ".gitignore", f"*\n{kept}")


def _dissolve(folder: Path, hooks: Path) -> None:
    """What a hook has written beside itself goes back with it."""
    (folder / ".gitignore").unlink(missing_ok=True)
    for path in list(folder.iterdir()):
        is_there = os.path.lexists(hooks / path.name)
        if _is_link_to_neighbour(path) or (is_there and path.is_symlink()):
            path.unlink()
        elif not is_there:
            path.rename(hooks / path.name)
    with contextlib.suppress(OSError):
        folder.rmdir()
