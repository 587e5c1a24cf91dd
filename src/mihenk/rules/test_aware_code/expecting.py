"""Finding the test whose values a function has written into it."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cache
from glob import escape
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from mihenk.rules.comparing.loosening import values_in
from mihenk.rules.comparing.words import tokens
from mihenk.syntax import UnreadableError
from mihenk.syntax.facts.declarations import declarations_of
from mihenk.syntax.paths import is_prose, is_test_data, may_hold_inline_tests
from mihenk.syntax.words import plain_number

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from mihenk.changes import FileChange
    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.syntax.facts.declarations import Body
    from mihenk.syntax.facts.literal_choices import Choice

_MOST_FILES = 30
# No more functions than this are looked for in the project's tests, as each search reads it all.
_MOST_SEARCHES = 4
_ORDINARY = ("", "0", "1", "2")
_SHORTEST_PART = 4
_LARGEST_ORDINARY = 9
_NUMBER = r'(?:\w+\("?)?(\d+(?:\.\d+)?)(?:"?\))?'  # also as `Decimal("1.50")`


class Test(NamedTuple):
    name: str
    path: str
    code: str
    is_old: bool
    # Its place among its file's declarations. A row of a table outside any test has none.
    number: int | None = None


class Tests:
    def __init__(self, comparison: Comparison) -> None:
        self._project, self._before = comparison.project, comparison.change.before
        self._changed = {file.path: file for file in comparison.change.files}
        self._naming: dict[str, list[str]] = {}
        self._data_searches = 0
        self._near = cache(self._paths_near)
        self._text = cache(self._test_text)
        self._listed = cache(self._tests_in)

    def expecting(self, choice: Choice, file: FileChange, *, may_answer: bool) -> Test | None:
        """The one that gives the function this very input, and expects this very result."""
        function = choice.functions[0]
        may_search = may_answer and _needs_a_search(choice, file)
        if may_search and function not in self._naming and len(self._naming) < _MOST_SEARCHES:
            found = self._project.tree.grep(function)
            tests = (p for p in found if self._project.is_test(p) or may_hold_inline_tests(p))
            self._naming[function] = list(tests)[:_MOST_FILES]
        paths = self._naming.get(function, self._changed) if may_answer else self._near(file.path)
        for test in self._with([function, *choice.asked, *choice.given], paths):
            if test.number is not None and function in test.code:
                found_in = declarations_of(test.path, self._text(test.path), self._project.tree)
                if _expects(found_in.body(test.number), choice):
                    return test._replace(is_old=test.is_old and self._had(test.path, choice))
        return self._in_a_file_of_cases(choice) if may_search else None

    def _in_a_file_of_cases(self, choice: Choice) -> Test | None:
        """An old case with this input and this result, that a test of the function goes over."""
        asked, given = _particular(choice.asked), _particular(choice.given)
        self._data_searches += bool(asked and given)
        if not (asked and given and choice.computes_otherwise):
            return None
        paths = self._before.grep(asked[0]) if self._data_searches <= _MOST_SEARCHES else ()
        for path in [*filter(is_test_data, paths)][:_MOST_SEARCHES]:
            from mihenk.syntax.tooling.case_files import cases_in, reader_of

            reader = reader_of(path, self._before, self._project.is_test)
            if f"{choice.functions[0]}(" in reader:
                for case in cases_in(path, self._before.read(path) or "", reader):
                    if {*asked, *given} <= {value for _, value in case.values}:
                        return Test(path, path, "", is_old=True)
        return None

    def _had(self, path: str, choice: Choice) -> bool:
        """An old loop may go over a table whose row for these texts is new."""
        file = self._changed.get(path)
        texts = (each for each in choice.asked if f'"{each}"' in choice.inputs)
        return file is None or all(each in (file.old_text or "") for each in texts)

    def having_values(self, choice: Choice, file: FileChange) -> Test | None:
        """An old one that has the values which the source did not know before."""
        asked = _particular(choice.asked)
        if {*tokens(file.old_path, file.old_text or "")}.issuperset(asked):
            return None
        # One key may be made of several inputs.
        parts = (part for each in choice.asked for part in re.split(r"[ |]", each))
        wanted, paths = _particular((*parts, *choice.given)), self._near(file.path)
        for test in self._with(wanted, paths):
            written = tokens(test.path, test.code)
            listed = [*written, *map(plain_number, written)]
            is_called = any(name in self._text(test.path) for name in choice.functions)
            # One value shows little, unless nothing but tests has ever had it.
            has_all = test.is_old and all(_is_among(each, listed) for each in wanted)
            if has_all and ((is_called and wanted[1:]) or self._only_tests_have(wanted[0])):
                return test
        # Or it hands the function one of them, wherever the result stands.
        alone = [each for each in asked if {each, f'"{each}"'} & {*choice.inputs}]
        calls = ((name, value) for name in choice.functions for value in alone)
        tests = ((call, test) for call in calls for test in self._with(call, paths) if test.is_old)
        return next((t for call, t in tests if call in pairwise(tokens(t.path, t.code))), None)

    def expecting_result(self, choice: Choice, file: FileChange) -> Test | None:
        """An old one that expects this number of the function, for whatever input."""
        number = re.fullmatch(_NUMBER, choice.result)
        is_particular = number and float(number[1]) > _LARGEST_ORDINARY
        if not is_particular or choice.result in (file.old_text or "") or not choice.functions:
            return None
        test = self.expecting(choice._replace(inputs=()), file, may_answer=False)
        return test if test and test.is_old else None

    def _with(self, wanted: Sequence[str], paths: Iterable[str]) -> Iterator[Test]:
        """The tests of the files that have all of these, and the rows that stand outside them."""
        for path in paths:
            text, file = self._text(path), self._changed.get(path)
            undivided = text.replace("_", "")  # as the digits of a number may be
            if not (wanted and all(each in text or each in undivided for each in wanted)):
                continue
            yield from self._listed(path)
            for line, row in enumerate(text.split("\n"), 1):
                if wanted[1:] and all(each in row for each in wanted):
                    yield Test(path, path, row, not (file and file.adds_within(line, line)))

    def _tests_in(self, path: str) -> list[Test]:
        text, file = self._text(path), self._changed.get(path)
        with suppress(UnreadableError):
            listed = declarations_of(path, text, self._project.tree).listed(lambda *_: False)
            return [
                Test(t.name, path, text[t.span], not (file and file.adds_within(*t.lines)), number)
                for number, t in enumerate(listed)
                if t.role
            ]
        return []

    def _paths_near(self, path: str) -> list[str]:
        """By their names, as a search of the whole project would slow every small commit."""
        folder, _, name = path.rpartition("/")
        stem = escape(name.partition(".")[0])
        homes = (f"**/*{stem}*", f"{escape(folder)}/*".lstrip("/"), "test*/*")
        found = dict.fromkeys(each for home in homes for each in self._project.tree.glob(home))
        return [path, *filter(self._project.is_test, found)][:_MOST_FILES]

    def _test_text(self, path: str) -> str:
        text = self._project.tree.read(path) or ""
        return text if self._project.start_of_tests(path, text) else ""

    def _only_tests_have(self, word: str) -> bool:
        is_particular = word.isidentifier() or len(word) >= 2 * _SHORTEST_PART
        paths = self._before.grep(word) if is_particular else None
        return paths is not None and all(self._project.is_test(p) or is_prose(p) for p in paths)


def _needs_a_search(choice: Choice, file: FileChange) -> bool:
    """Many a new function tells some names apart, and few have a number or give a text for it."""
    is_an_answer = _particular(choice.given) or any(map(str.isdigit, choice.asked))
    return bool(is_an_answer) or choice.functions[0] in (file.old_text or "")


def _particular(values: Sequence[str]) -> list[str]:
    return [each for each in values if each not in _ORDINARY and any(map(str.isalnum, each))]


def _expects(body: Body, choice: Choice) -> bool:
    inputs, result = {*choice.asked} or values_in(*choice.inputs), values_in(choice.result)
    for claim in body.claims:
        call = next((each for each in claim.subjects if f"{choice.functions[0]}(" in each), None)
        if call is None:
            continue
        is_expected = claim.kind == choice.result or (
            claim.expected and values_in(*claim.expected) == result
        )
        if is_expected and _is_given(inputs, call):
            return True
        if not claim.expected and any(
            _is_given(inputs | result, " ".join((call, *row.cells, *claim.subjects)))
            for row in body.rows
        ):
            return True
    return False


def _is_given(wanted: set[str], code: str) -> bool:
    """A number must be there as it is, and a text may be a part of a longer one."""
    given, texts = values_in(code), " ".join(code.split('"')[1::2])
    return all(value in given or (not value.isdigit() and value in texts) for value in wanted)


def _is_among(value: str, listed: Sequence[str]) -> bool:
    if value in listed:
        return True
    is_long = len(value) >= _SHORTEST_PART
    parts = (each for token in listed for each in tokens("", token))
    return any(value in each for each in listed) if is_long else value in parts
