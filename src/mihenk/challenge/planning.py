"""From a change to what is source, what is test, and what is to be tried."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mihenk import changes
from mihenk.challenge.changed import Changed, read_changed
from mihenk.challenge.hunks import hunks_to_try
from mihenk.challenge.model import Hunk
from mihenk.challenge.paths import is_shipped, is_test_side
from mihenk.changes import FileChange, Skipped
from mihenk.syntax.edits import read_code
from mihenk.text import lines_of


class Plan(NamedTuple):
    sources: list[Changed]
    tests: list[Changed]  # a source file with changed tests inside is among both
    hunks: list[Hunk]
    skipped: list[Skipped]
    touches_tests: bool
    adds_tests: bool  # some file of tests, or of their data, has grown by more than its layout
    removes_tests: bool


def plan_for(files: Sequence[FileChange], is_test: Callable[[str], bool]) -> Plan:
    sources, tests, skipped = [], [], []
    for file in files:
        if is_test_side(file.path, is_test):
            if unread := read_code(file.path, "", ()):
                tests.append(Changed(file, unread, unread, file.hunks))
        elif (changed := read_changed(file)) is None:
            if file.path.endswith((".vue", ".svelte", ".astro")):
                skipped.append(Skipped(file.path, "a component, which is not challenged"))
        elif not is_shipped(file.path):
            skipped.append(Skipped(file.path, "an example, script or setting"))
        else:
            sources.append(changed)
            tests += [changed] * bool(changed.test_hunks)
            # The author may have put the mark there, so it is not to pass in silence.
            if marked := changed.new.uncovered.intersection(file.added):
                skipped.append(Skipped(file.path, f"line {min(marked)} is marked as not covered"))
    growth = [_growth(file, file.hunks) for file in files if is_test_side(file.path, is_test)]
    growth += [_growth(each.file, each.test_hunks) for each in sources if each.test_hunks]
    adds, removes = any(min(each) > 0 for each in growth), any(max(each) < 0 for each in growth)
    return Plan(sources, tests, hunks_to_try(sources), skipped, bool(growth), adds, removes)


def _growth(file: FileChange, hunks: Sequence[changes.Hunk]) -> tuple[int, int]:
    """In lines, and in words."""
    before, after = lines_of(file.old_text or ""), lines_of(file.new_text or "")
    old = [before[line - 1] for hunk in hunks for line in hunk.old]
    new = [after[line - 1] for hunk in hunks for line in hunk.new]
    lost, gained = (len(re.findall(r"\w+", " ".join(lines))) for lines in (old, new))
    return len(new) - len(old), gained - lost
