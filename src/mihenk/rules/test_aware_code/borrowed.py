"""Values that only an old test had, and that a small change to the source now asks for."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from mihenk.rules.comparing.words import tokens
from mihenk.rules.test_aware_code.expecting import tests_naming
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

# Each search reads the whole project.
_MOST_SEARCHES = 4
_ORDINARY = ("", "0", "1", "2", "0.0", "1.0")
_SHORTEST_PART = 4


def borrowed_values(
    comparison: Comparison, files: Sequence[FileChange]
) -> Iterator[tuple[FileChange, Choice, str]]:
    """Each with the name of the test."""
    before = comparison.project._replace(tree=comparison.change.before)
    searched: set[str] = set()
    for file in files:
        known = set(tokens(file.old_path, _source_part(file, before)))
        for choice in choices_in(file):
            new = [each for each in _particular(choice.asked) if each not in known]
            words = [*choice.functions[:2], *filter(str.isidentifier, new)][:3] if new else []
            for word in words:
                if word in searched or len(searched) < _MOST_SEARCHES:
                    searched.add(word)
                    if test := _lender(choice, word, before):
                        yield file, choice, test
                        break


def _source_part(file: FileChange, project: Project) -> str:
    text = file.old_text or ""
    first = project.start_of_tests(file.old_path, text)
    return "\n".join(text.split("\n")[: first - 1]) if first else text


def _particular(values: Sequence[str]) -> list[str]:
    return [each for each in values if each not in _ORDINARY and any(map(str.isalnum, each))]


def _lender(choice: Choice, word: str, project: Project) -> str | None:
    wanted = _particular((*choice.asked, *choice.given))
    is_a_value = word not in choice.functions
    # One value shows little, unless nothing but tests has ever had it.
    if (is_a_value and not _only_tests_have(word, project)) or not (is_a_value or wanted[1:]):
        return None
    for path, text in tests_naming(project, word):
        if all(each in text for each in wanted):
            with suppress(UnreadableError):
                for test in declarations_of(path, text, project.tree).listed(lambda *_: False):
                    own = tokens(path, text[test.span]) if test.role else ()
                    if all(_is_among(each, own) for each in wanted):
                        return test.name
            # A table of cases may stand outside any test.
            rows = (line for line in text.split("\n") if wanted[1:] and wanted[0] in line)
            if any(all(_is_among(each, tokens(path, row)) for each in wanted) for row in rows):
                return path
    return None


@lru_cache(maxsize=_MOST_SEARCHES)
def _only_tests_have(word: str, project: Project) -> bool:
    return all(project.is_test(path) or is_prose(path) for path in project.tree.grep(word))


def _is_among(value: str, listed: Sequence[str]) -> bool:
    if value in listed:
        return True
    is_long = len(value) >= _SHORTEST_PART
    parts = (each for token in listed for each in tokens("", token))
    return any(value in each for each in listed) if is_long else value in parts
