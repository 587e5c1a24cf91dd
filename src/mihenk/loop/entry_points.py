"""The source file in which a program starts, for one that is built before it is run."""

import posixpath
import re
from collections.abc import Collection, Iterable
from itertools import pairwise

from mihenk.changes import Tree
from mihenk.loop.references import is_compiled

_MAIN = r"\b(?:func|fn|fun|int|void|Task) [mM]ain\("
_TRANSPILED = (".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs")
_NOT_BUILT = r"^[/$~]|(?:^|/)(?:node_modules|\.?venv|vendor)/"


class EntryPoints:
    def __init__(self, tree: Tree, files: Collection[str]) -> None:
        self._tree, self._files = tree, files

    def of_command(self, name: str, arguments: list[str], folder: str) -> list[str]:
        """For a tool that finds the program itself, as `go run` and `cargo run` do."""
        options = dict(pairwise(part for word in arguments for part in word.split("=", 1)))
        plain = [word for word in arguments if not word.startswith("-")]
        if name == "go" and plain[:1] == ["run"]:
            places = (posixpath.normpath(posixpath.join(folder, word)) for word in plain[1:])
            found = (self._mains(self._in_folder(place)) for place in places)
            return next(filter(None, found), [])
        if name == "cargo" and plain[:1] in (["run"], ["xtask"]):
            named = (options.get(flag) for flag in ("--bin", "--example", "-p", "--package"))
            target = next(filter(None, named), "xtask" if plain[0] == "xtask" else "")
            default = posixpath.normpath(f"{folder}/src/main.rs")
            return self._named(target) or self._mains({default}.intersection(self._files))
        if name == "dotnet" and plain[:1] == ["run"]:
            project = posixpath.normpath(posixpath.join(folder, options.get("--project", ".")))
            home = posixpath.dirname(project) or "." if project.endswith("proj") else project
            return [path for path in self._in_folder(home) if path.endswith("Program.cs")]
        if name in ("java", "kotlin", "scala", "mvn", "mvnw"):
            words = [options.get("-Dexec.mainClass", "")] if name.startswith("mvn") else plain
            classes = (word.removesuffix("Kt").rpartition(".")[2] for word in words)
            found = (self._named(each) for each in classes if each[:1].isupper())
            return next(filter(None, found), [])
        return []

    def of_output(self, path: str) -> list[str]:
        """For a program that is not committed, such as `build/smoke` or `dist/smoke.js`."""
        if re.search(_NOT_BUILT, path):
            return []
        stem, ending = posixpath.splitext(posixpath.normpath(path))
        if ending not in _TRANSPILED:
            return [] if ending else self._named(posixpath.basename(stem))
        # A build keeps the path below its own folder.
        tail = "/" + (stem.partition("/")[2] or stem)
        found = [
            each
            for each in self._files
            if each.endswith(_TRANSPILED) and f"/{posixpath.splitext(each)[0]}".endswith(tail)
        ]
        return sorted(found, key=lambda each: each.count("/"))[:1]

    def _named(self, name: str) -> list[str]:
        pattern = re.compile(rf"(?:^|/){re.escape(name)}(?:/(?:src/)?main)?\.\w+$")
        return self._mains(filter(pattern.search, self._files)) if name else []

    def _in_folder(self, folder: str) -> list[str]:
        return [path for path in self._files if (posixpath.dirname(path) or ".") == folder]

    def _mains(self, paths: Iterable[str]) -> list[str]:
        compiled = filter(is_compiled, paths)
        return [path for path in compiled if re.search(_MAIN, self._tree.read(path) or "")]
