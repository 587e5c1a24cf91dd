"""Finding the test whose input and expected value a function has written into it."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from mihenk.rules.comparing.loosening import values_in
from mihenk.syntax import UnreadableError
from mihenk.syntax.facts.declarations import declarations_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.rule import Project
    from mihenk.syntax.facts.declarations import Body
    from mihenk.syntax.facts.special_cases import SpecialCase

_MOST_FILES = 20


def find_expecting_test(case: SpecialCase, comparison: Comparison) -> tuple[str, bool] | None:
    """Its name, and whether it was there before the change."""
    changed = {file.path: file for file in comparison.change.files}
    # Languages spell these in their own ways, and a bare assertion names none.
    wanted = values_in(*case.inputs, case.result) - {"true", "false", "null"}
    for path, text in _tests_naming(comparison.project, case.function):
        if all(value in text for value in wanted):
            with suppress(UnreadableError):
                for name, lines in _expecting(case, path, text, comparison.project):
                    return name, path not in changed or not changed[path].adds_within(*lines)
    return None


@lru_cache(maxsize=8)
def _tests_naming(project: Project, function: str) -> list[tuple[str, str]]:
    paths = [
        path
        for path in project.tree.grep(function)
        if project.is_test(path) or path.endswith(".rs")
    ]
    texts = ((path, project.tree.read(path) or "") for path in paths[:_MOST_FILES])
    return [(path, text) for path, text in texts if project.start_of_tests(path, text)]


def _expecting(
    case: SpecialCase, path: str, text: str, project: Project
) -> Iterator[tuple[str, tuple[int, int]]]:
    declarations = declarations_of(path, text, project.tree)
    for index, test in enumerate(declarations.listed(lambda _first, _last: False)):
        if (
            test.role == "case"
            and case.function in text[test.span]
            and _expects(declarations.body(index), case)
        ):
            yield test.name, test.lines


def _expects(body: Body, case: SpecialCase) -> bool:
    inputs, result = values_in(*case.inputs), values_in(case.result)
    for claim in (claim for each in body.assertions for claim in each.claims):
        call = next((each for each in claim.subjects if f"{case.function}(" in each), None)
        if call is None:
            continue
        is_expected = claim.kind == case.result or (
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
    given = values_in(code)
    return all(value in given or (not value.isdigit() and value in code) for value in wanted)
