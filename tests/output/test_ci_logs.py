"""No outside text reaches a CI job's log as a command."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mihenk.output.ci_logs import for_log
from mihenk.output.formats import FORMATS
from tests.support.samples import AVERAGE, SLEEPY_TEST, claim, findings

COMMANDS = (
    *("::error::boom", "\u3000 ::add-mask::boom", "\ufeff::stop-commands::boom", "##[error]boom"),
    *("a ##vso[task.complete]boom", "##teamcity[buildProblem description='boom']", "--- boom"),
    *("section_start:1:boom\r\x1b[0K", "travis_fold:start:boom", "a\r::warning::boom"),
)
HOSTILE = "\n".join(COMMANDS) + "\n" + "wrapped ::error::boom " * 12


def commands_in(log):
    """As the runners read a log."""
    return [
        line
        for line in re.split("[\r\n]", log)
        if re.match(r"[\s\ufeff]*::.*::|(?:---|\+\+\+|~~~)\s", line)
        or re.search(r"##(?:vso|teamcity)?\[|section_(?:start|end):\d|travis_fold:", line)
    ]


def assert_only_text(result):
    assert "boom" in result.stdout + result.stderr
    assert commands_in(result.stdout + result.stderr) == []


@given(st.lists(st.sampled_from([*COMMANDS, *'#[:\\\n\t _-"', "##", "::", "\x1b[31m", "vso"])))
def test_no_text_holds_a_command_and_json_keeps_its_value(parts):
    text = "".join(parts)
    assert commands_in(for_log(text)) == []
    assert for_log(for_log(text)) == for_log(text)
    document = for_log(json.dumps({text: [text]}, indent=2))
    assert (commands_in(document), json.loads(document)) == ([], {text: [text]})


def test_ordinary_text_and_colours_are_left_alone():
    text = "## Title\n::before {\ntest_a.py::test_b::x\n---\n\x1b[31mred\x1b[0m\ta[#1]\n"
    assert for_log(text) == text


@pytest.fixture
def hostile(repo, standin):
    """A change, and a model's answer to it, with commands wherever they can stand."""
    sleepy = SLEEPY_TEST.replace("(2)", "(2)  # ##[error]boom")
    repo.stage({"::error::boom,\n##vso[a.b]/test_job.py": sleepy, "stats.py": AVERAGE + HOSTILE})
    words = dict.fromkeys(("title", "description", "suggestion"), HOSTILE)
    standin.always(findings(claim(**words), claim(file=HOSTILE, snippet=HOSTILE)))
    return lambda *args: repo.mihenk(*args, env=standin.env())


@pytest.mark.parametrize(
    "args",
    [
        *(("--format", name) for name in FORMATS if name != "github"),
        ("--markdown", "-o", "/dev/stderr"),
        ("--show-prompt",),
        ("diff", "--json", "##[error]boom"),
    ],
)
def test_a_review(hostile, args):
    assert_only_text(hostile(*args))


def test_json_on_stdout_equals_json_in_a_file(hostile, tmp_path):
    hostile("--json", "-o", tmp_path / "review.json")
    written = json.loads((tmp_path / "review.json").read_text())
    assert hostile("--json").json["findings"] == written["findings"]
    assert "##vso[a.b]" in str(written)


@pytest.mark.parametrize("place", [(), ("-o", "/dev/stdout")])
def test_our_own_annotations_are_the_only_commands(hostile, place):
    found = commands_in(hostile("--format", "github", *place).stdout)
    assert len(found) == 3
    for line in found:
        assert re.match(r"::\w+ file=[^:,]+,line=\d+,endLine=\d+,title=[^:,]+::", line)
        assert commands_in("data " + line) == []


def test_a_commands_output_in_an_audit_a_loop_and_a_proof(repo):
    rubric = "---\ngates: sh t.sh\n---\n- A `check: run sh t.sh`"
    repo.commit({"said": HOSTILE, "t.sh": "cat said; false", "rubric.md": rubric})
    loop = ("loop", "rubric.md", "--task", HOSTILE, "--max-rounds=1", "--builder-command=touch a")
    assert_only_text(repo.mihenk("audit"))
    assert_only_text(repo.mihenk(*loop))
    assert_only_text(repo.mihenk("runs", "show", "--json"))
    assert_only_text(repo.mihenk("prove", "t.sh", "--command", "sh {test}", "--runs", "1"))
