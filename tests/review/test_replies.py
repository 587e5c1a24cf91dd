"""Reading a model's reply, and checking its lines against the code."""

import json

import pytest

from mihenk.changes import FileChange
from mihenk.git.line_diff import diff_lines
from mihenk.review.model.anchor import Anchors
from mihenk.review.model.reply import read_reply
from tests.support.samples import AVERAGE, claim, findings

ANSWER = json.dumps(findings(claim()))


def placed(old, new, **fields):
    hunks = diff_lines([(old, new)])[0]
    added = tuple(line for hunk in hunks for line in hunk.new)
    file = FileChange("lib/stats.py", "lib/stats.py", old, new, hunks, added)
    (said,) = read_reply(json.dumps(findings(claim(**fields)))).claims
    return Anchors([file]).place(said, [file.path])


@pytest.mark.parametrize(
    "text",
    [
        ANSWER,
        f"```json\n{ANSWER}\n```",
        f"Here is my review: {ANSWER} I hope that it helps.",
        f'<think>Perhaps {{"findings": []}}?</think>{ANSWER}',
        json.dumps(findings(claim(severity="HIGH", line="5"))),
        json.dumps(findings(claim()) | {"summary": "Users cannot access the page after this."}),
        json.dumps(findings(claim()) | {"summary": "Anonymous requests cannot access the page."}),
        f"It raises if it is unable to open the file. {ANSWER}",
        f"The log message is truncated to 80 characters. {ANSWER}",
        f"I cannot see any other problems. {ANSWER}",
    ],
)
def test_an_answer_is_found_however_it_is_wrapped(text):
    claims, problem = read_reply(text)
    assert ([(c.severity, c.line) for c in claims], problem) == ([("high", 5)], None)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"findings": null}',
        '{"issues": []}',
        ANSWER[:-9],
        '{"a":' * 50_000,
        f'{ANSWER} or {{"findings": []}}',
        'I could not read the diff. {"findings": []}',
        'Unable to review the provided diff. {"findings": []}',
        '{"findings": [], "note": "Could not access the repository."}',
        'I do not have access to the diff. {"findings": []}',
        'Sorry, but I really am not able to open that. {"findings": []}',
        'The file could not be read. {"findings": []}',
        'The tool failed to read the diff. {"findings": []}',
        'Sorry, I am unable to see it. {"findings": []}',
        '{"findings": [], "note": "Could not read the whole diff."}',
        '{"findings": [], "note": "The change was truncated."}',
    ],
    ids=lambda text: text[:30],
)
def test_these_are_no_verdict(text):
    assert read_reply(text).problem


def test_one_bad_finding_does_not_lose_the_others():
    claims, problem = read_reply(json.dumps(findings(claim(), claim(severity="dire"))))
    assert len(claims) == 1
    assert problem


@pytest.mark.parametrize(
    "fields",
    [
        {"line": 2},
        {"line": 900},
        {"line": 1, "snippet": "total/len(values)"},
        {"line": 1, "snippet": "     5 +     return total / len(values)"},
        {"line": 1, "file": "b/lib/stats.py"},
        {"line": 1, "file": "another.py"},
        {"snippet": None},
    ],
)
def test_the_line_is_where_the_quoted_code_is(fields):
    found = placed("", AVERAGE, **fields)
    assert (found.file, found.line, found.anchored) == ("lib/stats.py", 5, True)
    assert found.snippet == "    return total / len(values)"


def test_of_identical_lines_the_new_one_is_meant():
    assert placed(AVERAGE, AVERAGE + AVERAGE.replace("average", "mean"), line=3).line == 10


def test_removed_code_is_placed_at_the_nearest_line():
    guarded = AVERAGE.replace("    total = 0", "    assert values\n    total = 0")
    found = placed(guarded, AVERAGE, snippet="assert values", line=40)
    assert (found.line, found.removed) == (2, True)


def test_removed_code_is_not_taken_for_its_twin_elsewhere():
    guarded = AVERAGE.replace("    total = 0", "    assert values\n    total = 0")
    found = placed(guarded + guarded, guarded + AVERAGE, snippet="assert values", line=8)
    assert (found.line, found.removed) == (8, True)


def test_a_finding_that_cannot_be_placed_is_kept_and_marked():
    found = placed("", AVERAGE, snippet="return sum(values) // count", line=77)
    assert (found.title, found.line, found.anchored) == ("Division by zero", 5, False)


def test_a_fingerprint_survives_other_words_and_moved_lines():
    moved = placed("", "\n\n" + AVERAGE, title="Crashes on an empty list")
    assert moved.fingerprint == placed("", AVERAGE).fingerprint
