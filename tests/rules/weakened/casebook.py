"""Reads the cases in `cases/<rule>.md`.

A `diff` block holds cases, with a blank line between them. Each line starts with `- `, `+ ` or two
spaces. `--- path` starts a file (`--- old => new` a renamed one); lines before any go in place of
the `…` in the latest other block, whose first line names its file. A file with only `+` lines is
new, and one with only `-` lines is deleted.

`← key` marks a line that draws the page's rule with that description, and `← rule/key` another
rule. On a removed line it means the nearest line that remains.
"""

import re
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from mihenk.changes import Change, FileChange, Hunk
from mihenk.config.settings import Settings
from mihenk.rules.rule import Project
from mihenk.rules.weakened import check_change
from tests.support.trees import TextTree


class Case(NamedTuple):
    name: str
    files: list  # of (FileChange, expected hits)


def hits_of(files):
    before = TextTree({f.old_path: f.old_text for f in files if f.old_text is not None})
    after = TextTree({f.path: f.new_text for f in files if f.new_text is not None})
    changed = tuple(f for f in files if f.hunks or f.path != f.old_path)
    return check_change(Change(changed, before, after), Project(Settings(), after))


def read_cases():
    for page in sorted((Path(__file__).parent / "cases").glob("*.md")):
        text, frame = page.read_text(), ""
        for block in re.finditer(r"(?ms)^```(\w*)\n(.*?)^```$", text):
            if block[1] != "diff":
                frame = block[2]
                continue
            for case in re.finditer(r"(?m)(?:^.+\n)+", block[2]):
                line = text.count("\n", 0, block.start(2) + case.start()) + 1
                yield Case(f"{page.name}:{line}", list(_files(case[0], frame, page.stem)))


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
    old_path, _, path = paths.partition(" => ")
    old, new, hunks, marks = [], [], [], []
    for unchanged, run in groupby(lines, lambda line: line[0] == " "):
        old_start, new_start = len(old) + 1, len(new) + 1
        for line in run:
            code, *keys = re.split(r" +← ", line[2:])
            old += [code] * (line[0] != "+")
            new += [code] * (line[0] != "-")
            marks += [(key, line[0] == "-", len(old), len(new)) for key in keys]
        if not unchanged:
            hunks.append(Hunk(range(old_start, len(old) + 1), range(new_start, len(new) + 1)))
    texts = ("\n".join(side) + "\n" if side else None for side in (old, new))
    added = tuple(line for hunk in hunks for line in hunk.new)
    file = FileChange(path or old_path, old_path, *texts, tuple(hunks), added)
    expected = [
        (
            file.path,
            file.nearest_line(was) if removed else now,
            key if "/" in key else f"{rule}/{key}",
        )
        for key, removed, was, now in marks
    ]
    return file, expected
