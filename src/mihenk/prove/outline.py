"""Which tests a line of a file belongs to, by its syntax."""

import re
from collections.abc import Iterable

from mihenk.syntax.layout import layout_of

Span = tuple[int, int]  # the first line and the last


class Outline:
    def __init__(self, path: str, text: str) -> None:
        self._layout = layout_of(path, text)
        self._tests = self._layout.tests() if self._layout else []
        # A case inside another, such as a subtest in Go, cannot be listed without running it.
        self._cases = {
            test.lines: test
            for test in self._tests
            if test.role == "case" and not test.is_in_a_case
        }

    @property
    def titles(self) -> list[str]:
        return [test.name for test in self._tests if test.role != "hook"]

    def cases_at(self, line: int) -> list[Span]:
        """The case around the line or, for a fixture, helper or constant, the cases that use it."""
        if self._layout is None:
            return []
        if own := _around(line, self._cases):
            return own[:1]
        names = [name for name in self._layout.names_at(line) if name.isidentifier()]
        if names and (users := self._using(names[0])):
            return users
        # A hook acts on every case of its suite, and a suite's own line stands for them all.
        suites = [test.lines for test in self._tests if test.role == "suite"]
        hooks = [test.lines for test in self._tests if test.role == "hook"]
        if any(line == first for first, _ in suites) or _around(line, hooks):
            suite = _around(line, suites)[-1:]
            return [case for case in self._cases if not suite or _around(case[0], suite)]
        return []

    def _using(self, name: str) -> list[Span]:
        word = re.compile(rf"\b{re.escape(name)}\b")
        return [span for span, case in self._cases.items() if word.search(case.code)]


def within(line: int | None, spans: Iterable[Span]) -> bool:
    return line is not None and bool(_around(line, spans))


def _around(line: int, spans: Iterable[Span]) -> list[Span]:
    return [(first, last) for first, last in spans if first <= line <= last]
