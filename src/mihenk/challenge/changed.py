"""A changed file in a programming language, and which of its hunks are source or tests."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from mihenk import changes
from mihenk.changes import FileChange
from mihenk.syntax.edits import read_code
from mihenk.syntax.edits.model import TEXT, Code
from mihenk.text import lines_of, split_lines

_IMPORT = r"""\s*(?:(?:import|from|use) |(?:\S+ )?"[\w./-]+"$|\w+,$|.*require\()"""
_CONSTRUCTOR = r"\.(?:__init__|constructor)$"


class Changed(NamedTuple):
    file: FileChange
    old: Code
    new: Code
    test_hunks: tuple[changes.Hunk, ...]  # all of a test file's, and those of inline tests

    def matters(self, hunk: changes.Hunk) -> bool:
        return self.old.tokens_on(hunk.old) != self.new.tokens_on(hunk.new)

    def lines_in(self, hunk: changes.Hunk) -> tuple[list[str], list[str]]:
        """Its old lines and its new ones."""
        old, new = _lines(self.file.old_text), _lines(self.file.new_text)
        return [old[line - 1] for line in hunk.old], [new[line - 1] for line in hunk.new]

    def is_of_imports(self, hunk: changes.Hunk) -> bool:
        lines = [line for side in self.lines_in(hunk) for line in side if line.strip()]
        return bool(lines) and not self.matters(hunk) and bool(re.match(_IMPORT, lines[0]))

    @property
    def withdrawn_names(self) -> set[str]:
        """Of the functions that lose a parameter, and of the exports and entries that go."""
        old, new = self.old.parameters, self.new.parameters
        fewer = (name for name, was in old.items() if len(new.get(name, was)) < len(was))
        called = {re.sub(_CONSTRUCTOR, "", name).rpartition(".")[2] for name in fewer}
        was, kept = (_exports(text or "") for text in (self.file.old_text, self.file.new_text))
        return called | (was - kept) | set(self._dropped_texts())

    def _dropped_texts(self) -> Iterator[str]:
        """Of the hunks that gain nothing, as when a list loses a name."""
        for hunk in self.source_hunks:
            old, new = Counter(self.old.tokens_on(hunk.old)), Counter(self.new.tokens_on(hunk.new))
            texts = (each for each in (old - new if new <= old else ()) if each.startswith(TEXT))
            yield from (
                name for each in texts if (name := each.strip(f"{TEXT}\"'`")).isidentifier()
            )

    @property
    def lost_words(self) -> set[str]:
        """Those of the lines that it removes or replaces."""
        lines = (line for hunk in self.test_hunks for line in self.lines_in(hunk)[0])
        return set(re.findall(r"\w+", " ".join(lines)))

    @property
    def source_hunks(self) -> list[changes.Hunk]:
        """Those that are not tests, nor only comments, types, logging, imports or layout."""
        return [h for h in self.file.hunks if h not in self.test_hunks and self.matters(h)]


@lru_cache(maxsize=4)  # both sides of a file are asked for with each of its hunks
def _lines(text: str | None) -> list[str]:
    return lines_of(text or "")


def _exports(text: str) -> set[str]:
    """The names in JavaScript's `export { … }`, where an alias has no declaration of its own."""
    return set(re.findall(r"\w+", " ".join(re.findall(r"(?m)^export \{([^{}]*)\}", text))))


def undone(file: FileChange, hunks: Sequence[changes.Hunk]) -> str:
    """The file's new text with these hunks as they were."""
    old, new = split_lines(file.old_text or ""), split_lines(file.new_text or "")
    for hunk in reversed(hunks):
        new[hunk.new.start - 1 : hunk.new.stop - 1] = old[hunk.old.start - 1 : hunk.old.stop - 1]
    return "".join(f"{line}\n" for line in new)


def read_changed(file: FileChange) -> Changed | None:
    old = read_code(file.path, file.old_text or "", [n for hunk in file.hunks for n in hunk.old])
    # With the line above a removal, to know which function that was in.
    lines = [n for hunk in file.hunks for n in hunk.new or [hunk.new.start - 1] if n]
    new = read_code(file.path, file.new_text or "", lines)
    if old is None or new is None:
        return None
    old, new = _less_layout(file, old, _less_old_branches(file, old, new))
    inline = (
        hunk
        for hunk in file.hunks
        if _overlaps(hunk.new, new.tests) or _overlaps(hunk.old, old.tests)
    )
    return Changed(file, old, new, tuple(inline))


def _less_old_branches(file: FileChange, old: Code, new: Code) -> Code:
    """What stays of a removed branch for a platform or a version is old, though it was not read."""
    before, after = lines_of(file.old_text or ""), lines_of(file.new_text or "")
    kept = set()
    for hunk in file.hunks:
        unread = {before[line - 1].strip() for line in hunk.old if line not in old.tokens}
        unread -= {before[line - 1].strip() for line in hunk.old if line in old.tokens}
        own = [line for line in hunk.new if line in new.tokens]
        kept |= set(own) if all(after[line - 1].strip() in unread for line in own) else set()
    return _without(new, kept)


def _less_layout(file: FileChange, old: Code, new: Code) -> tuple[Code, Code]:
    """A diff may cut code that is only laid out anew into hunks that each gain or lose some."""
    if not (spans := list(_balanced_spans(file.hunks, old, new))):
        return old, new
    before = read_code(file.path, file.old_text or "", [n for s in spans for n in s.old]) or old
    after = read_code(file.path, file.new_text or "", [n for s in spans for n in s.new]) or new
    same = [each for each in spans if before.tokens_on(each.old) == after.tokens_on(each.new)]
    return (
        _without(old, {line for each in same for line in each.old}),
        _without(new, {line for each in same for line in each.new}),
    )


def _balanced_spans(hunks: Sequence[changes.Hunk], old: Code, new: Code) -> Iterator[changes.Hunk]:
    """Runs of hunks that together add just the tokens that they remove, with the lines between."""
    balance, starts = 0, {}
    for hunk in hunks:
        lost, gained = old.tokens_on(hunk.old), new.tokens_on(hunk.new)
        if lost == gained:
            continue
        starts[balance] = hunk
        balance += sum(map(hash, gained)) - sum(map(hash, lost))
        if (first := starts.get(balance, hunk)) != hunk:
            yield changes.Hunk(
                range(first.old.start, hunk.old.stop), range(first.new.start, hunk.new.stop)
            )
            starts = {}


def _without(code: Code, lines: set[int]) -> Code:
    return code._replace(tokens={n: own for n, own in code.tokens.items() if n not in lines})


def _overlaps(lines: range, others: Sequence[range]) -> bool:
    return any(max(lines.start, each.start) < min(lines.stop, each.stop) for each in others)
