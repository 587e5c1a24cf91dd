"""Reading a model's reply, and checking its lines against the code."""

import json

import pytest

from mihenk.changes import FileChange
from mihenk.git.line_diff import diff_lines
from mihenk.review.digest import parse_summary
from mihenk.review.model.anchor import Anchors
from mihenk.review.model.pieces import split
from mihenk.review.model.reply import read_reply
from tests.support.samples import AVERAGE, GITHUB_TOKEN, claim, findings

ANSWER = json.dumps(findings(claim()))
CLEAN = '{"findings": []}'


def placed(old, new, **fields):
    hunks = diff_lines([(old, new)])[0]
    added = tuple(line for hunk in hunks for line in hunk.new)
    file = FileChange("lib/stats.py", "lib/stats.py", old, new, hunks, added)
    (said,) = read_reply(json.dumps(findings(claim(**fields)))).claims
    return Anchors([file]).place(said, *split([file], 1000))


@pytest.mark.parametrize(
    "text",
    [
        ANSWER,
        f"```json\n{ANSWER}\n```",
        f"Here is my review: {ANSWER} I hope that it helps.",
        f'<think>Perhaps {{"findings": []}}?</think>{ANSWER}',
        json.dumps(findings(claim(severity="HIGH", line="5"))),
        json.dumps(findings(claim()) | {"summary": "Users cannot access the page after this."}),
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
        '{"findings": [' + "[" * 600 + "]" * 600 + "]}",
        f"Der Diff war leer. {CLEAN}",
        f"{CLEAN}\nThat is as far as I got.",
        f"No luck.\n```json\n{CLEAN}\n```",
        f"No luck. <think>Hm.</think>{CLEAN}",
        f"<think>Hm.</think>No luck. {CLEAN}",
        f"<think>It could be {CLEAN}",
        f"[{CLEAN}]",
        f'{{"error": "timeout", "result": {CLEAN}}}',
        '{"findings": [], "note": "Nothing came."}',
        '{"findings": [], "reviewed": false}',
        '{"findings": [], "unable": true}',
        '{"findings": [], "unable": "it is cut off", "unable": null}',
        json.dumps(findings(claim()) | {"unable": "half of it is missing"}),
    ],
    ids=lambda text: text[:30],
)
def test_these_are_no_verdict(text):
    assert read_reply(text).problem


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff {CLEAN}\r\n",
        f"```JSON\r\n{CLEAN}\r\n```\n",
        f"~~~\n{CLEAN}\n~~~",
        f"<think>I cannot see a fault. Is it {ANSWER}?</think>\n```json\n{CLEAN}\n```",
        f"The server cut the opening tag.</think>{CLEAN}",
        '{"findings": [], "unable": null, "error": null}',
        '{"findings": [], "unable": ""}',
    ],
)
def test_an_empty_list_with_nothing_beside_it_is_clean(text):
    assert read_reply(text) == ([], None)


@pytest.mark.parametrize(
    ("earlier", "is_clean"),
    [
        ("Nothing came.", False),
        ('{"findings": [], "error": "no diff"}', False),
        (ANSWER, False),
        (f"```json\n{CLEAN}\n```", True),
        ("<think>Hm.</think>\n", True),
    ],
)
def test_an_earlier_message_counts_against_an_empty_list_alone(earlier, is_clean):
    assert (read_reply(CLEAN, [earlier]).problem is None) == is_clean
    assert read_reply(ANSWER, [earlier]).problem is None


def test_a_summary_is_judged_by_its_form_too():
    empty = {"overview": "Nothing changes.", "areas": []}
    full = {"overview": "Adds.", "areas": [{"name": "Cart", "changes": ["It adds."]}]}
    assert parse_summary(f"Here it is: {json.dumps(full)}", []) == (full, None)
    assert parse_summary(json.dumps(empty), []) == (empty, None)
    assert parse_summary(f"Nothing came. {json.dumps(empty)}", []).problem
    assert "cut off" in parse_summary(json.dumps(full | {"unable": "cut off"}), []).problem


@pytest.mark.parametrize(
    "quoted", ["[masked GitHub token]", "[masked]", GITHUB_TOKEN], ids=["shown", "short", "real"]
)
@pytest.mark.parametrize("value", [GITHUB_TOKEN, "masked-only-in-the-request"])
def test_a_quotation_with_a_mask_is_found(value, quoted):
    code = f"{AVERAGE}connect('{value}', verify=False)\n"
    found = placed("", code, snippet=f"connect('{quoted}', verify=False)", line=1)
    assert (found.line, found.anchored) == (6, True)
    assert GITHUB_TOKEN not in found.snippet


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
