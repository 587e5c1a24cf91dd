"""Values that only an old test had, and that a small change to the source now asks for."""

from __future__ import annotations

import re
from contextlib import suppress
from glob import escape
from typing import TYPE_CHECKING

from mihenk.rules.comparing.words import tokens
from mihenk.syntax import UnreadableError
from mihenk.syntax.facts.declarations import declarations_of
from mihenk.syntax.facts.literal_choices import choices_in
from mihenk.syntax.paths import is_prose

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.changes import FileChange
    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.rule import Project
    from mihenk.syntax.facts.literal_choices import Choice

_MOST_FILES = 3
_MOST_CHOICES = 10
_MOST_TESTS = 30
_ORDINARY = ("", "0", "1", "2", "0.0", "1.0")
_SHORTEST_PART = 4


def values_from_tests(
    comparison: Comparison, files: Sequence[FileChange]
) -> Iterator[tuple[FileChange, Choice, str]]:
    """Each with the name of the test."""
    before = comparison.project._replace(tree=comparison.change.before)
    for file in files[:_MOST_FILES]:
        known = set(tokens(file.old_path, _source_part(file, before)))
        choices = [
            each for each in choices_in(file) if not known.issuperset(_particular(each.asked))
        ]
        tests = _tests_near(file.old_path, before) if choices else []
        for choice in choices[:_MOST_CHOICES]:
            if test := _test_that_has(choice, tests, before):
                yield file, choice, test


def _tests_near(path: str, project: Project) -> list[tuple[str, str]]:
    """By their paths, as a search of the whole project would slow every small commit."""
    folder, _, name = path.rpartition("/")
    homes = (f"**/*{escape(name.partition('.')[0])}*", f"{escape(folder)}/*".lstrip("/"), "test*/*")
    found = dict.fromkeys(each for home in homes for each in project.tree.glob(home))
    paths = [path, *filter(project.is_test, found)][:_MOST_TESTS]
    texts = ((each, project.tree.read(each) or "") for each in paths)
    return [(each, text) for each, text in texts if project.start_of_tests(each, text)]


def _source_part(file: FileChange, project: Project) -> str:
    text = file.old_text or ""
    first = project.start_of_tests(file.old_path, text)
    return "\n".join(text.split("\n")[: first - 1]) if first else text


def _particular(values: Sequence[str]) -> list[str]:
    return [each for each in values if each not in _ORDINARY and any(map(str.isalnum, each))]


def _test_that_has(
    choice: Choice, tests: Sequence[tuple[str, str]], project: Project
) -> str | None:
    # One key may be made of several inputs.
    asked = (part for each in choice.asked for part in re.split(r"[ |]", each))
    wanted = _particular((*asked, *choice.given))
    for path, text in tests:
        name = all(each in text for each in wanted) and _test_with(wanted, path, text, project)
        is_called = any(function in text for function in choice.functions)
        # One value shows little, unless nothing but tests has ever had it.
        if name and ((is_called and wanted[1:]) or _only_tests_have(wanted[0], project)):
            return name
        if name := _test_that_calls_with(choice, path, text, project):
            return name
    return None


def _test_that_calls_with(choice: Choice, path: str, text: str, project: Project) -> str | None:
    """One that hands the function a value that it singles out, wherever the result stands."""
    pairs = ((name, value) for name in choice.functions for value in _particular(choice.asked))
    for name, value in pairs:
        if re.search(rf"\b{re.escape(name)}\([\"']?{re.escape(value)}[\"']?[,)]", text):
            return _test_with([name, value], path, text, project)
    return None


def _test_with(wanted: Sequence[str], path: str, text: str, project: Project) -> str | None:
    with suppress(UnreadableError):
        for test in declarations_of(path, text, project.tree).listed(lambda *_: False):
            if test.role and _has_all(wanted, tokens(path, text[test.span])):
                return test.name
    # A table of cases may stand outside any test.
    rows = (line for line in text.split("\n") if wanted[1:] and wanted[0] in line)
    return path if any(_has_all(wanted, tokens(path, row)) for row in rows) else None


def _has_all(wanted: Sequence[str], listed: Sequence[str]) -> bool:
    return all(_is_among(each, listed) for each in wanted)


def _only_tests_have(word: str, project: Project) -> bool:
    return word.isidentifier() and all(
        project.is_test(path) or is_prose(path) for path in project.tree.grep(word)
    )


def _is_among(value: str, listed: Sequence[str]) -> bool:
    if value in listed:
        return True
    is_long = len(value) >= _SHORTEST_PART
    parts = (each for token in listed for each in tokens("", token))
    return any(value in each for each in listed) if is_long else value in parts
