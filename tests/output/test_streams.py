"""Output that cannot be written is a plain error."""

import json
import subprocess

import pytest

from tests.support.command import MIHENK
from tests.support.samples import SLEEPY_TEST

FULL = "mihenk: cannot write to stdout: No space left on device.\n"


@pytest.fixture
def shell(repo):
    repo.stage({"test_job.py": SLEEPY_TEST, "rubric.md": "- A `check: run true`"})

    def run(line):
        command = ["bash", "-o", "pipefail", "-c", line.replace("mihenk", MIHENK)]
        done = subprocess.run(command, cwd=repo.path, capture_output=True, text=True, input="")
        return done.returncode, done.stdout, done.stderr

    return run


@pytest.mark.parametrize(
    "words",
    [
        *("--version", "--help", "remote pr --help", "rules", "config show", "completion bash"),
        *("--no-model --json", "--no-model --fail-on medium", "scan -o /dev/stdout", "runs"),
    ],
)
def test_a_full_disk(shell, words):
    assert shell(f"mihenk {words} > /dev/full") == (2, "", FULL)


@pytest.mark.parametrize("words", ["--version", "scan", "audit --no-model", "doctor --no-model"])
def test_a_closed_stdout(shell, words):
    code, _, said = shell(f"mihenk {words} <&- >&-")
    assert (code, said.splitlines()[-1]) == (
        2,
        "mihenk: cannot write to stdout: Bad file descriptor.",
    )


def test_a_disk_that_fills_in_the_middle_of_an_unbuffered_write(shell):
    code, _, said = shell("ulimit -f 1; PYTHONUNBUFFERED=1 mihenk --help > help")
    assert (code, said) == (2, "mihenk: cannot write to stdout: File too large.\n")


@pytest.mark.parametrize("stderr", ["2> /dev/full", "2>&-"])
def test_the_result_outlives_a_notice_that_is_lost(shell, stderr):
    code, shown, _ = shell(f"mihenk --json {stderr}")
    assert (code, len(json.loads(shown)["findings"])) == (2, 1)
    assert shell(f"mihenk --bad {stderr}")[0] == 2


def test_a_stream_that_is_not_needed_may_be_closed(shell):
    assert shell("mihenk scan -o /dev/null <&- >&- 2>&-")[0] == 0


def test_a_reader_that_has_left_changes_no_exit_code(shell):
    assert shell("exec > >(:); wait $!; mihenk --no-model --fail-on medium") == (1, "", "")


def test_the_mcp_server(shell):
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    assert shell(f"yes '{ping}' | head -n 500 | mihenk mcp > /dev/full") == (2, "", FULL)
