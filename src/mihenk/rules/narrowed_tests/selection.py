"""Whether a new choice of paths or names leaves out tests that used to run."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable

    from mihenk.changes import Change, FileChange

Words = frozenset[str]

# These say nothing about which tests a pattern means.
_GENERIC = {
    *("test", "tests", "spec", "specs", "src", "rootdir", "cy", "class"),
    *("js", "jsx", "ts", "tsx", "mjs", "cjs", "mts", "py", "rb", "php", "java", "kt"),
}
_NOT_TESTS = (
    r"node_modules|\b(dist|build|out|vendor|coverage|target|te?mp|\.?venv|site-packages|docs?)\b"
    r"|fixture|mock|helper|util|support|example|template|bench|snapshot|setup|\.d\.ts|egg|cache"
    r"|\bcypress\b|(^|/)\.\w|efaults$|^default|^exclude$"
)
# Each pattern is tried against every path, and each name searched for in the project.
_MAX_PATTERNS = 50
_MAX_SEARCHES = 5


class Selection:
    """Each method takes an option's old and new values, and gives those that narrow the run."""

    def __init__(self, change: Change, is_test: Callable[[str], bool]) -> None:
        self._change = change
        self._is_test = is_test
        self._searches = 0

    def dropped_paths(self, was: list[str], now: list[str]) -> list[str]:
        known = set(map(_words, was))
        fresh = [pattern for pattern in now if _words(pattern) not in known]
        return fresh if len(fresh) > _MAX_PATTERNS else list(filter(self._hides_tests, fresh))

    def dropped_names(self, was: list[str], now: list[str]) -> list[str]:
        is_longer = len(_terms(now)) > len(_terms(was))
        return _fresh(was, now) if is_longer and not self._names_only_new_tests(was, now) else []

    def picked_paths(self, was: list[str], now: list[str]) -> list[str]:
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
        return _fresh(was, now) or [pattern for pattern in was if _words(pattern) in lost]

    def picked_names(self, was: list[str], now: list[str]) -> list[str]:
        is_variable_or_all = any(re.search(r"\$[\w({]|^\.\*?$|^$", value) for value in now)
        if not now or is_variable_or_all:
            return []
        old, new = (len(re.findall(r"\bnot\b|!|(?<!\w)~", " ".join(side))) for side in (was, now))
        if new > old:
            is_narrower = not self._names_only_new_tests(was, now)
        else:
            is_narrower = not was or (new == old == 0 and _terms(now) < _terms(was))
        return (_fresh(was, now) or was) if is_narrower else []

    def _hides_tests(self, pattern: str) -> bool:
        if "$" in pattern.rstrip("$/"):
            return False
        if re.search(_NOT_TESTS, pattern) and not re.search(r"test_|_test|\.test|\.spec", pattern):
            return False
        words = _all_words(pattern) - {"class"}
        named = {path for path in self._paths if _fits(words, path)}
        return not named or not named.isdisjoint(self._old_tests)

    def _names_only_new_tests(self, was: list[str], now: list[str]) -> bool:
        """Whether the tags that are now left out come with the tests that bear them."""
        tags = _terms(now) - _terms(was)
        added = [file for file in self._change.files if file.added and self._is_test(file.path)]
        if not added or self._searches + len(tags) > _MAX_SEARCHES:
            return False
        for tag in sorted(tags):
            bearers = [file for file in added if tag in (file.new_text or "")]
            if not bearers or any(_puts_on_old_code(file, tag) for file in bearers):
                return False
            self._searches += 1
            if any(map(self._is_test, self._change.before.grep(tag))):
                return False
        return True

    @cached_property
    def _paths(self) -> list[str]:
        return self._change.after.glob("**")

    @cached_property
    def _old_tests(self) -> set[str]:
        new = {file.path for file in self._change.files if file.old_text is None}
        return {path for path in self._paths if path not in new and self._is_test(path)}


def _puts_on_old_code(file: FileChange, tag: str) -> bool:
    """A tag for an old test comes on a line or two of its own; a new test is longer."""
    lines = (file.new_text or "").split("\n")
    short = (hunk.new for hunk in file.hunks if file.old_text and len(hunk.new) < 3)
    return any(tag in lines[line - 1] for numbers in short for line in numbers)


def _fresh(was: list[str], now: list[str]) -> list[str]:
    known = set(was)
    return [value for value in now if value not in known]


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
