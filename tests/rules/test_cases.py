"""Runs each rule's `cases.md`."""

import re
import sys
from pathlib import Path

import pytest

from mihenk.config.keys import LANGUAGES
from mihenk.rules.catalog import RULES, package_of, text_of
from mihenk.rules.rule import Exemptions
from mihenk.rules.run import module_of
from tests.rules.casebook import hits_in, read_cases

CASES = list(read_cases())


def fits(mark, hit):
    if (hit.path, hit.line, hit.rule) != mark[:3] or mark.is_exemption != bool(hit.exemption):
        return False
    keys = (hit.exemption,) if mark.is_exemption else ("", hit.description, hit.suggestion)
    return mark.key in keys


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    hits, missed = case.hits, []
    unmarked = list(hits)
    for mark in case.marks:
        hit = next((hit for hit in unmarked if fits(mark, hit)), None)
        unmarked = [each for each in unmarked if each is not hit]
        missed += [] if hit else [mark]

    assert (missed, [hit for hit in unmarked if not hit.is_exempt]) == ([], [])
    for hit in hits:
        for text in (text_of(hit.rule, language) for language in LANGUAGES):
            assert hit.description in text.description
            assert hit.suggestion in text.suggestion
            assert "doubt" in text.description or not hit.is_doubtful


@pytest.mark.parametrize("rule", sorted({case.rule for case in CASES}))
def test_each_exemption_has_a_case(rule):
    module_of(rule)
    modules = [m for name, m in sys.modules.items() if name.startswith(f"{package_of(rule)}.")]
    listed = (each for m in modules for each in vars(m).values() if isinstance(each, Exemptions))
    marked = {mark.key for case in CASES for mark in case.marks if rule in (mark.rule, case.rule)}
    code = "".join(Path(module.__file__).read_text("utf-8") for module in modules)
    doubts = re.findall(r'\.doubted\(\s*"([\w-]+)"', code)
    assert {*doubts, *(name for each in listed for name in each.names)} - marked == set()


@pytest.mark.parametrize(
    "case", [case for case in CASES if not RULES[case.rule].when], ids=lambda case: case.name
)
def test_a_file_that_is_cut_short_is_still_read(case):
    path, text = case.files[0].path, case.files[0].new_text
    for size in range(0, len(text), 37):
        for hit in hits_in({path: text[:size]}):
            assert 1 <= hit.line <= hit.line_end <= text.count("\n", 0, size) + 1
