"""The code that a change removes outside its tests. What tested that code may go with it."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from mihenk.rules.comparing.words import bare, tokens
from mihenk.syntax.paths import is_prose
from mihenk.syntax.words import words
from mihenk.text import lines_of

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from mihenk.changes import FileChange
    from mihenk.rules.comparing.units import Unit, Version

_PROSE = (".md", ".rst", ".txt", ".adoc", ".mdx", ".yml", ".yaml")
_SETTINGS = (".json", ".toml", ".ini", ".cfg", ".mod", ".sum", ".xml", ".gradle", "proj")
# A hunk that loses this many tokens has lost a statement or a condition.
_STATEMENT = 4
_VERSION = r"\d\.\d+\.\d"
_REWORKED_LINES = 4
_LONG_WORD = 8
_SHORTEST_TEXT = 4
_MAX_LINES_UP = 300


class RemovedCode:
    def __init__(self, files: Sequence[FileChange]) -> None:
        self._files = [file for file in files if not file.path.lower().endswith(_PROSE)]
        self._every_file = [file for file in files if not is_prose(file.path)]
        self.has_source = bool(self._files)
        self._kept: dict[Version, set[str]] = {}

    def was_used_by(self, used: Iterable[str], survivor: Version | None) -> bool:
        """Whether test code names something that is gone, and that the remaining tests do not."""
        named = self._gone & set(map(bare, used))
        return bool(named and named - self.words_kept_in(survivor))

    def lost_a_use_of(self, used: Iterable[str]) -> bool:
        """Whether the code now speaks less of one of these words, if it is a particular one."""
        return any(self._losses[bare(word)] > 0 for word in used if _is_particular(word))

    def lost_a_branch_under(self, test: Unit) -> bool:
        """Whether statements are gone from a function that the test calls, or is named after."""
        named = {subject_of(test.version.file.old_path), *map(bare, test.words)}
        return not named.isdisjoint(self._shrunk)

    @cached_property
    def is_reworked(self) -> bool:
        """Whether so much has changed that behaviour may have gone."""
        code = [file for file in self._files if not file.path.lower().endswith(_SETTINGS)]
        replaced = sum(len(hunk.old) for file in code for hunk in file.hunks)
        return replaced >= _REWORKED_LINES or any(any(_cuts_in(file)) for file in code)

    def changes_what_is_named(self, used: Iterable[str]) -> bool:
        """Whether one of these words, if it is a particular one, is on a line that is replaced."""
        telling = (word for word in used if _is_particular(word) or re.match(r"\d[\d.]{2}", word))
        return any(bare(word) in self._on_replaced_lines for word in telling)

    def brings_one_of(self, used: Iterable[str]) -> bool:
        """Whether one of these words, if it is a particular one, is new to a file."""
        return any(bare(word) in self._arrived for word in used if _is_particular(word))

    def gains_a_use_of(self, texts: Iterable[str]) -> bool:
        """Whether the code now has one of these more often."""
        counts = (
            ((file.old_text or "").count(text), (file.new_text or "").count(text))
            for text in texts
            if len(text) >= _SHORTEST_TEXT
            for file in self._files
        )
        return any(old < new for old, new in counts)

    @cached_property
    def changes_a_dependency(self) -> bool:
        manifests = (f for f in self._files if f.path.lower().endswith((*_SETTINGS, ".props")))
        lines = (line for file in manifests for line in _replaced_lines(file))
        return any(re.search(_VERSION, line) for line in lines)

    @cached_property
    def _on_replaced_lines(self) -> set[str]:
        """With the names of the files that are changed, which a test may read."""
        found = {file.path for file in self._every_file}
        for file in self._every_file:
            code = "\n".join(_replaced_lines(file))
            found.update(tokens(file.path, code), re.findall(r"\w[\w./-]+", code))
        return set(map(bare, found))

    def was_subject_of(self, test_path: str) -> bool:
        """Whether the file that a test file is named after is deleted."""
        return subject_of(test_path) in self._deleted

    def words_kept_in(self, survivor: Version | None) -> set[str]:
        if survivor and survivor not in self._kept:
            self._kept[survivor] = set(map(bare, survivor.tokens))
        return self._kept[survivor] if survivor else set()

    @cached_property
    def _deleted(self) -> set[str]:
        deleted = {subject_of(file.path) for file in self._files if file.new_text is None}
        return deleted - {subject_of(file.path) for file in self._files if file.old_text is None}

    @cached_property
    def _counts(self) -> list[tuple[Counter[str], Counter[str]]]:
        """How often each file has each name, before and after."""
        return [
            (_count(file.path, file.old_text), _count(file.path, file.new_text))
            for file in self._files
        ]

    @cached_property
    def _gone(self) -> set[str]:
        gone = self._deleted.union(*(old.keys() - new.keys() for old, new in self._counts))
        return {name for name in gone - self._arrived if len(name) > 2}

    @cached_property
    def _arrived(self) -> set[str]:
        return set[str]().union(*(new.keys() - old.keys() for old, new in self._counts))

    @cached_property
    def _losses(self) -> Counter[str]:
        losses: Counter[str] = Counter()
        for old, new in self._counts:
            losses.update(old)
            losses.subtract(new)
        return losses

    @cached_property
    def _shrunk(self) -> set[str]:
        """The files and the functions that are still there, but do less."""
        if self._losses.total() < _STATEMENT:
            return set()
        return {name for file in self._files for name in self._shrunk_in(file)}

    def _shrunk_in(self, file: FileChange) -> Iterator[str]:
        old = lines_of(file.old_text or "")
        for number, line in _cuts_in(file) if file.new_text else ():
            if self._removes_a_definition(line):
                continue
            if heading := _heading_above(old, number, line):
                yield subject_of(file.path)
                yield bare(heading)

    def _removes_a_definition(self, first_line: str) -> bool:
        """Such a hunk accounts for the tests that use the name, and for no others."""
        return bare(_defined_name(first_line)) in self._gone


def _replaced_lines(file: FileChange) -> Iterator[str]:
    """Both sides of each hunk that puts lines in the place of others."""
    old, new = lines_of(file.old_text or ""), lines_of(file.new_text or "")
    for hunk in (each for each in file.hunks if each.old and each.new):
        yield from old[hunk.old.start - 1 : hunk.old.stop - 1]
        yield from new[hunk.new.start - 1 : hunk.new.stop - 1]


def _cuts_in(file: FileChange) -> Iterator[tuple[int, str]]:
    """Where each hunk that loses a statement starts, and its first line."""
    old, new = lines_of(file.old_text or ""), lines_of(file.new_text or "")
    for hunk in file.hunks:
        was = [line for line in old[hunk.old.start - 1 : hunk.old.stop - 1] if line.strip()]
        now = new[hunk.new.start - 1 : hunk.new.stop - 1]
        before, after = (len(tokens(file.path, "\n".join(side))) for side in (was, now))
        if before - after >= _STATEMENT:
            yield hunk.old.start, was[0]


def _count(path: str, text: str | None) -> Counter[str]:
    return Counter(map(bare, tokens(path, text or "")))


def _is_particular(word: str) -> bool:
    return len(word) >= _LONG_WORD or len(words(word)) > 1 or (word.istitle() and len(word) > 3)


def _defined_name(line: str) -> str:
    """The `pay` of `def pay(…)`, `func (c *Cart) pay(…)` or `const pay = (…) =>`."""
    code = line.strip()
    if code.startswith("func ("):
        code = code.partition(")")[2]
    head = code.partition("(")[0].partition("=")[0].partition("<")[0].split()
    is_control = not head or head[0].strip("}") in ("", "if", "elif", "for", "while", "switch")
    return "" if is_control or code.endswith(("try:", "else:", "try {")) else head[-1]


def _heading_above(lines: list[str], number: int, line: str) -> str:
    """The name of the definition that a line is inside, going by indentation."""
    depth = _indent(line)
    for above in reversed(lines[max(number - 1 - _MAX_LINES_UP, 0) : number - 1]):
        if above.strip()[1:] and _indent(above) < depth:
            if (name := _defined_name(above)).replace(".", "").isidentifier():
                return name
            depth = _indent(above) + above.lstrip().startswith(")")
    return ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def subject_of(path: str) -> str:
    """The same for `src/cart.py`, `tests/test_cart.py` and `cart/index.test.ts`."""
    folder, _, name = path.rpartition("/")
    stem = bare(name.partition(".")[0])
    for ending in ("tests", "test", "specs", "spec"):
        stem = stem.removesuffix(ending)
    return subject_of(folder) if folder and stem in ("", "index", "init", "main", "mod") else stem
