"""A check that is written is used, or the rubric is refused by its line."""

import json
from pathlib import Path

import pytest

from mihenk.audit.rubric import parse_rubric
from mihenk.errors import MihenkError

# Its item is on line 5.
START = "---\nserve: .\nscenarios: {page: , phone: }\n---\n1. A holds. `check: run true`\n"


def parse(rest):
    return parse_rubric(START + rest, "r.md", Path("/project"), Path("/project"))


def refusal(rest):
    with pytest.raises(MihenkError) as caught:
        parse(rest)
    return str(caught.value)


@pytest.mark.parametrize(
    "written",
    [
        *("check: run false", "and CHECK:run false", "Check: Run `false`", "check : run false"),
        *("**check:** run false", "**Check**: `run false`", "check: `npm test`", "check: npm test"),
        *(
            '"check: run false"',
            "“check: run false”",
            "\u2018Check: crossfade a’",
            "\xb4check: fps 50\xb4",
        ),
        *("[check: run false]", "(Check: no-layout-shift)", "Check: crosfade #grid"),
        *("<code>Check: run false</code>", "<b>Check:</b> run false", "Check&#58; run false"),
        *(
            "`check: run false",
            "check: run false`",
            "``check: run false`",
            "\\`check: run false\\`",
        ),
        *(
            "`check`: `run false`",
            "`` `check: run false` ``",
            "`check\uff1arun false`",
            "check=run a",
        ),
        *("`chek: run false`", "`chekc: npm test`", "and cehck: run false", "`checks: run false`"),
        *(
            "`check run false`",
            "`check-run false`",
            "`run false`",
            "`run: false`",
            "`scroll-reset`",
        ),
        *("`verify: run false`", "`\u200bcheck: run false`", '[it](a "check: run false")'),
        *("`check: run true check: run false`", "`check: run true and `check: run false`"),
        *("scenario: phone", "**Scenario:** Phone", "`scenaro: phone`", "`scenario phone`"),
        *("`scenario: phone", "scenario: phoen", "`check: crossfade a, scenario: phone`"),
    ],
)
def test_in_an_item_but_not_as_a_tag(written):
    assert refusal(f"2. B holds.\n   Really. {written}\n3. C").startswith("r.md:7: ")


@pytest.mark.parametrize(
    ("rest", "line"),
    [
        ("\n| Item | Check |\n|---|---|\n| B | `check: run false` |", 9),
        ("\n| Item | Check |\n|---|---|\n| B | run false |", 9),
        ("\nItem | Check\n---|---\nB | `npm test`", 9),
        ("\n## 2. B holds. `check: run false`", 7),
        ("\nB holds. `check: run false`\n===", 7),
        ("\na) B holds.\nb) C holds. `Check: run false`", 8),
        ("\n> B holds.\n> ``check: run false``", 8),
        ("\n<ul>\n<li>B holds. `check: run false`</li>\n</ul>", 8),
        ("\nProse.\n\n    check: run false", 9),
        ("\n[check]: no-layout-shift", 7),
        ("\n## Scenario: phone", 7),
        ("\nBelow, `scenario: phone` holds.", 7),
        ("- `scenario: phone`", 6),
        ("\n       check: run false", 7),
        ("   ```\n   check: run false\n   ```", 7),
        ("   ```yaml\n   - `check: run false`\n   ```", 7),
        ("```\ncheck: run false\n```", 7),
        ("\n  ```text\n  check: run false\n  ```", 8),
        ("\n```check\nnpm test\n```", 7),
        ("   - Checks:\n     - run false", 6),
        ("\n```\nAn example\n\n2. B `check: run false`", 7),
        ("\n```\nAn example\n\n2. B `check: run false`\n\n```sh\nls\n```", 7),
        ("<!-- later\n2. B `check: run false`\n<!-- an aside -->", 6),
    ],
)
def test_where_no_tag_is_read(rest, line):
    assert refusal(rest).startswith(f"r.md:{line}: ")


@pytest.mark.parametrize(
    "rest",
    [
        *("2. B **`Check: run false`**", "2. B ``check: run false``", "2. B “`check:run false`”"),
        *("> 2. B `check: run false`", "   a) B `check: run false`"),
        "<!-- never closed\n2. B `check: run false`",
    ],
)
def test_these_are_used(rest):
    assert [each.text for item in parse(rest).items for each in item.commands] == ["true", "false"]


@pytest.mark.parametrize(
    "rest",
    [
        "<!-- 2. B `check: run false` -->",
        "\n```\ncheck: run false\n```",
        "\n```markdown\n2. B `check: run false`\n```",
        "\n````\n```sh\ncheck: run false\n```\n````\n\n~~~\n`scenario: phone`\n~~~",
        "\n## What to check:\n\n- Run times are short\n\nThings to check: runs are short.",
        "2. Check: the header stays. Check that `run --help` works, as `npm run check:types` does.",
        "2. Checkout: run through it. A `checked: true` box has `check()` and `checks.py`.",
        "2. Scenario: page loads slowly, and the `crossfade` is calm.",
        "2. These work: `run()`, `run`.",
        "\nItems carry `check:` and `scenario:` tags.",
        "\n| Item | Check |\n|---|---|\n| B | By eye |",
        "2. B `check: run grep -c 'a check: run' x` `check: run npm run check:fps`",
    ],
)
def test_prose_comments_and_examples_stay_unused(rest):
    assert "false" not in str([item.commands for item in parse(rest).items])


def test_prose_that_reads_as_a_check_is_told_how_to_reword():
    said = refusal("\nThings to check: run times are short.")
    assert said.startswith("r.md:7: `check: run` is in no item")
    assert "leave out the colon" in said


def test_a_stored_run_with_such_a_rubric_still_opens(repo):
    repo.commit({"rubric.md": "- Done `check: run test -f done`\n"})
    repo.mihenk("loop", "rubric.md", "--task", "Finish", "--builder-command", "touch done")
    (file,) = (repo.path / ".git/mihenk").rglob("run.json")
    record = json.loads(file.read_text())
    record["rubrics"][0]["text"] += "\n## `check: run false`\n"
    file.write_text(json.dumps(record))
    assert [repo.mihenk("runs", action).code for action in ("show", "open")] == [0, 0]
