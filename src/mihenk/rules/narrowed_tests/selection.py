"""Whether a new choice of paths or names leaves out tests that used to run."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property
from typing import TYPE_CHECKING

from mihenk.rules.tooling import limits
from mihenk.syntax import language_name
from mihenk.syntax.tooling.formats import MANIFESTS, format_of
from mihenk.syntax.tooling.path_patterns import path_test

if TYPE_CHECKING:
    from collections.abc import Callable

    from mihenk.changes import FileChange
    from mihenk.rules.tooling.sides import Surroundings
    from mihenk.syntax.tooling.options import Effect

Words = frozenset[str]

# These say nothing about which tests a pattern means.
_GENERIC = {
    *("test", "tests", "spec", "specs", "src", "rootdir", "cy", "class"),
    *("js", "jsx", "ts", "tsx", "mjs", "cjs", "mts", "py", "rb", "php", "java", "kt"),
}
_NOT_TESTS = (
    r"node_modules|\b(dist|build|out|vendor|coverage|target|te?mp|\.?venv|site-packages|docs?)\b"
    r"|fixture|mock|helper|util|support|example|template|bench|snapshot|setup|\.d\.ts|egg|cache"
    r"|\bcypress\b|(^|/)\.\w|efaults\b|^default|^exclude$"
)
# Each pattern is tried against every path, and each name searched for in the project.
_MAX_PATTERNS = 50
_MAX_SEARCHES = 5


class Selection:
    """Each judge takes an option's old and new values, and gives those that narrow the run."""

    def __init__(self, around: Surroundings, is_test: Callable[[str], bool]) -> None:
        self._around, self._change, self._is_test = around, around.change, is_test
        self._patterns = 0
        self._is_new_tag: dict[str, bool] = {}
        self.judges: dict[Effect, limits.Judge] = {
            "drops-paths": _dropped_paths,
            "drops-names": _dropped_names,
            "picks-paths": self._picked_paths,
            "picks-names": _picked_names,
        }

    def _picked_paths(self, was: list[str], now: list[str]) -> list[str]:
        old, new = set(map(_words, was)) or {Words()}, set(map(_words, now))
        if not now or max(len(old), len(new)) > _MAX_PATTERNS:
            return []
        lost = {words for words in old if not any(other <= words for other in new)}
        is_another_choice = not all(any(other <= words for other in old) for words in new)
        if not lost or is_another_choice:
            return []
        rest = [path for path in self._old_tests if not any(_fits(w, path) for w in new)]
        if len(rest) < len(self._old_tests) and not any(_fits(w, p) for w in lost for p in rest):
            return []
        return limits.added(was, now) or [pattern for pattern in was if _words(pattern) in lost]

    def hides_tests(self, pattern: str) -> bool:
        self._patterns += 1
        if self._patterns > _MAX_PATTERNS:
            return True
        if "$" in pattern.rstrip("$/"):
            return False
        if re.search(_NOT_TESTS, pattern) and not re.search(r"test_|_test|\.test|\.spec", pattern):
            return self._names_a_package(pattern)
        words = _all_words(pattern) - {"class"}
        named = {path for path in self._around.paths if _fits(words, path)}
        return not named or not named.isdisjoint(self._old_tests)

    def takes_every_test(self, globs: list[str]) -> bool:
        tests = [each for glob in globs[:_MAX_PATTERNS] if (each := path_test(glob, "wildcard"))]
        code = [path for path in self._old_tests if language_name(path)]
        return bool(code) and all(any(takes(path) for takes in tests) for path in code)

    def takes_code(self, glob: str) -> bool:
        takes = None if re.search(_NOT_TESTS, glob) else path_test(glob, "wildcard")
        return bool(takes and any(map(language_name, filter(takes, self._around.paths))))

    def names_only_new_tests(self, was: list[str], now: list[str]) -> bool:
        """Whether the tags that are now left out come with the tests that bear them."""
        added = [file for file in self._change.files if file.added and self._is_test(file.path)]
        added = [file for file in added if not format_of(file.path, "")]  # not the hook itself
        for tag in sorted(_terms(now) - _terms(was)):
            if tag not in self._is_new_tag:
                bearers = [file for file in added if tag in (file.new_text or "")]
                if not bearers or len(self._is_new_tag) >= _MAX_SEARCHES:
                    return False
                is_on_old_code = any(_puts_on_old_code(file, tag) for file in bearers)
                self._is_new_tag[tag] = not (
                    is_on_old_code or any(map(self._is_test, self._change.before.grep(tag)))
                )
            if not self._is_new_tag[tag]:
                return False
        return bool(added)

    def package_holds(self, manifest: str, word: str) -> bool:
        folder = posixpath.join(posixpath.dirname(manifest), "")
        found = self._change.before.grep(word)
        return any(path.startswith(folder) and not path.endswith(".md") for path in found)

    def _names_a_package(self, pattern: str) -> bool:
        """One that has tests, and is merely named `build` or `docs`."""
        matches = path_test(pattern.removeprefix("<rootDir>").strip("/"), "anywhere")
        tests = filter(matches, self._old_tests) if matches else ()
        last = re.findall(r"[\w-]+", pattern)[-1]
        packages = {path[: path.find(f"/{last}/")] for path in tests if f"/{last}/" in path}
        paths = set(self._around.paths) if packages else set()
        return any(f"{each}/{last}/{name}" in paths for each in packages for name in MANIFESTS)

    @cached_property
    def _old_tests(self) -> set[str]:
        new = {file.path for file in self._change.files if file.old_text is None}
        return {path for path in self._around.paths if path not in new and self._is_test(path)}


def _puts_on_old_code(file: FileChange, tag: str) -> bool:
    """A tag for an old test comes on a line or two of its own; a new test is longer."""
    lines = (file.new_text or "").split("\n")
    short = (hunk.new for hunk in file.hunks if file.old_text and len(hunk.new) < 3)
    return any(tag in lines[line - 1] for numbers in short for line in numbers)


def _dropped_paths(was: list[str], now: list[str]) -> list[str]:
    known = set(map(_words, was))
    return [pattern for pattern in now if _words(pattern) not in known]


def _dropped_names(was: list[str], now: list[str]) -> list[str]:
    return limits.added(was, now) if len(_terms(now)) > len(_terms(was)) else []


def _picked_names(was: list[str], now: list[str]) -> list[str]:
    if not now or any(re.search(r"\$[\w({]|^\.\*?$|^$", value) for value in now):
        return []  # a variable, or everything
    old, new = negations(was), negations(now)
    is_narrower = new > old or not was or (new == old == 0 and _terms(now) < _terms(was))
    return (limits.added(was, now) or was) if is_narrower else []


def negations(values: list[str]) -> int:
    return len(re.findall(r"\bnot\b|!|(?<!\w)~", " ".join(values)))


def _all_words(pattern: str) -> Words:
    """Those that a path must hold to match a glob, a regular expression or a class name."""
    fixed = re.sub(r"<\w+>|\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]s?x?|::.*|\\.", " ", pattern.lower())
    return frozenset(re.findall(r"[^\W_]+", fixed))


def _words(pattern: str) -> Words:
    return _all_words(pattern) - _GENERIC


def _fits(words: Words, path: str) -> bool:
    path = path.lower()
    return all(word in path for word in words)


def _terms(values: list[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(values))) - {"and", "or", "not"}
