"""Runs the cases in `cases/<rule>.md`.

A block is one project. `--- path` starts a file, and the first file is the one that is checked.
`←` marks each line that draws the page's rule, and may name the advice that it must give.
"""

import re
from pathlib import Path

import pytest

from mihenk.config.settings import Settings
from mihenk.rules.catalog import text_of
from mihenk.rules.flaky import check_file
from mihenk.rules.rule import Project
from tests.support.trees import TextTree

MARK = re.compile(r" +← ?(.*)")


def read_cases():
    for page in sorted((Path(__file__).parent / "cases").glob("*.md")):
        text = page.read_text()
        for block in re.finditer(r"(?ms)^```\w*\n(.*?)^```$", text):
            _, *named = re.split(r"(?m)^--- (.*)\n", block[1])
            files = dict(zip(named[::2], named[1::2], strict=True))
            line = text.count("\n", 0, block.start()) + 1
            yield pytest.param(page.stem, files, id=f"{page.name}:{line}")


CASES = list(read_cases())


def hits_in(files):
    plain = {path: MARK.sub("", text) for path, text in files.items()}
    path, text = next(iter(plain.items()))
    return check_file(path, text, Project(Settings(), TextTree(plain)))


@pytest.mark.parametrize(("rule", "files"), CASES)
def test_case(rule, files):
    lines = next(iter(files.values())).splitlines()
    marks = {n: mark[1] for n, line in enumerate(lines, 1) if (mark := MARK.search(line))}

    hits = {hit.line: hit for hit in hits_in(files) if hit.rule == rule}

    assert [lines[n - 1] for n in hits] == [lines[n - 1] for n in marks]
    assert list(hits) == list(marks)
    for line, hit in hits.items():
        assert hit.suggestion == (marks[line] or hit.suggestion)
        assert hit.description in text_of(rule, "en").description


@pytest.mark.parametrize(("rule", "files"), CASES)
def test_a_file_that_is_cut_short_is_still_read(rule, files):
    path, text = next(iter(files.items()))
    for size in range(0, len(text), 37):
        for hit in hits_in({path: text[:size]}):
            assert 1 <= hit.line <= hit.line_end <= text.count("\n", 0, size) + 1
