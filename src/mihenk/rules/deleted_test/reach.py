"""Whether the functions that a test calls lead, name by name, to anything that a change edits."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache, cached_property
from glob import escape
from typing import TYPE_CHECKING

from mihenk.rules.comparing.removed_code import subject_of
from mihenk.rules.comparing.words import tokens
from mihenk.syntax import UnreadableError, language_name
from mihenk.syntax.facts.declarations import declarations_of
from mihenk.syntax.paths import is_prose
from mihenk.text import lines_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.changes import FileChange
    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.comparing.units import Unit

# Each is parsed, and in a wider change there are too many ways from one file to another.
_MOST_FILES = 3


class Reach:
    def __init__(self, comparison: Comparison) -> None:
        self._files = [file for file in comparison.source_files if not is_prose(file.path)]
        self._tree, self._is_test = comparison.change.before, comparison.project.is_test
        self._functions = cache(self._functions_for)

    def stops_short_of_the_change(self, test: Unit) -> bool:
        """Not so wherever that cannot be told, as when what it checks is out of sight."""
        if len(self._files) > _MOST_FILES or not all(language_name(f.path) for f in self._files):
            return False
        try:
            functions, edited = self._functions(test.version.path), self._edited
        except (UnreadableError, RecursionError):
            return False
        subjects = (s for each in test.body.assertions for c in each.claims for s in c.subjects)
        called = {name for each in subjects for name in re.findall(r"(\w+)\(", each)}
        if called.isdisjoint(functions):
            return False
        around = (unit for unit in test.version.units if not unit.is_case)
        reached = set(test.words).union(*(unit.words for unit in around))
        pending = list(reached)
        while pending:
            further = functions.get(pending.pop(), set()) - reached
            reached |= further
            pending += further
        return reached.isdisjoint(edited)

    def _functions_for(self, test_path: str) -> dict[str, set[str]]:
        """The words of each function in the changed files, and in those named like the test's."""
        subject, extension = subject_of(test_path), escape(test_path.rpartition(".")[2])
        alike = (p for p in self._tree.glob(f"**/*.{extension}") if subject_of(p) == subject)
        own = [path for path in alike if not self._is_test(path)][:_MOST_FILES]
        found = defaultdict[str, set[str]](set)
        for path in {*own, *(file.old_path for file in self._files)}:
            for name, _, code in self._defined_in(path, self._tree.read(path) or ""):
                found[name].update(tokens(path, code))
        return dict(found)

    @cached_property
    def _edited(self) -> set[str]:
        return {name for file in self._files for name in self._edited_in(file)}

    def _edited_in(self, file: FileChange) -> Iterator[str]:
        """The functions with a changed line, and every word of the other changed lines."""
        sides = (
            (file.old_path, file.old_text or "", [n for hunk in file.hunks for n in hunk.old]),
            (file.path, file.new_text or "", file.added),
        )
        for path, text, changed in sides:
            loose, lines = set(changed), lines_of(text)
            for name, span, code in self._defined_in(path, text):
                if not loose.isdisjoint(span):
                    yield name
                    # Nothing calls a constructor, a hook or an operator by its name.
                    if not re.match(r"(?!constructor|initialize)[a-zA-Z]|_[a-z]", name) or (
                        code.startswith("@")
                    ):
                        yield from re.findall(r"\bclass (\w+)", text)
                    loose.difference_update(span)
            yield from tokens(path, "\n".join(lines[number - 1] for number in loose))

    def _defined_in(self, path: str, text: str) -> Iterator[tuple[str, range, str]]:
        for each in declarations_of(path, text, self._tree).listed(lambda *_: False):
            if not each.role:
                yield each.name, range(each.lines[0], each.lines[1] + 1), text[each.span]
