"""The commit's hook: in the project's hook manager, for the team, and in this clone."""

import re
import textwrap
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from mihenk.config.settings import read_if_present
from mihenk.git.repository import Repository
from mihenk.rules.policy_changed.own_gates import uses_in
from mihenk.team import git_hooks, kept_hooks
from mihenk.team.adoption.parts import Done, Part, add_to_yaml, parsed, rendered
from mihenk.team.adoption.source import Source

_HOOKS = git_hooks.with_companions("pre-commit")
_PRE_COMMIT = ".pre-commit-config.yaml"
_LEFTHOOK = ("lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook.yaml")
_UNINSTALL = "mihenk install-hook --uninstall"
_TEAMMATES = "Each teammate needs mihenk on PATH."


def parts_for(repo: Repository, source: Source | None = None) -> Iterator[Part]:
    root, manager = repo.root, ""
    if (root / ".husky").is_dir():
        manager = "husky"
        yield from (Part(f".husky/{hook}", partial(_in_husky, repo, hook)) for hook in _HOOKS)
    elif (root / _PRE_COMMIT).exists():
        manager = "pre-commit.com"
        yield Part(_PRE_COMMIT, partial(_in_pre_commit, root, source))
    elif name := next((name for name in _LEFTHOOK if (root / name).exists()), None):
        manager = "lefthook"
        yield Part(name, partial(_in_lefthook, root, name))
    yield from (
        Part(f"git's {hook} hook", partial(_in_git, repo, hook, manager)) for hook in _HOOKS
    )


def _in_git(repo: Repository, hook: str, manager: str) -> Done:
    """A fresh clone runs no manager until someone installs it."""
    file = git_hooks.folder_of(repo) / hook
    if manager and manager in f"{file.parent} {git_hooks.script_in(file)}":
        return Done(f"{manager} runs the {hook} hook")
    if git_hooks.installed_in(repo, hook):
        return Done(f"kept the {hook} hook, which already runs mihenk")
    if not (file.is_relative_to(repo.root) or file.is_relative_to(repo.common_dir)):
        advice = "To gate commits in every repository that uses it, run `mihenk install-hook`."
        return Done(f"left {file} alone, which other repositories may share", advice=advice)
    file = git_hooks.install(repo, hook, with_model=False).file
    done = Done(f"installed the {hook} hook", undo=_UNINSTALL)
    return done if file.is_relative_to(repo.common_dir) else _to_commit(done, repo, file)


def _in_husky(repo: Repository, hook: str) -> Done:
    name = f".husky/{hook}"
    if done := _already(repo.root, name):
        return done
    git_hooks.install(repo, hook, with_model=False, file=repo.root / name)
    done = Done(f"added mihenk to {name}", undo=_UNINSTALL, advice=_TEAMMATES)
    return _to_commit(done, repo, repo.root / name)


def _to_commit(done: Done, repo: Repository, hook: Path) -> Done:
    kept = kept_hooks.folder_beside(hook)
    is_in_project = kept.is_dir() and kept.is_relative_to(repo.root)
    return done._replace(
        file=hook.relative_to(repo.root).as_posix(),
        beside=kept.relative_to(repo.root).as_posix() if is_in_project else None,
    )


def _in_pre_commit(root: Path, source: Source | None) -> Done:
    entry = rendered("pre-commit.yml", source=source)

    def edited(text: str) -> str:
        start = r"(?m)^repos:.*\n(?=(?:\s*(?:#.*)?\n)*( *)-)"
        return re.sub(start, lambda top: top[0] + textwrap.indent(entry, top[1]), text, count=1)

    def expected(old: dict[str, Any]) -> object:
        return old | {"repos": parsed(entry, _PRE_COMMIT) + old["repos"]}

    done = _already(root, _PRE_COMMIT)
    advice = "" if source else "Whoever runs pre-commit needs mihenk on PATH, a CI job too."
    return done or add_to_yaml(root, _PRE_COMMIT, edited, expected, advice)


def _in_lefthook(root: Path, name: str) -> Done:
    def edited(text: str) -> str:
        for hook in _HOOKS:
            text = _with_key(text, [hook, "commands", "mihenk"], f"run: mihenk hook {hook}")
        return text

    def expected(old: dict[str, Any]) -> object:
        for hook in _HOOKS:
            commands = old.setdefault(hook, {}).setdefault("commands", {})
            commands["mihenk"] = {"run": f"mihenk hook {hook}"}
        return old

    return _already(root, name) or add_to_yaml(root, name, edited, expected, _TEAMMATES)


def _with_key(text: str, keys: list[str], line: str) -> str:
    """YAML text with a line under these nested keys, which are added where they are missing."""
    inner = re.search(r"(?m)^( *)[^\s#]", text)
    indent = inner[1] if inner else ""
    body = rf"((?:(?:{indent}[ -].*| *(?:#.*)?)\n)*)"
    if keys and (found := re.search(rf"(?m)^{indent}{keys[0]}: *(?:#.*)?\n{body}", text)):
        return text[: found.start(1)] + _with_key(found[1], keys[1:], line) + text[found.end() :]
    rows = [*(f"{key}:" for key in keys), line]
    new = "".join(f"{indent}{'  ' * depth}{row}\n" for depth, row in enumerate(rows))
    return new + text if indent else f"{text}\n{new}"


def _already(root: Path, name: str) -> Done | None:
    is_there = uses_in(name, read_if_present(root / name))
    return Done(f"kept {name}, which already runs mihenk") if is_there else None
