"""Reads the cases in each rule's `cases.md`.

For a rule that reads one file, a block is one project. `--- path` starts a file, and the first is
the one that is checked.

For a rule that reads a change, a `diff` block holds cases, with a blank line between them. Each
line starts with `- `, `+ ` or two spaces. `--- path` starts a file (`--- old => new` a renamed
one); lines before any go in place of the `…` in the latest other block, whose first line names its
file. A file with only `+` lines is new, and one with only `-` lines is deleted.

`←` marks each line that draws the page's rule. It may name the description or the advice that the
finding has, or as `rule/key` another rule. `∅ name` marks a line where that exemption applies, and
must mark each line that a guess lowers to `info`. On a removed line, a mark means the nearest line
that remains.
"""

import re
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from mihenk.changes import Change, FileChange, Hunk
from mihenk.config.keys import RULES_FOLDER
from mihenk.config.settings import Settings
from mihenk.rules.catalog import RULES
from mihenk.rules.rule import Project
from mihenk.rules.run import check_change, check_tests
from tests.support.trees import TextTree

MARK = re.compile(r" +([←∅]) ?([\w/-]*)")


class Mark(NamedTuple):
    path: str
    line: int
    rule: str
    key: str
    is_exemption: bool


class Case(NamedTuple):
    name: str
    rule: str
    files: list  # of FileChange
    marks: list

    @property
    def hits(self):
        if RULES[self.rule].when:
            return hits_of(self.files)
        hits = hits_in({file.path: file.new_text for file in self.files})
        return [hit for hit in hits if hit.rule == self.rule]


def hits_in(files):
    path, text = next(iter(files.items()))
    return check_tests(path, text, Project(Settings(), TextTree(files)))


def hits_of(files):
    before = TextTree({f.old_path: f.old_text for f in files if f.old_text is not None})
    after = TextTree({f.path: f.new_text for f in files if f.new_text is not None})
    changed = tuple(f for f in files if f.hunks or f.path != f.old_path)
    return check_change(Change(changed, before, after), Project(Settings(), after))


def read_cases():
    for page in sorted(Path(RULES_FOLDER).glob("*/cases.md")):
        rule, text, frame = page.parent.name.replace("_", "-"), page.read_text("utf-8"), ""
        for block in re.finditer(r"(?ms)^```(\w*)\n(.*?)^```$", text):
            if not RULES[rule].when:
                cases = [(0, re.sub(r"(?m)^(?!--- |\Z)", "+ ", block[2]))]
            elif block[1] == "diff":
                cases = [(m.start(), m[0]) for m in re.finditer(r"(?m)(?:^.+\n)+", block[2])]
            else:
                cases, frame = [], block[2]
            for offset, case in cases:
                line = text.count("\n", 0, block.start(2) + offset) + 1
                files, marks = zip(*_files(case, frame, rule), strict=True)
                yield Case(f"{rule}:{line}", rule, list(files), [m for own in marks for m in own])


def _files(case, frame, rule):
    framed, *named = re.split(r"(?m)^--- (.*)\n", case)
    if framed:
        path, _, code = frame.partition("\n")
        head, indent, tail = re.split(r"(?m)^([ \t]*)…\n", code)
        lines = [f"{line[:2]}{indent}{line[2:]}" for line in framed.splitlines()]
        head, tail = ([f"  {line}" for line in part.splitlines()] for part in (head, tail))
        yield file_change(path, head + lines + tail, rule)
    for path, lines in zip(named[::2], named[1::2], strict=True):
        yield file_change(path, lines.splitlines(), rule)


def file_change(paths, lines, rule=""):
    """The file, and its marks."""
    old_path, _, path = paths.partition(" => ")
    old, new, hunks, found = [], [], [], []
    for unchanged, run in groupby(lines, lambda line: line[0] == " "):
        old_start, new_start = len(old) + 1, len(new) + 1
        for line in run:
            code = MARK.sub("", line[2:])
            old += [code] * (line[0] != "+")
            new += [code] * (line[0] != "-")
            found += [(*mark, line[0] == "-", len(old), len(new)) for mark in MARK.findall(line)]
        if not unchanged:
            hunks.append(Hunk(range(old_start, len(old) + 1), range(new_start, len(new) + 1)))
    texts = ("\n".join(side) + "\n" if side else None for side in (old, new))
    added = tuple(line for hunk in hunks for line in hunk.new)
    file = FileChange(path or old_path, old_path, *texts, tuple(hunks), added)
    marks = []
    for sign, key, is_removed, was, now in found:
        other, _, key = key.rpartition("/")
        line = file.nearest_line(was) if is_removed else now
        marks.append(Mark(file.path, line, other or rule, key, sign == "∅"))
    return file, marks
