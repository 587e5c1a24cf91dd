"""The code that a change removes outside its tests. What tested that code may go with it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from mihenk.changes import FileChange
from mihenk.rules.weakened.units import Version, bare, tokens
from mihenk.text import split_lines

_PROSE = (".md", ".rst", ".txt", ".adoc", ".mdx", ".yml", ".yaml")


class RemovedCode:
    def __init__(self, files: Sequence[FileChange]) -> None:
        self._files = [file for file in files if not file.path.lower().endswith(_PROSE)]
        self._kept: dict[Version, set[str]] = {}

    def was_used_by(self, words: Iterable[str], survivor: Version | None) -> bool:
        """Whether test code names something that is gone, and that the remaining tests do not."""
        named = self._names & {bare(word) for word in words}
        if named and survivor:
            if survivor not in self._kept:
                source = survivor.source
                self._kept[survivor] = {bare(word) for word in tokens(source.path, source.text)}
            return not named <= self._kept[survivor]
        return bool(named)

    def was_subject_of(self, test_path: str) -> bool:
        """Whether the file that a test file is named after is deleted."""
        return _subject(test_path) in self._deleted

    @cached_property
    def _deleted(self) -> set[str]:
        return {_subject(file.path) for file in self._files if file.new_text is None}

    @cached_property
    def _names(self) -> set[str]:
        gone = set(self._deleted)
        arrived: set[str] = set()
        for file in self._files:
            if any(hunk.old for hunk in file.hunks) or file.old_text is None:
                old, new = (_names(file.path, text) for text in (file.old_text, file.new_text))
                gone |= old - new
                arrived |= new - old
        return {name for name in gone - arrived if len(name) > 2}


def _names(path: str, text: str | None) -> set[str]:
    return {bare(word) for word in set(tokens(path, "\n".join(split_lines(text or ""))))}


def _subject(path: str) -> str:
    stem = bare(PurePosixPath(path).name.partition(".")[0])
    for ending in ("tests", "test", "specs", "spec"):
        stem = stem.removesuffix(ending)
    is_generic = stem in ("", "index", "init", "main", "mod") and "/" in path
    return _subject(path.rpartition("/")[0]) if is_generic else stem
