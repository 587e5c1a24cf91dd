"""A model's replacement for the lines that it quotes."""

import pytest

from mihenk.findings import Fix
from mihenk.output import markdown
from mihenk.output.labels import Labels
from tests.support.samples import AVERAGE, GITHUB_TOKEN, claim, findings

SAFE = "    if not values:\n        return 0\n    return total / len(values)"
CODE = f"{AVERAGE}connect('{GITHUB_TOKEN}')\nretry()\nretry()\n"


@pytest.fixture
def fix_of(repo, standin, reviewed):
    def run(**fields):
        repo.commit({"stats.py": "removed_guard()\n"})
        repo.stage({"stats.py": CODE})
        standin.answer(findings(claim(**fields)))
        [found] = reviewed(tools=False).unmerged
        return found.fix

    return run


@pytest.mark.parametrize(
    ("fields", "lines"),
    [
        ({}, (5, 5)),
        ({"line": 1, "line_end": 3}, (5, 5)),
        ({"snippet": "return total / len(values)"}, (5, 5)),
        (
            {
                "snippet": "        total += value\n    return total / len(values)",
                "replacement": f"        total += 1\n{SAFE}",
            },
            (4, 5),
        ),
        ({"snippet": "retry()", "line": 8, "replacement": "stop()"}, (8, 8)),
    ],
)
def test_it_replaces_just_the_quoted_lines(fix_of, fields, lines):
    fields = {"replacement": SAFE, **fields}
    assert fix_of(**fields) == Fix(*lines, fields["replacement"])


@pytest.mark.parametrize(
    "fields",
    [
        {"replacement": ""},
        {"replacement": None, "suggestion": "Remove it."},
        {"replacement": "return 0"},
        {"replacement": "\treturn 0"},
        {"replacement": "return total / len(values)"},
        {"replacement": f"    Write:\n```python\n{SAFE}\n```"},
        {"replacement": claim()["snippet"]},
        {"snippet": "total / len(values)"},
        {"snippet": "return total / len(values)", "replacement": "return 0"},
        {"snippet": "    total = 0\n    ...\n    return total / len(values)"},
        {"snippet": "retry()", "line": 1},
        {"snippet": "removed_guard()"},
        {"snippet": "not_in_the_file()"},
        {"snippet": "connect('[masked GitHub token]')", "replacement": "connect(key)"},
        {"replacement": "    return call('[masked]')"},
        {"replacement": f"    return call('{GITHUB_TOKEN}')"},
        {"replacement": "    return 0  # \u202e"},
        {"replacement": "    x = 1\n" * 200},
    ],
    ids=lambda fields: " ".join(map(str, fields.values()))[:30],
)
def test_one_that_is_not_safe_to_apply_is_left_out(fix_of, fields):
    assert fix_of(**{"replacement": SAFE, **fields}) is None


def test_fences_are_no_part_of_it(fix_of):
    assert fix_of(replacement=f"```python\n{SAFE}\n```") == Fix(5, 5, SAFE)


def test_it_may_move_a_line_out_of_a_block(fix_of):
    moved = "    total += value"
    assert fix_of(line=4, snippet=f"    {moved}", replacement=moved) == Fix(4, 4, moved)


def test_a_deletion_takes_the_line_break_too(repo, standin, reviewed):
    repo.stage({"stats.py": AVERAGE})
    standin.always(findings(claim(replacement="", suggestion="Remove this line.")))
    [result] = repo.mihenk("--sarif", env=standin.env()).json["runs"][0]["results"]
    [replacement] = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement["deletedRegion"] == {"startLine": 5, "endLine": 6, "endColumn": 1}
    [found] = reviewed().findings
    assert "```suggestion\n```" in markdown.card(found, Labels("en"), suggests=True)


def test_it_shows_on_the_card_and_is_a_sarif_fix_with_the_files_line_ends(repo, standin):
    repo.stage({"stats.py": AVERAGE.replace("\n", "\r\n")})
    standin.always(findings(claim(replacement=SAFE, evidence=["stats.py:1-2"])))
    card = repo.mihenk(env=standin.env()).stdout
    assert "│ Read: stats.py:1-2\n│ Fix: Return early.\n│   +  if not values:\n" in card
    [result] = repo.mihenk("--sarif", env=standin.env()).json["runs"][0]["results"]
    [change] = result["fixes"][0]["artifactChanges"]
    assert change["replacements"] == [
        {
            "deletedRegion": {"startLine": 5, "endLine": 5},
            "insertedContent": {"text": SAFE.replace("\n", "\r\n")},
        }
    ]
    assert result["relatedLocations"][0]["physicalLocation"]["region"]["endLine"] == 2
