"""Whether a project's settings keep a test file from running."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from mihenk.changes import Tree
from mihenk.syntax.paths import folders_above
from mihenk.syntax.tooling.formats import MANIFESTS, format_of
from mihenk.syntax.tooling.path_patterns import path_test
from mihenk.syntax.tooling.tools import tools

if TYPE_CHECKING:
    from mihenk.syntax.tooling.facts import Tooling
    from mihenk.syntax.tooling.options import Option

_MOST_FILES = 60
_FOR_TESTS = r"(?i)test|spec|e2e|integ|cypress|playwright|smoke|acceptance|src|lib"


class _Run(NamedTuple):
    """What one file says about the paths of one runner."""

    folder: str  # with its last slash
    tool: str
    options: list[Option]

    def drops(self, path: str) -> bool:
        # What one project of several leaves out, another may run.
        options = [each for each in self.options if "projects." not in each.key]
        return any(self._matches(each, path) for each in options if each.effect == "drops-paths")

    def may_pick(self, path: str, name: str = "") -> bool:
        picks = [o for o in self.options if o.effect == "picks-paths" and name in ("", o.name)]
        return not picks or any(self._matches(each, path) is not False for each in picks)

    def _matches(self, option: Option, path: str) -> bool | None:
        test = path_test(option.value, tools()[self.tool].path_syntax.get(option.name, "glob"))
        return test(path.removeprefix(self.folder)) if test else None


def is_excluded_from_runs(path: str, tree: Tree) -> bool:
    """True only where a runner leaves it out, and no other runner or command may take it up.

    The file need not be in the tree. The first call for a tree lists its files.
    """
    *folders, name = path.split("/")
    runners = [t for t in tools().values() if name.rpartition(".")[2] in t.extensions]
    if any(folder in tool.never_runs for tool in runners for folder in folders):
        return True
    names = {tool.name for tool in runners}
    above = (posixpath.join(each, "") for each in folders_above(path))
    runs = [run for folder in above for run in _runs_in(folder, tree) if run.tool in names]

    is_among_tests = bool(re.search(_FOR_TESTS, "/".join(folders)))

    def leaves_out(run: _Run, path: str) -> bool:
        # A folder of tests that a list of files leaves out often has settings of its own.
        picked_by = "testpaths" if run.tool == "pytest" or is_among_tests else ""
        # A package below may be run from its own folder, where the list does not hold.
        is_passed_over = not run.may_pick(path, picked_by) and _package(path, tree) == run.folder
        return run.drops(path) or is_passed_over

    excluding = [run for run in runs if leaves_out(run, path)]
    # The files of pytest add up, while each of another runner's is a run of its own.
    others = [run for run in runs if run not in excluding and run.tool != "pytest"]
    if not excluding or any(run.may_pick(path) for run in others):
        return False
    named = (each for each in _named_paths(tree) if f"{path}/".startswith(f"{each}/"))
    inside = (each if each == path else f"{each}/{name}" for each in named)
    if any(leaves_out(run, each) for each in inside for run in excluding):
        return False
    imports = re.findall(
        r"""["'](@playwright/test|node:test|bun:test|vitest)["']""", tree.read(path) or ""
    )
    return all(any(run.tool in each for run in excluding) for each in imports)


@lru_cache(maxsize=256)
def _runs_in(folder: str, tree: Tree) -> list[_Run]:
    runs = []
    for file in _files_in(folder, tree):
        if format_of(file, "") and (facts := _tooling(file, tree)):
            options = [each for each in facts.settings if not each.depends_on]
            named = {each.tool for each in options if each.effect.endswith("-paths")}
            # A runner's own file runs everything, unless it says otherwise.
            named |= {re.split(r"\b\.", posixpath.basename(file).lstrip("."))[0]} & tools().keys()
            for tool in sorted(named):
                runs.append(_Run(folder, tool, [each for each in options if each.tool == tool]))
    return runs


def _tooling(file: str, tree: Tree) -> Tooling | None:
    from mihenk.syntax.tooling.facts import read_tooling

    return read_tooling(file, tree.read(file), format_of(file, "") or "shell")


def _package(path: str, tree: Tree) -> str:
    folders = (each.rpartition("/") for each in _paths(tree) if each.endswith(MANIFESTS))
    above = (f"{head}{slash}" for head, slash, _ in folders)
    return max((each for each in above if path.startswith(each)), key=len, default="")


def _files_in(folder: str, tree: Tree) -> list[str]:
    """Not those below it, of which a large repository has too many to tell the format of each."""
    paths, files = _paths(tree), []
    index = bisect_left(paths, folder)
    while index < len(paths) and paths[index].startswith(folder):
        name, slash, _ = paths[index].removeprefix(folder).partition("/")
        if slash:  # past all that is in that folder, as 0 is the character after a slash
            index = bisect_left(paths, f"{folder}{name}0", index)
        else:
            files.append(paths[index])
            index += 1
    return files


@lru_cache(maxsize=2)
def _paths(tree: Tree) -> list[str]:
    return sorted(tree.glob("**"))


@lru_cache(maxsize=2)
def _tooling_files(tree: Tree) -> list[str]:
    return [path for path in _paths(tree) if format_of(path, "")]


@lru_cache(maxsize=2)
def _named_paths(tree: Tree) -> set[str]:
    """Whatever may be a path in a script or a CI job, which could run it after all."""
    files = [
        p
        for p in _tooling_files(tree)
        if format_of(p, "") in ("yaml", "make", "shell", "json", "ini", "toml")
    ]
    named = set()
    for file in sorted(files, key=lambda path: path.count("/"))[:_MOST_FILES]:
        facts = _tooling(file, tree)
        if facts and facts.commands and file.endswith(".sh"):  # it may run what is beside it
            named.add(posixpath.dirname(file))
        options = facts.options if facts else []
        left_out = {each.value.rstrip("/") for each in options if each.effect.startswith("drops")}
        for word in re.findall(r"[\w./-]+", " ".join(facts.steps if facts else ())):
            if word.rstrip("/") not in left_out:
                folders = ("", posixpath.dirname(file))
                named |= {posixpath.normpath(posixpath.join(each, word)) for each in folders}
    return named
