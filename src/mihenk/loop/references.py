"""Which of a project's files each one names, in an import, in a string or by what it declares."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property

from mihenk.changes import Tree

_CODE = (
    r"(?i)\.(?:py|[cm]?[jt]sx?|vue|svelte|astro|go|rs|rb|php|java|kts?|cs|swift|scala|dart|exs?|"
    r"lua|p[lm]|r|jl|[ch]|[ch]pp|cc|zig|hs|clj|sh|bash|zsh|bats|ps1|awk|jq|sql|s?css)$|(?:^|/)[^./]+$"
)
_IMPORT = (
    r"""(?m)(?:^|[;:("'=>,]|await)[ \t]*(?:import|from|use|using|require\w*|#include)\b(.{0,300})"""
)
_STRING = r"""["'`]([^"'`\s]{1,300})["'`]"""
# A neighbour needs no import: a class has a file of its name, and a Go package is a folder.
_BY_CLASS = (".java", ".kt", ".scala", ".cs", ".swift")
_GO_NAME = r"(?m)^(?:func (?:\([^()]*\) )?|(?:var|const|type) )(\w+)"
_KOTLIN_FUNCTION = r"(?m)^(?:\w+ )*fun (?:<.*?> )?(?:\w+\.)?(\w+)"
_COMMENT = r"(?m)^\s*(?://|/?\*).*"


def is_compiled(path: str) -> bool:
    return bool(re.search(r"\.(?:go|rs|java|kt|cs|swift|zig|[ch]|cc|[ch]pp)$", path))


def is_code(path: str) -> bool:
    return bool(re.search(_CODE, path))


class References:
    def __init__(self, tree: Tree, files: Collection[str]) -> None:
        self._tree, self._files = tree, files
        self.of_file = cache(lambda path: self.in_part(path, tree.read(path) or ""))

    def in_part(self, path: str, text: str) -> set[str]:
        """Those that this part of a file names."""
        return (self.in_text(text) | self._without_import(path, text)) - {path}

    def in_text(self, text: str) -> set[str]:
        """Code is named by its module or its file, and data by its file or its folder."""
        imported = {w for line in re.findall(_IMPORT, text) for w in re.findall(r"[\w-]+", line)}
        quoted = {part for string in re.findall(_STRING, text) for part in string.split("/")}
        modules, names = self._by_name
        return {
            *(path for word in imported for path in modules.get(word, ())),
            *(path for word in quoted for path in names.get(word, ())),
        }

    def users_of(self, path: str) -> set[str]:
        return self._users[path]

    def _without_import(self, path: str, text: str) -> set[str]:
        if path.endswith(".rs"):
            modules = re.findall(r"\b(\w+)::|\bmod (\w+);", re.sub(_COMMENT, "", text))
            found = (each for names in modules for each in self._by_name[0].get("".join(names), ()))
            return {each for each in found if each.endswith(".rs")}
        if not path.endswith((".go", *_BY_CLASS)):
            return set()
        text = re.sub(_COMMENT, "", text)
        names = set(re.findall(r"\w+", text))
        if path.endswith(".go"):
            names = {f"{posixpath.dirname(path)}/{name}" for name in names}
            names.update(re.findall(r"\b(?=(\w+\.[A-Z]\w*))", text))
        return {each for name in names for each in self._declared.get(name, ())}

    @cached_property
    def _declared(self) -> dict[str, list[str]]:
        """Go's stand as `folder/name` for the package itself, and `package.name` for others."""
        declared = defaultdict(list)
        for path in self._files:
            folder, name = posixpath.split(path)
            names = [name.partition(".")[0]] if name.endswith(_BY_CLASS) else []
            if name.endswith(".kt"):
                names += re.findall(_KOTLIN_FUNCTION, self._tree.read(path) or "")
            elif name.endswith(".go") and not name.endswith("_test.go"):
                text = self._tree.read(path) or ""
                own = set(re.findall(_GO_NAME, text)) - {"main", "init", "_"}
                packages = re.findall(r"(?m)^package (\w+)", text)
                names = [f"{folder}/{each}" for each in own]
                names += [f"{package}.{each}" for package in packages for each in own]
            for each in names:
                declared[each].append(path)
        return declared

    @cached_property
    def _users(self) -> dict[str, set[str]]:
        users = defaultdict(set)
        for user in self._files:
            if is_code(user) or user.endswith(".html"):
                for path in self.of_file(user):
                    users[path].add(user)
        return users

    @cached_property
    def _by_name(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        modules, names = defaultdict(list), defaultdict(list)
        for path in self._files:
            folder, name = posixpath.split(path)
            stem, folder = name.partition(".")[0], posixpath.basename(folder)
            names[name].append(path)
            if not is_code(path):
                names[folder].append(path)
            elif stem in ("__init__", "index", "mod") or name.endswith(".go"):
                modules[folder].append(path)
            else:
                modules[stem].append(path)
        names.pop("", None)
        return modules, names
