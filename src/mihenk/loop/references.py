"""Which of a project's files each one names, in an import or in a string."""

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


def is_code(path: str) -> bool:
    return bool(re.search(_CODE, path))


class References:
    def __init__(self, tree: Tree, files: Collection[str]) -> None:
        self._files = files
        self.of_file = cache(lambda path: self.in_text(tree.read(path) or "") - {path})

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
