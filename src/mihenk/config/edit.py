"""Changing one setting in a file, keeping the file's comments and layout."""

from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from mihenk.config.keys import FORMAT_VERSION, KEYS, is_secret
from mihenk.config.settings import REPO_FILE, check, known, read_if_present, user_file
from mihenk.errors import MihenkError
from mihenk.storage import locked, project_file, rewrite


def set_for_user(name: str, value: object) -> Path:
    _write(user_file(), name, value, new_mode=0o600)
    return user_file()


def set_for_repository(root: Path, name: str, value: object) -> Path:
    if KEYS[known(name, "config set")].user_only:
        raise MihenkError(f"a repository may not set {name}", "Set it without --repo.")
    _write(project_file(root, REPO_FILE), name, value, new_mode=0o644)
    return root / REPO_FILE


def _write(path: Path, name: str, value: object, *, new_mode: int) -> None:
    checked = check(name, value, "config set")
    with locked(path):
        text = _with_setting(path, name, checked)
        if is_secret(name) and path.exists():
            path.chmod(0o600)
        rewrite(path, text, new_mode=new_mode)


def _with_setting(path: Path, name: str, value: object) -> str:
    try:
        document = tomlkit.parse(read_if_present(path) or f"version = {FORMAT_VERSION}\n")
    except TOMLKitError as error:
        raise MihenkError(f"{path} is not valid TOML: {error}", "Fix the file.") from error
    *parents, leaf = name.split(".")
    table: Any = document
    for parent in parents:
        word = _as_written(parent, table)
        if word not in table:
            table[word] = {}
        table = table[word]
        if not isinstance(table, dict):
            raise MihenkError(f"{word} in {path} is not a table", "Remove that line.")
    table[_as_written(leaf, table)] = value
    return document.as_string()


def _as_written(word: str, table: dict[str, Any]) -> str:
    return next((key for key in table if key.lower() == word), word)
