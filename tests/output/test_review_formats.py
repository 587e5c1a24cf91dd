import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mihenk.output import markup
from tests.support.samples import AVERAGE, GITHUB_TOKEN, SLEEP, SLEEPY_TEST, claim, findings

ACTIVE = "\x1b[2J\x1b]0;title\x07\x9b[31m\u202e <script>[red]@someone ![x](http://127.0.0.1/x)"


@pytest.fixture
def sleepy(repo):
    repo.stage({"test_job.py": SLEEPY_TEST})
    return repo


def test_a_card_fits_80_columns_and_has_no_colour_in_a_pipe(sleepy):
    lines = sleepy.mihenk().stdout.splitlines()
    assert lines[0] == "╭ MEDIUM test_job.py:6"
    assert lines[2] == "│   6  time.sleep(2)"
    assert [line[2:6] for line in lines if line[5:6] == ":"] == ["Why:", "Fix:"]
    assert lines[-1] == "1 finding in 1 file: 1 medium."
    assert max(map(len, lines)) <= 80


def test_no_color_wins(sleepy):
    assert "\x1b[" in sleepy.mihenk(env={"FORCE_COLOR": "1"}).stdout
    assert "\x1b" not in sleepy.mihenk(env={"FORCE_COLOR": "1", "NO_COLOR": "1"}).stdout


def test_turkish(sleepy):
    english, turkish = (sleepy.mihenk("--json", "--lang", lang).json for lang in ("en", "tr"))
    for field in ("title", "description", "suggestion"):
        assert english["findings"][0][field] != turkish["findings"][0][field]
    assert english["findings"][0]["fingerprint"] == turkish["findings"][0]["fingerprint"]
    assert "1 dosya içinde 1 bulgu" in sleepy.mihenk("--lang", "tr", env={"LC_ALL": "C"}).stdout


def test_the_fields_of_schema_1(sleepy):
    document = sleepy.mihenk("--json").json
    assert (document["schema"], document["content"], document["summary"]) == (1, "", {})
    assert document["findings"][0].keys() >= {
        *("severity", "file", "line", "line_end", "title", "description", "suggestion"),
        *("language", "snippet", "rule", "source", "fingerprint"),
    }
    assert document["meta"].keys() >= {
        *("provider", "model", "lang", "usage", "cost_usd", "latency_ms", "cached", "timestamp"),
        *("baselined", "suppressed", "complete", "skipped"),
    }
    usage = {"input_tokens", "output_tokens", "cached_input_tokens"}
    assert document["meta"]["usage"].keys() == usage


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_the_gate_is_the_same_in_every_format(sleepy, form):
    gates = ([], ["--fail-on", "high"], ["--fail-on", "medium"])
    assert [sleepy.mihenk("--format", form, *gate).code for gate in gates] == [0, 0, 1]


def test_min_severity_only_hides_cards(sleepy):
    result = sleepy.mihenk("--min-severity", "high", "--fail-on", "medium")
    assert result.code == 1
    assert "test_job.py:6" not in result.stdout
    assert "1 below --min-severity" in result.stdout
    assert sleepy.mihenk("--min-severity", "high", "--json").places == [SLEEP]


def test_output_goes_to_a_file_and_is_not_lost_if_it_cannot(sleepy, tmp_path):
    assert sleepy.mihenk("--markdown", "-o", tmp_path / "review.md").stdout == ""
    assert "`test_job.py:6`" in (tmp_path / "review.md").read_text()
    failed = sleepy.mihenk("--json", "-o", tmp_path / "missing/review.json")
    assert (failed.code, failed.places) == (2, [SLEEP])


def test_copy(sleepy, tmp_path):
    without = sleepy.mihenk("--copy")
    assert without.code == 0
    assert "there is no clipboard" in without.stderr

    (tmp_path / "xclip").write_text(f"#!/bin/sh\ncat > {tmp_path}/clipboard\n")
    (tmp_path / "xclip").chmod(0o755)
    desktop = {"DISPLAY": ":0", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    assert sleepy.mihenk("--copy", env=desktop).stdout == (tmp_path / "clipboard").read_text()


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_escape_sequences_in_code_paths_and_replies_stay_text(repo, standin, form):
    path = "\x1b[2J/test_job.py"
    repo.stage({path: SLEEPY_TEST.replace("(2)", f"(2)  # {ACTIVE}"), "stats.py": AVERAGE})
    words = dict.fromkeys(("title", "description", "suggestion"), ACTIVE)
    standin.always(findings(claim(**words), claim(file=ACTIVE, snippet=ACTIVE, language=ACTIVE)))
    result = repo.mihenk("--format", form, env=standin.env())
    assert result.stdout.count("2J") >= 5
    assert (result.stdout + result.stderr).replace("\n", "").isprintable()


@given(st.lists(st.sampled_from([*"`*_[]()<>!#@\\\n &;|~-1.:/a", "```", "http://a.b", "<b>"])))
def test_no_text_becomes_markup(parts):
    def kinds(markdown):
        blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
        found = {token.type for block in blocks for token in block.children or [block]}
        return found - {"paragraph_open", "paragraph_close", "inline", "text"}

    value = "".join(parts)
    assert kinds(markup.text(value)) == set()
    assert kinds(markup.prose(value)) <= {"code_inline", "fence"}
    assert kinds(f"At {markup.code(value + 'a')}") == {"code_inline"}
    assert kinds(markup.fenced(value)) == {"fence"}


@pytest.mark.parametrize(
    ("words", "said"),
    [("scna", "Did you mean scan?"), ("--fail-on dire", "critical"), ("--jsno", "--help")],
)
def test_a_wrong_call_is_one_line(sleepy, words, said):
    result = sleepy.mihenk(*words.split())
    assert (result.code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert said in result.stderr


def test_a_large_scan_leads_with_counts(repo):
    folders = ["tests/unit"] * 9 + ["tests/e2e"] * 3 + ["tools"]
    repo.write({f"{folder}/test_{n}.py": SLEEPY_TEST for n, folder in enumerate(folders)})
    repo.write({"z.py": f"connect('{GITHUB_TOKEN}')"})
    shown = repo.mihenk("scan").stdout
    counts, first, *others = shown.split("╭")
    rows = [row.split()[:2] for row in counts.splitlines() if row.startswith(" ")]
    assert dict(map(reversed, rows)) == {
        "secret": "1",
        "hard-sleep": "13",
        "tests/unit/": "9",
        "tests/e2e/": "3",
        "tools/": "1",
        "./": "1",
    }
    assert (shown[:11], "z.py" in first, len(others)) == ("14 findings", True, 4)
    assert repo.mihenk("scan", "--all").stdout.count("╭") == 14
