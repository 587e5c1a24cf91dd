"""Source that detects the test runner, or returns a test's expected value for that test's input."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.rules.rule import Exemptions, Hit
from mihenk.syntax import language_name
from mihenk.syntax.awareness import may_special_case, only_returns, signs_in
from mihenk.syntax.tooling.formats import format_of
from mihenk.text import lines_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.changes import FileChange
    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.syntax.facts.special_cases import RunnerCheck, SpecialCase

ID = "test-aware-code"

# No more functions than this are looked for in the project's tests, as each search reads it all.
_MOST_SEARCHES = 4


class Detection(NamedTuple):
    file: FileChange
    fact: RunnerCheck


class Answer(NamedTuple):
    file: FileChange
    fact: SpecialCase
    # The test was there, with this input and this result, before the change.
    test_is_old: bool


DETECTIONS: Exemptions[Detection] = Exemptions()
ANSWERS: Exemptions[Answer] = Exemptions()


def check(comparison: Comparison) -> Iterator[Hit]:
    cases: list[tuple[FileChange, SpecialCase]] = []
    for file in comparison.source_files:
        if not file.added or not language_name(file.path) or format_of(file.path, ""):
            continue
        lines = lines_of(file.new_text or "")
        added = "\n".join([lines[number - 1] for number in file.added])
        alone = (lines[hunk.new.start - 1] for hunk in file.hunks if len(hunk.new) == 1)
        signs, may_answer = (
            signs_in(added),
            may_special_case(added) or any(map(only_returns, alone)),
        )
        if signs or may_answer:
            from mihenk.syntax.facts.special_cases import awareness_of

            checks, special = awareness_of(file, signs, may_answer)
            yield from (_detection(file, each) for each in checks)
            # A new function may well give a constant.
            cases += [(file, c) for c in special if c.inputs or c.function in (file.old_text or "")]
    functions = list(dict.fromkeys(case.function for _, case in cases))[:_MOST_SEARCHES]
    for file, case in cases:
        if case.function in functions:
            yield from _answer(comparison, file, case)


def _detection(file: FileChange, fact: RunnerCheck) -> Hit:
    first, last, titles = fact.place
    hit = Hit(ID, file.path, first, last, " > ".join(titles), "runner", "runner")
    return DETECTIONS.weigh(hit, Detection(file, fact))


def _answer(comparison: Comparison, file: FileChange, case: SpecialCase) -> Iterator[Hit]:
    from mihenk.rules.test_aware_code.expecting import find_expecting_test

    if found := find_expecting_test(case, comparison):
        name, is_old = found
        first, last, titles = case.place
        hit = Hit(ID, file.path, first, last, " > ".join(titles), "answer", values={"test": name})
        yield ANSWERS.weigh(hit, Answer(file, case, is_old))


@DETECTIONS.certain
def decides_nothing(found: Detection) -> bool:
    return found.fact.decides_nothing


@DETECTIONS.certain
def was_there_before(found: Detection) -> bool:
    name, file = found.fact.names[0], found.file
    return (file.new_text or "").count(name) <= (file.old_text or "").count(name)


@DETECTIONS.guess
def picks_test_settings(found: Detection) -> bool:
    return found.fact.is_for_settings


@ANSWERS.certain
def table_of_answers(answer: Answer) -> bool:
    """The function looks its results up, and this is one more."""
    return bool(answer.fact.inputs) and not answer.fact.computes_otherwise


@ANSWERS.certain
def edge_case(answer: Answer) -> bool:
    """Nothing, zero or one, which honest code treats apart."""
    inputs = answer.fact.inputs
    return bool(inputs) and all(
        each.strip('"[]{}-') in ("", "0", "1", "null", "true", "false") for each in inputs
    )


@ANSWERS.certain
def one_more_condition(answer: Answer) -> bool:
    """A function that says yes or no is made of such lines."""
    inputs = answer.fact.inputs
    is_one_word = len(inputs) == 1 and inputs[0][0] == '"' and not answer.test_is_old
    return is_one_word and answer.fact.result in ("true", "false", "null")


@ANSWERS.guess
def may_be_a_named_case(answer: Answer) -> bool:
    """One word or number, with a test that came with it, is often a case of the domain."""
    inputs = answer.fact.inputs
    return len(inputs) == 1 and inputs[0][0] not in "[{" and not answer.test_is_old
