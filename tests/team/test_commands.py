"""Summaries, the formats of other tools, first use, and CommitBrief's names."""

import subprocess

import pytest

from mihenk.cli.parser import COMMANDS
from tests.support.model_standin import BAD_KEY, KEY
from tests.support.samples import AVERAGE, QUIET_TEST, SLEEP, SLEEPY_TEST, findings


def test_a_summary_uses_the_commit_messages_and_needs_a_model(repo, standin):
    repo.commit({"notes.txt": "x"})
    repo.commit({"stats.py": AVERAGE}, "Average the ratings")
    areas = [{"name": "Ratings", "changes": ["They are averaged."]}]
    standin.answer({"overview": "Adds averages.", "areas": areas})

    result = repo.mihenk("summary", "HEAD~..HEAD", "--markdown", env=standin.env())

    assert "Average the ratings" in standin.requests[0].prompt
    assert "Ratings\n\n- They are averaged." in result.stdout
    assert "needs a model" in repo.mihenk("summary", "HEAD~..HEAD").stderr


def test_the_formats_of_other_tools(repo):
    name = "tests/a b,c%_test.py"
    repo.stage({name: SLEEPY_TEST})
    (found,) = repo.mihenk("--json").json["findings"]

    (run,) = repo.mihenk("--sarif").json["runs"]
    (result,), (issue,) = run["results"], repo.mihenk("--format", "gitlab").json
    rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
    place = result["locations"][0]["physicalLocation"]
    assert (rule["id"], bool(rule["help"]["text"])) == ("hard-sleep", True)
    assert place["artifactLocation"]["uri"] == "tests/a%20b%2Cc%25_test.py"
    assert found["fingerprint"] in str(result["partialFingerprints"])
    assert (issue["location"]["path"], issue["location"]["lines"]["begin"]) == (name, 6)
    assert " file=tests/a b%2Cc%25_test.py,line=6," in repo.mihenk("--format", "github").stdout
    assert repo.mihenk("--sarif", "--fail-on", "medium").code == 1


def test_setup_saves_only_a_model_that_answers(mihenk, standin, home):
    options = ("--provider", "ollama", "--model", "m", "--base-url", standin.url, "--key-stdin")
    standin.answer(BAD_KEY).always(findings())

    assert mihenk("setup", *options, stdin=KEY).code == 2
    assert mihenk("config", "get", "provider").stdout == "none\n"
    assert mihenk("setup", *options, stdin=KEY).code == 0

    doctor = mihenk("doctor")
    assert (doctor.code, KEY in doctor.stdout) == (0, False)
    assert str(home / ".config/mihenk/config.toml") in doctor.stdout


def test_doctor_gives_each_fault_its_remedy(repo):
    repo.write({"mihenk.toml": "[review]\nflakey = false\n"})
    result = repo.mihenk("doctor", "--json")
    (fault,) = (check for check in result.json["checks"] if check["status"] == "fault")
    assert (result.code != 0, fault["remedy"]) == (True, "Did you mean review.flaky?")


def test_a_cleared_cache_asks_again(repo, standin):
    repo.stage({"stats.py": AVERAGE})
    standin.always(findings())
    for words in ((), (), ("cache", "clear"), ()):
        repo.mihenk(*words, env=standin.env())
    assert len(standin.requests) == 2


def test_bash_completes_commands(mihenk):
    script = mihenk("completion", "bash").stdout
    script += 'COMP_WORDS=(mihenk pro); COMP_CWORD=1; _shtab_mihenk; echo "${COMPREPLY[@]}"'
    assert subprocess.check_output(["bash", "-c", script], text=True) == "prove\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(mihenk, command):
    assert "examples:\n  " in mihenk(command, "--help").stdout


def test_commitbriefs_files_and_comments_are_honoured(repo, standin):
    def with_comment(comment):
        return SLEEPY_TEST.replace("(2)", f"(2)  # commitbrief-ignore{comment}")

    repo.commit({"COMMITBRIEF.md": "Mind the ledger.", ".commitbriefignore": "legacy/\n"})
    repo.stage(
        {
            "legacy/test_a.py": SLEEPY_TEST,
            "test_b.py": with_comment(": known"),
            "test_c.py": with_comment("[medium]: known"),
            "test_job.py": with_comment("[low]: another severity"),
            "test_quiet.py": QUIET_TEST,
        }
    )
    standin.always(findings())

    assert repo.mihenk("--json", env=standin.env()).places == [SLEEP]
    assert "Mind the ledger." in standin.requests[0].text
    missing = {"MIHENK_PROVIDERS_CODEX_CLI_COMMAND": "/nonexistent/codex"}
    assert (
        repo.mihenk("--json", "--cli", "codex", env=missing).json["meta"]["provider"] == "codex-cli"
    )
