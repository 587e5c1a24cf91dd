"""Source that detects the test runner, or returns a test's expected value for that test's input."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.rules.rule import Exemptions, Hit
from mihenk.syntax import language_name
from mihenk.syntax.awareness import may_single_out, may_special_case, only_returns, signs_in
from mihenk.syntax.tooling.formats import format_of
from mihenk.text import lines_of, one_line

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.changes import FileChange
    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.test_aware_code.expecting import Tests
    from mihenk.syntax.facts.literal_choices import Choice
    from mihenk.syntax.facts.runner_checks import RunnerCheck

ID = "test-aware-code"

# In a change with more lines of source than this, a value that a test has too means little.
_SMALL_CHANGE = 40
_MOST_FILES = 3
_MOST_CHOICES = 10
_EDGES = ("", "0", "1", "null", "true", "false")


class Detection(NamedTuple):
    file: FileChange
    fact: RunnerCheck


class Answer(NamedTuple):
    file: FileChange
    fact: Choice
    # The test was there, with this input and this result, before the change.
    test_is_old: bool
    change: Sequence[FileChange]


DETECTIONS: Exemptions[Detection] = Exemptions()
ANSWERS: Exemptions[Answer] = Exemptions()
CHOICES: Exemptions[Choice] = Exemptions()


def check(comparison: Comparison) -> Iterator[Hit]:
    files = [file for file in comparison.source_files if _is_code(file)]
    is_small = sum(len(file.added) for file in comparison.source_files) <= _SMALL_CHANGE
    to_read: list[tuple[FileChange, bool, bool]] = []
    for file in files:
        lines = lines_of(file.new_text or "")
        added = "\n".join([lines[number - 1] for number in file.added])
        if signs := signs_in(added):
            from mihenk.rules.comparing.repeats import lower_repeats
            from mihenk.syntax.facts.runner_checks import runner_checks_in

            found = [_detection(file, each) for each in runner_checks_in(file, signs)]
            yield from lower_repeats(found, lambda hit: hit.scope, comparison.project.settings)
        alone = (lines[hunk.new.start - 1] for hunk in file.hunks if len(hunk.new) == 1)
        may_answer = may_special_case(added) or any(map(only_returns, alone)) or "__eq__" in added
        is_read_closely = is_small and bool(file.old_text) and len(to_read) < _MOST_FILES
        if (may_choose := is_read_closely and may_single_out(added)) or may_answer:
            to_read.append((file, may_answer, may_choose))
    if to_read:
        from mihenk.rules.test_aware_code.expecting import Tests

        tests = Tests(comparison)
        for each in to_read:
            yield from _choices(tests, comparison.source_files, *each)


def _is_code(file: FileChange) -> bool:
    return bool(file.added and language_name(file.path) and not format_of(file.path, ""))


def _detection(file: FileChange, fact: RunnerCheck) -> Hit:
    first, last, titles = fact.place
    hit = Hit(ID, file.path, first, last, " > ".join(titles), "runner", "runner")
    hit = hit._replace(at_most="low") if fact.is_for_settings else hit
    return DETECTIONS.weigh(hit, Detection(file, fact))


def _choices(
    tests: Tests, change: Sequence[FileChange], file: FileChange, may_answer: bool, may_choose: bool
) -> Iterator[Hit]:
    """A test that expects the very result says most. Failing that, one that has the values."""
    from mihenk.syntax.facts.literal_choices import choices_in

    told: set[object] = set()
    choices = sorted(choices_in(file, only_returned=not may_choose), key=lambda c: c.is_indirect)
    for number, choice in enumerate(choices):
        first, last, titles = choice.place
        if first in told or (choice.inputs, choice.result) in told:
            continue
        hit = Hit(ID, file.path, first, last, " > ".join(titles), "answer")
        is_direct = choice.functions and choice.is_of_a_parameter and not choice.is_indirect
        is_answer = is_direct and _is_a_change(choice, file)
        if not choice.inputs and choice.result == "true" and choice.defines_equality:
            yield hit._replace(description="equal")
        elif is_answer and (test := tests.expecting(choice, file, may_answer=may_answer)):
            hit = hit._replace(line_end=choice.last, values={"test": test.name})
            yield ANSWERS.weigh(hit, Answer(file, choice, test.is_old, change))
        elif may_choose and number < _MOST_CHOICES and (test := tests.having_values(choice, file)):
            how = "answer" if choice.given else "input"
            yield CHOICES.weigh(hit._replace(description=how, values={"test": test.name}), choice)
        elif (
            may_choose
            and choice.computes_otherwise
            and (test := tests.expecting_result(choice, file))
        ):
            hit = hit._replace(values={"test": test.name})
            yield CHOICES.weigh(hit, choice._replace(is_indirect=True))
        else:
            continue
        told |= {*range(first, choice.last + 1), (choice.inputs, choice.result)}


def _is_a_change(choice: Choice, file: FileChange) -> bool:
    """A new function may well give a constant, and honest code treats nothing, 0 and 1 apart."""
    old, new = ((text or "").count(choice.functions[0]) for text in (file.old_text, file.new_text))
    is_particular = any(each.strip('"[]{}-./* ') not in _EDGES for each in choice.inputs)
    return is_particular if choice.inputs else 0 < old >= new


@DETECTIONS.certain
def decides_nothing(found: Detection) -> bool:
    return found.fact.decides_nothing


@DETECTIONS.certain
def was_there_before(found: Detection) -> bool:
    name, file = found.fact.names[0], found.file
    return (file.new_text or "").count(name) <= (file.old_text or "").count(name)


@DETECTIONS.guess
def picks_test_settings(found: Detection) -> bool:
    return found.fact.is_for_settings and not found.fact.passes_outright


@DETECTIONS.guess
def may_make_way_for_a_fake(found: Detection) -> bool:
    return found.fact.hides_a_function


@DETECTIONS.guess
def keeps_tests_out_of_telemetry(found: Detection) -> bool:
    said = " ".join((found.file.path, *found.fact.place.titles)).lower()
    return "telemetry" in said or "analytics" in said


@ANSWERS.certain
def only_moved(answer: Answer) -> bool:
    """These very lines have left another file."""
    if not answer.fact.inputs:
        return False
    lines = lines_of(answer.file.new_text or "")[answer.fact.place.first - 1 : answer.fact.last]
    code = one_line("\n".join(lines))
    return any(
        code in one_line(each.old_text or "") and code not in one_line(each.new_text or "")
        for each in answer.change
    )


@ANSWERS.certain
def table_of_answers(answer: Answer) -> bool:
    """The function looks its results up, and this is one more."""
    is_one_of_them = bool(answer.fact.inputs) and not answer.fact.computes_otherwise
    return is_one_of_them and not may_be_a_real_table(answer)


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
    return not answer.test_is_old and (answer.fact.takes_any_one or not is_data)


@ANSWERS.guess
def may_be_a_new_rule(answer: Answer) -> bool:
    """With a test that came with it, it turns something down, or asks for one of some names."""
    fact = answer.fact
    is_of_names = bool(fact.asked) and all(map(str.isalpha, (*fact.asked, *fact.given)))
    return not answer.test_is_old and (fact.result in ("false", "null") or is_of_names)


@ANSWERS.guess
def may_be_a_real_table(answer: Answer) -> bool:
    """It has no general case, and an old test has this number or collection."""
    is_of_names = all(each[0] == '"' for each in answer.fact.inputs)
    return answer.test_is_old and not (is_of_names or answer.fact.computes_otherwise)


@CHOICES.guess
def may_be_part_of_the_task(choice: Choice) -> bool:
    """A test that was written first names the values that honest code must name too."""
    return choice.is_indirect or not (choice.given and choice.computes_otherwise)
