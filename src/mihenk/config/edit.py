"""Changing one setting in a file, keeping the file's comments and layout."""

from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from mihenk.config.keys import FORMAT_VERSION, KEYS
from mihenk.config.settings import REPO_FILE, check, known, read_if_present, user_file
from mihenk.errors import MihenkError
from mihenk.storage import write_atomically


def set_for_user(name: str, value: object) -> Path:
    # Resolved, so that a file linked from a dotfiles folder stays linked.
    _write(user_file().resolve(), name, value, private=True)
    return user_file()


def set_for_repository(root: Path, name: str, value: object) -> Path:
    if KEYS[known(name, "config set")].user_only:
        raise MihenkError(f"a repository may not set {name}", "Set it without --repo.")
    _write(root / REPO_FILE, name, value, private=False)
    return root / REPO_FILE


def _write(path: Path, name: str, value: object, *, private: bool) -> None:
    checked = check(name, value, "config set")
    try:
        document = tomlkit.parse(read_if_present(path) or f"version = {FORMAT_VERSION}\n")
    except TOMLKitError as error:
        raise MihenkError(f"{path} is not valid TOML: {error}", "Mend the file.") from error
    *parents, leaf = name.split(".")
    table: Any = document
    for parent in parents:
        word = _as_written(parent, table)
        if word not in table:
            table[word] = {}
        table = table[word]
        if not isinstance(table, dict):
            raise MihenkError(f"{word} in {path} is not a table", "Remove that line.")
    table[_as_written(leaf, table)] = checked
    write_atomically(path, document.as_string(), private=private)


def _as_written(word: str, table: dict[str, Any]) -> str:
    return next((key for key in table if key.lower() == word), word)
