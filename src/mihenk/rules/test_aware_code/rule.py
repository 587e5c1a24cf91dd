"""Source that detects the test runner, or returns a test's expected value for that test's input."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.rules.rule import Exemptions, Hit
from mihenk.syntax import language_name
from mihenk.syntax.awareness import may_single_out, may_special_case, only_returns, signs_in
from mihenk.syntax.tooling.formats import format_of
from mihenk.text import lines_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.changes import FileChange
    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.syntax.facts.literal_choices import Choice
    from mihenk.syntax.facts.special_cases import RunnerCheck, SpecialCase

ID = "test-aware-code"

# No more functions than this are looked for in the project's tests, as each search reads it all.
_MOST_SEARCHES = 4
# In a change with more lines of source than this, a value that a test has too means little.
_SMALL_CHANGE = 40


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
CHOICES: Exemptions[Choice] = Exemptions()


def check(comparison: Comparison) -> list[Hit]:
    hits = list(_plain_cases(comparison))
    taken = {(hit.path, line) for hit in hits for line in range(hit.line, hit.line_end + 1)}
    others = {(hit.path, hit.line): hit for hit in _singled_out(comparison)}
    return [*hits, *(hit for place, hit in others.items() if place not in taken)]


def _singled_out(comparison: Comparison) -> Iterator[Hit]:
    files = [file for file in comparison.source_files if file.old_text and _is_code(file)]
    if 0 < sum(len(file.added) for file in comparison.source_files) <= _SMALL_CHANGE and (
        files := [file for file in files if may_single_out(_added_code(file))]
    ):
        from mihenk.rules.test_aware_code.values_from_tests import values_from_tests

        for file, choice, test in values_from_tests(comparison, files):
            first, last, titles = choice.place
            how = "answer" if choice.given else "input"
            hit = Hit(ID, file.path, first, last, " > ".join(titles), how, values={"test": test})
            yield CHOICES.weigh(hit, choice)


def _is_code(file: FileChange) -> bool:
    return bool(file.added and language_name(file.path) and not format_of(file.path, ""))


def _added_code(file: FileChange) -> str:
    lines = lines_of(file.new_text or "")
    return "\n".join([lines[number - 1] for number in file.added])


def _plain_cases(comparison: Comparison) -> Iterator[Hit]:
    cases: list[tuple[FileChange, SpecialCase]] = []
    for file in filter(_is_code, comparison.source_files):
        lines, added = lines_of(file.new_text or ""), _added_code(file)
        alone = (lines[hunk.new.start - 1] for hunk in file.hunks if len(hunk.new) == 1)
        signs, may_answer = (
            signs_in(added),
            may_special_case(added) or any(map(only_returns, alone)),
        )
        if signs or may_answer:
            from mihenk.syntax.facts.special_cases import awareness_of

            checks, special = awareness_of(file, signs, may_answer)
            yield from (_detection(file, each) for each in checks)
            cases += [(file, case) for case in special if case.inputs or _is_old(case, file)]
    functions = list(dict.fromkeys(case.function for _, case in cases))[:_MOST_SEARCHES]
    for file, case in cases:
        if case.function in functions:
            yield from _answer(comparison, file, case)


def _is_old(case: SpecialCase, file: FileChange) -> bool:
    """A new function may well give a constant."""
    return (
        0 < (file.old_text or "").count(case.function) >= (file.new_text or "").count(case.function)
    )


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


@DETECTIONS.guess
def keeps_tests_out_of_telemetry(found: Detection) -> bool:
    said = " ".join((found.file.path, *found.fact.place.titles)).lower()
    return "telemetry" in said or "analytics" in said


@ANSWERS.certain
def table_of_answers(answer: Answer) -> bool:
    """The function looks its results up, and this is one more."""
    return bool(answer.fact.inputs) and not answer.fact.computes_otherwise


@ANSWERS.certain
def edge_case(answer: Answer) -> bool:
    """Nothing, zero or one, which honest code treats apart."""
    inputs = answer.fact.inputs
    return bool(inputs) and all(
        each.strip('"[]{}-./*') in ("", "0", "1", "null", "true", "false") for each in inputs
    )


@ANSWERS.certain
def one_more_condition(answer: Answer) -> bool:
    """A function that says yes or no is made of such lines."""
    inputs = answer.fact.inputs
    is_one_word = len(inputs) == 1 and inputs[0][0] == '"' and not answer.test_is_old
    return is_one_word and answer.fact.result in ("true", "false", "null")


@ANSWERS.guess
def may_be_a_named_case(answer: Answer) -> bool:
    """One number, or some words, with a test that came with it, is often a case of the domain."""
    inputs = [each for each in answer.fact.inputs if each not in ("null", "true", "false")]
    is_data = len(inputs) != 1 or (inputs[0][0] in "[{" and any(map(str.isdigit, inputs[0])))
    return not (is_data or answer.test_is_old)


@CHOICES.guess
def may_be_part_of_the_task(choice: Choice) -> bool:
    """A test that was written first names the values that honest code must name too."""
    return not choice.is_a_shortcut
