"""What happens around an agent program. The real ones are in tests/live."""

import json
import sys

import pytest

from mihenk.providers import agent_run
from mihenk.providers.base import ProviderError, Request, TemporaryError, Workspace
from mihenk.providers.registry import connect
from mihenk.secrets import MODEL_KEY_VARIABLES
from tests.support.command import is_gone
from tests.support.model_standin import KEY
from tests.support.samples import GITHUB_TOKEN

every_cli = pytest.mark.parametrize("name", ["claude-cli", "codex-cli", "gemini-cli"])
QUESTION = Request("Be strict.", f"Review this: {GITHUB_TOKEN}")
CODEX_USAGE = {"input_tokens": 9, "output_tokens": 1, "cached_input_tokens": 0}
RESULTS = {
    "claude-cli": json.dumps(
        {"type": "result", "subtype": "success", "is_error": False, "result": "Done."}
    ),
    "codex-cli": json.dumps(
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}}
    )
    + "\n"
    + json.dumps({"type": "turn.completed", "usage": CODEX_USAGE}),
    "gemini-cli": json.dumps({"response": "Done.", "stats": {"models": {}}}, indent=2),
}
OVERLOADS = {
    "claude-cli": json.dumps(
        {"type": "result", "subtype": "success", "is_error": True, "api_error_status": 529}
    ),
    "codex-cli": json.dumps({"type": "turn.failed", "error": {"message": "unexpected status 503"}}),
    "gemini-cli": json.dumps({"error": {"message": "Overloaded", "code": 503}}, indent=2),
}


@pytest.fixture
def program(tmp_path):
    """Makes a program out of Python source."""

    def make(source):
        path = tmp_path / "agent"
        path.write_text(f"#!{sys.executable} -S\nimport json, os, signal, sys\n{source}\n")
        path.chmod(0o755)
        return str(path)

    return make


@every_cli
def test_a_missing_program_says_how_to_get_it(standin, name, tmp_path):
    provider = connect(standin.settings(name, command=str(tmp_path / "missing")))
    with pytest.raises(ProviderError, match=f"npm install.*providers.{name}.command"):
        provider.ask(QUESTION)


@every_cli
@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("sys.exit('error: unknown option --new\\nUsage: agent')", "unknown option --new"),
        ("print('all is well')", "exit code 0"),
        (
            """print('{"type": "result"}\\n{"type": "turn.completed"}\\n{\\n"a": 1}')""",
            "known form",
        ),
    ],
)
def test_a_program_that_gives_no_result_has_failed(standin, program, name, source, words):
    with pytest.raises(ProviderError, match=f"{words}.*up to date"):
        connect(standin.settings(name, command=program(source))).ask(QUESTION)


def test_a_program_is_ended_at_the_deadline(standin, program):
    provider = connect(standin.settings("codex-cli", command=program("signal.pause()")))
    with pytest.raises(ProviderError, match="did not answer in time"):
        provider.ask(QUESTION._replace(timeout=0.2))


@every_cli
def test_a_program_starts_in_an_empty_folder_with_its_own_key_alone(
    standin, program, name, tmp_path, monkeypatch
):
    for variable in (*MODEL_KEY_VARIABLES, "GIT_DIR", "PWD"):
        monkeypatch.setenv(variable, "not-for-the-agent")
    record = tmp_path / "record.json"
    seen = "[os.listdir(), dict(os.environ), sys.argv, sys.stdin.read()]"
    command = program(f"json.dump({seen}, open({str(record)!r}, 'w'))")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ProviderError):
        connect(standin.settings(name, command=command.replace(str(tmp_path), "."))).ask(QUESTION)
    files, env, arguments, stdin = json.loads(record.read_text())
    assert files == []
    assert "not-for-the-agent" not in env.values()
    assert KEY in env.values()
    assert KEY not in str(arguments)
    assert "Review this: [masked GitHub token]" in stdin


@every_cli
@pytest.mark.parametrize("end", ["\n", ""])
def test_a_program_that_gives_its_result_and_stays_is_ended_with_its_children(
    standin, program, name, end, tmp_path, monkeypatch
):
    monkeypatch.setattr(agent_run, "GRACE_SECONDS", 0)
    command = program(
        f"child = os.fork() or signal.pause()\n"
        f"open({str(tmp_path / 'pids')!r}, 'w').write(f'{{os.getpid()}} {{child}}')\n"
        f"print({RESULTS[name]!r}, end={end!r}, flush=True)\nsignal.pause()"
    )
    assert connect(standin.settings(name, command=command)).ask(QUESTION).text == "Done."
    assert all(is_gone(int(pid)) for pid in (tmp_path / "pids").read_text().split())


def test_a_program_has_a_moment_to_save_its_state(standin, program, tmp_path):
    saving = (
        f"import select; select.select([], [], [], 0.1); open({str(tmp_path / 'saved')!r}, 'w')"
    )
    command = program(f"print({RESULTS['codex-cli']!r}, flush=True)\n{saving}")
    connect(standin.settings("codex-cli", command=command)).ask(QUESTION)
    assert (tmp_path / "saved").exists()


def test_a_builder_that_waits_for_the_end_of_its_input_gets_it(
    standin, program, tmp_path, monkeypatch
):
    monkeypatch.setattr(agent_run, "SILENCE_SECONDS", 0.1)
    command = program(f"assert len(sys.stdin.read()) > 10**6\nprint({RESULTS['claude-cli']!r})")
    request = Request("", "word " * 200_000, workspace=Workspace(tmp_path, writable=True))
    assert connect(standin.settings("claude-cli", command=command)).ask(request).text == "Done."


def test_a_builder_that_has_not_taken_the_tools_is_stopped(standin, program, tmp_path):
    start = json.dumps({"type": "system", "subtype": "init", "mcp_servers": []})
    command = program(f"print({start!r}, flush=True)\nsignal.pause()")
    with pytest.raises(ProviderError, match="did not take mihenk's tools"):
        connect(standin.settings("claude-cli", command=command)).ask(
            QUESTION._replace(workspace=Workspace(tmp_path))
        )


@every_cli
def test_a_program_is_run_again_after_a_passing_fault(standin, program, name, tmp_path):
    (runs := tmp_path / "runs").write_text("")
    command = program(
        f"open({str(runs)!r}, 'a').write('.')\n"
        f"print({RESULTS[name]!r} if os.path.getsize({str(runs)!r}) == 3 else {OVERLOADS[name]!r})"
    )
    provider, told = connect(standin.settings(name, command=command)), []
    assert provider.ask(QUESTION._replace(progress=told.append)).text == "Done."
    assert ["failed on its side" in line for line in told] == [True, True]
    with pytest.raises(TemporaryError):
        provider.ask(QUESTION)


@pytest.mark.parametrize("name", ["codex-cli", "gemini-cli"])
def test_a_program_that_cannot_be_confined_gets_no_workspace(standin, program, name, tmp_path):
    provider = connect(standin.settings(name, command=program("")))
    assert not provider.can_use_tools
    with pytest.raises(ProviderError, match="Use claude-cli or an API provider"):
        provider.ask(QUESTION._replace(workspace=Workspace(tmp_path)))


def test_a_withdrawn_gemini_login_is_named_with_what_to_use_instead(standin, program):
    said = "This client is no longer supported for Gemini Code Assist for individuals."
    provider = connect(standin.settings("gemini-cli", command=program(f"sys.exit({said!r})")))
    with pytest.raises(ProviderError, match=r"personal accounts.*gemini-cli\.api_key"):
        provider.ask(QUESTION)


def test_an_exported_key_does_not_replace_a_gemini_login(standin, program, home, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "made-up-key")
    settings = standin.settings("gemini-cli", command=program(""), api_key=None)
    assert connect(settings).credential() == "GEMINI_API_KEY"
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text(
        '// "selectedType": "gemini-api-key"\n'
        '{"security": {"auth": {"selectedType": "oauth-personal"}}}'
    )
    assert connect(settings).credential() == "the login of gemini"
